"""The one matcher that decides what a mention is, for plans, suppression and `verify`."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from functools import lru_cache
from typing import NamedTuple

import regex

from forgetdb.data.reasons import Reason
from forgetdb.data.records import Record, Role
from forgetdb.frozen.format1 import (
    Digest,
    Form,
    Pattern,
    Token,
    Trait,
    clear,
    folded,
    lead_of,
    name_mark,
    tidy,
    tokenise,
)
from forgetdb.frozen.format2 import (
    DOUBTFUL,
    EMAIL,
    EMAIL_ADDRESS,
    NUMBER,
    SHORT_NAME,
    STEMS,
    WITHOUT_COUNTRY,
    email_mark,
    id_mark,
    loose,
    name_patterns,
    number_mark,
    stem_lead,
    stem_mark,
    without_tag,
)
from forgetdb.text.damage import repaired
from forgetdb.text.given_names import is_a_name_as_it_stands
from forgetdb.text.identifiers import number_runs, readings_of_number
from forgetdb.text.loose_names import first_stems, stems_in
from forgetdb.text.readings import Certainty, Reading, read_loose_name, read_name
from forgetdb.text.spans import Spans
from forgetdb.text.spellings import joined, plain_words, simple_words
from forgetdb.text.surroundings import Text

_JSON_ESCAPE = re.compile(r"\\[nrt]")
_DIGIT = re.compile(r"\d")
_NAME_REACH = 60
_NAME_BEFORE = regex.compile(
    r"(?:\p{Lu}[\p{L}'’.]*[ -](?:(?:van|von|der|de|da|del|bin) )*)+$|[\p{Han}]+$|[\p{Katakana}ー・]+$"
)
_NAME_AFTER = regex.compile(r"(?:,? (?:Jr|Sr)\.?|[ -]\p{Lu}[\p{L}'’]*)+|\p{Han}+|[\p{Katakana}ー・]+")
_REMEMBERED = 2**15


class Mention(NamedTuple):
    """`text[start:end]` is the mention, in the field's text as it is stored."""

    certainty: Certainty
    reason: Reason
    field: Role
    text: str
    start: int
    end: int
    whole: bool
    pattern: Pattern

    @property
    def written(self) -> str:
        """With the sign that a number or a blank node begins with, where it is the whole field."""
        return self.text.strip() if self.whole else self.text[self.start : self.end]

    @property
    def is_whole_name(self) -> bool:
        return self.pattern.form < Form.SHORTENED

    def overlaps(self, other: "Mention") -> bool:
        return self.field == other.field and self.start < other.end and other.start < self.end


class _Opening(NamedTuple):
    """The patterns that a word may begin."""

    lengths: list[int]
    stems: list[tuple[str, tuple[int, ...]]]
    """A first stem, and the lengths of those after it."""


def strongest(mentions: Iterable[Mention]) -> Mention | None:
    return max(mentions, key=lambda mention: (mention.certainty, mention.whole), default=None)


def names_surely(mentions: Iterable[Mention]) -> bool:
    return any(mention.certainty == Certainty.CERTAIN for mention in mentions)


def is_cased(record: Record) -> bool:
    return any(text != text.lower() for _, text in record.fields)


def opens_a_review(mention: Mention) -> bool:
    """Whether it is enough in a later write. One doubtful word, such as a surname, "May" or 17, is not.

    Nor is Michelle Johnston a form of Michael Johnson, although the stems are the same.
    """
    pattern = mention.pattern
    if pattern.traits & STEMS and is_a_name_as_it_stands(mention.written):
        return False
    several_words = pattern.length != 1 or bool(pattern.traits & SHORT_NAME)
    is_code = bool(pattern.traits & Trait.IDENTIFIER) and mention.reason is not Reason.UNCLEAR_NAME
    return mention.certainty == Certainty.CERTAIN or several_words or is_code


class Matcher:
    """Finds patterns in text, at a cost that follows the text and not the number of patterns."""

    def __init__(self, patterns: Iterable[Pattern] = (), digest: Digest = clear) -> None:
        self._digest = digest
        self._lengths: dict[str, set[int]] = defaultdict(set)
        self._patterns: dict[str, set[Pattern]] = defaultdict(set)
        self._stem_lengths: dict[str, set[tuple[int, ...]]] = defaultdict(set)
        self._names: set[str] = set()
        self._traits = 0
        self._in_text: Callable[[str, Role, bool], list[Mention]] = self._read_text
        self._opening: Callable[[str], _Opening] = self._read_word
        self._loose: Callable[[str], str] = loose
        self._lacks: Callable[[str], bool] = self.surely_lacks
        if digest is clear:  # it lives for one plan
            self._remember()
        self.add(patterns)

    @classmethod
    def of(cls, names: Iterable[str], *, partial: bool = True) -> "Matcher":
        return cls(name_patterns(clear, list(names), partial=partial))

    def _remember(self) -> None:
        self._in_text = lru_cache(_REMEMBERED)(self._read_text)
        self._opening = lru_cache(_REMEMBERED)(self._read_word)
        self._loose = lru_cache(_REMEMBERED)(loose)
        self._lacks = lru_cache(_REMEMBERED)(self.surely_lacks)

    def remembering(self) -> "Matcher":
        """Makes a copy with a cache, for one operation. The ledger's matcher lives on, and must keep no text."""
        other = copy(self)
        other._remember()
        return other

    def add(self, patterns: Iterable[Pattern]) -> None:
        for pattern in patterns:
            self._traits |= pattern.traits
            if pattern.traits & STEMS:
                self._stem_lengths[pattern.lead].add(tuple(map(int, pattern.exact.split())))
            elif pattern.length:
                self._lengths[pattern.lead].add(pattern.length)
            self._patterns[pattern.folded].add(pattern)
            self._names.add(pattern.key)

    def __bool__(self) -> bool:
        return bool(self._patterns)

    def has_name(self, text: str) -> bool:
        return not self._names.isdisjoint((name_mark(self._digest, text), id_mark(self._digest, text)))

    def surely_in(self, text: str) -> bool:
        return any(mention.certainty >= Certainty.RESPELLED for mention in self.in_text(text, "subject"))

    def in_record(self, record: Record) -> list[Mention]:
        found: list[Mention] = []
        for role, text in record.fields if self._patterns else ():
            if not self._lacks(text):
                found += self._in_text(text, role, is_cased(record))
        return found

    def in_text(self, written: str, role: Role, *, cased: bool = False) -> list[Mention]:
        return list(self._in_text(written, role, cased)) if self._patterns and not self._lacks(written) else []

    def _read_text(self, written: str, role: Role, cased: bool) -> list[Mention]:
        found = list(self._read(written, written, role, cased))
        if _JSON_ESCAPE.search(written):
            # It may be an escaped line break, or part of a path. The blanks keep the offsets.
            found += (m for m in self._read(_JSON_ESCAPE.sub("  ", written), written, role, cased) if m not in found)
        if view := repaired(written):
            meant = [
                mention._replace(start=start, end=end)
                for mention in self._read(view.text, written, role, cased)
                for start, end in [view.stored(mention.start, mention.end)]
            ]
            # A link's address is in no repaired view, and "Lee" is not in "Lee-\nson".
            intact = (m for m in found if view.joints.isdisjoint((m.start, m.end)))
            found = [*meant, *(m for m in intact if not any(map(m.overlaps, meant)))]
        return [as_doubtful(m, Reason.AMBIGUOUS_NAME) if m.pattern.traits & DOUBTFUL else m for m in found]

    def _read(self, written: str, stored: str, role: Role, cased: bool) -> Iterator[Mention]:
        text = Text(tokenise(written), role, cased)
        read = [
            (pattern, start, end, reading)
            for pattern, start, end in self._occurrences(text.tokens)
            if (reading := read_name(self._digest, pattern, written, text, start, end))
        ]
        read += self._around_an_initial(text.tokens)
        if self._traits & STEMS:
            spelled = {(pattern.key, start, end) for pattern, start, end, _ in read}
            read += (found for found in self._loose_names(text) if (found[0].key, *found[1:3]) not in spelled)
        if self._traits & NUMBER and _DIGIT.search(written):
            read += self._numbers(text.tokens)
        addresses = list(self._addresses(written)) if self._traits & EMAIL and "@" in tidy(written) else []
        if not read and not addresses:
            return
        spans = Spans(written, text.tokens)
        for pattern, start, end, reading in read:
            yield Mention(*reading, role, stored, *spans.of(start, end), end - start == len(text.tokens), pattern)
        for pattern, address in addresses:
            whole = address[0] == address.string.strip().removeprefix("mailto:")
            yield Mention(
                Certainty.CERTAIN, Reason.IDENTIFIER, role, stored, *spans.between(*address.span()), whole, pattern
            )

    def surely_lacks(self, written: str) -> bool:
        """Whether a text is plain words that spell no pattern. Most are, and need not be read closely."""
        if not (words := plain_words(written) or simple_words(written)) or (
            self._traits & NUMBER and _DIGIT.search(written)
        ):
            return False
        for start, word in enumerate(words):
            lengths, stems = self._opening(word)
            for length in lengths:
                if self._digest(" ".join(words[start : start + length])) in self._patterns:
                    return False
            if start + 1 < len(words) and (
                (lengths and len(words[start + 1]) == 1) or (stems and any(self._stemmed(words, start)))
            ):
                return False
        return True

    def _read_word(self, word: str) -> _Opening:
        lengths = sorted(self._lengths.get(lead_of(Token(word, word, word, ""), self._digest), ()))
        stems = sorted(
            (stem, all_lengths[1:])
            for stem in (first_stems(word) if self._traits & STEMS else ())
            for all_lengths in self._stem_lengths.get(stem_lead(self._digest, stem), ())
            if all_lengths[0] == len(stem)
        )
        return _Opening(lengths, stems)

    def _stemmed(self, words: Sequence[str], start: int) -> Iterator[tuple[Pattern, int]]:
        """The patterns of stems that fit from there on, and where each ends."""
        for first, lengths in self._opening(words[start]).stems:
            end = start + 1 + len(lengths)
            if end <= len(words) and (rest := stems_in(map(self._loose, words[start + 1 : end]), lengths)):
                for pattern in self._patterns.get(stem_mark(self._digest, [first, *rest]), ()):
                    yield pattern, end

    def _around_an_initial(self, tokens: Sequence[Token]) -> Iterator[tuple[Pattern, int, int, Reading]]:
        """Finds a name with an initial in it, since Ann B. Lee may be Ann Lee."""
        for start, (first, initial, last) in enumerate(zip(tokens, tokens[1:], tokens[2:], strict=False)):
            if len(initial.text) == 1 and initial.capitalised and initial.gap == " " and last.gap in (" ", ". "):
                for pattern in self._patterns.get(self._digest(folded([first, last])), ()):
                    if pattern.form == Form.NAME and not pattern.traits & Trait.IDENTIFIER:
                        yield pattern, start, start + 3, (Certainty.DOUBTFUL, Reason.SIMILAR_SPELLING)

    def _addresses(self, written: str) -> Iterator[tuple[Pattern, re.Match[str]]]:
        for address in EMAIL_ADDRESS.finditer(tidy(written)):
            for spelling in {address[0], without_tag(address[0])}:
                yield from ((p, address) for p in self._patterns.get(email_mark(self._digest, spelling), ()))

    def _numbers(self, tokens: Sequence[Token]) -> Iterator[tuple[Pattern, int, int, Reading]]:
        for start, end, stands_alone in number_runs(tokens):
            written = "+" * tokens[start].gap.rstrip("( ").endswith("+") + joined(tokens[start:end])
            reading = (Certainty.CERTAIN if stands_alone else Certainty.DOUBTFUL), Reason.IDENTIFIER
            for form, is_national in readings_of_number(written):
                for pattern in self._patterns.get(number_mark(self._digest, form), ()):
                    if is_national or not pattern.traits & WITHOUT_COUNTRY:
                        yield pattern, start, end, reading

    def _loose_names(self, text: Text) -> Iterator[tuple[Pattern, int, int, Reading]]:
        tokens, words = text.tokens, [token.folded for token in text.tokens]
        for start, token in enumerate(tokens[:-1]):
            if token.unspaced or not token.is_word or (text.cased and token.text.islower()):
                continue
            for pattern, end in self._stemmed(words, start):
                if all(other.is_word and not other.gap.strip(" -_") for other in tokens[start + 1 : end]):
                    yield pattern, start, end, read_loose_name(text, start, end)

    def _occurrences(self, tokens: Sequence[Token]) -> Iterator[tuple[Pattern, int, int]]:
        for start, token in enumerate(tokens):
            for length in self._opening(token.folded).lengths:
                if start + length <= len(tokens):
                    words = self._digest(folded(tokens[start : start + length]))
                    for pattern in sorted(self._patterns.get(words, ())):
                        yield pattern, start, start + length


def as_doubtful(mention: Mention, reason: Reason) -> Mention:
    if mention.certainty <= Certainty.DOUBTFUL:
        return mention
    return mention._replace(certainty=Certainty.DOUBTFUL, reason=reason)


def is_inside(mention: Mention, others: Iterable[Mention]) -> bool:
    """Whether a longer mention among `others` covers this one, or a surer one has just the same words."""
    return any(
        other.field == mention.field
        and other.start <= mention.start
        and mention.end <= other.end
        and (other.end - other.start, other.certainty) > (mention.end - mention.start, mention.certainty)
        for other in others
    )


def name_around(mention: Mention) -> str:
    """The mention with the capitalised words, or the letters of its own script, on both sides of it."""
    text, start, end = mention.text, mention.start, mention.end
    before = _NAME_BEFORE.search(text, max(start - _NAME_REACH, 0), start)
    after = _NAME_AFTER.match(text, end, end + _NAME_REACH)
    return text[before.start() if before else start : after.end() if after else end]
