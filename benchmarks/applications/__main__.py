"""Forgets everyone in django-oscar and django-helpdesk by the unedited proposal, and compares the whole database.

Whose a row is, is known from who was acting when the application saved it. Nothing here asks forgetdb.
"""

import argparse
import json
import subprocess
from collections import Counter
from pathlib import Path
from typing import Any

import psycopg

from benchmarks.common import application_database, table
from forgetdb import as_text

_COLUMNS = (
    "Forgets",
    "Verified",
    "Reviews",
    "Values left",
    "Others' rows lost",
    "Others' rows cut",
    "Others' rows otherwise changed",
)


def everything(sql: psycopg.Connection[Any]) -> dict[str, dict[str, Any]]:
    tables = [name for (name,) in sql.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")]
    rows = ((name, row) for name in tables for (row,) in sql.execute(f'SELECT to_jsonb(t) FROM "{name}" t'))
    return {f"{name}:{row.get('id') or next(iter(row.values()))}": row for name, row in rows}


def run(python: str, site: str, seed: int, *, verbose: bool) -> list[object]:
    with application_database() as (db, sql, address):

        def django(step: str) -> Any:
            command = [
                python,
                str(Path(__file__).with_name("django_sites.py")),
                step,
                site,
                json.dumps(address),
                str(seed),
            ]
            return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)

        truth, counts, gone = django("write"), Counter[str](), set[str]()
        db.apply_map(proposed := db.propose_map())
        print(proposed.text.partition("[schema]")[0] * verbose, end="")
        for email, values in truth["values"].items():
            before, receipt = everything(sql), db.forget(email, check=False)
            after, words = everything(sql), [word.lower() for value in values[:2] for word in value.split()]
            gone.add(email)
            left = [value for value in values if value.lower() in json.dumps(after, ensure_ascii=False).lower()]
            counts.update({"Forgets": 1, "Verified": receipt.status == "verified", "Values left": len(left)})
            counts["Reviews"] += sum(excerpt.decision == "review" for excerpt in receipt.excerpts)
            for key, row in before.items():
                if after.get(key) != row and truth["made_by"].get(key) not in gone:
                    is_named = any(word in json.dumps(row, ensure_ascii=False).lower() for word in words)
                    counts[kind := _COLUMNS[4 if key not in after else 5 if is_named else 6]] += 1
                    print(f"{kind}: {key}\n" * (verbose and kind != _COLUMNS[5]), end="")
            if verbose and (left or receipt.status != "verified"):
                print(left, *as_text(receipt), sep="\n")
        used = django("check")
        print("".join(f"{failure}\n" for failure in used["failed"]), end="")
        return [
            site,
            len(proposed.tables),
            *(counts[name] for name in _COLUMNS),
            f"{used['saved']} of {used['saved'] + len(used['failed'])}",
        ]


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("python", help="that of an environment with requirements.txt installed")
    arguments.add_argument("--seed", type=int, default=1)
    arguments.add_argument("--verbose", action="store_true", help="print the maps, and each fault")
    given = arguments.parse_args()
    results = [run(given.python, site, given.seed, verbose=given.verbose) for site in ("oscar", "helpdesk")]
    table(["Application", "Tables", *_COLUMNS, "Objects saved afterwards"], results)


if __name__ == "__main__":
    main()
