"""The Inference topology alone, and EDU-RELAT's family facts."""

import tempfile
from pathlib import Path

from benchmarks.common import parser, table
from benchmarks.forgetting.generating import REPORTING_SEED
from benchmarks.inference import scoring, worlds


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--seed", type=int, default=REPORTING_SEED, help="below 100 is for tuning")
    arguments.add_argument("--every", type=int, default=1, help="take every n-th fact only")
    options = arguments.parse_args()
    for world in (worlds.firms(16, options.seed), worlds.family(options.data / "people" / "family.json")):
        with tempfile.TemporaryDirectory() as store:
            found = scoring.targets(world.name, scoring.run(Path(store), world, options.every))
            table(["Target", "Measured", "Met"], [[*target[:2], "yes" if target.met else "NO"] for target in found])


if __name__ == "__main__":
    main()
