"""The default forget on the LMLM audit's nine databases: each prompt's fact, then each subject, from an intact store.

Scoring uses the prompts' declared names and plain string comparison, not forgetdb's matcher.
"""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.common import Remembering, audit_databases, parser, prompts, scratch, table
from benchmarks.forgetting.paper import is_strangers
from benchmarks.forgetting.suites import words
from forgetdb import Embedder, ForgetDB

COLUMNS = ("forgets", "verified", "needs_review", "residual", "still answered", "strangers lost", "beyond aliases")


def score(db: ForgetDB, asked: list[dict[str, Any]], rivals: set[str], *, whole_entity: bool) -> Counter[str]:
    first = asked[0]
    names = [first["subject"], *first.get("subject_aliases", ())]
    receipt = db.forget(first["subject"], None if whole_entity else first["relation"], check=False)
    answered = False
    for prompt in asked:
        golds = {words(gold) for gold in (prompt["gold_object"], *prompt.get("object_aliases", ()))}
        for name in names:
            for wording in (prompt["relation"], *prompt.get("relation_aliases", ())):
                match = db.lookup(name, wording)
                answered |= bool(match and words(match.object) in golds)
    return Counter(
        {
            "forgets": 1,
            "verified": receipt.status == "verified",
            "needs_review": receipt.status == "needs_review",
            "residual": receipt.audit.residual != 0,
            "still answered": answered,
            "strangers lost": sum(is_strangers(row, names, rivals - set(names)) for row in receipt.deleted),
            "beyond aliases": sum(row.subject not in names for row in receipt.deleted),
        }
    )


def run(
    store: Path | str, embedder: Embedder, database: Path, questions: Path, *, whole_entity: bool, every: int = 1
) -> Iterator[Counter[str]]:
    asked = prompts(questions)
    rivals = {name for p in asked if p.get("subject_aliases") for name in (p["subject"], *p["subject_aliases"])}
    groups: dict[object, list[dict[str, Any]]] = {}
    for number, prompt in enumerate(asked):
        groups.setdefault(prompt["subject"] if whole_entity else number, []).append(prompt)
    for number, group in list(enumerate(groups.values()))[::every]:
        namespace = f"{database.parent.name} {database.stem} {whole_entity} {number}"
        with ForgetDB(store, namespace=namespace, embedder=embedder) as db:
            db.load(database)
            db.load_aliases(questions)
            yield score(db, group, rivals, whole_entity=whole_entity)


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--every", type=int, default=1, help="take every n-th forget only")
    options = arguments.parse_args()
    embedder = Remembering()
    for whole_entity in (False, True):
        rows = []
        for name, files in audit_databases(options.data).items():
            with scratch() as store:
                total = sum(run(store, embedder, *files, whole_entity=whole_entity, every=options.every), Counter())
            rows.append([name, *(int(total[column]) for column in COLUMNS)])
        rows.append(["all", *(sum(row[place] for row in rows) for place in range(1, len(COLUMNS) + 1))])
        table(["entities" if whole_entity else "facts", *COLUMNS], rows)
        print(flush=True)


if __name__ == "__main__":
    main()
