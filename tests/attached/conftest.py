import json

import psycopg
import pytest

from forgetdb import ForgetDB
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


@pytest.fixture
def app(url):
    with ForgetDB(url) as db, psycopg.connect(url, autocommit=True) as connection:
        yield App(url, db, connection)
