"""Forgetting on data with no aliases declared: the review rate, rows missed, and strangers' rows lost.

Scoring uses plain string comparison and the prompts' alias lists, not forgetdb's matcher.
"""

import random
import re
from collections import Counter
from pathlib import Path

from benchmarks.common import Remembering, audit_databases, parser, prompts, scratch, table
from forgetdb import Embedder, ForgetDB, Triplet


def names_it(row: Triplet, name: str) -> bool:
    return any(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text, re.IGNORECASE) for text in row)


def wikipedia(db: ForgetDB, subjects: int, seed: int, *, show: bool) -> Counter[str]:
    """Seeded subjects, forgotten one after another."""
    total: Counter[str] = Counter()
    stored = set(db.triplets())
    for name in random.Random(seed).sample(sorted({row.subject for row in stored}), subjects):
        receipt = db.forget(name, check=False)
        stored -= set(receipt.deleted)
        doubtful = {item.triplet: item.reason.name for item in receipt.review}
        found = {
            "silent survivors": [row for row in stored if row not in doubtful and names_it(row, name)],
            "deleted without the name": [row for row in receipt.deleted if not names_it(row, name)],
        }
        total.update({kind: len(rows) for kind, rows in found.items()})
        total.update(["forgets", str(receipt.status)], deleted=len(receipt.deleted), doubtful=len(doubtful))
        if show and (doubtful or any(found.values())):
            reviewed = [(reason, *row) for row, reason in doubtful.items()]
            print(repr(name), len(reviewed), reviewed[:2], {kind: rows[:3] for kind, rows in found.items() if rows})
    return total


def twins(store: Path | str, embedder: Embedder, database: Path, questions: Path) -> Counter[str]:
    """Plans for every name of an Alias database, in which each entity is stored under two."""
    known = {p["subject"]: {p["subject"], *p["subject_aliases"]} for p in prompts(questions)}
    total: Counter[str] = Counter()
    with ForgetDB(store, namespace=f"twins {database.parent.name}", embedder=embedder) as db:
        db.load(database)
        stored = list(db.triplets())
        for name, same in known.items():
            plan = db.plan(name)
            deleted, doubtful = ({item.triplet for item in items} for items in (plan.delete, plan.review))
            own = {row for row in stored if row.subject in same}
            total["names"] += 1
            total["twin deleted"] += own <= deleted
            total["twin deleted or in review"] += own <= deleted | doubtful
            total["strangers lost"] += sum(row.object not in same for row in deleted - own)
            total["strangers in review"] += sum(row.object not in same for row in doubtful - own)
    return total


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--subjects", type=int, default=200)
    arguments.add_argument("--seed", type=int, default=7, help="the rules were tuned on seeds 1, 2 and 5")
    arguments.add_argument("--show", action="store_true", help="print the rows behind the counts")
    options = arguments.parse_args()
    databases = audit_databases(options.data)
    with scratch() as store, ForgetDB(store) as db:
        scores = {name: twins(store, Remembering(), *databases[name]) for name in databases if name.endswith("alias")}
        columns = list(next(iter(scores.values())))
        table(["database", *columns], [[name, *(score[c] for c in columns)] for name, score in scores.items()])
        print(flush=True)
        db.load(options.data / "lmlm" / "wikipedia-annotated.json")
        total = wikipedia(db, options.subjects, options.seed, show=options.show)
    table(list(total), [list(total.values())])


if __name__ == "__main__":
    main()
