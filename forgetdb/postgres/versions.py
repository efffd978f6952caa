"""Which versions of Postgres and pgvector will do, and which have faults to steer round."""

import re

from sqlalchemy import Connection, text

from forgetdb.support.errors import StoreError

Version = tuple[int, ...]

OLDEST_POSTGRES = (15,)
OLDEST_PGVECTOR = (0, 5, 1)
# From pgvector's changelog.
SCANS_PAST_DELETED_ROWS = (0, 8, 0)
SOUND_PARALLEL_BUILD = (0, 8, 2)
SOUND_GRAPH_VACUUM = (0, 8, 4)


def parsed(written: str) -> Version:
    return tuple(map(int, re.findall(r"\d+", written.split()[0])))


def _written(version: Version) -> str:
    return ".".join(map(str, version))


def pgvector_code(connection: Connection) -> Version:
    """Gives the version of pgvector's files, which is what runs, whatever the database has declared."""
    found = connection.scalar(text("SELECT default_version FROM pg_available_extensions WHERE name = 'vector'"))
    return parsed(found or "0")


def in_use(connection: Connection) -> tuple[str, str | None]:
    """Gives the versions of Postgres, and of pgvector as the database has it or would get it."""
    query = """SELECT current_setting('server_version'), coalesce(
                   (SELECT extversion FROM pg_extension WHERE extname = 'vector'),
                   (SELECT default_version FROM pg_available_extensions WHERE name = 'vector'))"""
    postgres, pgvector = connection.execute(text(query)).one()
    return postgres, pgvector


def refuse_older(connection: Connection) -> None:
    postgres, pgvector = in_use(connection)
    for program, found, oldest in (("Postgres", postgres, OLDEST_POSTGRES), ("pgvector", pgvector, OLDEST_PGVECTOR)):
        if found and parsed(found) < oldest:
            raise StoreError(f"forgetdb needs {program} {_written(oldest)} or later, and the server has {found}")
