import hashlib
import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psycopg
import pytest

import forgetdb
from forgetdb import ForgetDB, StoreError
from forgetdb.store import migrations
from forgetdb.store.transaction import CONTENT_TABLES
from tests.helpers import MIRA, with_mira

FIXTURES = Path(__file__).parent / "fixtures"


def test_namespace_leads_every_key(sql):
    keys = sql.execute(
        """SELECT relname, attname FROM pg_class c JOIN pg_attribute ON attrelid = c.oid
           JOIN (SELECT conrelid, conkey[1] FROM pg_constraint WHERE contype IN ('p', 'u', 'f')
                 UNION ALL SELECT indrelid, indkey[0] FROM pg_index WHERE indisunique) k (rel, first)
             ON rel = c.oid AND first = attnum
           WHERE relnamespace = 'forgetdb'::regnamespace AND relname NOT IN ('settings', 'migrations')"""
    ).fetchall()
    assert {table for table, _ in keys} == {*CONTENT_TABLES, "namespaces", "receipts"}
    assert {column for _, column in keys} == {"namespace"}


def test_no_content_reaches_the_statistics(db, sql):
    with_mira(db)
    sql.execute("ANALYZE")
    analysed = sql.execute(
        "SELECT DISTINCT attname, format_type(atttypid, NULL) FROM pg_statistic JOIN pg_attribute"
        " ON (attrelid, attnum) = (starelid, staattnum) WHERE starelid = ANY(%s::regclass[])",
        [[f"forgetdb.{table}" for table in CONTENT_TABLES]],
    ).fetchall()
    assert {column for column, kind in analysed if not kind.startswith(("bigint", "timestamp"))} == {"kind"}


@pytest.fixture
def next_migration(tmp_path, monkeypatch):
    def add(statement):
        folder = tmp_path / "schema"
        shutil.copytree(migrations.data_folder("schema"), folder)
        (folder / f"{max(migrations.available()) + 1:04}_next.sql").write_text(statement)
        monkeypatch.setattr(migrations, "data_folder", lambda _: folder)

    return add


def test_clients_that_open_at_once_migrate_once(url, next_migration):
    next_migration("SELECT pg_sleep(0.3); CREATE TABLE forgetdb.once ()")

    def schema_seen(_):
        with ForgetDB(url) as db:
            return db.status().schema

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(schema_seen, range(4))) == {max(migrations.available())}


def test_a_failed_migration_changes_nothing(url, next_migration):
    with ForgetDB(url) as db:
        db.add(*MIRA[0])
        next_migration("DELETE FROM forgetdb.triplets; SELECT 1 / 0")
        with pytest.raises(StoreError, match="DivisionByZero"):
            ForgetDB(url)
        assert db.forget("Mira Halvorsen").deleted == MIRA[:1]


def test_a_newer_schema_is_refused_even_by_an_open_client(url):
    with ForgetDB(url) as db, psycopg.connect(url, autocommit=True) as sql:
        sql.execute("INSERT INTO forgetdb.migrations VALUES (9999)")
        for call in (lambda: ForgetDB(url), lambda: db.forget("Ann"), db.verify):
            with pytest.raises(StoreError, match="newer"):
                call()


@pytest.mark.parametrize("fixture", sorted(FIXTURES.glob("*.json")), ids=lambda path: path.stem)
def test_a_store_of_an_earlier_format_opens_whole(fixture, tmp_path, monkeypatch):
    """Fixtures are never rewritten. Each new format adds one, made by make_fixture.py."""
    expected = json.loads(fixture.read_text("utf-8"))
    for number, digest in expected["migrations"].items():
        assert hashlib.sha256(migrations.available()[int(number)].read_bytes()).hexdigest() == digest
    monkeypatch.setenv("FORGETDB_KEY", expected["key"])
    forgetdb.restore(fixture.with_suffix(".backup"), tmp_path)
    with ForgetDB(tmp_path) as db, ForgetDB(tmp_path, namespace="other") as other:
        assert list(map(list, db.triplets())) == expected["triplets"]
        assert list(map(list, db.aliases())) == expected["aliases"]
        assert [[r.id, r.kind, r.status, r.scrubbed] for r in db.receipts()] == expected["receipts"]
        assert [list(item.triplet) for item in db.reviews()] == expected["reviews"]
        assert other.status().triplets == 1
        for subject, relation, value in expected["lookups"]:
            assert db.lookup(subject, relation).object == value
        assert db.search("sweden continent")[0].score > 0.999
        assert db.add_many(expected["suppressed"]).suppressed == len(expected["suppressed"])
        assert db.add_many(expected["triplets"]).duplicate == len(expected["triplets"])
        db.review(keep=[item.id for item in db.reviews()])
        assert db.verify(head=expected["head"]).problems == []
        assert len(db.forget("Zoe O'Dwyer").deleted) == 2
