"""Opening files, with errors that name the cause."""

import codecs
import io
import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, NamedTuple, TextIO, cast

from forgetdb.support.errors import BadFile, InvalidInput
from forgetdb.support.resources import KEY_FILE

MAX_RECORD = 1_000_000
"""Characters in one line or CSV record."""

FilePath = str | os.PathLike[str]
STANDARD_STREAM = Path("-")
"""Standard output where a file is written, and standard input where one is read."""


class FileRow(NamedTuple):
    """One row of a file by the role of each field, or else what is wrong with it. `place` is like "line 7"."""

    place: str
    fields: dict[str, object]
    problem: str = ""


def as_path(path: FilePath) -> Path:
    if not isinstance(path, str | os.PathLike) or not os.fspath(path) or "\0" in os.fspath(path):
        raise InvalidInput("the file's path is empty or malformed")
    # pathlib would shorten ./- to the name of the standard stream.
    return Path(path).absolute() if os.fspath(path) == "./-" else Path(path).expanduser()


@contextmanager
def file_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise BadFile(f"{path.name}: {error.strerror}") from None


@contextmanager
def reading(path: Path, encoding: str = "utf-8") -> Iterator[TextIO]:
    try:
        codec = codecs.lookup(encoding).name
        source = Path("/dev/stdin") if path == STANDARD_STREAM else path
        with file_errors(path), source.open(encoding="utf-8-sig" if codec == "utf-8" else codec, newline="") as file:
            yield file
    except UnicodeError:
        raise BadFile(
            f"{path.name} is not {encoding} text; give its encoding, as in --encoding cp1252 or utf-16"
        ) from None
    except LookupError as error:
        if type(error) is not LookupError:
            raise
        raise InvalidInput(f"unknown text encoding {encoding!r}") from None


def lines(file: TextIO) -> Iterator[str]:
    number = 0
    while line := file.readline(MAX_RECORD + 1):
        number += 1
        if len(line) > MAX_RECORD:
            raise BadFile(f"line {number} is longer than the limit of {MAX_RECORD:,} characters")
        yield line


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A private file that takes the place of `path` only once it is whole."""
    if path == STANDARD_STREAM:
        sys.stdout.flush()
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    with file_errors(path):
        if path.exists() and not path.is_file():
            with path.open("wb") as device:
                yield device
            return
        path = path.resolve()
        if path.name == KEY_FILE:
            raise BadFile(f"{KEY_FILE} is a store's key, and the store is lost without it; choose another name")
        with tempfile.NamedTemporaryFile(dir=path.parent, prefix=".forgetdb-", delete=False) as draft:
            try:
                yield cast(BinaryIO, draft.file)
                draft.flush()
                os.fsync(draft.fileno())
                Path(draft.name).replace(path)
            except BaseException:
                Path(draft.name).unlink()
                raise


@contextmanager
def writing(path: Path) -> Iterator[TextIO]:
    with replacing(path) as file:
        text = io.TextIOWrapper(file, encoding="utf-8", newline="", write_through=True)
        try:
            yield text
        finally:
            text.detach()


@contextmanager
def needing(extra: str) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise BadFile(f"reading it needs {error.name}: install forgetdb's `{extra}` extra") from None
