"""How an application's own table is read, and what a forget says about such tables."""

from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True, slots=True)
class Attachment:
    """A table's mapping. A field is a column, or a column and the keys into its JSON: `cmetadata.user_id`."""

    table: str
    layout: str = "table"
    """The library whose table it is, or "table" for any other."""
    key: tuple[str, ...] = ()
    text: tuple[str, ...] = ()
    metadata: tuple[str, ...] = ()
    """The other columns whose strings are read, and cut."""
    owner: str | None = None
    source: str | None = None
    """Rows with the same source are read as one document."""
    order: str | None = None
    """Their place in it."""
    vector: str | None = None
    embedder: str | None = None
    endpoint: str | None = None
    recipe: str | None = None
    """How a row's text is put to the embedder. None until stored vectors have shown it."""
    where: dict[str, str] = field(default_factory=dict)
    dimensions: int | None = None
    """The size of vector that the endpoint is asked for."""
    thread: str | None = None
    """The column that says which conversation a row is of. Its rows are then read as messages, in their `order`."""


@dataclass(frozen=True, slots=True)
class Discovered:
    """A table that holds text or vectors. `mapping` is the one it is attached with, or else a proposal."""

    table: str
    layout: str
    mapping: Attachment
    rows: int | None
    """The planner's estimate, if it has one."""
    attached: bool = False
    indexed: bool = False
    problem: str | None = None
    """Why it cannot be attached as proposed."""


@dataclass(frozen=True, slots=True)
class Effect:
    """What else the database will do when rows of `table` are deleted or changed."""

    table: str
    kind: Literal["cascade", "set null", "restrict", "trigger", "rule"]
    name: str
    """The other table, or the trigger or rule."""
    rows: int | None = None
    """None where they were not counted."""

    def __str__(self) -> str:
        return self.description

    @property
    def description(self) -> str:
        rows = "rows" if self.rows is None else f"{self.rows:,} row{'s' * (self.rows != 1)}"
        return {
            "cascade": f"a foreign key deletes {rows} of {self.name} along with those of {self.table}",
            "set null": f"a foreign key unlinks {rows} of {self.name} from {self.table}",
            "restrict": f"{self.name} refers to {self.table} from {rows}; the forget fails unless they go too",
        }.get(self.kind, f"the {self.kind} {self.name} on {self.table} may copy the old row")


@dataclass(frozen=True, slots=True)
class Coverage:
    """What a verdict covers, beside the namespace's triplets and passages."""

    tables: tuple[str, ...] = ()
    unattached: tuple[str, ...] = ()
    """Tables with text or vectors that were not read."""
    unread: tuple[str, ...] = ()
    """Columns of attached tables that may hold text, and rows outside a `where`, which were not read."""
    map: str | None = None
    """The id of the data map that was applied."""
    uncovered: tuple[str, ...] = ()
    """What that map does not cover, and checkpoints that cannot be read. Any of it makes a forget `inconclusive`."""
    ownerless: tuple[str, ...] = ()
    """Tables in which some threads have no owner. Those lose their mentions of a person, and no more."""
    hashes: tuple[str, ...] = ()
    """Fields that are hashes of a text as it was, and stay when it is cut. They let a guess at it be confirmed."""
