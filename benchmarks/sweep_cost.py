"""What a sweep of a shop costs, beside `COPY ... TO` of the same tables, after some of its customers were forgotten."""

import argparse
import time
import tracemalloc
from typing import Any

import psycopg

from benchmarks.common import application_database, table
from benchmarks.mapped_cost import fill
from forgetdb.data.records import no_progress
from forgetdb.operations.tables.sweep import sweep


def copy_out(sql: psycopg.Connection[Any]) -> float:
    started = time.perf_counter()
    for name in ("customers", "orders", "tickets", "events"):
        with sql.cursor().copy(f"COPY {name} TO STDOUT") as copy:
            for _ in copy:
                pass
    return time.perf_counter() - started


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--customers", type=int, nargs="+", default=[10_000, 40_000])
    rows = []
    for size in arguments.parse_args().customers:
        with application_database() as (db, sql, _):
            emails = fill(sql, size)
            db.apply_map(db.propose_map(), index=True)
            db.forget_many(emails)
            copying, started = copy_out(sql), time.perf_counter()
            swept = sweep(db._session, None, (), "benchmark", no_progress)
            seconds = time.perf_counter() - started
            tracemalloc.start()
            sweep(db._session, None, (), "benchmark", no_progress)
            peak = tracemalloc.get_traced_memory()[1] / 2**20
            tracemalloc.stop()
            times = (f"{copying:.2f}", f"{seconds:.1f}", f"{seconds / copying:.0f}")
            rows.append([f"{swept.rows:,}", *times, f"{peak:.0f}", swept.unexplained])
    table(["Rows", "COPY, s", "Sweep, s", "Ratio", "Python's peak, MiB", "Unexplained findings"], rows)


if __name__ == "__main__":
    main()
