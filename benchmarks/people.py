"""Forgetting people from Re-DocRED as a graph, each document a source, given only a person's name.

All documents are stored together. Each person is forgotten from the intact store, audit included, and the forget is
then rolled back. The scoring uses the data's labels, and never forgetdb's matcher.
"""

import json
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.common import Remembering, parser, scratch, table, trial_forget
from forgetdb import ForgetDB, Triplet


def documents(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


class Person(NamedTuple):
    name: str
    rows: set[Triplet]
    of_the_name: set[Triplet]
    """The rows of all who are labelled with that name, in any document."""
    unjoined: set[Triplet]
    """Rows under a part of the name, in the person's documents, that the labels give to nobody with a fuller one."""


def words(name: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", name.casefold()))


def people(docs: list[dict[str, Any]], chosen: slice) -> Iterator[Person]:
    def rows_of(doc: dict[str, Any], person: dict[str, Any]) -> set[Triplet]:
        return {Triplet(*doc["triplets"][number]) for number in person["triplets"]}

    def unjoined(doc: dict[str, Any], name: str) -> set[Triplet]:
        others = {text for p in doc["people"] if not words(p["name"]) <= words(name) for text in p["names"]}
        parts = {text for row in doc["triplets"] for text in row[::2] if words(text) and words(text) <= words(name)}
        return {Triplet(*row) for row in doc["triplets"] if (parts - others).intersection(row[::2])}

    for person, rows in ((p, rows_of(doc, p)) for doc in docs[chosen] for p in doc["people"] if p["triplets"]):
        name = person["name"]
        bearers = [(doc, p) for doc in docs for p in doc["people"] if name in p["names"]]
        of_the_name = {row for doc, p in bearers for row in rows_of(doc, p)}
        yield Person(name, rows, of_the_name, {row for doc, _ in bearers for row in unjoined(doc, name)})


def measure(
    db: ForgetDB, docs: list[dict[str, Any]], every: int = 1, chosen: slice = slice(None), *, show: bool = False
) -> Counter[str]:
    db.add_many([(*row, doc["id"]) for doc in docs for row in doc["triplets"]], embed=False)
    total: Counter[str] = Counter()
    for name, rows, of_the_name, unjoined in list(people(docs, chosen))[::every]:
        receipt = trial_forget(db, name)
        deleted, doubtful = set(receipt.deleted), {item.triplet for item in (*receipt.review, *receipt.audit.survivors)}
        strangers = deleted - of_the_name
        # The labels leave some mentions unjoined to their person, and some unmarked.
        unlabelled = {row for row in strangers if row in unjoined or any(name in text for text in row)}
        found = {
            "unreported": rows - deleted - doubtful,
            "others' rows deleted": strangers - unlabelled,
            "unlabelled": unlabelled,
            "others' rows in review": doubtful - of_the_name - unjoined,
        }
        total.update({kind: len(group) for kind, group in found.items()}, rows=len(rows), deleted=len(deleted))
        total.update(["forgets", str(receipt.status)], decisions=len({item.group for item in receipt.review}))
        total["wrongly verified"] += receipt.status == "verified" and bool(found["unreported"])
        if show and (receipt.review or found["unreported"] or strangers - unlabelled):
            asked = {item.group: (item.code, item.triplet in rows, *item.triplet) for item in receipt.review}
            missed = {kind: sorted(map(tuple, group))[:2] for kind, group in list(found.items())[:2] if group}
            print(repr(name), receipt.status, missed, list(asked.values())[:3], flush=True)
    return total


def shares(total: Counter[str]) -> dict[str, tuple[int, int]]:
    return {
        "Forgets wrongly verified": (total["wrongly verified"], total["forgets"]),
        "The person's rows left unreported": (total["unreported"], total["rows"]),
        "Forgets that need review": (total["needs_review"], total["forgets"]),
        "Other people's rows deleted": (total["others' rows deleted"], total["deleted"]),
        "Deleted rows with the name or a part of it, which the labels give to nobody else": (
            total["unlabelled"],
            total["deleted"],
        ),
        "Forgets that ask to confirm the name": (total["inconclusive"], total["forgets"]),
        "Forgets with a residual": (total["residual"], total["forgets"]),
    }


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--every", type=int, default=1, help="take every n-th person only")
    arguments.add_argument(
        "--documents", default=":", help="whose people to forget, such as 250: (the rules were tuned on :250)"
    )
    arguments.add_argument("--show", action="store_true", help="print the rows behind the counts")
    options = arguments.parse_args()
    chosen = slice(*(int(end) if end else None for end in options.documents.split(":")))
    docs = documents(options.data / "people" / "redocred.jsonl")
    with scratch() as store, ForgetDB(store, embedder=Remembering()) as db:
        total = measure(db, docs, options.every, chosen, show=options.show)
    rows = [[what, f"{part:,} of {whole:,}", f"{part / whole:.1%}"] for what, (part, whole) in shares(total).items()]
    table(["", "Count", "Share"], rows)
    asked = total["others' rows in review"]
    print(f"\nDecisions asked in all: {total['decisions']:,}. Others' rows in review: {asked:,}.")


if __name__ == "__main__":
    main()
