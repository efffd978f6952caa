"""What the wording of a relation shows, where its embedding does not."""

from collections.abc import Iterable
from typing import Literal

from forgetdb.names import lexicon
from forgetdb.names.normalise import name_key
from forgetdb.names.values import answer_words

# Embeddings put opposites close together: "birth date" is nearer to "death date" than to "born".
# Ledgers store hashes of positions in this list, so add only at the ends.
_CONTRASTS = [
    [frozenset(words.split()) for words in contrast]
    for contrast in (
        (
            "birth born birthplace birthday birthdate dob",
            "death died deathplace buried burial",
            "residence resides lives",
            "favourite favorite",
            "wedding marriage married",
        ),
        ("start started began begin opened opening joined hired", "end ended closed closing left retired"),
        ("first earliest", "last latest final"),
        ("mother", "father"),
        ("predecessor preceded", "successor succeeded"),
        ("home personal private", "work business"),
        ("min minimum lowest", "max maximum highest"),
        ("likes loves", "dislikes hates"),
        ("email mail", "phone telephone"),
    )
]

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
_PREPOSITIONS = frozenset("after at before by for from in of on to with".split())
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
_IDENTIFYING = frozenset("email emails mail contact phone telephone mobile passport ssn iban".split())


def content_words(wording: str) -> frozenset[str]:
    words = answer_words(wording)
    return frozenset(word for word in words if word not in lexicon.FUNCTION_WORDS) or frozenset(words)


def sides(wording: str) -> set[tuple[int, int]]:
    """Which side the wording takes in each contrast that it touches."""
    words = content_words(wording)
    return {
        (contrast, side)
        for contrast, choices in enumerate(_CONTRASTS)
        for side, choice in enumerate(choices)
        if choice & words
    }


def opposites(wording: str) -> set[tuple[int, int]]:
    taken = sides(wording)
    return {(contrast, side) for contrast, _ in taken for side in range(len(_CONTRASTS[contrast]))} - taken


def contrast(one: str, other: str) -> bool:
    """Whether two wordings name different attributes, however near their embeddings are."""
    ours, theirs = content_words(one), content_words(other)
    our_numbers, their_numbers = ({word for word in words if word.isdigit()} for words in (ours, theirs))
    if our_numbers and their_numbers and our_numbers != their_numbers:
        return True
    if opposites(one) & sides(other) and opposites(other) & sides(one):
        return True
    (head, link, tail), (other_head, other_link, other_tail) = _at_preposition(one), _at_preposition(other)
    if not (head and head == other_head and link and other_link):
        return False
    # "Position at Acme" and "Position at Initech"; "Kidnapped On" and "Kidnapped By".
    if tail and other_tail:
        return link == other_link and tail != other_tail and not (tail <= other_tail or other_tail <= tail)
    return not tail and not other_tail and link != other_link and not {link, other_link} <= {"at", "in", "for"}


def _at_preposition(wording: str) -> tuple[list[str], str, set[str]]:
    words = answer_words(wording)
    place = next((place for place, word in enumerate(words) if word in _PREPOSITIONS), len(words))
    return words[:place], "".join(words[place : place + 1]), set(words[place + 1 :]) - lexicon.FUNCTION_WORDS


def described_kind(wordings: Iterable[str]) -> Literal["person", "firm", "thing", "unknown"]:
    """What an entity with these relations is. It decides whether one word of its name can stand for it."""
    relations = [set(answer_words(wording)) for wording in wordings]
    people, firms, things = (
        sum(bool(words & kind) for words in relations) for kind in (_OF_PEOPLE, _OF_FIRMS, _OF_THINGS)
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
    return bool(content_words(wording) & _OF_PLACES)


def is_qualified(wording: str) -> bool:
    """A wording such as "Winner of the 2017 final" says more than that its two ends are tied."""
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


def states_an_identifier(wording: str) -> bool:
    words = content_words(wording)
    return bool(words & _IDENTIFYING) or "id" in words
