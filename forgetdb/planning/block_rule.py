"""Which blocks of a document are a person's: what they wrote, and the records and sections about them."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from forgetdb.data.reasons import Reason
from forgetdb.identity.claims import Whose
from forgetdb.structure.blocks import Block, Claim
from forgetdb.structure.outline import Outline


class Belonging(NamedTuple):
    is_sure: bool
    reason: Reason


def belongings(outline: Outline, whose: Mapping[Claim, Whose]) -> Iterator[tuple[int, Belonging]]:
    """The places of the person's units. Frames are not among them, since they go with the last text that they frame."""
    waiting: list[tuple[Block, Belonging | None]] = [(outline.root, None)]
    while waiting:
        block, around = waiting.pop()
        own = _belonging(block, around, whose)
        if own and block.is_leaf:
            yield from ((place, own) for place in outline.texts_in(block))
        if_loose = max(filter(None, (around, own and own._replace(is_sure=False))), default=None)
        waiting += ((child, if_loose if child.is_loose else own) for child in block.children)


def speaker_of(block: Block, whose: Mapping[Claim, Whose]) -> Whose | None:
    return max((whose[claim] for claim in block.claims if claim.role in ("speaker", "author")), default=None)


def _belonging(block: Block, around: Belonging | None, whose: Mapping[Claim, Whose]) -> Belonging | None:
    claims = [claim for claim in block.claims if claim.role != "contact"]
    own = [
        Belonging(
            whose[claim] is Whose.THEIRS and claim.is_sure and claim.role != "addressee",
            Reason.OWN_BLOCK if claim.role == "subject" else Reason.SAID,
        )
        for claim in claims
        if whose[claim] >= Whose.MAYBE_THEIRS
    ]
    if not around:
        return max(own, default=None)
    telling = (c for c in claims if c.role in ("author", "speaker") or (c.role == "subject" and c.is_sure))
    others = [] if own else [claim for claim in telling if whose[claim] is Whose.ANOTHERS]
    is_quoted = around.reason is Reason.SAID and block.is_quote
    is_a_message = block.is_quote or any(each.is_record for each in (block, *block.children[:1]))
    if around.reason is Reason.SAID and is_a_message and any(claim.role == "author" for claim in others):
        return None
    is_sure = around.is_sure and not (others or is_quoted)
    return max([*own, around._replace(is_sure=is_sure)])
