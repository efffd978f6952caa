"""What the wording of a relation shows, where its embedding does not."""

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
_IDENTIFYING = frozenset("email mail phone telephone mobile passport ssn iban".split())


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
    return bool(opposites(one) & sides(other)) and bool(opposites(other) & sides(one))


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
