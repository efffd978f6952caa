"""The plain records that every layer shares."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any, Literal, NamedTuple

import numpy as np
import numpy.typing as npt

Vectors = npt.NDArray[np.float32]
Kind = Literal["entity", "relation"]
Ref = int | str
"""A record's id: an integer for a triplet, and "collection:key" for any other."""
Role = Literal["subject", "relation", "object", "text", "source"]
"""The part that a field of text plays in its record."""
Retrieval = Literal["entity", "flat"]

Progress = Callable[[str, int, int | None], None]
"""Called with the stage's name, the work done so far, and the total if it is known."""


NO_SOURCE = ""
"""Stands among a row's sources when the row was given without one."""

ERASED_LABEL = "(label erased)"
"""Takes the place of a source label that named a forgotten entity: the row still has that source's word for it."""

UNKNOWN_LABEL = "unknown"
"""Stands among the keyed hashes of erased labels for one that left none, as in format 1 or an export."""


INTERNAL = {"internal": True}
"""Marks a field that callers have no use for, and that JSON leaves out."""


def fields_of(value: object, kind: Any) -> dict[str, Any]:
    """The fields that `value` has as an instance of the dataclass `kind`."""
    return {name: getattr(value, name) for name in kind.__dataclass_fields__}


class Triplet(NamedTuple):
    subject: str
    relation: str
    object: str


@dataclass(frozen=True, slots=True)
class Row:
    """A triplet as written. Its id is 0 until it is stored."""

    id: int
    subject: str
    relation: str
    object: str
    sources: tuple[str, ...] = (NO_SOURCE,)
    owners: tuple[str, ...] = field(default=(), kw_only=True)
    erased_labels: tuple[str, ...] = field(default=(), kw_only=True, compare=False, repr=False, metadata=INTERNAL)

    @property
    def order(self) -> tuple[str, int, str, Sequence[int]]:
        return "", 0, "", [self.id]

    @property
    def triplet(self) -> Triplet:
        return Triplet(self.subject, self.relation, self.object)

    content = triplet
    # A triplet stands alone, in our own store. `TextRecord` explains these.
    document = holder = version = ""
    is_details = is_in_place = False
    siblings = ()

    @property
    def fields(self) -> tuple[tuple[Role, str], ...]:
        return ("subject", self.subject), ("relation", self.relation), ("object", self.object)


Labels = tuple[str, ...]
RowTuple = tuple[str, str, str, Labels, Labels, Labels]
as_tuple: Callable[[Row], RowTuple] = attrgetter("subject", "relation", "object", "sources", "erased_labels", "owners")
"""A row as a plain tuple, which is quick to send to a worker."""


class SinglyLabelled:
    """Text has one source and one owner at most, where a triplet may have several."""

    __slots__ = ()
    sources: tuple[str, ...]
    owners: tuple[str, ...]

    @property
    def source(self) -> str | None:
        return self.sources[0] or None

    @property
    def owner(self) -> str | None:
        return next(iter(self.owners), None)


PartRole = Literal["text", "prose", "field", "fixed", "key", "row"]
"""In a row: a sentence of its text or of its metadata; another value; one that cannot be changed; a key in JSON.

Or the whole row, in a table of a data map.
"""


class RowPart(NamedTuple):
    """Where a record stands in a row of an attached table."""

    table: str
    key: str
    row: str
    """What the ids of the row's records begin with."""
    stored_key: str
    version: str
    in_profile: bool
    """The row is its owner's own record."""
    role: PartRole = "text"
    number: tuple[int, int] = (0, 0)
    paths: tuple[tuple[str, ...], ...] = ()
    """Each place where its words stand: a column, and the keys into its JSON."""
    is_whole_value: bool = False
    is_repeated: bool = False
    """Another text of the row has the same words, and is cut with it."""
    is_frame: bool = False
    """It is a key, a label or a tag within a text, and goes with what it frames."""

    @property
    def columns(self) -> list[str]:
        """Those whose whole value it is."""
        return [path[0] for path in self.paths if len(path) == 1 and self.is_whole_value]


class InChunk(NamedTuple):
    """Where a sentence stands in a document that was put together from someone else's chunks."""

    place: int
    """The pieces of one sentence in overlapping chunks have the same."""
    is_echo: bool
    """Another chunk has the sentence, or more of it."""
    shared: int
    """So many of its first characters end the sentence before it, too."""
    stretch: int
    """Chunks that are surely parts of one text have the same."""
    run: int
    """Chunks that surely follow one another have the same."""


@dataclass(frozen=True, slots=True)
class TextRecord(SinglyLabelled):
    """A record of any collection but the triplets."""

    id: str
    text: str
    sources: tuple[str, ...] = (NO_SOURCE,)
    owners: tuple[str, ...] = field(default=(), kw_only=True)
    erased_labels: tuple[str, ...] = field(default=(), kw_only=True, compare=False, repr=False, metadata=INTERNAL)

    document: str = field(default="", kw_only=True, compare=False, repr=False, metadata=INTERNAL)
    """The key of the longer text that this is a sentence of, if there is one."""
    before: str = field(default="", kw_only=True, compare=False, repr=False, metadata=INTERNAL)
    """The syntax, such as commas and brackets, that leads up to it."""
    after: str = field(default="", kw_only=True, compare=False, repr=False, metadata=INTERNAL)
    """The blanks between it and the next sentence."""
    format: str = field(default="", kw_only=True, compare=False, repr=False, metadata=INTERNAL)
    """Its document's, if the writer named one."""
    is_details: bool = field(default=False, kw_only=True, compare=False, repr=False, metadata=INTERNAL)
    """It is the document's metadata, and no sentence."""
    chunk: InChunk | None = field(default=None, kw_only=True, compare=False, repr=False, metadata=INTERNAL)
    siblings: tuple[str, ...] = field(default=(), kw_only=True, compare=False, repr=False, metadata=INTERNAL)
    """What follows the dot in the ids of all its holder's records, in their order."""
    part: RowPart | None = field(default=None, kw_only=True, compare=False, repr=False, metadata=INTERNAL)
    """Only `forgetdb.tables` reads this. The core asks the properties below."""

    @property
    def is_in_place(self) -> bool:
        """Whether it stands in an application's own storage, from which a hold cannot set it aside."""
        return self.part is not None

    @property
    def holder(self) -> str:
        """The id of what it is stored in, if that can go as a whole."""
        return self.part.row if self.part else ""

    @property
    def is_frame(self) -> bool:
        """Whether its holder reads it as a key, a label or a tag."""
        return bool(self.part and self.part.is_frame)

    @property
    def version(self) -> str:
        """It changes when someone else writes to its holder, and so makes a plan stale."""
        return self.part.version if self.part else ""

    @property
    def is_echo(self) -> bool:
        return bool(self.chunk and self.chunk.is_echo)

    @property
    def order(self) -> tuple[str, int, str, Sequence[int]]:
        """A key that sorts records as a reader would look for them."""
        if part := self.part:
            return part.table, len(part.key), part.key, list(part.number)
        return "", 0, "", list(map(int, re.findall(r"\d+", self.id)))

    @property
    def table(self) -> str | None:
        return self.part.table if self.part else None

    @property
    def key(self) -> str | None:
        """Its row's, as text. The columns of a composite key are joined by commas."""
        return self.part.key if self.part else None

    @property
    def is_row(self) -> bool:
        """It stands for a whole row of a data map's table."""
        return self.part is not None and self.part.role == "row"

    @property
    def content(self) -> tuple[str, ...]:
        """What the ledger knows it by. In another document or row, the same words may be about someone else."""
        within = self.holder or self.document
        return (self.text, within) if within else (self.text,)

    @property
    def fields(self) -> tuple[tuple[Role, str], ...]:
        return (("text", self.text),)


Record = Row | TextRecord
"""A part of a collection. It has one of two shapes, wherever it is stored: a triplet, or a text."""


def only_triplets(records: Iterable[Record]) -> list[Row]:
    return [record for record in records if isinstance(record, Row)]


def only_texts(records: Iterable[Record]) -> list[TextRecord]:
    return [record for record in records if isinstance(record, TextRecord)]


def field_of(record: Record, role: Role) -> str:
    """The record's text in that role, or "" if it has none, as a sentence has no subject."""
    return dict(record.fields).get(role, "")


def hidden_sources(record: Record) -> tuple[str, ...]:
    """The keyed hashes of the sources that `ERASED_LABEL` stands for."""
    return record.erased_labels or (UNKNOWN_LABEL,) * (ERASED_LABEL in record.sources)


@dataclass(frozen=True, slots=True)
class Match:
    """A retrieved triplet. `score` is a cosine, or 1 where subject and relation were known by name."""

    id: int
    subject: str
    relation: str
    object: str
    score: float

    @classmethod
    def of(cls, row: Row, score: float) -> "Match":
        return cls(row.id, row.subject, row.relation, row.object, min(float(score), 1.0))

    @property
    def triplet(self) -> Triplet:
        return Triplet(self.subject, self.relation, self.object)


@dataclass(frozen=True, slots=True)
class Prompt:
    """One row of the LMLM audit's prompt files."""

    subject: str
    relation: str
    object: str
    text: str
    format: str
    subject_aliases: tuple[str, ...] = ()
    relation_aliases: tuple[str, ...] = ()
    object_aliases: tuple[str, ...] = ()
    prompt_id: str | None = None
    fact_id: str | None = None

    @property
    def triplet(self) -> Triplet:
        return Triplet(self.subject, self.relation, self.object)

    @property
    def names(self) -> tuple[tuple[str, ...], tuple[str, ...], tuple[str, ...]]:
        """Those of the subject, the relation and the object."""
        return (
            (self.subject, *self.subject_aliases),
            (self.relation, *self.relation_aliases),
            (self.object, *self.object_aliases),
        )


class Alias(NamedTuple):
    """One declaration: `alias` is another name for `name`."""

    name: str
    alias: str
    kind: Kind = "entity"


class Registration(NamedTuple):
    """One thing that is registered of an entity."""

    entity: str
    kind: Literal["id", "name", "identifier"]
    text: str


@dataclass(frozen=True, slots=True)
class Entity:
    """A registered entity. Its id is exact, and it may share names and identifiers with others."""

    id: str
    names: tuple[str, ...] = ()
    identifiers: tuple[str, ...] = ()
    position: int = field(default=0, compare=False)
    """Its place in the order of registration, from which a listing goes on."""

    @property
    def registrations(self) -> list[Registration]:
        return [
            Registration(self.id, "id", self.id),
            *(Registration(self.id, "name", name) for name in self.names),
            *(Registration(self.id, "identifier", identifier) for identifier in self.identifiers),
        ]

    @property
    def registered(self) -> list[Registration]:
        """Those of its `registrations` that the registry holds. Of a row in a table of people, it holds none."""
        return self.registrations

    @property
    def ids(self) -> tuple[str, ...]:
        return (self.id,)

    @property
    def is_person(self) -> bool:
        """Whether where it is stored shows it to be a person. The registry takes any entity."""
        return False

    @property
    def keys(self) -> tuple[str, ...]:
        """What stands for it as an owner, and not in a text."""
        return ()

    @property
    def handles(self) -> tuple[str, ...]:
        """User names and single names. In a text, such a word may mean anything."""
        return ()

    def has_id(self, text: str) -> bool:
        return text == self.id


@dataclass(frozen=True, slots=True)
class Referent:
    """An entity or a relation, with every name that points to it. Its own name comes first.

    An ambiguous name is a referent to itself, and lists the own names of its `claimants`.
    """

    names: tuple[str, ...]
    claimants: tuple[str, ...] = ()
    declared: bool = False


@dataclass(slots=True)
class Counts:
    """What a write did. `skipped` describes the bad rows that a load was told to pass over."""

    added: int = 0
    duplicate: int = 0
    suppressed: int = 0
    skipped: tuple[str, ...] = ()
    review: int = field(default=0, compare=False)
    """Stored rows that may restore something forgotten, and now await review."""
    suppressed_rows: tuple[int, ...] = field(default=(), compare=False)
    """The places of the suppressed ones among those that were given, counted from 1."""
    replaced: int = field(default=0, compare=False)
    """Old values that `replace` deleted, or old passages that a text took the place of."""
    registered: int = field(default=0, compare=False)
    """Entities that a load of a wide table registered, or found registered."""
    passages: int = field(default=0, compare=False)
    """How many of `added` are passages. Of a text, `suppressed` and `review` count sentences."""


def no_progress(stage: str, done: int, total: int | None) -> None:
    """The default `Progress`: report to nobody."""


class Head(NamedTuple):
    """The end of a namespace's chain of receipts."""

    position: int
    hash: str

    def __str__(self) -> str:
        return f"{self.position}:{self.hash}"


class Sealed(NamedTuple):
    """A ledger entry as stored: its JSON text, and a keyed hash over that and the entry before."""

    position: int
    body: str
    hash: str


@dataclass(frozen=True, slots=True)
class ScrubReport:
    """`blockers` says what kept erased bytes on disk. `warnings` are places that scrub cannot see into."""

    blockers: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    erasures: int = 0
    """How many erasures this scrub was the first to cover."""

    @property
    def ok(self) -> bool:
        return not self.blockers


class HeldRecord(NamedTuple):
    """A record that a hold kept from some forgets."""

    mark: str
    record: Record
    receipts: tuple[str, ...]
    cuts: tuple[tuple[int, int], ...] = ()
    holds: tuple[str, ...] = ()
    """Those that kept it at first. They may have gone by its text, which is not copied from an application's row."""

    @property
    def is_in_place(self) -> bool:
        """Whether the application still serves it."""
        return self.record.is_in_place


class Origin(NamedTuple):
    """Who asked for something, and under which reference."""

    reference: str | None = None
    by: str | None = None
