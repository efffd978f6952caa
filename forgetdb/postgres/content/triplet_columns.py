"""A triplet's columns as they are stored: its text, its labels, its digests and its index terms."""

import struct
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache, partial

from forgetdb.data.records import Labels, Row, RowTuple, as_tuple
from forgetdb.frozen.format1 import (
    ARTICLES,
    label_terms,
    name_id,
    row_digest,
    subject_terms,
    term_checksums,
    value_terms,
    word_terms,
)
from forgetdb.frozen.format2 import owner_term
from forgetdb.text.spellings import plain_words

WRITTEN = {
    **dict.fromkeys(("subject", "relation", "object"), "text"),
    # These are sent as ready bytes, since the driver would take longer to write them than we do to make them.
    **dict.fromkeys(("digest", "subject_id", "relation_id", "object_id"), "bytea"),
    **dict.fromkeys(("sources", "erased_labels", "owners", "terms"), "bytea"),
}
"""The columns that `Columns` makes, each with the type in which it is sent."""

_REMEMBERED = 2**15
_TEXT_OID, _INT4_OID = 25, 23


def _array(oid: int, elements: Sequence[bytes]) -> bytes:
    """Postgres's binary form of an array with one dimension and no null."""
    return struct.pack("!5i", 1, 0, oid, len(elements), 1) + b"".join(elements)


def _texts(texts: Iterable[str]) -> bytes:
    return _array(_TEXT_OID, [struct.pack("!i", len(each)) + each for each in map(str.encode, texts)])


_integer = partial(struct.Struct("!2i").pack, 4)


def _subject_terms(subject: str) -> Iterable[str]:
    """`subject_terms`, several times sooner for a plain name."""
    words = plain_words(subject)
    return [*words, "spelling:" + " ".join(words)] if words and words[0] not in ARTICLES else subject_terms(subject)


def _value_terms(value: str) -> Iterable[str]:
    """Only a value with a number in it has terms beyond its words."""
    return (value.replace(" ", "").isalpha() and plain_words(value)) or value_terms(value)


class Columns:
    """Make one for each write: names and labels recur, so it remembers them."""

    def __init__(self, namespace: str) -> None:
        self._checksums = partial(term_checksums, namespace)
        self._subject = self._reader(_subject_terms)
        self._relation = self._reader(word_terms)
        self._object = self._reader(_value_terms)
        self._labels = lru_cache(_REMEMBERED)(self._read_labels)

    def _reader(self, terms_of: Callable[[str], Iterable[str]]) -> Callable[[str], tuple[bytes, list[int]]]:
        return lru_cache(_REMEMBERED)(lambda text: (name_id(text).bytes, self._checksums(terms_of(text))))

    def _read_labels(self, sources: Labels, erased: Labels, owners: Labels) -> tuple[list[bytes], list[int]]:
        terms = {*map(owner_term, owners), *(term for label in (*sources, *erased) for term in label_terms(label))}
        return [_texts(sources), _texts(erased), _texts(owners)], self._checksums(terms)

    def terms(self, row: Row) -> list[int]:
        return self._read(as_tuple(row))[1]

    def _read(self, fields: RowTuple) -> tuple[tuple[object, ...], list[int]]:
        subject_id, of_subject = self._subject(fields[0])
        relation_id, of_relation = self._relation(fields[1])
        object_id, of_object = self._object(fields[2])
        labels, of_labels = self._labels(*fields[3:])
        columns = (*fields[:3], row_digest(fields[:3]).bytes, subject_id, relation_id, object_id, *labels)
        return columns, sorted({*of_subject, *of_relation, *of_object, *of_labels})

    def __call__(self, batch: Iterable[RowTuple]) -> list[tuple[object, ...]]:
        read = map(self._read, batch)
        return [(*columns, _array(_INT4_OID, list(map(_integer, terms)))) for columns, terms in read]
