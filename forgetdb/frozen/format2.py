"""Format 2: what it stores beyond format 1. Once released, this file never changes."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import combinations, islice, product
from typing import NamedTuple

import numpy as np
import numpy.typing as npt
import regex

from forgetdb.frozen.format1 import (
    FUNCTION_WORDS,
    GENERATIONS,
    PARTICLES,
    TITLES,
    Digest,
    Form,
    Pattern,
    Trait,
    answer_mark,
    answer_words,
    caseless,
    content_words,
    core_words,
    is_trivial,
    name_key,
    name_mark,
    opposites,
    patterns_for,
    personal_parts,
    sides,
    tidy,
    tokenise,
)

VERSION = 2

# Relations

PREPOSITIONS = frozenset("after at before by for from in of on to with".split())
_PREPOSITIONS_OF_PLACE = frozenset(("at", "in", "for"))


class Shape(NamedTuple):
    """The parts of a relation's wording by which it may contrast with another: "Position at Acme 2021"."""

    numbers: str
    sides: tuple[str, ...]
    opposites: tuple[str, ...]
    head: str
    link: str
    loose_link: str
    """The same for "at", "in" and "for", which say the same at the end of a wording."""
    tail: tuple[str, ...]


def word_marks(digest: Digest, words: frozenset[str] | set[str]) -> tuple[str, ...]:
    return tuple(sorted(digest("word\0" + word) for word in words))


def shape_of(digest: Digest, wording: str) -> Shape:
    def marked(part: str, text: str) -> str:
        return text and digest(f"{part}\0{text}")

    words = answer_words(wording)
    place = next((place for place, word in enumerate(words) if word in PREPOSITIONS), len(words))
    link = "".join(words[place : place + 1])
    return Shape(
        marked("numbers", " ".join(sorted(word for word in content_words(wording) if word.isdigit()))),
        tuple(sorted(marked("side", f"{contrast}\0{side}") for contrast, side in sides(wording))),
        tuple(sorted(marked("side", f"{contrast}\0{side}") for contrast, side in opposites(wording))),
        marked("head", " ".join(words[:place])),
        marked("link", link),
        marked("link", "at" if link in _PREPOSITIONS_OF_PLACE else link),
        word_marks(digest, set(words[place + 1 :]) - FUNCTION_WORDS),
    )


SKETCH_BITS = 1_024


@lru_cache(maxsize=8)
def _planes(seed: str, dimensions: int) -> npt.NDArray[np.float32]:
    bits = np.unpackbits(
        np.frombuffer(hashlib.shake_256(seed.encode()).digest(SKETCH_BITS * dimensions // 8), np.uint8)
    )
    return (2 * bits.astype(np.float32) - 1).reshape(SKETCH_BITS, dimensions)


def sketch_of(digest: Digest, vector: npt.NDArray[np.float32]) -> str:
    """A keyed hash of a relation that keeps angles: the share of bits in which two differ is their angle over pi."""
    return np.packbits(_planes(digest("sketch"), len(vector)) @ vector > 0).tobytes().hex()


# Values

_LONGEST_SHORTENED = 6


def part_marks(digest: Digest, value: str) -> set[str]:
    """The shorter forms of a value: Acme, for Acme Corp."""
    words = answer_words(value)
    choices = range(1, 2 ** len(words) - 1) if len(words) <= _LONGEST_SHORTENED else ()
    parts = (" ".join(word for place, word in enumerate(words) if choice >> place & 1) for choice in choices)
    return {answer_mark(digest, part) for part in parts}


_STEM_LETTERS = 5


def value_stem(digest: Digest, word: str) -> str:
    """The same for "walnut" and "walnuts", and for "asthma" and "asthmatic"."""
    return digest("value stem\0" + word.removesuffix("s")[:_STEM_LETTERS])


def value_stems(digest: Digest, value: str) -> tuple[str, ...]:
    """Of a value of a few ordinary words. Names, numbers and long texts have none."""
    words = content_words(value)
    ordinary = 0 < len(words) <= 3 and all(word.isalpha() for word in words) and max(map(len, words)) > 3
    return tuple(sorted(value_stem(digest, word) for word in words)) if ordinary and not is_trivial(value) else ()


# Decisions


def alias_mark(digest: Digest, name: str, alias: str) -> str:
    return digest(f"alias\0{name}\0{alias}")


def group_id(digest: Digest, kind: str, key: str) -> str:
    return f"{kind}-" + hashlib.sha256(digest(f"group\0{key}").encode()).hexdigest()[:8]


# Ids and identifiers. Their patterns stand among format 1's, and are told from them by these further traits.

EXACT_ID, EMAIL, NUMBER, WITHOUT_COUNTRY, STEMS, SHORT_NAME, DOUBTFUL = (2**bit for bit in range(7, 14))

EMAIL_ADDRESS = re.compile(r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+")
NUMBER_DIGITS = 7
_LONGEST_COUNTRY_CODE = 3


def id_mark(digest: Digest, id_: str) -> str:
    return digest("id\0" + id_)


def owner_key(owner: str) -> str:
    """An id is exact. A name or an e-mail address in its place is not."""
    return name_key(owner) if " " in owner.strip() or "@" in owner else owner


def owner_term(owner: str) -> str:
    return "owner:" + owner_key(owner)


def owner_mark(digest: Digest, owner: str) -> str:
    return digest("owner\0" + owner_key(owner))


def id_pattern(digest: Digest, id_: str) -> Pattern:
    pattern = patterns_for([id_], digest, partial=False)[0]
    return pattern._replace(key=id_mark(digest, id_), traits=pattern.traits | EXACT_ID)


def without_tag(address: str) -> str:
    return re.sub(r"\+[^@]*@", "@", address)


def email_mark(digest: Digest, address: str) -> str:
    return digest("email\0" + caseless(address))


def number_forms(written: str) -> tuple[str, list[str]]:
    """A telephone or account number's letters and digits; and, if it has a country code, the same without one."""
    text = caseless(tidy(written)).replace("(0)", "").lstrip("( ")
    signs = "".join(str(unicodedata.decimal(sign, sign)) for sign in text if sign.isalnum())
    whole = signs.lstrip("0")
    cuts = range(1, _LONGEST_COUNTRY_CODE + 1) if text.startswith(("+", "00")) else ()
    return whole, [national for cut in cuts if len(national := whole[cut:].lstrip("0")) >= NUMBER_DIGITS]


def number_mark(digest: Digest, form: str) -> str:
    return digest("number\0" + form)


def is_number(text: str) -> bool:
    return "@" not in text and sum(map(str.isdecimal, text)) >= NUMBER_DIGITS


def identifier_key(text: str) -> str:
    """The same for all spellings of an identifier, and for a few others."""
    return number_forms(text)[0][-NUMBER_DIGITS:] if is_number(text) else without_tag(name_key(text))


def identifier_patterns(digest: Digest, text: str) -> list[Pattern]:
    def pattern(mark: str, traits: int) -> Pattern:
        return Pattern("", 0, mark, mark, name_mark(digest, text), int(Form.NAME), int(Trait.IDENTIFIER) | traits)

    if EMAIL_ADDRESS.fullmatch(address := tidy(text).strip()):
        return [pattern(email_mark(digest, address), EMAIL)]
    if not is_number(text):
        return []
    whole, nationals = number_forms(text)
    found = [pattern(number_mark(digest, form), NUMBER | WITHOUT_COUNTRY) for form in nationals]
    return [pattern(number_mark(digest, whole), NUMBER), *found]


# Further forms of a name

_NAME_PARTS = regex.compile(r"[・·=＝\s]+")
_HAN_OR_HANGUL = regex.compile(r"[\p{Han}\p{Hiragana}\p{Hangul}々ヶノ]{3,7}")
_SCRIPT_RUN = regex.compile(r"[\p{Katakana}ー]+|[\p{Han}々]+|\p{Hiragana}+")
_MOST_NAME_WORDS, _MOST_SCRIPT_RUNS = 8, 3


def _pattern(digest: Digest, name: str, form: Form, words: str, traits: int = 0) -> Pattern:
    pattern = patterns_for([words], digest, partial=False)[0]
    return pattern._replace(key=name_mark(digest, name), form=int(form), traits=pattern.traits | traits)


def unspaced_parts(name: str) -> list[str]:
    """What a name in a script without spaces may be shortened to. Nothing shows where its family name ends."""
    name = tidy(name).partition("(")[0].strip()
    if not any(token.unspaced for token in tokenise(name)):
        return []
    parts = [part for part in _NAME_PARTS.split(name) if part][:_MOST_NAME_WORDS]
    if len(parts) > 1:
        pairs = ["・".join(pair) for pair in combinations(parts, 2) if len(parts) > 2]
        return [part for part in parts if len(part) > 1 or not part.isascii()] + pairs
    if _HAN_OR_HANGUL.fullmatch(name):
        cuts = range(1, len(name))
        return [name[:cut] for cut in cuts] + [name[cut:] for cut in cuts[:-1]]
    runs = _SCRIPT_RUN.findall(name)
    return [run for run in runs if 1 < len(run) < len(name)] if len(runs) <= _MOST_SCRIPT_RUNS else []


def further_forms(name: str) -> Iterator[tuple[Form, str]]:
    """With particles moved, cut or joined; the first of two surnames; and the parts of an unspaced name."""
    yield from ((Form.SURNAME, part) for part in unspaced_parts(name))
    if not (parts := personal_parts(name)):
        return
    given, *middles, surname = ([token.text for token in part] for part in parts)
    if particles := [word for word in surname[:-1] if caseless(word) in PARTICLES]:
        first_names = [word for part in (given, *middles) for word in part]
        yield Form.INVERTED, f"{surname[-1]}, {' '.join([*first_names, *surname[:-1]])}"
        for middle in (" ".join(word[0] + "." for word in particles), "".join(word[0] for word in particles), ""):
            yield Form.SHORTENED, " ".join([*given, middle, surname[-1]])
        yield Form.SURNAME, "".join(surname)
        yield Form.SURNAME, surname[-1]
    if middles and len(middles[-1][-1]) > 2:
        yield Form.SHORTENED, " ".join([*given, *middles[-1]])
        yield Form.GIVEN, " ".join(middles[-1])


def short_name_patterns(digest: Digest, name: str) -> list[Pattern]:
    """What a person is called in a source that has named them in full: any one word of the name, a run, or a pair."""
    words = [token.text for token in core_words(name) if token.is_word and not token.unspaced][:_MOST_NAME_WORDS]
    choices = {tuple(words[start:end]) for start in range(len(words)) for end in range(start + 1, len(words) + 1)}
    choices |= set(combinations(words, 2))
    minor = PARTICLES | FUNCTION_WORDS | GENERATIONS | TITLES
    telling = (
        choice for choice in choices if len(choice[-1]) > 1 and (len(choice) > 1 or caseless(choice[0]) not in minor)
    )
    texts = [" ".join(choice) for choice in telling if caseless(choice[-1]) not in PARTICLES | {"of", "the"}]
    return [_pattern(digest, name, Form.SURNAME, text, SHORT_NAME) for text in (*texts, *unspaced_parts(name))]


# Inflected and loosely spelled names

_LOOSE_LETTERS = str.maketrans("ةىیکךםןףץ", "هييكכמנפצ", "ـءٕٓٔ")
_LOOSE_SPELLINGS = regex.compile(r"(?<=[aou])e|(?<=(\w))\1|(?<=\p{Hebrew})[וי]")
_VOWELS = "aeiouyаеиоуыэюяьіїєαεηιουω"
SHORTEST_STEM = 2
_FEWEST_STEMMED_LETTERS = 7


def loose(word: str) -> str:
    """Without what spellings differ in: Arabic and Hebrew letter forms, doubled letters, and the e of "Mueller"."""
    return _LOOSE_SPELLINGS.sub("", unicodedata.normalize("NFD", word).translate(_LOOSE_LETTERS))


def stems(word: str) -> list[str]:
    """What endings leave of a loose word. The second is for a vowel that drops out: Marek, Marka."""
    bare = word.rstrip(_VOWELS) if len(word.rstrip(_VOWELS)) >= SHORTEST_STEM else word
    if len(bare) > 5:
        return [bare[:-3] if bare.endswith("nen") else bare[:-2]]
    return [bare, bare[:-2] + bare[-1]] if len(bare) > 4 and bare[-2] in "eoеоё" else [bare]


def stemmed(name: str) -> list[tuple[str, ...]]:
    """Of a name of several words: its stems in order, and its first and last alone, either way round."""
    tokens = core_words(name)
    if len(tokens) < 2 or not all(token.is_word and not token.unspaced for token in tokens):
        return []
    words = [loose(token.folded) for token in tokens]
    if sum(map(len, words)) < _FEWEST_STEMMED_LETTERS or min(len(words[0]), len(words[-1])) < SHORTEST_STEM:
        return []
    orders = [words[:_MOST_NAME_WORDS], [words[0], words[-1]], [words[-1], words[0]]]
    return list(dict.fromkeys(choice for order in orders for choice in islice(product(*map(stems, order)), 4)))


def stem_lead(digest: Digest, first_stem: str) -> str:
    return digest("stem\0" + first_stem)[:12]


def stem_mark(digest: Digest, parts: Sequence[str]) -> str:
    return digest("stems\0" + " ".join(parts))


def name_patterns(digest: Digest, names: Sequence[str], *, partial: bool) -> list[Pattern]:
    """Format 1's, and the further ones. In a pattern of stems, `exact` gives their lengths."""
    found = patterns_for(names, digest, partial=partial)
    for name in names:
        found += [
            _pattern(digest, name, form, words)
            for form, words in further_forms(name)
            if partial or form < Form.SHORTENED
        ]
        for parts in stemmed(name):
            lengths, key = " ".join(str(len(part)) for part in parts), name_mark(digest, name)
            found.append(
                Pattern(stem_lead(digest, parts[0]), len(parts), stem_mark(digest, parts), lengths, key, 0, STEMS)
            )
    return found


def erased_mark_of_keys(digest: Digest, keys: Iterable[str]) -> str:
    """Format 1's `erased_mark`, from each field's `name_key`."""
    return digest("erased\0" + "\0".join(keys))


def record_mark(digest: Digest, subject: str) -> str:
    return digest("record\0" + subject)


# Documents

END_WORDS = 6
_RUN_LEAD = 8


class Run(NamedTuple):
    """The words of a cut sentence, by which it is known however a later text is split."""

    lead: str
    length: int
    mark: str
    kind: str
    """For all of its words, "about" or "said". For those at one end, "head" or "tail"."""


def document_key(digest: Digest, name: str) -> str:
    return digest("document\0" + name)


def run_words(text: str) -> list[str]:
    return [token.folded for token in tokenise(text) if token.text[0].isalnum()]


def run_lead(digest: Digest, words: Sequence[str]) -> str:
    return digest(" ".join(words[:2]))[:_RUN_LEAD]


def run_mark(digest: Digest, words: Sequence[str]) -> str:
    return digest("run\0" + " ".join(words))


def runs_of(digest: Digest, sentence: str, *, is_about: bool) -> list[Run]:
    words = run_words(sentence)
    ends = {"head": words[:END_WORDS], "tail": words[-END_WORDS:]} if is_about and len(words) > END_WORDS else {}
    runs = {"about" if is_about else "said": words, **ends} if len(words) > 1 else {}
    return [Run(run_lead(digest, run), len(run), run_mark(digest, run), kind) for kind, run in runs.items()]


# Rows of attached tables

ROWS = "rows"
_ROW_HANDLE = 16


def table_of(ref: object) -> str:
    """The handle of the attached table that a record's id points into, if it does."""
    collection, _, rest = str(ref).partition(":")
    return rest.partition("-")[0] if collection == ROWS else ""


def table_handle(digest: Digest, table: str) -> str:
    return digest("table\0" + table)[:6]


def row_handle(digest: Digest, key: str) -> str:
    """`key` is a JSON object of the key's columns. A key that `renewed_key` made keeps the old one's handle."""
    renewed = re.fullmatch(r'\{"[^"]+":"([0-9a-f]{64})"\}', key)
    if renewed and renewed[1] == renewed_key(digest, renewed[1][:_ROW_HANDLE]):
        return renewed[1][:_ROW_HANDLE]
    return digest("row\0" + key)[:_ROW_HANDLE]


def renewed_key(digest: Digest, handle: str) -> str:
    """Takes the place of a key that was the hash of its row's old text."""
    return (handle + hashlib.sha256(digest("renewed\0" + handle).encode()).hexdigest())[:64]


def sentence_handle(digest: Digest, text: str) -> str:
    return digest("sentence\0" + text)[:10]


# Holds


def held_relation_mark(digest: Digest, wording: str) -> str:
    """The same for "Invoice" and "invoices"."""
    words = content_words(wording) or {name_key(wording)}
    return digest("held relation\0" + " ".join(sorted(word.removesuffix("s") for word in words)))


def step_mark(digest: Digest, wording: str, is_forward: bool) -> str:
    """Of one step in a rule that implies a forgotten fact."""
    return digest(f"step\0{is_forward:d}\0{name_key(wording)}")
