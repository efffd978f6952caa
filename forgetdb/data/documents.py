"""Documents, and the passages that they are stored as."""

import json
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from forgetdb.data.records import INTERNAL, NO_SOURCE, SinglyLabelled

FORMATS = ("csv", "tsv", "text")
"""Those that a text may fail to show, as one row of a table does. In `text`, no structure is looked for."""


class Part(NamedTuple):
    """A stretch of a document with one owner, such as a turn in a chat."""

    text: str
    owners: tuple[str, ...] = ()


class Document(NamedTuple):
    """A text on its way in."""

    parts: tuple[Part, ...]
    source: str = NO_SOURCE
    id: str | None = None
    metadata: dict[str, Any] | None = None
    is_whole_source: bool = True
    """Not so a row of a table whose rows all have one source."""
    format: str = ""

    @property
    def details(self) -> str:
        given = {"id": self.id, "metadata": self.metadata}
        return json.dumps(given, ensure_ascii=False, allow_nan=False) if self.id or self.metadata else ""


@dataclass(frozen=True, slots=True)
class Passage(SinglyLabelled):
    """A piece of a document that fits the embedder. Only a search gives it a `score`, which is a cosine."""

    id: int
    text: str
    sources: tuple[str, ...] = field(default=(NO_SOURCE,), metadata=INTERNAL)
    owners: tuple[str, ...] = field(default=(), metadata=INTERNAL)
    score: float | None = None
    key: str = field(default="", repr=False, metadata=INTERNAL)
    """Its document's."""
    details: str = field(default="", repr=False, metadata=INTERNAL)
    ends: tuple[int, ...] = field(default=(), repr=False, compare=False, metadata=INTERNAL)
    numbers: tuple[int, ...] = field(default=(), repr=False, compare=False, metadata=INTERNAL)
    format: str = field(default="", repr=False, metadata=INTERNAL, kw_only=True)
    runs_on: bool = field(default=False, repr=False, compare=False, metadata=INTERNAL, kw_only=True)
    """The next passage was written with it, and may go on in mid-line."""
    erased_labels: tuple[str, ...] = field(default=(), repr=False, compare=False, metadata=INTERNAL)

    @property
    def document(self) -> str:
        """The id that its document was given, or else one that the store made."""
        return str(json.loads(self.details or "{}").get("id") or self.key)

    @property
    def metadata(self) -> dict[str, Any]:
        return dict(json.loads(self.details or "{}").get("metadata") or {})
