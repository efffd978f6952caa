"""Cross-validates the prose model, through real forgets in a real store.

Documents are held out whole. Each quarter of them is forgotten from with a model that was trained on the other three.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from unittest import mock

from benchmarks.common import Remembering, parser, scratch, table
from benchmarks.passages import measure, show_shares, store
from benchmarks.prose.train import read_sets, train
from forgetdb import ForgetDB
from forgetdb.prose import model
from forgetdb.reports.pages import Chart, Point, save
from forgetdb.support.thresholds import CUT_FROM, REVIEW_FROM

_FOLDS = 4
_EVERY = {"gum": 1, "redocred": 1, "tickets": 5}
"""The sets that are measured, and of which documents one is taken."""
_LIMITS = sorted(
    {(cut, REVIEW_FROM) for cut in (0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)} | {(CUT_FROM, 0.05), (CUT_FROM, 0.2)}
)
_BANDS = 5


def _calibration(db: ForgetDB, docs: list[dict[str, Any]]) -> Iterator[tuple[int, bool]]:
    """Gives each weighed sentence's band of probability, and whether it is labelled as the person's."""
    for doc in docs:
        for person in (person for person in doc["people"] if len(person["sentences"]) > 2):
            own = " ".join(doc["sentences"][number] for number in person["sentences"])
            for excerpt in db.plan(person["name"], review_from=0).excerpts:
                if excerpt.probability and excerpt.source == doc["id"]:
                    yield int(excerpt.probability * _BANDS), excerpt.text in own


def _chart(by_limits: dict[tuple[float, float], Counter[str]]) -> Chart:
    points = [
        Point(100 * (1 - c["rightly"] / c["cut"]), 100 * (1 - c["own_cut"] / c["own"]), f"{cut:g}")
        for (cut, review), c in by_limits.items()
        if review == REVIEW_FROM
    ]
    title = "Moving cut_from, on GUM documents that were held out"
    return Chart(title, "Cuts that are not theirs, %", "Their sentences not cut, %", {"by cut_from": points})


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--plot", type=Path, help="write the trade-off to this SVG file")
    options = arguments.parse_args()
    columns, every = read_sets(options.data)
    totals: dict[str, dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    by_limits: dict[tuple[float, float], Counter[str]] = defaultdict(Counter)
    bands: Counter[tuple[int, bool]] = Counter()
    with scratch() as folder, ForgetDB(folder, embedder=Remembering()) as db:
        for fold in range(_FOLDS):
            trained = model.ProseModel(train(columns, [doc for n, doc in enumerate(every) if n % _FOLDS != fold]))
            with mock.patch.object(model, "shipped", return_value=trained):
                for name, step in _EVERY.items():
                    docs = [doc.source for doc in every[fold::_FOLDS] if doc.set == name][::step]
                    stored = store(db.in_namespace(f"{name}-{fold}"), docs)
                    for method, counts in measure(stored, docs, audited=name == "gum")[0].items():
                        totals[name][method].update(counts)
                    if name == "gum":
                        bands.update(_calibration(stored, docs))
                        for cut, review in _LIMITS:
                            counted, _ = measure(stored, docs, audited=False, cut_from=cut, review_from=review)
                            by_limits[cut, review].update(counted["forgetdb"])
    for name, methods in totals.items():
        show_shares(name, dict(sorted(methods.items())))
        print(json.dumps(methods["forgetdb"]), end="\n\n")
    show_shares("gum, cut_from / review_from", {f"{cut:g} / {review:g}": c for (cut, review), c in by_limits.items()})
    sizes = {band: bands[band, True] + bands[band, False] for band in range(_BANDS)}
    rows = [[f"from {band / _BANDS:g}", n, f"{bands[band, True] / max(n, 1):.0%}"] for band, n in sizes.items()]
    table(["gum, probability", "Sentences", "Theirs"], rows)
    if options.plot:
        save(_chart(by_limits), options.plot)


if __name__ == "__main__":
    main()
