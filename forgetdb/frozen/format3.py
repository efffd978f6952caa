"""Format 3: what it stores beyond format 2. Once released, this file never changes."""

import re
from collections.abc import Sequence

from forgetdb.frozen.format1 import Digest

VERSION = 3

WHOLE_ROW = "(the whole row)"
"""The text of the record that stands for a row of a mapped table."""

ERASED_TEXT = re.compile(r"erased(-[0-9a-f]{12}(@erased\.invalid)?)?")
"""The placeholders of text, by which an anonymised row is told from a restored one."""


def person_id(table: str, key: str) -> str:
    return f"{table}:{key}"


def placeholder_token(digest: Digest, table: str, key: str, column: str) -> str:
    return digest("\0".join(("placeholder", table, key, column)))


def repeated_sentence(text: str, number: int, total: int) -> str:
    """Stands for the text in its record's id. With the total in it, no record takes over the id of one that is cut."""
    return f"{text}\0{number}/{total}"


def thread_handle(digest: Digest, thread: str) -> str:
    return digest("thread\0" + thread)[:16]


def message_handle(digest: Digest, name: str) -> str:
    """`name` is the message's id, or else the place where it is first stored."""
    return digest("message\0" + name)[:10]


def placed_sentence(steps: Sequence[str], text: str) -> str:
    """Stands for a message's text in its record's id. The same words in two fields may be about two people."""
    return "\0".join((*steps, text))
