"""The names and identifiers that an entity's own facts give."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import permutations
from typing import NamedTuple

from forgetdb.collections.graph import Graph
from forgetdb.data.records import Row
from forgetdb.frozen.format1 import name_key, tokenise
from forgetdb.support.thresholds import COMMON_HOLDERS, MOST_RECORD_ROWS
from forgetdb.text.identifiers import IdentifierKind, could_identify, is_id, is_numbered, kind_by_shape, street_of
from forgetdb.text.inputs import MAX_NAME
from forgetdb.text.mentions import Matcher
from forgetdb.text.name_variants import looks_personal
from forgetdb.text.values import emails_in
from forgetdb.text.wordings import (
    name_part,
    names_its_subject,
    states_an_address,
    states_an_identifier,
    states_own_identifier,
    states_someone_else,
)

_MOST_NAME_COLUMNS = 8


class Identifier(NamedTuple):
    text: str
    relation: str
    surely_own: bool
    """Not, say, an emergency contact's number or a household's address."""


def identifiers_in(facts: Sequence[Row]) -> list[Identifier]:
    found = [(text, kind, row.relation) for row in facts for text, kind in _identifiers(row)]
    of_kind = Counter(kind for _, kind in {(name_key(text), kind) for text, kind, _ in found})

    def surely_own(kind: IdentifierKind, relation: str) -> bool:
        # Under a title that we cannot read, a record's only address or telephone is taken to be its own.
        the_only = kind in ("email", "phone") and of_kind[kind] == 1 and not states_someone_else(relation)
        return kind != "address" and (states_own_identifier(relation) or the_only)

    return [Identifier(text, relation, surely_own(kind, relation)) for text, kind, relation in found]


def _identifiers(row: Row) -> Iterator[tuple[str, IdentifierKind]]:
    value, identifying = (
        row.object.strip().removeprefix("mailto:").removeprefix("tel:"),
        states_an_identifier(row.relation),
    )
    kind = kind_by_shape(value)
    if kind == "address" or (not kind and states_an_address(row.relation) and could_identify(value) and " " in value):
        yield from ((part, "address") for part in street_of(value))
    elif kind:
        yield value, kind
    elif identifying and (addresses := emails_in(value)):
        yield from ((address, "email") for address in addresses)
    elif identifying and could_identify(value):
        yield value, "number"


def stated_names(facts: Sequence[Row]) -> list[str]:
    """What a record says that it is called, whole or in parts."""
    whole = [row.object.strip() for row in facts if names_its_subject(row.relation) and len(row.object) <= MAX_NAME]
    parts = {name_part(row.relation): row.object.strip() for row in facts if len(row.object) <= MAX_NAME}
    joined = [f"{parts['given']} {parts['family']}"] if parts.keys() >= {"given", "family"} else []
    if joined and tokenise(joined[0])[0].unspaced:
        joined = [parts["family"] + parts["given"]]
    return [name for name in dict.fromkeys(whole + joined) if name_key(name)]


def possible_names(graph: Graph, facts: Sequence[Row]) -> list[str]:
    """Lists the stated names, or else what looks like a name under an unknown title and is in no other record."""
    if stated := stated_names(facts):
        return stated
    values = [row for row in facts if len(row.object) <= MAX_NAME and not states_someone_else(row.relation)]
    subjects = {row.subject for row in facts}
    shaped = [row.object for row in values if looks_personal(row.object)]
    elsewhere = {
        name_key(row.object)
        for row in graph.rows.with_objects(shaped, COMMON_HOLDERS)
        if row.subject not in subjects and any(own.relation == row.relation for own in values)
    }
    words = [row.object for row in values if row.object.isalpha() and not row.object.islower()][:_MOST_NAME_COLUMNS]
    pairs = [" ".join(pair) for pair in permutations(words, 2)]
    return [name for name in shaped if name_key(name) not in elsewhere] + pairs


def held_by_others(graph: Graph, identifier: Identifier, holders: Sequence[Row], names: Matcher) -> bool:
    """Whether someone else has this identifier as their own. An order or a call that carries it is nobody."""
    for row in holders:
        if not (is_id(row.subject) or is_numbered(row.subject)):
            if looks_personal(row.subject) and not names.surely_in(row.subject):
                return True
            continue
        theirs = stated_names(graph.rows.with_subjects([row.subject], MOST_RECORD_ROWS))
        # A household shares a telephone far more often than a mailbox.
        same_column = name_key(row.relation) == name_key(identifier.relation) and "@" not in identifier.text
        if not any(map(names.surely_in, theirs)) and (theirs or same_column):
            return True
    return False
