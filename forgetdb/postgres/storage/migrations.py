"""Applies the numbered SQL in `schema/`."""

from pathlib import Path

from sqlalchemy import Connection, exc, text

from forgetdb.postgres.storage import citus
from forgetdb.support.errors import StoreError
from forgetdb.support.resources import data_folder

_LOCK = int.from_bytes(b"forgetdb")


def available() -> dict[int, Path]:
    return {int(path.name.partition("_")[0]): path for path in sorted(data_folder("schema").glob("*.sql"))}


def version(connection: Connection) -> int:
    # The catalogue is read with a query: to_regclass may answer from a cache that predates our wait for the lock.
    exists = "SELECT 1 FROM pg_tables WHERE schemaname = 'forgetdb' AND tablename = 'migrations'"
    if not connection.scalar(text(exists)):
        return 0
    return int(connection.scalar(text("SELECT coalesce(max(version), 0) FROM forgetdb.migrations")))


def vector_schema(connection: Connection) -> str | None:
    """The quoted name of the schema that holds pgvector, which need not be on the search path."""
    found: str | None = connection.scalar(
        text("SELECT extnamespace::regnamespace::text FROM pg_extension WHERE extname = 'vector'")
    )
    return found


def refuse_newer(found: int, known: int) -> None:
    if found > known:
        raise StoreError(f"the store's schema is version {found}, newer than this forgetdb's {known}; upgrade forgetdb")


def migrate(connection: Connection) -> int:
    """Bring the schema up to date inside the caller's transaction, so that a failure changes nothing."""
    files = available()
    if version(connection) < max(files):
        # Building an index of a large store takes longer than any application's statement.
        connection.execute(text("SET LOCAL statement_timeout = 0"))
        connection.execute(text("SELECT pg_advisory_xact_lock(:lock)"), {"lock": _LOCK})
    found = version(connection)
    refuse_newer(found, max(files))
    if found == 0:
        _prepare(connection)
    is_distributed = found < max(files) and citus.is_distributed(connection)
    if found < max(files):
        citus.one_shard_at_a_time(connection)
    for number, path in files.items():
        if number > found:
            connection.execute(
                text("SELECT set_config('search_path', :schema, true)"), {"schema": vector_schema(connection)}
            )
            connection.exec_driver_sql(path.read_text("utf-8"), execution_options={"no_parameters": True})
            connection.execute(text("INSERT INTO forgetdb.migrations VALUES (:number)"), {"number": number})
    if is_distributed:
        citus.distribute(connection)
    return max(files)


def _prepare(connection: Connection) -> None:
    if connection.scalar(text("SHOW server_encoding")) != "UTF8":
        raise StoreError("the database's encoding must be UTF8")
    if not vector_schema(connection):
        if not connection.scalar(text("SELECT 1 FROM pg_available_extensions WHERE name = 'vector'")):
            raise StoreError("pgvector is not installed on the database server")
        try:
            connection.execute(text("CREATE EXTENSION vector"))
        except exc.ProgrammingError:
            raise StoreError(
                "pgvector is not enabled in this database; have an admin run CREATE EXTENSION vector"
            ) from None
    # IF NOT EXISTS would ask for the right to create schemas even where an admin has made ours.
    if not connection.scalar(text("SELECT 1 FROM pg_namespace WHERE nspname = 'forgetdb'")):
        connection.execute(text("CREATE SCHEMA forgetdb"))
    connection.execute(text("CREATE TABLE forgetdb.migrations (version int PRIMARY KEY)"))
