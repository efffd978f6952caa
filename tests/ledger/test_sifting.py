"""The sifter hides nothing from the judge."""

import random

import pytest

from benchmarks.common import Remembering
from forgetdb.data.records import no_progress
from forgetdb.ledger import sifting
from forgetdb.operations.checks import scan
from forgetdb.support import workers
from tests.helpers import put_back

SUBJECTS = ["Mira Halvorsen", "MIRA HALVØRSEN", "M. Halvorsen", "Mira", "Norge", "Noreg", "C-7", "Jon Aune", "Depot"]
RELATIONS = ["Capital", "Hovedstad", "Email", "Note"]
VALUES = ["Oslo", "Kristiania", "rope", "mira@example.org", "Ask Mira Halvorsen, please", "41"]
SOURCES = ["", "", "survey", "diary", "Mira Halvorsen.txt", "minutes"]


@pytest.fixture
def restored(open_db, connect):
    """A ledger with each kind of evidence, and rows of every sort that came in behind its back."""
    db, draw = open_db(embedder=Remembering()), random.Random(0)
    db.register("u-1", names=["Mira Halvorsen"], identifiers=["mira@example.org"])
    db.add("Mira Halvorsen", "Note", "41", source="diary")
    db.add_many([("Depot", "Note", "rope", "survey"), ("Norway", "Capital", "Oslo"), ("Jon Aune", "Note", "41")])
    db.add("Depot", "Email", "41", owner="u-1")
    db.forget("u-1", check=False)
    db.forget(source="survey", check=False)
    db.forget("Norway", "Capital", check=False)
    db.add_many([("C-7", "Email", "mira@example.org"), ("C-7", "Note", "41")])
    db.alias("Norway", "Norge")
    db.alias_relation("Capital", "Hovedstad")
    sql = connect(db)
    for triplet in ((s, r, v) for s in SUBJECTS for r in RELATIONS for v in VALUES):
        put_back(sql, db.namespace, triplet, "" if triplet[1:] == ("Note", "rope") else draw.choice(SOURCES))
    sql.execute("UPDATE forgetdb.triplets SET owners = '{u-1}' WHERE namespace = %s AND id %% 11 = 0", [db.namespace])
    return db


def scanned(db):
    with db._session.consult() as (contents, history):
        found = scan.scan(contents, history, no_progress)
    return found.returned, found.doubtful


def test_a_scan_finds_the_same_without_it_and_with_workers(restored, monkeypatch):
    passed, matters = [], sifting._Sifter._matters
    monkeypatch.setattr(sifting._Sifter, "_matters", lambda *given: passed.append(matters(*given)) or passed[-1])
    returned, doubtful = found = scanned(restored)
    assert (len(returned) > 50, len(doubtful) > 10, passed.count(False) > 5) == (True, True, True)
    monkeypatch.setattr(sifting._Sifter, "_matters", lambda *_: True)
    assert scanned(restored) == found
    monkeypatch.setattr(sifting._Sifter, "_matters", lambda *_: False)
    assert scanned(restored) == ({}, {})
    monkeypatch.setattr(workers, "SECONDS_ALONE", 0)
    monkeypatch.setattr(workers.os, "cpu_count", lambda: 2)
    monkeypatch.setattr(scan, "_BATCH", 20)
    assert scanned(restored) == found
