"""Whose a thread is, where no column of its own table says so: its id may be in another table, or hold a user's."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping

from forgetdb.datamap.rows import as_regex
from forgetdb.datamap.tables import ARROW
from forgetdb.proposing import words
from forgetdb.proposing.references import has_values
from forgetdb.proposing.samples import Field, Sample
from forgetdb.text.wordings import words_of

_PART = re.compile(r"([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[a-z0-9.+]+@[a-z0-9.]+\.[a-z]+|[^\W_]+)", re.I)
_MOST_PARTS, _SHARE = 5, 0.8
_BEFORE_A_NUMBER = words.PEOPLE | {"u", "uid"}


def owner_of(thread: Field, samples: Mapping[str, Sample], people: Collection[str], owned: Collection[str]) -> str:
    """Gives a link as a map writes it, or "". `owned` are the tables whose rows are somebody's."""
    accounts, others = [samples[label] for label in people], [samples[label] for label in owned]
    links = (*_joins(thread, others), *_patterns(thread, accounts)) if thread.values else ()
    return next(iter(links), "")


def _joins(thread: Field, tables: list[Sample]) -> Iterator[str]:
    """Small numbers are in every table, so they need a column of the same name."""
    is_numbered = thread.share(str.isdecimal) > 0
    for table in tables:
        for other in table.columns.values():
            is_like_it = other.words == thread.words if is_numbered else other.says(words.KEYS | set(thread.words))
            if is_like_it and other is not thread and has_values(table, other.name, thread, _SHARE / 2):
                yield f"{thread.name}{ARROW}{table.label}.{other.name}"


def _patterns(thread: Field, accounts: list[Sample]) -> Iterator[str]:
    ids = [_PART.split(value) for value in set(thread.values.values())]
    signs = Counter(tuple(parts[::2]) for parts in ids).most_common(1)[0][0]
    alike = [parts for parts in ids if tuple(parts[::2]) == signs]
    # A part that varies is somebody's, and stays out of the map. So does one that a single id shows.
    shape = [
        each[0] if len(set(each)) == 1 and (len(each) > 1 or n % 2 == 0) else "*"
        for n, each in enumerate(zip(*alike, strict=True))
    ]
    for place in range(1, len(shape), 2) if len(shape) <= 2 * _MOST_PARTS + 1 else ():
        pattern = "".join([*shape[:place], "{}", *shape[place + 1 :]])
        found = (re.match(as_regex(pattern), value) for value in thread.values.values())
        part = Field(thread.path, thread.column, dict(enumerate(each[1] for each in found if each)))
        # "chat-7" is no user's 7.
        said = set(words_of("".join(shape[max(place - 2, 0) : place])))
        if part.values and (not part.share(str.isdecimal) or said & _BEFORE_A_NUMBER):
            for table in sorted(accounts, key=lambda table: said.isdisjoint(table.words)):
                for column in (each for each in table.columns.values() if _tells_people_apart(each, table)):
                    if has_values(table, column.name, part, _SHARE):
                        field = thread.name + f" = {pattern}" * (pattern != "{}")
                        yield f"{field}{ARROW}{table.label}.{column.name}"


def _tells_people_apart(column: Field, table: Sample) -> bool:
    return column.path == table.relation.key or column.is_email or column.says(words.HANDLES)
