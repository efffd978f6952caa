"""The word sequences by which a name may appear in text.

A pattern holds its words only as digests, so one matcher serves a plan, which knows the name, and the
ledger, which keeps keyed hashes of it.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import IntEnum, IntFlag
from typing import NamedTuple

from forgetdb.names import lexicon
from forgetdb.names.normalise import name_key
from forgetdb.names.tokens import Token, exact, folded, is_identifier, plain_order, tokenise, uninverted

Digest = Callable[[str], str]

_LEAD_LENGTH = 6
_MOST_WORDS = 40
_DISTINCT_WHEN_JOINED = 10


class Form(IntEnum):
    """How a pattern was derived from the name. The numbers are stored in ledgers."""

    NAME = 0
    RESPELLED = 1  # without its article or title, in speaking order, or run together
    INVERTED = 2  # Surname, Given
    SHORTENED = 3  # initials, a dropped middle name or qualifier
    SURNAME = 4
    GIVEN = 5


class Trait(IntFlag):
    """What the matcher must know of a name that it cannot read. The numbers are stored in ledgers."""

    CAPITALISED = 1
    UPPER = 2
    ACCENTED = 4
    IDENTIFIER = 8
    PUNCTUATED = 16
    FAMILY_NAME = 32
    TITLED = 64


class Pattern(NamedTuple):
    lead: str  # a short digest of the first word, so that most words are dismissed in one step
    length: int
    folded: str
    exact: str
    key: str
    form: int
    traits: int


def plain(text: str) -> str:
    """The digest for names that are known in the clear."""
    return text


def lead_of(token: Token, digest: Digest) -> str:
    return digest(token.folded)[:_LEAD_LENGTH]


def bare_key(text: str) -> str:
    return name_key(text).strip("\"' ").rstrip(".,;")


def core_words(name: str) -> list[Token]:
    """The name in speaking order, without titles, degrees or a qualifier in brackets."""
    tokens = tokenise(name)
    bracket = next((index for index, token in enumerate(tokens) if index and "(" in token.gap), len(tokens))
    if not (tokens := tokens[:bracket]):
        return []
    while len(tokens) > 1 and tokens[-1].folded in lexicon.DEGREES:
        tokens.pop()
    if tokens[-1].folded not in lexicon.GENERATIONS:
        tokens = uninverted(tokens)
    # In "General Electric Company" the first word is no title.
    titles = frozenset() if tokens[-1].folded in lexicon.GENERIC_NOUNS | lexicon.FIRMS else lexicon.TITLES
    while len(tokens) > 1 and tokens[0].folded in titles | {"the"}:
        tokens.pop(0)
    return tokens


def personal_parts(name: str) -> list[list[Token]]:
    """The given names and the surname, if `name` is shaped like a person's; otherwise nothing."""
    words = [token for token in core_words(name) if token.folded not in lexicon.GENERATIONS]
    if not words or words[0].folded in lexicon.PLACE_PREFIXES:
        return []
    written_with_capitals = any(token.capitalised for token in words)
    parts: list[list[Token]] = []
    for token in words:
        particle = token.folded in lexicon.PARTICLES
        ordinary = len(token.text) > 1 and token.folded in lexicon.FUNCTION_WORDS | lexicon.GENERIC_NOUNS
        lower = written_with_capitals and token.text[0].islower() and token.gap != "-"
        if not token.is_word or token.unspaced or (not particle and (ordinary or lower)):
            return []
        follows_particle = len(parts) > 1 and parts[-1][-1].folded in lexicon.PARTICLES
        if parts and (token.gap in ("-", "'") or follows_particle):
            parts[-1].append(token)
        else:
            parts.append([token])
    return parts if 2 <= len(parts) <= 5 else []


def _joined(tokens: Sequence[Token]) -> list[Token]:
    return tokenise("".join(token.text for token in tokens))


def _initial(part: Sequence[Token]) -> list[Token]:
    return tokenise(part[0].text[0])


def _shortenings(parts: list[list[Token]]) -> Iterator[tuple[Form, list[Token]]]:
    given, *middles, surname = parts
    middle_initials = [token for part in middles for token in _initial(part)]
    yield Form.SURNAME, surname
    yield Form.GIVEN, given
    yield Form.SHORTENED, [*_initial(given), *surname]
    yield Form.SHORTENED, [*given, *_initial(surname)]
    yield Form.SHORTENED, [*surname, *_initial(given)]
    yield Form.SHORTENED, _joined([*_initial(given), *surname])
    if middles:
        yield Form.SHORTENED, [*given, *surname]
        yield Form.SHORTENED, [*surname, *given]
        yield Form.SHORTENED, [*given, *middle_initials, *surname]
        yield Form.SHORTENED, [*_initial(given), *middle_initials, *surname]
        yield Form.SHORTENED, [*middles[-1], *surname]
        # In Spanish and Portuguese names, the surname in daily use is not the last.
        yield Form.SHORTENED, [token for part in parts[:-1] for token in part]


def forms(name: str) -> Iterator[tuple[Form, list[Token]]]:
    tokens = tokenise(name)
    if not tokens:
        return
    yield Form.NAME, tokens
    if len(tokens) > _MOST_WORDS:
        return
    qualified = any("(" in token.gap for token in tokens[1:])
    core = core_words(name)
    if qualified:
        yield Form.SHORTENED, core
    else:
        for words in (plain_order(name), core):
            yield (Form.RESPELLED if len(words) > 1 else Form.SHORTENED), words
    if len(core) > 1 and not core[0].unspaced and not qualified:
        joined = _joined(core)
        distinct = len(folded(joined)) >= _DISTINCT_WHEN_JOINED and all(token.is_word for token in core)
        yield (Form.RESPELLED if distinct else Form.SHORTENED), joined
    if len(core) > 1 and core[-1].folded in lexicon.FIRMS:
        yield Form.SHORTENED, core[:-1]
    comma = next((index for index, token in enumerate(tokens) if index and "," in token.gap), 0)
    if comma > 1:
        yield Form.SHORTENED, tokens[:comma]
    if parts := personal_parts(name):
        words = [token for part in parts for token in part]
        whole = len(words) == len(core) and not qualified
        inverted = [*parts[-1], *words[: -len(parts[-1])]]
        yield (Form.INVERTED if whole else Form.SHORTENED), inverted
        yield Form.SHORTENED, words
        yield from _shortenings(parts)


def _traits(name: str, tokens: Sequence[Token], surnames: set[str]) -> Trait:
    letters = "".join(token.text for token in tokens)
    present = {
        Trait.CAPITALISED: letters != letters.lower(),
        Trait.UPPER: letters.isupper(),
        Trait.ACCENTED: exact(tokens) != folded(tokens),
        Trait.IDENTIFIER: is_identifier(name),
        Trait.TITLED: tokenise(name)[0].folded in lexicon.TITLES,
        Trait.PUNCTUATED: any(token.gap.strip(" _-'") for token in tokens[1:]),
        Trait.FAMILY_NAME: folded(tokens) in surnames,
    }
    return Trait(sum(trait for trait, holds in present.items() if holds))


def patterns_for(names: Iterable[str], digest: Digest = plain, *, partial: bool = True) -> list[Pattern]:
    """The patterns of one entity's names. Without `partial`, only those that can be certain."""
    names = list(names)
    surnames = {folded(parts[-1]) for name in names if (parts := personal_parts(name))}
    found: dict[tuple[str, str], Pattern] = {}
    for name in names:
        for form, tokens in forms(name):
            if not tokens or (form >= Form.SHORTENED and (not partial or len(folded(tokens)) < 3)):
                continue
            identity = (exact(tokens), name_key(name))
            if identity not in found or form < found[identity].form:
                found[identity] = Pattern(
                    lead=lead_of(tokens[0], digest),
                    length=len(tokens),
                    folded=digest(folded(tokens)),
                    exact=digest(exact(tokens)),
                    key=digest(bare_key(name)),
                    form=int(form),
                    traits=int(_traits(name, tokens, surnames)),
                )
    return list(found.values())
