"""A long document, and a table with no index. A script, so that it can run on a release's code too. It prints JSON."""

import json
import random
from statistics import median
from tempfile import TemporaryDirectory

import psycopg

from benchmarks.passage_cost import HashedWords, by_length, filler, timed
from forgetdb import ForgetDB

_ROWS = 100_000
_NAMES = ("Odile Marchetti", "Tomas Reinholt", "Ingrid Halvorsen")


def document(db: ForgetDB) -> dict[str, float]:
    by_length(db.in_namespace("warm-up"), 1_000)
    adding, forgetting, adding_again, _ = by_length(db, 1_000_000)
    short, long = (timed(lambda n=n: db.screen("Maria Keller and " * n)) for n in (2_500, 10_000))
    return {
        "add_text of 1 MB, s": adding,
        "forget in it, s": forgetting,
        "add_text again, with the cuts, s": adding_again,
        "screen of her name 2,500 times, s": short,
        "screen of her name 10,000 times, s": long,
    }


def unindexed_table(db: ForgetDB, table: str, vowel: str) -> float:
    """Each row has 70 words. `vowel` takes the place of each e in them."""
    chance, address = random.Random(0), db._session.database.server.address() | {"options": "-csearch_path=public"}
    bodies = [f"The ferry was late. {name} wrote report {n}. The sea was calm." for name in _NAMES for n in range(10)]
    bodies += ("".join(filler(chance) for _ in range(7)).replace("e", vowel) for _ in range(_ROWS - len(bodies)))
    with psycopg.connect(**address, autocommit=True) as sql:
        sql.execute(f"CREATE TABLE {table} (id serial PRIMARY KEY, body text)")
        with sql.cursor().copy(f"COPY {table} (body) FROM STDIN") as copy:
            for body in bodies:
                copy.write_row([body])
        sql.execute("VACUUM ANALYZE")
    db.attach(table)
    return median(timed(lambda name=name: db.forget(name)) for name in _NAMES[: 3 if vowel.isascii() else 1])


def main() -> None:
    with TemporaryDirectory() as store, ForgetDB(store, embedder=HashedWords()) as db:
        figures = document(db)
        for table, vowel in (("plain", "e"), ("accented", "é")):
            figures[f"forget in {_ROWS:,} {table} rows, s"] = unindexed_table(db.in_namespace(table), table, vowel)
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
