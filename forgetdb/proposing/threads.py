"""Whose a thread is, where no column of its own table says so: its id may be in another table, or hold a user's."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping

from forgetdb.datamap.tables import ARROW
from forgetdb.proposing import words
from forgetdb.proposing.references import has_values
from forgetdb.proposing.samples import Field, Sample
from forgetdb.text.wordings import words_of

_PART = re.compile(r"([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[a-z0-9.+]+@[a-z0-9.]+\.[a-z]+|[^\W_]+)", re.I)
_MOST_PARTS, _MOST_SHAPES, _SHARE = 5, 4, 0.5
_BEFORE_A_NUMBER = words.PEOPLE | {"u", "uid"}


def owners_of(
    thread: Field, samples: Mapping[str, Sample], people: Collection[str], owned: Collection[str]
) -> list[str]:
    """Gives links as a map writes them. `owned` are the tables whose rows are somebody's."""
    if join := next(_joins(thread, [samples[label] for label in owned]) if thread.values else iter(()), None):
        return [join]
    shapes = defaultdict(list)
    for parts in map(_PART.split, set(thread.values.values())):
        shapes[tuple(parts[::2])].append(parts)
    usual = sorted(shapes, key=lambda signs: (-len(shapes[signs]), signs))[:_MOST_SHAPES]
    # Of several links the first that fits counts, and a short pattern fits a longer id too.
    patterns = (
        _patterns(thread, shapes[signs], [samples[t] for t in people]) for signs in sorted(usual, key=len)[::-1]
    )
    return [link for each in patterns if (link := next(each, None))]


def _joins(thread: Field, tables: list[Sample]) -> Iterator[str]:
    """Small numbers are in every table, so they need a column of the same name."""
    is_numbered = thread.share(str.isdecimal) > 0
    for table in tables:
        for other in table.columns.values():
            is_like_it = other.words == thread.words if is_numbered else other.says(words.KEYS | set(thread.words))
            if is_like_it and other is not thread and has_values(table, other.name, thread, _SHARE):
                yield f"{thread.name}{ARROW}{table.label}.{other.name}"


def _patterns(thread: Field, ids: list[list[str]], accounts: list[Sample]) -> Iterator[str]:
    """Tries each part of some ids of one shape. They are split into signs and parts, in turn."""
    shape = ["*" if place % 2 else sign for place, sign in enumerate(ids[0])]
    for place in range(1, len(shape), 2) if len(shape) <= 2 * _MOST_PARTS + 1 else ():
        # "chat-7" is no user's 7. Any other word of an id may be somebody's, and stays out of the map.
        before = Counter(
            parts[place - 2]
            for parts in ids
            if place > 1 and _BEFORE_A_NUMBER.issuperset(words_of(parts[place - 2]) or [""])
        )
        word = next((word for word, _ in before.most_common(1) if word.isalpha()), "")
        own = [parts[place] for parts in ids if not word or parts[place - 2] == word]
        part = Field(thread.path, thread.column, dict(enumerate(own)))
        pattern = "".join(
            word if n == place - 2 and word else "{}" if n == place else sign for n, sign in enumerate(shape)
        )
        for table in sorted(accounts, key=lambda table: words_of(word) != table.words[-1:]):
            for column in (each for each in table.columns.values() if _tells_people_apart(each, table)):
                if (word or not part.share(str.isdecimal)) and has_values(table, column.name, part, _SHARE):
                    field = thread.name + f" = {pattern}" * (pattern != "{}")
                    yield f"{field}{ARROW}{table.label}.{column.name}"


def _tells_people_apart(column: Field, table: Sample) -> bool:
    return column.path == table.relation.key or column.is_email or column.says(words.HANDLES)
