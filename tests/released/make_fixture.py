"""Writes a small store in the current format: `python -m tests.released.make_fixture`. Run it at each release."""

import hashlib
import json
import os
import tempfile
from pathlib import Path

from forgetdb import ForgetDB
from forgetdb.postgres import migrations
from tests.helpers import MIRA, NORWAY, with_mira, with_norway

KEY = "the public key of the format fixtures"


def main():
    stem = Path(__file__).parent / "fixtures" / f"format-{max(migrations.available())}"
    os.environ["FORGETDB_KEY"] = KEY
    with tempfile.TemporaryDirectory() as folder, ForgetDB(folder) as db, ForgetDB(folder, namespace="other") as other:
        other.add(*MIRA[0])
        with_norway(with_mira(db)).alias("Ada Okonjo", "Dr Okonjo")
        db.alias("Ben Okonjo", "Dr Okonjo")
        db.add_many([("Zoé O'Dwyer", "Base", "Cork"), ("Aero Club", "Chair", "Capt. Zoé O’Dwyer")], source="crew.csv")
        db.add_many([("M. Halvorsen", "Desk", "4"), ("Halvorsen", "Locker", "9"), ("佐藤花子", "出身地", "札幌")])
        db.add("Ferry", "Fare", "12", source="leak.csv")
        db.review(delete=[db.forget("Mira Halvorsen", check=False).review[0].id])
        db.scrub()
        db.forget("Norway", "Capital")
        db.forget(source="leak.csv")
        db.forget("Nobody Atall")
        db.allow("Nobody Atall")
        expected = {
            "key": KEY,
            "migrations": {
                n: hashlib.sha256(path.read_bytes()).hexdigest() for n, path in migrations.available().items()
            },
            "head": db.status().head,
            "triplets": list(db.triplets()),
            "aliases": db.aliases(),
            "receipts": [[r.id, r.kind, r.status, r.scrubbed] for r in db.receipts()],
            "reviews": [item.triplet for item in db.reviews()],
            "lookups": [["Kingdom of Norway", "Continent", "Europe"], ["O'Dwyer, Zoe", "home base", "Cork"]],
            "suppressed": [
                *MIRA,
                *NORWAY[:3],
                ["M. Halvorsen", "Desk", "4"],
                ["Gazette", "Story", "on Halvorsen, Mira and dj northlight"],
                ["Parliament of Norway", "Meets In", "Oslo"],
                ["Bus", "Fare", "3", "leak.csv"],
            ],
        }
        with stem.with_suffix(".json").open("x", encoding="utf-8") as file:
            json.dump(expected, file, ensure_ascii=False, indent=1)
        db.backup(stem.with_suffix(".backup"))


if __name__ == "__main__":
    main()
