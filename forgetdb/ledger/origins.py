"""A reference, a reason and a user's name stand in the ledger as written, and so must not name who is erased."""

import getpass
import re
from collections.abc import Sequence

from forgetdb.data.records import Origin
from forgetdb.frozen.format1 import FUNCTION_WORDS, PARTICLES, TITLES, folded, is_identifier, tokenise
from forgetdb.frozen.format2 import NUMBER_DIGITS, is_number
from forgetdb.ledger.history import History
from forgetdb.ledger.receipt_book import UNREFERENCED
from forgetdb.support.errors import InvalidInput
from forgetdb.support.thresholds import SHORTEST_NAMING_ID
from forgetdb.text.inputs import checked_text

MAX_REFERENCE = 200
WITHHELD = "(withheld)"
_SHORTEST_WORD = 3


def checked_origin(reference: object, by: object) -> Origin:
    if reference is not None:
        reference = checked_text(reference, "reference", MAX_REFERENCE).strip()
        if reference.startswith(UNREFERENCED) or not reference.isprintable():
            raise InvalidInput(f"a reference is one line, and does not begin with {UNREFERENCED!r}")
    return Origin(reference, checked_user(by))


def checked_user(by: object) -> str:
    if by is not None:
        return checked_text(by, "user", MAX_REFERENCE)
    try:
        return getpass.getuser()
    except (OSError, KeyError):
        return "unknown"


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, folded(tokenise(text))))


def gives_away(text: str, secrets: Sequence[str]) -> bool:
    """Whether it has an id or an identifier, or any word of a name, however that is joined to the rest."""
    letters, words = _letters(text), set(re.findall(r"[^\W\d_]+", folded(tokenise(text))))
    for secret in secrets:
        whole = _letters(secret)[-NUMBER_DIGITS:] if is_number(secret) else _letters(secret)
        own = set() if is_identifier(secret) else {token.folded for token in tokenise(secret)}
        telling = {word for word in own - FUNCTION_WORDS - PARTICLES - TITLES if len(word) >= _SHORTEST_WORD}
        is_long = len(whole.encode()) >= SHORTEST_NAMING_ID
        if whole == letters or (is_long and whole in letters) or not words.isdisjoint(telling):
            return True
        if any(len(word) > SHORTEST_NAMING_ID and word in letters for word in telling):
            return True
    return False


def refuse_if_naming(text: str, what: str, secrets: Sequence[str], history: History) -> None:
    if gives_away(text, secrets) or history.matcher.surely_in(text):
        raise InvalidInput(
            f"the {what} names who or what is erased, and the ledger would keep it for good; use another"
        )


def fit_for_the_ledger(origin: Origin, secrets: Sequence[str], history: History) -> Origin:
    if origin.reference:
        refuse_if_naming(origin.reference, "reference", secrets, history)
    return origin._replace(by=WITHHELD) if origin.by and gives_away(origin.by, secrets) else origin
