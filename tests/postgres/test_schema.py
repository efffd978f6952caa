import shutil
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from forgetdb import ForgetDB, StoreError
from forgetdb.postgres.storage import migrations
from forgetdb.postgres.transaction import CONTENT_TABLES, PASSAGE_TABLES
from tests.helpers import MIRA, with_mira


def test_namespace_leads_every_key(sql):
    keys = sql.execute(
        """SELECT relname, attname FROM pg_class c JOIN pg_attribute ON attrelid = c.oid
           JOIN (SELECT conrelid, conkey[1] FROM pg_constraint WHERE contype IN ('p', 'u', 'f')
                 UNION ALL SELECT indrelid, indkey[0] FROM pg_index WHERE indisunique) k (rel, first)
             ON rel = c.oid AND first = attnum
           WHERE relnamespace = 'forgetdb'::regnamespace AND relname NOT IN ('settings', 'migrations')"""
    ).fetchall()
    segments = {name for (name,) in sql.execute("SELECT relname FROM pg_class JOIN pg_inherits ON inhrelid = oid")}
    shared = {table for table, _ in keys} - segments
    assert shared == {*CONTENT_TABLES, *PASSAGE_TABLES, "namespaces", "receipts", "attachments", "maps"}
    assert {column for _, column in keys} == {"namespace"}


def test_no_content_reaches_the_statistics(db, sql):
    with_mira(db).add_text("It rained.", source="diary")
    sql.execute("ANALYZE")
    analysed = sql.execute(
        "SELECT DISTINCT attname, format_type(atttypid, NULL) FROM pg_statistic JOIN pg_attribute"
        " ON (attrelid, attnum) = (starelid, staattnum) WHERE starelid = ANY(%s::regclass[])",
        [[f"forgetdb.{table}" for table in (*CONTENT_TABLES, *PASSAGE_TABLES)]],
    ).fetchall()
    fixed_choices = {"kind", "format", "runs_on"}
    assert {column for column, kind in analysed if not kind.startswith(("bigint", "timestamp"))} == fixed_choices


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
