"""Writes a small store in the current format: `python -m tests.released.make_fixture`. Run it at each release."""

import hashlib
import json
import os
import tempfile
from pathlib import Path

import psycopg

from forgetdb import ForgetDB
from forgetdb.ledger.chain import VERSION
from forgetdb.postgres.storage import migrations
from tests.helpers import MIRA, NORWAY, with_mira, with_norway

KEY = "the public key of the format fixtures"


TABLES = """
    SET search_path = public;
    CREATE TABLE notes (id int PRIMARY KEY, user_id text, body text);
    CREATE TABLE invoices (id int PRIMARY KEY, user_id text, body text);
    INSERT INTO notes VALUES (1, 'C-1001', 'I have epilepsy.'), (2, 'C-2002', 'Maria Keller rang. It rains.'),
                             (3, 'C-2002', 'Mrs Keller is late.');
    INSERT INTO invoices VALUES (1, 'C-1001', 'Ninety euros are owed.')"""


def with_an_application(db, stem):
    """A registered person in passages and attached tables, with a hold and open reviews. Saved before her forget."""
    with psycopg.connect(**db._session.database.server.address(), autocommit=True) as connection:
        connection.execute(TABLES)
    for table in ("notes", "invoices"):
        db.attach(table)
    db.register("C-1001", names=["Maria Keller"], identifiers=["mk@example.org"])
    db.add_text("The ferry is late. Maria Keller wrote from mk@example.org. She has quinsy.", source="ticket-1")
    db.add_text("The crane is red. Keller paid for it.", source="ticket-2")
    db.hold("C-1001", "invoices", reason="tax law")
    db.backup(stem.with_name(f"{stem.name}-before.backup"))
    db.forget("C-1001", reference="DSR-1", check=False)
    db.export_ledger(stem.with_suffix(".ledger"))


def main():
    stem = Path(__file__).parent / "fixtures" / f"format-{VERSION}"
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
        with_an_application(db.in_namespace("app"), stem)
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
