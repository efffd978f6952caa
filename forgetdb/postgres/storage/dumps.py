"""Logical backups of an embedded store. They hold live rows only, and not the key."""

import os
from typing import BinaryIO

from forgetdb.postgres.database import Database
from forgetdb.postgres.embedded import EmbeddedServer
from forgetdb.support.errors import BadFile, StoreError

_MAGIC = b"PGDMP"
# A single process takes the memory only as it needs it.
_BUILDING_INDEXES = "-c maintenance_work_mem=4GB -c max_parallel_maintenance_workers=0"


def dump(database: Database, out: BinaryIO) -> None:
    done = database.embedded_server().run("pg_dump", "--format=custom", "--no-owner", "--no-privileges", stdout=out)
    if done.returncode:
        full = b"No space left" in done.stderr
        raise StoreError(
            "the backup failed: " + ("the disk is full" if full else f"pg_dump exited with {done.returncode}")
        )


def restore(server: EmbeddedServer, backup: BinaryIO) -> None:
    """Restores a dump, in one transaction, into a server that holds no store."""
    if backup.read(len(_MAGIC)) != _MAGIC:
        raise BadFile("the file is not a forgetdb backup")
    os.lseek(backup.fileno(), 0, os.SEEK_SET)
    flags = ("--single-transaction", "--no-owner", "--no-privileges")
    done = server.run("pg_restore", *flags, options=_BUILDING_INDEXES, stdin=backup)
    if done.returncode:
        full = b"No space left" in done.stderr
        raise BadFile("the restore failed: " + ("the disk is full" if full else "the backup is damaged or cut short"))
