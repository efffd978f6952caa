"""What the benchmarks share."""

import argparse
import json
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any
from unittest import mock

import psycopg

from forgetdb import Embedder, ForgetDB, Receipt
from forgetdb.models import DEFAULT_EMBEDDER, embedder_for


def parser(purpose: str | None) -> argparse.ArgumentParser:
    arguments = argparse.ArgumentParser(description=purpose)
    arguments.add_argument("data", type=Path, help="the folder that holds lmlm-audit/, lmlm/ and people/")
    return arguments


class Remembering:
    """The real embedder, with its vectors kept: these benchmarks reload the same rows many times."""

    name = DEFAULT_EMBEDDER

    def __init__(self) -> None:
        self._vectors: dict[str, Any] = {}

    def embed(self, texts: Sequence[str]) -> list[Any]:
        if new := [text for text in texts if text not in self._vectors]:
            self._vectors.update(zip(new, embedder_for(DEFAULT_EMBEDDER).embed(new), strict=True))
        return [self._vectors[text] for text in texts]


@contextmanager
def scratch(embedder: Embedder | None = None) -> Iterator[Path]:
    """A folder store whose server stays up for the whole block."""
    with tempfile.TemporaryDirectory() as folder, ForgetDB(folder, embedder=embedder):
        yield Path(folder)


def address_of(db: ForgetDB) -> dict[str, Any]:
    """The embedded server's role has the name of our schema, where its tables would land."""
    return db._session.database.server.address() | {"options": "-csearch_path=public"}


@contextmanager
def application_database() -> Iterator[tuple[ForgetDB, psycopg.Connection[Any], dict[str, Any]]]:
    """An empty one: our client, the application's connection, and its address."""
    with (
        tempfile.TemporaryDirectory() as folder,
        ForgetDB(folder) as db,
        psycopg.connect(**(address := address_of(db)), autocommit=True) as sql,
    ):
        yield db, sql, address


def audit_databases(data: Path) -> dict[str, tuple[Path, Path]]:
    """The LMLM audit's databases anywhere under `data`, in our layout or upstream's, each with its direct questions."""
    found = {}
    for questions in sorted(data.rglob("prompts_direct_questions.jsonl")):
        folder = questions.parent
        if folder.name == "prompts" and (database := folder.parent / "lmlm_database.json").is_file():
            found["released"] = database, questions
        elif (database := folder.parent.parent / f"{folder.name}.json").is_file():
            found[f"{database.parent.name}/{folder.name}"] = database, questions
    if not found:
        raise SystemExit(f"{data} holds no database with prompts_direct_questions.jsonl")
    return found


def prompts(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    for cells in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join("not measured" if cell is None else str(cell) for cell in cells) + " |")


def trial_forget(db: ForgetDB, name: str, **options: Any) -> Receipt:
    """A whole forget, audit included, in one transaction that is then rolled back."""
    database = db._session.database
    with (
        database.write(db.namespace, keep=False) as transaction,
        mock.patch.multiple(
            database, **dict.fromkeys(("write", "snapshot"), lambda *_, **__: nullcontext(transaction))
        ),
    ):
        try:
            return db.forget(name, check=False, force=True, **options)
        finally:
            db._session._renew()  # it has read receipts that are about to go
