"""Checks on what callers pass in. Messages name the cause and never repeat the text."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TypeVar

from forgetdb.data.documents import FORMATS, Document, Part
from forgetdb.data.records import NO_SOURCE, Entity, Ref, Row
from forgetdb.frozen.format1 import name_key
from forgetdb.support.errors import InvalidInput

MAX_NAME = 1_000
MAX_VALUE = 100_000
MAX_NAMESPACE = 200
MAX_REGISTERED = 100
MAX_DOCUMENT = 5_000_000
MAX_METADATA = 10_000
MAX_RESULTS = 1_000

_CONTROL = re.compile(r"[\x01-\x08\x0e-\x1a\x1c-\x1f]")
_NAMES = ("subject", "relation", "entity", "name", "alias", "id", "identifier")
_LETTER_FIRST = re.compile(r"[A-Za-z0-9]")
"""Such a text is not empty in any reading, which spares most the work of `name_key`."""

Choice = TypeVar("Choice", bound=str)


def checked_text(text: object, what: str, limit: int = MAX_NAME) -> str:
    if not isinstance(text, str):
        raise InvalidInput(f"the {what} must be text, not {type(text).__name__}")
    if len(text) > limit:
        raise InvalidInput(f"the {what} is too long: {len(text):,} characters, and the limit is {limit:,}")
    if "\0" in text:
        raise InvalidInput(f"the {what} contains a NUL byte")
    try:
        text.encode()
    except UnicodeEncodeError:
        raise InvalidInput(f"the {what} is not valid Unicode") from None
    if not _LETTER_FIRST.match(text) and not (name_key(text) if what in _NAMES else text.strip()):
        raise InvalidInput(f"the {what} is empty")
    return text


def checked_source(source: object) -> str:
    return NO_SOURCE if source is None else checked_text(source, "source")


def checked_owners(owner: object) -> tuple[str, ...]:
    return () if owner is None else (checked_text(owner, "owner"),)


def checked_entity(id_: object, names: Iterable[str] | str, identifiers: Iterable[str] | str) -> Entity:
    def checked(texts: Iterable[str] | str, what: str) -> tuple[str, ...]:
        given = [texts] if isinstance(texts, str) or not isinstance(texts, Iterable) else list(texts)
        if len(given) > MAX_REGISTERED:
            raise InvalidInput(f"an entity is registered with at most {MAX_REGISTERED} {what}s at a time")
        return tuple(dict.fromkeys(checked_text(text, what) for text in given))

    return Entity(checked_text(id_, "id"), checked(names, "name"), checked(identifiers, "identifier"))


def checked_triplet(
    subject: object, relation: object, value: object, source: object = None, owner: object = None
) -> Row:
    return Row(
        0,
        checked_text(subject, "subject"),
        checked_text(relation, "relation"),
        checked_text(value, "object", MAX_VALUE),
        (checked_source(source),),
        owners=checked_owners(owner),
    )


def checked_triplets(triplets: Iterable[Sequence[str | None]], source: str | None, owner: str | None) -> Iterator[Row]:
    if not isinstance(triplets, Iterable):
        raise InvalidInput("the triplets must be a list or another iterable")
    for number, fields in enumerate(triplets, 1):
        try:
            if isinstance(fields, str) or not isinstance(fields, Sequence) or len(fields) not in (3, 4, 5):
                raise InvalidInput("expected (subject, relation, object) and optionally a source and an owner")
            yield checked_triplet(*(*fields, *(source, owner)[len(fields) - 3 :]))
        except InvalidInput as error:
            raise InvalidInput(f"triplet {number}: {error}") from None


def checked_document(
    text: object,
    source: object = None,
    owner: object = None,
    id_: object = None,
    metadata: object = None,
    text_format: object = None,
) -> Document:
    part = Part(checked_text(text, "text", MAX_DOCUMENT), checked_owners(owner))
    if len(_CONTROL.findall(part.text)) > max(len(part.text) // 50, 1):
        raise InvalidInput("the text is binary data: it is full of control characters")
    if not isinstance(metadata, dict | None):
        raise InvalidInput("the metadata must be a dict")
    document = Document((part,), checked_source(source), None if id_ is None else checked_text(id_, "id"), metadata)
    document = document._replace(format=checked_format(text_format))
    try:
        details = document.details
    except (TypeError, ValueError, RecursionError):
        raise InvalidInput("the metadata cannot be written as JSON") from None
    checked_text(details or "{}", "metadata", MAX_METADATA)
    return document


def checked_format(text_format: object) -> str:
    return "" if text_format is None else checked_choice(str(text_format).lower(), "the format", FORMATS)


def checked_text_row(row: object) -> Document:
    fields = ("text", "source", "owner", "id", "metadata", "format")
    if not isinstance(row, Mapping) or not row.keys() <= set(fields):
        raise InvalidInput(f"each document must be a dict of {', '.join(fields)}")
    return checked_document(*map(row.get, fields))


def checked_queries(queries: Iterable[Sequence[str]]) -> list[tuple[str, str]]:
    pairs = list(queries) if isinstance(queries, Iterable) else [()]
    if any(isinstance(pair, str) or not isinstance(pair, Sequence) or len(pair) != 2 for pair in pairs):
        raise InvalidInput("the queries must be a list of (subject, relation) pairs")
    return [(checked_text(subject, "subject"), checked_text(relation, "relation")) for subject, relation in pairs]


def checked_choice(choice: Choice, what: str, choices: Sequence[str]) -> Choice:
    if choice not in choices:
        raise InvalidInput(f"{what} must be one of: {', '.join(choices)}")
    return choice


def checked_number(number: float, what: str, low: float, high: float) -> float:
    if isinstance(number, bool) or not isinstance(number, int | float) or not low <= number <= high:
        raise InvalidInput(f"{what} must be a number from {low:g} to {high:g}")
    return number


def checked_refs(refs: Iterable[Ref] | Ref) -> list[Ref]:
    given = [refs] if isinstance(refs, int | str) else list(refs)
    if not all(isinstance(ref, int | str) for ref in given):
        raise InvalidInput("rows are given by their ids, or by their group")
    return given


def checked_page(after: int, limit: int) -> tuple[int, int]:
    return int(checked_number(after, "after", 0, 1e18)), int(checked_number(limit, "limit", 1, MAX_RESULTS))


def checked_if_given(**texts: str | None) -> list[str | None]:
    return [None if text is None else checked_text(text, what) for what, text in texts.items()]
