"""Whose a record is, from its keys and the look of its values. Forms, rows, JSON objects and mail all ask here."""

from collections.abc import Iterator, Sequence

import regex

from forgetdb.frozen.format1 import PARTICLES
from forgetdb.structure.blocks import Claim, Field, Role
from forgetdb.structure.keys import KeyRole, role_of
from forgetdb.text.given_names import has_a_family_name, is_given_name
from forgetdb.text.lexicon import HONORIFICS
from forgetdb.text.name_variants import is_a_persons_name
from forgetdb.text.sentences import ends_a_sentence

LONGEST_NAME = 120
_LEADING_FIELDS = 3
_WORD = r"\p{Lu}[\p{L}\p{M}'’.-]*"
_NAME = regex.compile(
    rf"{_WORD},?(?: (?:{_WORD}|{'|'.join(sorted(PARTICLES))})){{1,4}}|\p{{Lo}}{{2,8}}(?:[ ・]\p{{Lo}}{{1,10}}){{0,3}}"
)
_HANDLE = regex.compile(r"[@~]?[\p{L}_][\w.#/+-]{1,40}(?:@[\w.-]+)?|\+\d[\d ()-]{6,20}")
_DECORATION = regex.compile(r"</?(?:a|b|i|em|font|span|strong|u)\b[^<>]*>|\*+|\b__|__\b|\]\([^()]*\)|[\"“”`\u200e]")
_BETWEEN_SEGMENTS = regex.compile(r"[()\[\]<>|;:：（）]| [-–—/·•] | {2,}|\t")


def plain(text: str) -> str:
    """Strips emphasis, links and quotation marks."""
    return _DECORATION.sub("", text).strip()


def segments(text: str) -> list[str]:
    """Splits a name from the role, the address or the time that often follows it."""
    return [part.strip(" ,~@+%") for part in _BETWEEN_SEGMENTS.split(plain(text)) if any(map(str.isalnum, part))]


def is_name_like(text: str) -> bool:
    return len(text) <= LONGEST_NAME and bool(_NAME.fullmatch(text))


def is_handle_like(text: str) -> bool:
    return bool(_HANDLE.fullmatch(text))


def is_surely_a_person(text: str) -> bool:
    if not is_name_like(text):
        return False
    if not text[0].isupper():
        return has_a_family_name(text) or (" " in text and is_given_name(text.split()[0]))
    return is_a_persons_name(text) or text.split()[0].lower().strip(".") in HONORIFICS


def leading_name(text: str) -> str:
    """The name that a value begins with, if it is set off from the rest."""
    first = next(iter(segments(text[: LONGEST_NAME * 2])), "")
    return next((each for each in (first, first.partition(", ")[0]) if is_name_like(each)), "")


def claims_of(fields: Sequence[Field]) -> list[Claim]:
    """Says whose some fields are. The first person under a key for subjects is sure, and any other only if alone."""
    named = [(role, each) for role, each in _with_whole_names(fields) if _may_be_a_name(each.value)]
    subjects = sorted(
        (pair for pair in named if pair[0] in ("subject", "name")), key=lambda pair: not leading_name(pair[1].value)
    )
    subject = subjects[0][1] if subjects else None
    authors = [each for role, each in named if role == "author"]
    people = [each for role, each in named if role != "other" and is_surely_a_person(leading_name(each.value))]
    has_subject = subject in people
    is_mail = bool(authors) and any(role == "addressee" or "@" in each.value for role, each in named)
    claims = []

    def claim(role: Role, each: Field, *, is_sure: bool) -> None:
        claims.append(Claim(role, each.value, each.spans, is_sure and each.is_sure, among_words=role == "author"))

    for role, each in named:
        is_alone = all(other is each for other in people)
        if role in ("subject", "name"):
            is_first = each is subject or (not has_subject and each in people[:1])
            claim("subject", each, is_sure=is_first and (not is_mail or is_alone))
        elif role == "author":
            claim("author", each, is_sure=is_mail or not has_subject)
        elif role == "addressee":
            is_sole = each.value.count("@") < 2 and not regex.search(r"[;,] .*\w \w| and ", each.value)
            claim("addressee" if is_sole else "contact", each, is_sure=True)
        elif role == "other":
            claim("contact", each, is_sure=True)
        elif role == "identifier" or leading_name(each.value) or is_handle_like(plain(each.value)):
            is_leading = role == "identifier" or any(f.spans[:1] == each.spans[:1] for f in fields[:_LEADING_FIELDS])
            is_a_bystander = not role and (has_subject or (bool(authors) and not is_mail))
            claim("contact" if is_a_bystander else "subject", each, is_sure=is_leading and is_alone and not authors)
    return claims


def _may_be_a_name(value: str) -> bool:
    """Whether a value may be a name. A sentence is not, nor a text that opens with a speaker's label."""
    is_a_sentence = ends_a_sentence(value) and not leading_name(value) and " " in value
    return len(value) <= LONGEST_NAME * 2 and not is_a_sentence and not regex.match(r"[^(\[<]*: \w", value)


def _with_whole_names(fields: Sequence[Field]) -> Iterator[tuple[KeyRole, Field]]:
    """Joins a given name and a surname in two fields into one name."""
    roles = [role_of(each.key) for each in fields]
    taken: set[int] = set()
    for place, (role, each) in enumerate(zip(roles, fields, strict=True)):
        if place in taken or not each.value:
            continue
        beside = (other for other in (place + 1, place + 2) if other < len(fields) and other not in taken)
        partner = next((other for other in beside if _are_halves(fields, roles, place, other)), None)
        if partner is None:
            yield "name" if role in ("given", "family") else role, each
            continue
        taken.add(partner)
        halves = (fields[partner], each) if role == "family" or roles[partner] == "given" else (each, fields[partner])
        joint = " " * (halves[0].value[-1].lower() != halves[0].value[-1].upper())
        name = joint.join(half.value for half in (halves if joint else halves[::-1]))
        yield role if role in ("", "other") else "name", Field(each.key, name, each.spans + fields[partner].spans)


def _are_halves(fields: Sequence[Field], roles: Sequence[KeyRole], one: int, other: int) -> bool:
    pair, values = {roles[one], roles[other]}, (fields[one].value, fields[other].value)
    if not values[1] or max(map(len, values)) > LONGEST_NAME:
        return False
    if pair in ({"given", "family"}, {"given", "name"}, {"family", "name"}):
        return "name" not in pair or not is_surely_a_person(values[roles[other] == "name"])
    are_words = all(value.istitle() and " " not in value for value in values)
    return pair in ({""}, {"other"}) and other == one + 1 and are_words and is_surely_a_person(" ".join(values))


def lifted(key: str, claims: Sequence[Claim]) -> Field | None:
    """Passes the claims of an object under a key such as "author" to the record around it, as doubts if unknown."""
    role = "name" if key.lower() in ("profile", "contact") else role_of(key)
    own = next((claim for claim in claims if claim.role == "subject" and claim.is_sure), None)
    return Field(key, own.name, own.spans, is_sure=bool(role)) if own and role != "other" else None
