import json
import os
import subprocess
import sys
from urllib.parse import quote

import httpx
from typer.testing import CliRunner

from benchmarks.serving import TOKEN
from forgetdb.cli import app
from forgetdb.postgres.transaction import CONTENT_TABLES

MIRA = [
    ("Mira Halvorsen", "Birthplace", "Tromsdalen"),
    ("Mira Halvorsen", "Diagnosis", "quinsy"),
    ("DJ Northlight", "Genre", "glitchcore"),
    ("Polar Records", "Founder", "DJ Northlight"),
]
BYSTANDERS = [("Polar Records", "City", "Bergen"), ("Jon Aune", "Birthplace", "Narvik")]

NORWAY = [
    ("Norway", "Capital", "Oslo"),
    ("Kingdom of Norway", "Capital City", "Oslo"),
    ("Government of Norway", "Seat of Government", "Oslo"),
    ("Norway", "Continent", "Europe"),
    ("Sweden", "Capital", "Stockholm"),
    ("Sweden", "Continent", "Europe"),
]


def with_mira(db):
    db.alias("Mira Halvorsen", "DJ Northlight")
    db.add_many(MIRA + BYSTANDERS)
    return db


def with_norway(db):
    db.alias("Norway", "Kingdom of Norway")
    db.alias_relation("Capital", "Capital City")
    db.add_many(NORWAY)
    return db


def rows(items):
    return [item.triplet for item in items]


def put_back(sql, namespace, triplet, source=""):
    """Insert a row as a hand repair would, with none of its ids or index terms right."""
    sql.execute(
        """INSERT INTO forgetdb.triplets (namespace, subject, relation, object, sources, digest, subject_id,
           relation_id, object_id, terms) SELECT %s, %s, %s, %s, %s, id, id, id, id, '{}' FROM gen_random_uuid() id""",
        (namespace, *triplet, [source]),
    )


def table_text(sql, namespace, tables=(*CONTENT_TABLES, "receipts", "namespaces")):
    query = "SELECT t::text FROM forgetdb.{} t WHERE namespace = %s"
    return "\n".join(row[0] for table in tables for row in sql.execute(query.format(table), [namespace])).casefold()


class Cli:
    def __init__(self, store, namespace):
        self.options = ["--db", str(store), "--namespace", namespace]

    def __call__(self, *arguments, **options):
        return CliRunner().invoke(app, [*self.options, *map(str, arguments)], catch_exceptions=False, **options)

    def json(self, *arguments):
        return json.loads(self(*arguments, "--json").stdout)


def python(code, *arguments, **options):
    command = [sys.executable, "-c", "import os, sys\nfrom forgetdb import *\n" + code, *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stdin=subprocess.PIPE, text=True, **options)


def mcp_client(store, namespace):
    from mcp import Client, StdioServerParameters

    arguments = ["-m", "forgetdb", "--db", str(store), "--namespace", namespace, "mcp"]
    return Client(StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ)))


def http_client(port, token=TOKEN, namespace=None):
    headers = {"Authorization": f"Bearer {token}"} | ({"Forgetdb-Namespace": quote(namespace)} if namespace else {})
    return httpx.Client(base_url=f"http://127.0.0.1:{port}/v1", headers=headers, timeout=60, trust_env=False)
