import json
import os
from collections import Counter

import psycopg
import pytest

from benchmarks.embeddings_server import embeddings_server
from benchmarks.libraries.remote import PYTHON, libraries
from forgetdb import ForgetDB, as_text, parse_map
from forgetdb.models import DEFAULT_EMBEDDER, embedder_for, unit_vectors


class App:
    """An application's database, with a client of ours on it."""

    def __init__(self, url, db, connection):
        self.url, self.db, self.connection = url, db, connection

    def __call__(self, statement, *parameters):
        cursor = self.connection.execute(statement, parameters or None)
        return cursor.fetchall() if cursor.description else None

    def column(self, statement, *parameters):
        return [row[0] for row in self(statement, *parameters)]

    def vector(self, text):
        return json.dumps(unit_vectors(embedder_for(DEFAULT_EMBEDDER), [text])[0].tolist())

    def chunks(self, *rows, **options):
        """A table of (text, metadata) rows with vectors, attached."""
        self("CREATE TABLE chunks (id serial PRIMARY KEY, body text, meta jsonb, embedding vector(384) NOT NULL)")
        self.add(*rows)
        return self.db.attach("chunks", **{"embedder": "all-MiniLM-L6-v2"} | options)

    def add(self, *rows):
        for text, metadata in ((row, {}) if isinstance(row, str) else row for row in rows):
            values = text, json.dumps(metadata), self.vector(text)
            self("INSERT INTO chunks (body, meta, embedding) VALUES (%s, %s, %s)", *values)

    def bodies(self):
        return self.column("SELECT body FROM chunks ORDER BY id")

    def dump(self, table):
        return "\n".join(sorted(self.column(f"SELECT t::text FROM {table} t")))

    def everything(self):
        """Each row of each of the application's tables, as "table (values)"."""
        tables = self.column(
            """SELECT oid::regclass::text FROM pg_class WHERE relkind IN ('r', 'm')
               AND relnamespace::regnamespace::text NOT IN ('forgetdb', 'pg_catalog', 'information_schema')"""
        )
        rows = " UNION ALL ".join(f"SELECT '{table} ' || t::text FROM ONLY {table} t" for table in tables)
        return Counter(self.column(rows))

    def mapped(self, text=None, **options):
        """Applies the text of a map, or else the proposal."""
        data_map = parse_map(text) if text else self.db.propose_map()
        self.db.apply_map(data_map, **options)
        return data_map

    def erase(self, who, status="verified", **options):
        """Forgets, and returns the rows that went and those that came, anywhere in the database."""
        before = self.everything()
        self.receipt = self.db.forget(who, check=False, **options)
        assert self.receipt.status == status, "\n".join(as_text(self.receipt))
        after = self.everything()
        return sorted((before - after).elements()), sorted((after - before).elements())


@pytest.fixture
def app(url):
    with ForgetDB(url) as db, psycopg.connect(url, autocommit=True) as connection:
        yield App(url, db, connection)


@pytest.fixture(scope="session")
def served():
    if not PYTHON.exists():
        (pytest.fail if os.environ.get("FORGETDB_NO_SKIPS") else pytest.skip)("needs `make libraries`")
    with embeddings_server() as (endpoint, received), libraries(endpoint) as call:
        yield call, endpoint, received
