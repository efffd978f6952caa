"""Forgets of large entities and sources. A script, so that it can run on a release's code too. It prints JSON."""

import json
import random
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial

from benchmarks.common import scratch
from benchmarks.inventing import Inventor
from forgetdb import ForgetDB

NAME = "Odile Marchetti"
_invent = Inventor(random.Random(0))


def _timed(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def _words(count: int) -> list[str]:
    return [f"{_invent.word()} {_invent.word()}" for _ in range(count)]


def one_relation(db: ForgetDB, values: int) -> float:
    db.add_many([(NAME, "Visited", value) for value in _words(values)], embed=False)
    return _timed(lambda: db.forget(NAME, check=False, force=True))


def aliases(db: ForgetDB, count: int) -> float:
    db.alias(NAME, *_words(count))
    db.add_many([(NAME, f"Score {n}", value) for n, value in enumerate(_words(100))])
    return _timed(lambda: db.forget(NAME, check=False, force=True))


def one_value(db: ForgetDB, rows: int) -> float:
    facts = [(NAME, f"Visited in {1900 + n % 100}", value) for n, value in enumerate(_words(rows))]
    db.add_many(facts, embed=False)
    return _timed(lambda: db.forget(*facts[7], check=False))


def source(db: ForgetDB, rows: int) -> float:
    facts = [(name, f"Score {n % 50}", _invent.word()) for n, name in enumerate(_words(rows))]
    loading = _timed(lambda: db.add_many(facts, source="survey", embed=False))
    return _timed(lambda: db.forget(source="survey", check=False, force=True)) / loading


def cases(most_values: int) -> Iterator[tuple[str, Callable[[ForgetDB], float]]]:
    for values in (size for size in (200, 2_000, 20_000) if size <= most_values):
        yield f"{values:,} values under one relation, s", partial(one_relation, values=values)
    for count in (10, 100):
        yield f"100 facts with {count} aliases, s", partial(aliases, count=count)
    for rows in (200, 20_000):
        yield f"one value of an entity with {rows:,} rows, s", partial(one_value, rows=rows)
    yield "a source of 20,000 rows, in loads of them", partial(source, rows=20_000)


def main(most_values: int) -> None:
    with scratch() as store, ForgetDB(store) as db:
        db.add("Ann Lee", "Pet", "newt")
        db.forget("Ann Lee")
        print(json.dumps({name: case(db.in_namespace(name)) for name, case in cases(most_values)}))


if __name__ == "__main__":
    main(int(sys.argv[1]))
