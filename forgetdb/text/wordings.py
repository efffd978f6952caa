"""What the wording of a relation shows, where its embedding does not."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Literal

from forgetdb.frozen.format1 import answer_words, clear, content_words, name_key
from forgetdb.frozen.format2 import Shape, shape_of
from forgetdb.text import lexicon

_SYMMETRIC = frozenset(
    """spouse married sibling siblings partner friend friends colleague cousin twin twinned borders neighbour
    neighbor""".split()
)
_NAMING = frozenset(
    """alias aliases aka nickname nicknames nicknamed pseudonym pseudonyms moniker handle username acronym
    abbreviation abbreviated formerly renamed nee née""".split()
)
_KINDS_OF_NAME = frozenset(
    """also alternate alternative birth common display former full legal maiden married native new official old
    original other pen preferred previous real ring screen short stage user""".split()
)
_OF_THINGS = frozenset(
    """architect area artist author built capacity coordinates country county director district elevation established
    establishment founded founding genus length located location opened operator owner population
    premiere province publication published publisher region species release released type venue""".split()
)
_TAKE_A_PERSON = frozenset("by cc contact from know lead like love met name person to with".split())
_OF_PLACES = frozenset(
    "birthplace city country county district located location place province region residence state town".split()
)
_OF_FIRMS = frozenset("ceo customers employees founder headquarters industry products revenue sector".split())
_OF_PEOPLE = frozenset(
    """age allergy birth birthplace born child children citizenship death diagnosis died dob education email
    employer father job mother nationality occupation parents position profession role salary spouse team""".split()
)
_IDENTIFYING = frozenset("account cell email emails iban id mail mbox mobile passport phone ssn tel telephone".split())
_OWN = frozenset("address customer e member no nr number patient personal primary private user".split())
_WHOLE_NAME = frozenset("fullname displayname label name preflabel".split())
_NAME_PARTS: dict[str, Literal["given", "family"]] = {
    **dict.fromkeys(("firstname", "givenname", "forename"), "given"),
    **dict.fromkeys(("lastname", "familyname", "surname"), "family"),
}

Described = Literal["person", "firm", "thing", "unknown"]


def contrast(one: str, other: str) -> bool:
    """Whether two wordings name different attributes, however near their embeddings are."""
    return shapes_contrast(shape_of(clear, one), shape_of(clear, other))


def shapes_contrast(one: Shape, other: Shape) -> bool:
    other_numbers = one.numbers and other.numbers and one.numbers != other.numbers
    other_sides = set(one.opposites) & set(other.sides) and set(other.opposites) & set(one.sides)
    if other_numbers or other_sides:
        return True
    if not (one.head and one.head == other.head and one.link and other.link):
        return False
    tail, other_tail = set(one.tail), set(other.tail)
    if tail and other_tail:  # "Position at Acme" and "Position at Initech"
        return one.link == other.link and not (tail <= other_tail or other_tail <= tail)
    return not tail and not other_tail and one.loose_link != other.loose_link  # "Married On" and "Married To"


def described_kind(wordings: Iterable[str]) -> Described:
    """What an entity with these relations is. It decides whether one word of its name can stand for it."""
    relations = [(set(answer_words(wording)), count) for wording, count in Counter(wordings).items()]
    people, firms, things = (
        sum(count for words, count in relations if words & kind) for kind in (_OF_PEOPLE, _OF_FIRMS, _OF_THINGS)
    )
    # People have locations and publications too, so it takes several of those to outweigh one sign of a person.
    if people and 3 * people >= things:
        return "person"
    return "firm" if firms else "thing" if things > 1 else "unknown"


def states_a_person(wording: str) -> bool:
    """Whether the object is likely a person: Daughter, Owner, Written By, Assigned To."""
    last = answer_words(wording)[-1].removesuffix("s")
    return last in lexicon.RELATIVES or last in _TAKE_A_PERSON or last.endswith(("er", "or", "ee", "ist", "ant", "ent"))


def states_a_place(wording: str) -> bool:
    return bool(content_words(wording) & _OF_PLACES) and "head" not in content_words(wording)


def is_qualified(wording: str) -> bool:
    """Whether a wording says more than that its two ends are tied, as "Winner of the 2017 final" does."""
    words = answer_words(wording)
    return len(words) > 3 or any(word.isdigit() for word in words)


def is_symmetric(wording: str) -> bool:
    return bool(content_words(wording) & _SYMMETRIC)


def states_a_name(wording: str) -> bool:
    """Whether the object is another name for the subject: "Also Known As", "Birth Name"."""
    words, key = content_words(wording), name_key(wording)
    kind_of_name = bool(words & {"name", "names"}) and words - {"name", "names"} <= _KINDS_OF_NAME
    phrase = key.endswith(("known as", "same as", "goes by", "also called")) or key == "a.k.a."
    return kind_of_name or phrase or (bool(words & _NAMING) and len(words) <= 2)


def _title_words(wording: str) -> list[str]:
    """The words of a column's title or a property: customer_name, givenName, foaf:name."""
    local = wording if " " in wording else re.split(r"[#/:.]", wording.rstrip("#/:."))[-1]
    return answer_words(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", local) or wording)


def states_an_identifier(wording: str) -> bool:
    return not (_IDENTIFYING | {"contact"}).isdisjoint(_title_words(wording))


def states_own_identifier(wording: str) -> bool:
    """Whether a relation gives the subject's own, as "Mobile Number" does, and "Work Phone" need not."""
    words = set(_title_words(wording)) - _OWN
    return bool(words) and words <= _IDENTIFYING - {"account"}


def states_an_address(wording: str) -> bool:
    return not {"address", "street"}.isdisjoint(_title_words(wording))


def states_someone_else(wording: str) -> bool:
    others = (lexicon.RELATIVES - {"patient", "employee", "student", "tenant"}) | {
        "contact",
        "emergency",
        "work",
        "office",
    }
    return not others.isdisjoint(_title_words(wording))


def names_its_subject(wording: str) -> bool:
    """Whether a relation gives the subject's name. "Customer Name" may stand in an order's record too."""
    return "".join(_title_words(wording)) in _WHOLE_NAME


def name_part(wording: str) -> Literal["given", "family"] | None:
    return _NAME_PARTS.get("".join(_title_words(wording)))


def mentions_a_name(wording: str) -> bool:
    return names_its_subject(wording) or bool(name_part(wording)) or "name" in _title_words(wording)


def states_a_home(wording: str) -> bool:
    return not {"city", "country", "postcode", "residence", "state", "town", "zip"}.isdisjoint(_title_words(wording))


def states_its_holder(wording: str) -> bool:
    """Whether a record belongs to the one whom it gives under this title: user_id, Customer, Email."""
    holders = _IDENTIFYING | {"author", "buyer", "client", "customer", "from", "owner", "patient", "sender", "user"}
    return not holders.isdisjoint(_title_words(wording)) and not states_someone_else(wording)


def words_of(name: str) -> list[str]:
    """Splits a name into singular words: billingAddresses gives billing and address."""
    spaced = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", " ", name).lower()
    return [_singular(word) for word in re.findall(r"[^\W\d_]+", spaced)]


def _singular(word: str) -> str:
    if word.endswith(("ss", "us", "is")) or len(word) < 4:
        return word
    return re.sub(r"(?<=ss|sh|ch|us)es$|s$", "", re.sub(r"ies$", "y", word))
