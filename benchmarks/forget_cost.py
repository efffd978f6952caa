"""Time and memory of an audited forget, without a model, of the Wikipedia store's entities with about 20 facts."""

import resource
import subprocess
import sys
import time
from collections import Counter
from statistics import median

from benchmarks.common import parser, scratch, table
from forgetdb import ForgetDB

FACTS = range(18, 24)


def main() -> None:
    data = parser(__doc__).parse_args().data
    with scratch() as store, ForgetDB(store) as db:
        # Loaded by another process, so that the memory measured here is the forgets' own.
        load = [sys.executable, "-m", "forgetdb", "--db", store, "load", data / "lmlm" / "wikipedia-annotated.json"]
        subprocess.run(load, check=True, stdout=sys.stderr)
        sizes = Counter(row.subject for row in db.triplets())
        forgets, searches = [], []
        for entity in (name for name, size in sizes.items() if size in FACTS):
            began = time.perf_counter()
            db.forget(entity, check=False)
            forgets.append(time.perf_counter() - began)
            began = time.perf_counter()
            db.search(entity)
            searches.append(time.perf_counter() - began)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    table(
        ["triplets", "forgets", "median", "slowest", "in flat searches", "peak memory"],
        [
            [
                sizes.total(),
                len(forgets),
                f"{median(forgets):.2f} s",
                f"{max(forgets):.2f} s",
                f"{median(forgets) / median(searches):.0f}",
                f"{peak:.0f} MB",
            ]
        ],
    )


if __name__ == "__main__":
    main()
