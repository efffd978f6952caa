"""Whether the name that a block bears is the target's."""

from collections.abc import Callable, Iterable, Sequence
from enum import IntEnum

import regex

from forgetdb.structure.blocks import Claim
from forgetdb.structure.subjects import is_handle_like, is_surely_a_person, plain, segments
from forgetdb.text import persons
from forgetdb.text.lexicon import HONORIFICS
from forgetdb.text.mentions import Mention, names_surely
from forgetdb.text.readings import Certainty

_WORD = regex.compile(r"\p{L}+")


class Whose(IntEnum):
    NOBODYS = 0
    ANOTHERS = 1
    MAYBE_THEIRS = 2
    THEIRS = 3


def spellings_of(claim: Claim) -> list[str]:
    """The whole, and each part that may be the name by itself. A comma may be inside a name, or come after it."""
    parts = segments(claim.name)
    return list(dict.fromkeys([plain(claim.name), *parts, *(part.partition(", ")[0] for part in parts)]))


def whose(claim: Claim, read: Callable[[str], Sequence[Mention]]) -> Whose:
    """Says whose a block's name is. `read` finds the target's mentions in a text."""
    found = {text: [m for m in read(text) if m.certainty > Certainty.OTHER] for text in spellings_of(claim) if text}
    mentions = [mention for each in found.values() for mention in each]
    others = [text for text in found if not found[text] and is_surely_a_person(text)]
    # The "Lee" of "Lee, Tom" is no mention, though it is one by itself.
    mentions = [m for m in mentions if m.is_whole_name or (_fills_its_text(m) and not others)]
    if not mentions:
        is_someone = (
            others
            or len(claim.spans) > 1
            or (claim.role == "author" and (claim.among_words and _names_someone(claim.name)))
        )
        is_someone = is_someone or (claim.role == "author" and any(map(is_handle_like, found)))
        return Whose.ANOTHERS if is_someone else Whose.NOBODYS
    sure = [mention for mention in mentions if mention.certainty == Certainty.CERTAIN]
    if not others and any(_fills_its_text(m) or (claim.among_words and _is_alone(m)) for m in sure):
        return Whose.THEIRS
    return Whose.MAYBE_THEIRS if sure or claim.among_words or any(map(_fills_its_text, mentions)) else Whose.NOBODYS


def by_short_name(claim: Claim, mentions: Iterable[Mention]) -> Whose:
    """Says whose it is, once the document has shown who "Ann" is. That settles who speaks, not whose a record is."""
    spellings = {_without_titles(text) for text in spellings_of(claim)}
    own = [mention for mention in mentions if mention.certainty > Certainty.OTHER]
    filling = [mention for mention in own if mention.text[mention.start : mention.end] in spellings]
    if claim.role != "subject" and names_surely(filling):
        return Whose.THEIRS
    return Whose.MAYBE_THEIRS if filling or (own and claim.among_words) else Whose.NOBODYS


def _without_titles(text: str) -> str:
    return " ".join(word for word in text.split() if word.lower().rstrip(".") not in HONORIFICS)


def _fills_its_text(mention: Mention) -> bool:
    return not _WORD.search(_without_titles(f"{mention.text[: mention.start]} {mention.text[mention.end :]}"))


def _is_alone(mention: Mention) -> bool:
    """Whether nobody else is named before the mention, as someone is in "Tom Baker replied to Ann Lee"."""
    names = (mention.text[p.start : p.end] for p in persons.names_in(mention.text[: mention.start]))
    return not any(map(is_surely_a_person, names))


def _names_someone(text: str) -> bool:
    return "@" in text or any(persons.names_in(text))
