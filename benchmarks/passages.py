"""Forgetting people inside documents: GUM and Re-DocRED as text, given only a person's name.

A set's documents are stored together. Each person with three or more sentences is forgotten from the intact store,
audit included, and the forget is rolled back. The scoring uses the data's labels, and never forgetdb's matcher.
The shipped prose model was trained on these sets, so `benchmarks.prose` has the figures that count.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import accumulate
from statistics import median
from typing import Any

from benchmarks.common import Remembering, parser, scratch, table, trial_forget
from benchmarks.people import documents
from forgetdb import ChatReviewer, ForgetDB, Passage
from forgetdb.collections.passages import passage_of, records_of
from forgetdb.text.persons import gender_of_name

Place = tuple[str, int]
"""A document's id, and the number of one of its labelled sentences."""
_FEWEST_SENTENCES = 3


def text_of(doc: dict[str, Any]) -> str:
    """A heading keeps its own line."""
    return "".join(
        s + (doc.get("joint", " ") if s.rstrip("\"'”)").endswith((".", "!", "?")) else "\n\n") for s in doc["sentences"]
    )


def letters(text: str) -> str:
    return "".join(text.split())


def covered(doc: dict[str, Any], pieces: Iterable[tuple[str, bool]]) -> set[Place]:
    """The labelled sentences that lie mostly within the chosen pieces. All the pieces add up to the document."""
    marked = [is_chosen for text, is_chosen in pieces for _ in letters(text)]
    ends = list(accumulate(len(letters(sentence)) for sentence in doc["sentences"]))
    spans = enumerate(zip([0, *ends], ends, strict=False))
    return {(doc["id"], number) for number, (start, end) in spans if 2 * sum(marked[start:end]) > end - start}


def places(docs: dict[str, dict[str, Any]], stored: Sequence[Passage], refs: set[str]) -> set[Place]:
    """Of the sentences or passages with these ids."""
    ids, found = set(map(passage_of, refs)), set()
    for source in {passage.source for passage in stored if passage.id in ids}:
        sentences = records_of(passage for passage in stored if passage.source == source)
        found |= covered(
            docs[source or ""], ((s.text, s.id in refs or s.id.partition(".")[0] in refs) for s in sentences)
        )
    return found


def gender_of(doc: dict[str, Any], person: dict[str, Any]) -> str:
    """The sets do not say. It is told from the pronouns in the person's sentences, or else from the name."""
    words = Counter(re.findall(r"[a-z]+", " ".join(doc["sentences"][n] for n in person["sentences"]).lower()))
    female, male = words["she"] + words["her"], words["he"] + words["his"] + words["him"]
    by_pronouns = "female" if female > 2 * male + 2 else "male" if male > 2 * female + 2 else None
    return person.get("gender") or by_pronouns or gender_of_name(person["name"]) or "not told"


def store(db: ForgetDB, listed: list[dict[str, Any]]) -> ForgetDB:
    db.add_texts(({"text": text_of(doc), "source": doc["id"]} for doc in listed), embed=False)
    return db


def measure(
    db: ForgetDB,
    listed: list[dict[str, Any]],
    every: int = 1,
    *,
    show: bool = False,
    audited: bool = True,
    fewest: int = _FEWEST_SENTENCES,
    **options: Any,
) -> tuple[dict[str, Counter[str]], list[int]]:
    """Gives the counts of each method, and the decisions that each forget asked for. `options` are the forget's."""
    docs, chunks = {doc["id"]: doc for doc in listed}, db.passages()
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    decisions = []
    people = [(doc, p) for doc in listed for p in doc["people"] if len(p["sentences"]) >= fewest]
    for doc, person in people[::every]:
        name, own = person["name"], {(doc["id"], number) for number in person["sentences"]}
        bearers = {(d["id"], n) for d in listed for p in d["people"] if name in p["names"] for n in p["sentences"]}
        receipt = trial_forget(db, name, **options) if audited else None
        excerpts = receipt.excerpts if receipt else db.plan(name, **options).excerpts
        cut, doubtful = (
            places(docs, chunks, {e.id for e in excerpts if e.decision == decision})
            for decision in ("delete", "review")
        )
        decisions.append(len({excerpt.group for excerpt in excerpts if excerpt.decision == "review"}))
        is_main = person is max(doc["people"], key=lambda p: len(p["sentences"]))
        naming = {f"passages:{chunk.id}" for chunk in chunks if name in chunk.text}
        methods = {
            "forgetdb": (cut, doubtful),
            f"forgetdb, {gender_of(doc, person)}": (cut, doubtful),
            "By owner tag": (covered(doc, [(text_of(doc), True)]) if is_main else set(), set()),
            "Every chunk with the full name": (places(docs, chunks, naming), set()),
        }
        for method, (gone, asked) in methods.items():
            totals[method].update(forgets=1, own=len(own), own_cut=len(own & gone), missed=len(own - gone - asked))
            totals[method].update(cut=len(gone), rightly=len(gone & (own | bearers)), reviewed=len(asked))
        totals["forgetdb"].update([str(receipt.status)] if receipt else [])
        totals["forgetdb"]["wrongly verified"] += bool(receipt and receipt.status == "verified" and own - cut)
        for kind, wrong in (
            {"missed": own - cut - doubtful, "asked": own & doubtful - cut, "taken": cut - own - bearers}.items()
            if show
            else ()
        ):
            for source, number in sorted(wrong):
                print(f"{kind} [{name}] {source}:{number} {docs[source]['sentences'][number][:170]}")
    return totals, decisions


def show_shares(title: str, totals: dict[str, Counter[str]]) -> None:
    shares = (("own_cut", "own"), ("missed", "own"), ("rightly", "cut"))
    rows = [
        [
            method,
            t["forgets"],
            *(f"{t[a] / max(t[b], 1):.1%}" for a, b in shares),
            f"{t['reviewed'] / t['forgets']:.1f}",
        ]
        for method, t in totals.items()
    ]
    table([title, "People", "Cut with no review", "Unreported", "Cuts that are theirs", "In review, each"], rows)


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--every", type=int, default=1, help="take every n-th person only")
    arguments.add_argument("--sets", nargs="+", default=["gum", "redocred"])
    arguments.add_argument("--plans-only", action="store_true", help="skip the forgets and their audits")
    arguments.add_argument("--show", action="store_true", help="print the sentences behind the counts")
    arguments.add_argument("--reviewer", nargs=2, metavar=("URL", "MODEL"), help="let a chat model decide the doubts")
    options = arguments.parse_args()
    reviewer = options.reviewer and ChatReviewer(*options.reviewer, timeout=600, concurrency=1)
    with scratch() as folder, ForgetDB(folder, embedder=Remembering()) as db:
        for name in options.sets:
            docs = documents(options.data / "people" / f"{name}.jsonl")
            stored = store(db.in_namespace(name), docs)
            how = {"reviewer": reviewer} if reviewer else {"audited": not options.plans_only}
            totals, decisions = measure(stored, docs, options.every, show=options.show, **how)
            show_shares(name, totals)
            print(f"Median decisions: {median(decisions):g}. {dict(totals['forgetdb'])}\n", flush=True)


if __name__ == "__main__":
    main()
