"""N-Triples and Turtle, through rdflib. They need the `rdf` extra."""

import hashlib
import logging
import re
import uuid
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, TextIO

from forgetdb.formats.files import FileRow, lines, needing
from forgetdb.support.errors import BadFile

MAX_TURTLE = 100_000_000
"""Characters. Turtle cannot be read a line at a time, and N-Triples has no such limit."""
_NO_BASE = "relative:/"


def read_rdf(path: Path, file: TextIO, file_format: str) -> Iterator[FileRow]:
    with needing("rdf"):
        import rdflib
        from rdflib.plugins.parsers.ntriples import W3CNTriplesParser

    found: list[Any] = []
    names = _Names(rdflib.Graph().namespaces(), path)

    class Sink(rdflib.Graph):
        """Keeps the file's order, where a graph would not."""

        def add(self, triple: Any) -> Any:
            found.append(triple)

        def triple(self, *triple: Any) -> None:
            found.append(triple)

    if file_format == "turtle":
        if len(text := file.read(MAX_TURTLE + 1)) > MAX_TURTLE:
            raise BadFile(f"Turtle is read up to {MAX_TURTLE:,} characters; convert it to N-Triples")
        try:
            with _quietly():
                Sink().parse(data=text, format="turtle", publicID=_NO_BASE)
        except Exception as error:  # rdflib's errors share no base class, and quote the file
            line = f"line {error.lines + 1}" if hasattr(error, "lines") else "the file"
            raise BadFile(f"{line} is not valid Turtle") from None
        yield from (FileRow(f"triple {number}", names.of(triple)) for number, triple in enumerate(found, 1))
        return
    parser = W3CNTriplesParser(Sink())  # type: ignore[arg-type]
    for number, line in enumerate(lines(file), 1):
        try:
            with _quietly():
                parser.parsestring(line.rstrip("\r\n") + "\n")
        except Exception:
            yield FileRow(f"line {number}", {}, "it is not valid N-Triples")
        else:
            yield from (FileRow(f"line {number}", names.of(triple)) for triple in found)
        found.clear()


@contextmanager
def _quietly() -> Iterator[None]:
    """Keeps rdflib from logging odd values, and from rewriting 007 as 7."""
    import rdflib

    log = logging.getLogger("rdflib.term")
    before = log.disabled, rdflib.NORMALIZE_LITERALS
    log.disabled, rdflib.NORMALIZE_LITERALS = True, False
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        log.disabled, rdflib.NORMALIZE_LITERALS = before


class _Names:
    def __init__(self, prefixes: Iterable[tuple[str, Any]], path: Path) -> None:
        self._prefixes = {str(iri): prefix for prefix, iri in prefixes}
        self._path, self._blanks = path, dict[Any, int]()

    @cached_property
    def _file_digest(self) -> str:
        """A blank node is one file's. So two files never share one, and a file loaded twice makes no second."""
        if not self._path.is_file():
            return uuid.uuid4().hex[:12]
        with self._path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:12]

    def of(self, triple: Any) -> dict[str, object]:
        subject, predicate, value = triple
        vocabulary, local = re.split(r"(?<=[#/])(?=[^#/]*$)", f"/{predicate}", maxsplit=1)
        prefix = self._prefixes.get(vocabulary[1:])
        relation = f"{prefix}:{local}" if prefix else self._term(predicate)
        return {"subject": self._term(subject), "relation": relation, "object": self._term(value)}

    def _term(self, term: Any) -> str:
        if type(term).__name__ == "BNode":
            return f"_:{self._file_digest}b{self._blanks.setdefault(term, len(self._blanks))}"
        return str(term).removeprefix(_NO_BASE) if type(term).__name__ == "URIRef" else str(term)
