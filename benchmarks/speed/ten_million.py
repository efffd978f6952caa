"""A store's life without vectors, at a size that takes too long for every run."""

import argparse
import json
import random
import tempfile
from pathlib import Path

import psycopg

from benchmarks.common import scratch
from benchmarks.speed.measuring import command, longest_wait, median_ms
from benchmarks.speed.population import REWORDINGS, Population
from forgetdb import ForgetDB


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--triplets", type=int, default=10_000_000)
    people = Population(arguments.parse_args().triplets)
    targets = people.targets
    asked = [row[:2] for row in random.Random(1).sample(people.rows, 3_000) if row.relation in REWORDINGS][:300]
    with tempfile.TemporaryDirectory() as folder, scratch() as store, ForgetDB(store) as db:
        with (file := Path(folder, "rows.jsonl")).open("w") as out:
            out.writelines(json.dumps(row) + "\n" for row in people.rows)
        del people
        loaded = command(store, "load", file, "--no-embed")
        print(f"load: {loaded.seconds:.0f} s, in {loaded.megabytes:.0f} MB", flush=True)
        with psycopg.connect(**db._session.database.embedded_server().address(), autocommit=True) as sql:
            sql.execute("VACUUM ANALYZE")
            print(f"disk: {sql.execute('SELECT pg_database_size(current_database())').fetchall()[0][0] / 2**30:.1f} GB")
        print(f"lookup: {median_ms(lambda query: db.lookup(*query), asked):.2f} ms", flush=True)
        db.scrub(wait=60)
        db.forget(targets[0], check=False)
        reports = []
        took, waited = longest_wait(db, asked[0], lambda: reports.append(db.scrub(wait=60)))
        print(f"scrub after one forget: {took:.0f} s, ok: {reports[0].ok}; longest lookup: {waited:.2f} s", flush=True)
        print(f"forget: {median_ms(lambda name: db.forget(name, check=False), targets[1:]):.0f} ms", flush=True)
        if waiting := db.reviews():
            db.review(keep=[item.id for item in waiting])
        verified = command(store, "verify")
        print(f"verify: {verified.seconds:.0f} s, in {verified.megabytes:.0f} MB")


if __name__ == "__main__":
    main()
