"""Printing. Stored text stays text: no escape code, line break or change of direction in it takes effect."""

import logging
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]")


def harmless(text: str) -> str:
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


def say(*lines: str) -> None:
    for line in lines:
        print(harmless(line))


def note(*lines: str) -> None:
    for line in lines:
        print(harmless(line), file=sys.stderr)


@contextmanager
def showing_notices() -> Iterator[None]:
    """The library logs why it is waiting, in words that hold no stored text."""
    log, handler = logging.getLogger("forgetdb"), logging.StreamHandler(sys.stderr)
    log.setLevel(logging.INFO)
    log.addHandler(handler)
    try:
        yield
    finally:
        log.removeHandler(handler)
