"""The public functions that need no open client."""

from typing import Any

from forgetdb.audit.receipt import Receipt
from forgetdb.client import ForgetDB
from forgetdb.formats import plan_file, row_reader
from forgetdb.formats.files import FilePath, as_path
from forgetdb.identity.requests import Request
from forgetdb.operations.upkeep.backup import restore_backup
from forgetdb.planning.plans import Plan
from forgetdb.postgres.location import locate


def forget(entity: str, relation: str | None = None, object: str | None = None, **options: Any) -> Receipt:
    """`ForgetDB.forget` on the default target."""
    Request(entity, relation, object)  # refuses bad input before a store is started
    with ForgetDB() as db:
        return db.forget(entity, relation, object, **options)


def restore(backup: FilePath, target: FilePath | None = None, *, key_file: FilePath | None = None) -> None:
    """Make a new folder store from a backup. Apply the latest exported ledger to it before it is used."""
    restore_backup(as_path(backup), locate(target), None if key_file is None else as_path(key_file))


def save_plan(plan: Plan, path: FilePath) -> None:
    """Write a plan as JSON, to be edited. The file holds the text that is to be erased."""
    plan_file.write(as_path(path), plan)


def load_plan(path: FilePath) -> Plan:
    """Read a saved plan, to pass to `forget`."""
    return plan_file.read(as_path(path))


def read_names(path: FilePath, *, encoding: str = "utf-8") -> list[str]:
    """The entities that a file lists, for `forget_many`."""
    return row_reader.read_names(as_path(path), encoding)
