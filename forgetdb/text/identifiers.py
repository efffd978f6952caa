"""Ids, e-mail addresses, telephone and account numbers and street addresses: their shapes, and where they are."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Literal

import regex

from forgetdb.data.records import Entity
from forgetdb.frozen.format1 import Token, clear, name_key, quantities_in, tidy, value_keys
from forgetdb.frozen.format2 import (
    EMAIL_ADDRESS,
    NUMBER_DIGITS,
    WITHOUT_COUNTRY,
    email_mark,
    identifier_patterns,
    is_number,
    number_forms,
    number_mark,
    without_tag,
)
from forgetdb.text.values import is_date

_LONGEST_ID = 200
_SHORTEST_IDENTIFIER, _LONGEST_IDENTIFIER = 5, 64
_NUMBERED = regex.compile(r"\p{L}+ #?\S*\d\S*")
_COUNTED = regex.compile(r"\d+[g-z][a-z]*|\d+ers")  # 1990s, 21st, 76ers
_CASE_SWITCH = regex.compile(r"[\p{Ll}\d]\p{Lu}")
_PHONE = regex.compile(
    r"\(?(?:\+|0)[\d ().\-/]{6,22}\d|\(\d{2,5}\)[\d .\-]{6,12}|\d{2,4}([ .\-])\d{2,4}(?:\1\d{2,4}){1,3}"
)
_ACCOUNT = regex.compile(r"[A-Z]{2}\d\d(?: ?[A-Z\d]){11,30}")
_CODE = regex.compile(r"(?=.*\p{L})(?=(?:.*\d){4})[\p{Lu}\d]+(?:[-_/][\p{Lu}\d]+)*")
_STREET = regex.compile(
    r"(?P<first>\d{1,5}\p{L}?,? \p{L}[\p{L}.'-]*(?: \p{L}[\p{L}.'-]*){1,4})"
    r"|(?P<last>(?:\p{L}[\p{L}.'-]* ){0,3}\p{L}[\p{L}.'-]{3,},? \d{1,3}\p{L}?(?:/\d+)?)"
    r"|(?P<unspaced>\p{Han}[^,\s]*\d+(?:[-丁号號番]\S*))"
)
_MOST_GROUPS = 9
_IN_NUMBER = frozenset(" \u00a0()-./")

IdentifierKind = Literal["email", "phone", "number", "address"]


def is_id(text: str) -> bool:
    """Whether a text is one word that is no word: C-1001, a UUID, a blank node, an IRI or an e-mail address."""
    coded = any(sign.isdigit() or sign in "_:@#" for sign in text) or is_case_sensitive(text)
    return (
        coded
        and len(text) <= _LONGEST_ID
        and len(text.split()) == 1
        and not is_date(text)
        and not _COUNTED.fullmatch(text)
    )


def is_numbered(text: str) -> bool:
    """Whether a text is like "Order 7", which may be a record. So is "Apollo 11", which is a name."""
    return bool(_NUMBERED.fullmatch(text))


def is_record(subject: str) -> bool:
    return is_id(subject) or is_numbered(subject)


def are_different_ids(one: str, other: str) -> bool:
    return one != other and one.lower() == other.lower() and (is_case_sensitive(one) or is_case_sensitive(other))


def bears(entity: Entity, text: str) -> bool:
    """Whether `text` is one of the entity's names or identifiers, in any spelling."""
    if name_key(text) in map(name_key, (*entity.names, *entity.identifiers)):
        return True
    marks = {pattern.folded: pattern for own in entity.identifiers for pattern in identifier_patterns(clear, own)}
    if not is_number(text):
        return email_mark(clear, without_tag(text)) in marks
    found = ((marks.get(number_mark(clear, form)), national) for form, national in readings_of_number(text))
    return any(pattern and (national or not pattern.traits & WITHOUT_COUNTRY) for pattern, national in found)


def is_case_sensitive(text: str) -> bool:
    """Capitals strewn through a code are part of it: cus_Q7hTk2LmZ is not cus_q7HtK2lMz."""
    if " " in text or "@" in text or text.isupper() or len(text) > _LONGEST_ID:
        return False
    if any(len(_CASE_SWITCH.findall(part)) >= 2 + part.isalpha() for part in regex.split(r"[\W_]+", text)):
        return True
    # One capital inside a word is a CamelCase name, unless digits follow it before the letters end.
    return bool(regex.search(r"\p{Ll}\p{Lu}+\d+\p{L}|\p{L}\d+\p{Ll}+\p{Lu}|\p{Ll}\d+\p{Lu}\p{Ll}", text))


def is_phone(text: str) -> bool:
    if not is_number(text) or not _PHONE.fullmatch(tidy(text).strip()) or is_date(text):
        return False
    if not text.lstrip("( ").startswith("+"):
        return not any(key.startswith("number:") for key in value_keys(text)) or text.startswith("0")
    import phonenumbers  # slow to import, and no lookup needs it

    try:
        return phonenumbers.is_possible_number(phonenumbers.parse(text))
    except phonenumbers.NumberParseException:
        return False


def kind_by_shape(text: str) -> IdentifierKind | None:
    """What a value is, if its shape alone shows it."""
    text = text.strip()
    if not _SHORTEST_IDENTIFIER <= len(text) <= _LONGEST_IDENTIFIER * 2:
        return None
    if EMAIL_ADDRESS.fullmatch(text):
        return "email"
    if is_phone(text):
        return "phone"
    if _ACCOUNT.fullmatch(text) or (_CODE.fullmatch(text) and not is_date(text)):
        return "number"
    street = _STREET.match(text)
    has_town = street and (street["unspaced"] or regex.match(r",|\s\d{4,6}\b", text[street.end() :]))
    return "address" if has_town and not any(key.startswith("date:") for key in quantities_in(text)) else None


def could_identify(text: str) -> bool:
    """Whether a value would do as an identifier, where its relation says that it is one."""
    return (
        _SHORTEST_IDENTIFIER <= len(text) <= _LONGEST_IDENTIFIER and any(map(str.isdigit, text)) and not is_date(text)
    )


def street_of(address: str) -> list[str]:
    """The address, and the parts of it that are enough to find the house."""
    street = _STREET.search(address)
    if not street:
        return [address]
    number_and_name = " ".join(street[0].split()[:2]) if street["first"] else ""
    return list(dict.fromkeys([address, street[0], *[number_and_name] * (len(number_and_name) > 8)]))


def number_runs(tokens: Sequence[Token]) -> Iterator[tuple[int, int, bool]]:
    """Each run of words that may be a number in groups, and whether it has all the digits that stand together."""

    def has_digits(place: int) -> bool:
        return not tokens[place].unspaced and any(map(str.isdecimal, tokens[place].text))

    def is_group(place: int) -> bool:
        text = tokens[place].text
        return has_digits(place) or (text.isupper() and text.isascii() and len(text) <= 4)

    def joins(place: int) -> bool:
        gap = tokens[place].gap if 0 < place < len(tokens) else ""
        return 0 < len(gap) <= 3 and _IN_NUMBER.issuperset(gap) and gap != ". "

    for start in range(len(tokens)):
        digits = 0
        for end in range(start + 1, min(start + _MOST_GROUPS, len(tokens)) + 1):
            if not is_group(end - 1) or (end - 1 > start and not joins(end - 1)):
                break
            digits += sum(map(str.isdecimal, tokens[end - 1].text))
            if digits >= NUMBER_DIGITS:
                yield start, end, not (joins(start) and has_digits(start - 1)) and not (joins(end) and has_digits(end))


@cache
def _trunk_prefixes() -> tuple[str, ...]:
    """What is dialled before a national number, where that is not 0: 8 in Russia, 1 in America, 06 in Hungary."""
    from phonenumbers import SUPPORTED_REGIONS, PhoneMetadata

    regions = (PhoneMetadata.metadata_for_region(region) for region in SUPPORTED_REGIONS)
    return tuple({prefix for region in regions if region and (prefix := (region.national_prefix or "").lstrip("0"))})


def readings_of_number(written: str) -> Iterator[tuple[str, bool]]:
    """The forms to look a number up by, each with whether it may meet a known number less its country code."""
    whole, nationals = number_forms(written)
    yield whole, not nationals
    yield from ((national, False) for national in nationals)
    if not nationals and whole.isdigit():
        for prefix in filter(whole.startswith, _trunk_prefixes()):
            yield whole.removeprefix(prefix), True
