"""The parts of a document, and what each says about whose it is."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Literal, NamedTuple

from forgetdb.text.sentences import Span

Role = Literal["subject", "author", "speaker", "addressee", "contact"]
"""An author wrote a message or a quote. A speaker's name only labels some lines, or signs them."""


class Claim(NamedTuple):
    """A name that a block bears. Only the judge knows whose it is."""

    role: Role
    name: str
    spans: tuple[Span, ...]
    """Where it stands, which may be in two cells or in an earlier block."""
    is_sure: bool = True
    among_words: bool = False
    """Other words stand around it, as in "Posted by Ann Lee on Monday"."""


class Field(NamedTuple):
    key: str
    value: str
    spans: tuple[Span, ...]
    is_sure: bool = True


class Rank(IntEnum):
    """A block that opens something ends all that is open at its own rank and at later ones."""

    OUTERMOST = 0
    HEADING = 1  # to 6
    MAIL = 10
    POST = 20
    STAMPED_TURN = 30
    RECORD = 40
    TURN = 50


class Opens(NamedTuple):
    """The block heads what follows it. Its first paragraph, at least, surely belongs to it."""

    rank: int
    claims: Sequence[Claim] = ()
    reach: Literal["all", "to the next", "paragraph", "nothing"] = "all"
    """How much surely belongs to it. "To the next" is all, if another of its rank follows, and else a paragraph."""


@dataclass(slots=True, eq=False)
class Block:
    """Text stands in leaves, which are `prose` or one `value`. The rest, such as keys and tags, is their frame."""

    kind: Literal["prose", "value", "group", "members"]
    """`members` are parted by commas."""
    start: int
    end: int
    children: list["Block"] = field(default_factory=list)
    claims: Sequence[Claim] = ()
    is_loose: bool = False
    """It may or may not belong to the block around it."""
    is_record: bool = False
    """It is one row, form or object, so that a pronoun in it does not look back to the one before."""
    outlasts_its_text: bool = False
    """It goes only with the block around it, as a table's cell does."""

    # What a reader tells `arranging` of the block
    opens: Opens | None = None
    field: Field | None = None
    is_quote: bool = False
    is_signature: bool = False
    introduces: Claim | None = None
    """The author of the quotes after it."""

    @property
    def is_leaf(self) -> bool:
        return self.kind in ("prose", "value")

    def leaves(self) -> Iterator["Block"]:
        return (block for block in self.walk() if block.is_leaf)

    def walk(self) -> Iterator["Block"]:
        waiting = [self]
        while waiting:
            yield (block := waiting.pop())
            waiting += reversed(block.children)


def group(children: Sequence[Block], claims: Sequence[Claim] = ()) -> Block:
    return Block("group", children[0].start, children[-1].end, list(children), claims)
