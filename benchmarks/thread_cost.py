"""What a forget costs in a long LangGraph thread of someone else's, which mentions the person in every 50th turn."""

import argparse
import time

from psycopg.conninfo import make_conninfo

from benchmarks.common import application_database, table
from benchmarks.libraries.remote import libraries

_BYTES = """SELECT (SELECT sum(length(blob)) FROM checkpoint_blobs) + (SELECT sum(length(blob)) FROM checkpoint_writes)
    + (SELECT sum(length(checkpoint::text)) FROM checkpoints)"""
_LEFT = "SELECT count(*) FROM checkpoint_blobs WHERE position('Valdemar'::bytea IN blob) > 0"


def turn(number: int) -> dict[str, str]:
    mention = f" Ines Valdemar signed for box {number}." * (number % 50 == 1)
    return {"user": f"Where is parcel {number}?{mention}", "assistant": f"Parcel {number} left the depot today."}


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--turns", type=int, nargs="+", default=[100, 300, 1_000])
    rows = []
    with libraries("") as call:
        for turns in arguments.parse_args().turns:
            with application_database() as (db, sql, address):
                url = make_conninfo(**address)
                call("plain checkpoints", url, "say", "long", list(map(turn, range(turns))), "C-2002")
                db.attach("checkpoints")
                [(stored,)] = sql.execute(_BYTES)
                db.forget("Nobody Known", check=False)  # loads the models
                started = time.perf_counter()
                status = db.forget("Ines Valdemar", review="keep", check=False).status
                seconds, megabytes = time.perf_counter() - started, stored / 1e6
                [(left,)] = sql.execute(_LEFT)
                rows.append([turns, f"{megabytes:.0f}", status, left, f"{seconds:.1f}", f"{seconds / megabytes:.2f}"])
    table(["Turns", "Stored, MB", "Status", "Values that still name her", "Forget, s", "Seconds for each MB"], rows)


if __name__ == "__main__":
    main()
