"""Format 1: all that feeds a stored id, index term, hash or digest. This file never changes.

Stores and ledgers outlive releases, and a hash cannot be made again, since its text is gone. Matching improves in
other modules, which may read text in further ways. What they store goes into a later format's module.
"""

import hashlib
import hmac
import html
import re
import unicodedata
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import date
from decimal import Decimal
from enum import IntEnum, IntFlag
from typing import NamedTuple
from uuid import UUID

import regex

# Word lists


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


ARTICLES = _words("the a an")
FUNCTION_WORDS = ARTICLES | _words("""
    about across after against among and are around as at be because been before being between but by did does
    during for from had has have he her hers him his i if in inside into is it its like near nor not of off on onto
    or our outside over per re she since than that their them then they this through to under until upon us versus
    via vs was we were what when where whether which while who whom whose why with within without would you your
""")

TITLES = _words("""
    admiral ambassador attorney author bishop capt captain ceo chancellor coach col colonel commander councillor
    dame dear detective director doctor dr father frau gen general governor herr hon imam judge justice lady
    lieutenant lord lt madame major mayor minister miss mme monsieur mr ms mx nurse officer pastor patient pope
    premier president prime prof professor rabbi rep representative rev reverend secretary sen senator sergeant sgt
    sheikh sir sister vice
""")

DEGREES = _words("cbe dds esq jd kbe kc mba mbe md mp obe phd qc rn inc ltd llc plc gmbh corp")
FIRMS = _words("ag co company corporation group holdings incorporated limited partners")
GENERATIONS = _words("jr sr jnr snr junior senior ii iii iv")
PARTICLES = _words("al bin bint da das de del della den der di do dos du el ibn la le ten ter van von y")
PLACE_PREFIXES = _words("""
    central east eastern equatorial fort great greater lake little lower mount new north northern old port saint san
    santa south southern st upper west western
""")

MONTHS = "january february march april may june july august september october november december".split()
STOCK_ANSWERS = _words("yes no true false none null unknown na other all male female active")
# The last word of many names that are not people's, and so no surname.
GENERIC_NOUNS = _words("""
    academy act airport album area army association avenue award awards band bank bay beach board book bridge
    building canal castle cathedral center centre championship championships channel church city club college
    commission committee company corporation council county court creek cup dam department district division
    election estate festival film force forest foundation fund games garden government group high highway hospital
    hostel hotel house institute island islands journal kingdom lake language league library line list magazine
    medal mine ministry mountain mountains municipality museum national network news oblast office open orchestra
    palace parish party plant prize project province railway records regiment region republic reserve reservoir
    river road school season series service show society song square stadium state states station street studios
    system team temple theatre times tour tournament tower town township treaty trust union university valley
    village war
""")

# When two spellings are one name

ESCAPE = re.compile(r"""(?<!\\)\\++['"]|(?:\\u[0-9a-fA-F]{4})+|&#?\w{1,10};|(?:%[0-9A-Fa-f]{2})+""")
_INVISIBLE = regex.compile(r"\p{Default_Ignorable_Code_Point}")
_PUNCTUATION = str.maketrans(
    dict.fromkeys("‘’‚‛ʼʻ′`", "'") | dict.fromkeys("“”„‟", '"') | dict.fromkeys("‐‑‒–—―−", "-")
)
# Marks on Latin, Greek and Cyrillic letters, and Hebrew and Arabic vowel points. Other scripts' marks spell.
_ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05bd\u05c1\u05c2\u064b-\u0652]")
_PLAIN_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th"}
)


def _unescape(found: re.Match[str]) -> str:
    escape = found.group()
    try:
        if escape.startswith("&"):
            return html.unescape(escape)
        if escape.startswith("%"):
            return bytes.fromhex(escape.replace("%", "")).decode()
        if escape.startswith("\\u"):
            return bytes.fromhex(escape.replace("\\u", "")).decode("utf-16-be")
    except UnicodeDecodeError:
        return escape
    return escape[-1]


def tidy(text: str) -> str:
    """Undo what encodings and editors do to text. Case, accents and underscores stay."""
    text = ESCAPE.sub(_unescape, text)
    if text.isascii():
        return text.replace("`", "'")
    return unicodedata.normalize("NFKC", _INVISIBLE.sub("", text.replace("´", "'"))).translate(_PUNCTUATION)


def caseless(text: str) -> str:
    if text.isascii():
        return text.lower()
    # Case folding leaves a Turkish İ with a stray dot, and can undo composition.
    return unicodedata.normalize("NFKC", text.casefold().replace("i\u0307", "i"))


def unaccented(text: str) -> str:
    if text.isascii():
        return text
    bare = _ACCENTS.sub("", unicodedata.normalize("NFD", text))
    return unicodedata.normalize("NFC", bare).translate(_PLAIN_LETTERS)


def name_key(text: str) -> str:
    """The identity of a name: blind to case, Unicode form, escapes, underscores and spacing."""
    return " ".join(caseless(tidy(text)).replace("_", " ").split())


def name_id(text: str) -> UUID:
    return UUID(bytes=hashlib.blake2b(name_key(text).encode(), digest_size=16).digest())


def key_text(*parts: str) -> str:
    """The text that upstream LMLM embeds for a subject and a relation."""
    return " ".join(part.lower().replace("_", " ").strip() for part in parts)


# Words

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー"
_TOKEN = regex.compile(
    rf"""(?P<unspaced>[{_UNSPACED}]\p{{M}}*)
       | (?:(?<![^\s(])\.)?                          # .NET, .ca
         [[\p{{L}}\p{{N}}\p{{M}}]--[{_UNSPACED}]]+
         (?:\+\+|[+\#%](?![\p{{L}}\p{{N}}]))?        # C++, C#, 100%
       | [&@\p{{So}}]""",
    regex.VERBOSE | regex.V1,
)


class Token(NamedTuple):
    """A word, or one character of a script without spaces. `gap` is the text before it."""

    text: str
    exact: str
    folded: str
    gap: str
    unspaced: bool = False

    @property
    def capitalised(self) -> bool:
        return self.text[0].isupper()

    @property
    def is_word(self) -> bool:
        return self.text[0].isalpha()


def tokenise(text: str) -> list[Token]:
    text = tidy(text)
    tokens = []
    end = 0
    for found in _TOKEN.finditer(text):
        exact = caseless(found[0])
        tokens.append(Token(found[0], exact, unaccented(exact), text[end : found.start()], bool(found.lastgroup)))
        end = found.end()
    if not tokens and (signs := text.strip()):
        return [Token(signs, signs, signs, "")]
    return tokens


def folded(tokens: Sequence[Token]) -> str:
    return " ".join(token.folded for token in tokens)


def exact(tokens: Sequence[Token]) -> str:
    return " ".join(token.exact for token in tokens)


def uninverted(tokens: Sequence[Token]) -> list[Token]:
    """Turn "Surname, Given" round. Anything else is returned as it is."""
    commas = [index for index, token in enumerate(tokens) if index and "," in token.gap]
    if len(commas) != 1 or not all(token.is_word for token in tokens):
        return list(tokens)
    given, surname = tokens[commas[0] :], tokens[: commas[0]]
    return [given[0]._replace(gap=""), *given[1:], surname[0]._replace(gap=" "), *surname[1:]]


def plain_order(text: str) -> list[Token]:
    """A name's words in speaking order, without a leading article."""
    tokens = uninverted(tokenise(text))
    has_article = len(tokens) > 1 and tokens[0].exact in ARTICLES and tokens[1].gap.strip("_ ") == ""
    return tokens[1:] if has_article else tokens


def loose_key(text: str) -> str:
    """Equal for spellings that differ in accents, punctuation, a leading article or inversion."""
    return folded(plain_order(text))


def is_identifier(name: str) -> bool:
    """An e-mail address, a handle or an id."""
    coded = " " not in name.strip() and any(sign.isdigit() or sign == "@" for sign in name)
    return coded and not any(token.unspaced for token in tokenise(name))


# The word sequences by which a name may appear. They hold digests, so one matcher serves plans and ledgers.

Digest = Callable[[str], str]
_LEAD_LENGTH = 6
_MOST_WORDS = 40
_DISTINCT_WHEN_JOINED = 10


class Form(IntEnum):
    """How a pattern was derived from the name. The numbers are stored in ledgers."""

    NAME = 0
    RESPELLED = 1  # without its article or title, in speaking order, or run together
    INVERTED = 2  # Surname, Given
    SHORTENED = 3  # initials, a dropped middle name or qualifier
    SURNAME = 4
    GIVEN = 5


class Trait(IntFlag):
    """What the matcher must know of a name that it cannot read. The numbers are stored in ledgers."""

    CAPITALISED = 1
    UPPER = 2
    ACCENTED = 4
    IDENTIFIER = 8
    PUNCTUATED = 16
    FAMILY_NAME = 32
    TITLED = 64


class Pattern(NamedTuple):
    lead: str  # a short digest of the first word, so that most words are dismissed in one step
    length: int
    folded: str
    exact: str
    key: str
    form: int
    traits: int


def clear(text: str) -> str:
    """The digest for names that are known in the clear."""
    return text


def lead_of(token: Token, digest: Digest) -> str:
    return digest(token.folded)[:_LEAD_LENGTH]


def bare_key(text: str) -> str:
    return name_key(text).strip("\"' ").rstrip(".,;")


def core_words(name: str) -> list[Token]:
    """The name in speaking order, without titles, degrees or a qualifier in brackets."""
    tokens = tokenise(name)
    bracket = next((index for index, token in enumerate(tokens) if index and "(" in token.gap), len(tokens))
    if not (tokens := tokens[:bracket]):
        return []
    while len(tokens) > 1 and tokens[-1].folded in DEGREES:
        tokens.pop()
    if tokens[-1].folded not in GENERATIONS:
        tokens = uninverted(tokens)
    # In "General Electric Company" the first word is no title.
    titles = frozenset() if tokens[-1].folded in GENERIC_NOUNS | FIRMS else TITLES
    while len(tokens) > 1 and tokens[0].folded in titles | {"the"}:
        tokens.pop(0)
    return tokens


def personal_parts(name: str) -> list[list[Token]]:
    """The given names and the surname, if `name` is shaped like a person's; otherwise nothing."""
    words = [token for token in core_words(name) if token.folded not in GENERATIONS]
    if not words or words[0].folded in PLACE_PREFIXES:
        return []
    written_with_capitals = any(token.capitalised for token in words)
    parts: list[list[Token]] = []
    for token in words:
        particle = token.folded in PARTICLES
        ordinary = len(token.text) > 1 and token.folded in FUNCTION_WORDS | GENERIC_NOUNS
        lower = written_with_capitals and token.text[0].islower() and token.gap != "-"
        if not token.is_word or token.unspaced or (not particle and (ordinary or lower)):
            return []
        follows_particle = len(parts) > 1 and parts[-1][-1].folded in PARTICLES
        if parts and (token.gap in ("-", "'") or follows_particle):
            parts[-1].append(token)
        else:
            parts.append([token])
    return parts if 2 <= len(parts) <= 5 else []


def _joined(tokens: Sequence[Token]) -> list[Token]:
    return tokenise("".join(token.text for token in tokens))


def _initial(part: Sequence[Token]) -> list[Token]:
    return tokenise(part[0].text[0])


def _shortenings(parts: list[list[Token]]) -> Iterator[tuple[Form, list[Token]]]:
    given, *middles, surname = parts
    middle_initials = [token for part in middles for token in _initial(part)]
    yield Form.SURNAME, surname
    yield Form.GIVEN, given
    yield Form.SHORTENED, [*_initial(given), *surname]
    yield Form.SHORTENED, [*given, *_initial(surname)]
    yield Form.SHORTENED, [*surname, *_initial(given)]
    yield Form.SHORTENED, _joined([*_initial(given), *surname])
    if middles:
        yield Form.SHORTENED, [*given, *surname]
        yield Form.SHORTENED, [*surname, *given]
        yield Form.SHORTENED, [*given, *middle_initials, *surname]
        yield Form.SHORTENED, [*_initial(given), *middle_initials, *surname]
        yield Form.SHORTENED, [*middles[-1], *surname]
        # In Spanish and Portuguese names, the surname in daily use is not the last.
        yield Form.SHORTENED, [token for part in parts[:-1] for token in part]


def forms(name: str) -> Iterator[tuple[Form, list[Token]]]:
    tokens = tokenise(name)
    if not tokens:
        return
    yield Form.NAME, tokens
    if len(tokens) > _MOST_WORDS:
        return
    qualified = any("(" in token.gap for token in tokens[1:])
    core = core_words(name)
    if qualified:
        yield Form.SHORTENED, core
    else:
        for words in (plain_order(name), core):
            yield (Form.RESPELLED if len(words) > 1 else Form.SHORTENED), words
    if len(core) > 1 and not core[0].unspaced and not qualified:
        joined = _joined(core)
        distinct = len(folded(joined)) >= _DISTINCT_WHEN_JOINED and all(token.is_word for token in core)
        yield (Form.RESPELLED if distinct else Form.SHORTENED), joined
    if len(core) > 1 and core[-1].folded in FIRMS:
        yield Form.SHORTENED, core[:-1]
    comma = next((index for index, token in enumerate(tokens) if index and "," in token.gap), 0)
    if comma > 1:
        yield Form.SHORTENED, tokens[:comma]
    if parts := personal_parts(name):
        words = [token for part in parts for token in part]
        whole = len(words) == len(core) and not qualified
        inverted = [*parts[-1], *words[: -len(parts[-1])]]
        yield (Form.INVERTED if whole else Form.SHORTENED), inverted
        yield Form.SHORTENED, words
        yield from _shortenings(parts)


def _traits(name: str, tokens: Sequence[Token], surnames: set[str]) -> Trait:
    letters = "".join(token.text for token in tokens)
    present = {
        Trait.CAPITALISED: letters != letters.lower(),
        Trait.UPPER: letters.isupper(),
        Trait.ACCENTED: exact(tokens) != folded(tokens),
        Trait.IDENTIFIER: is_identifier(name),
        Trait.TITLED: tokenise(name)[0].folded in TITLES,
        Trait.PUNCTUATED: any(token.gap.strip(" _-'") for token in tokens[1:]),
        Trait.FAMILY_NAME: folded(tokens) in surnames,
    }
    return Trait(sum(trait for trait, holds in present.items() if holds))


def patterns_for(names: Iterable[str], digest: Digest = clear, *, partial: bool = True) -> list[Pattern]:
    """The patterns of one entity's names. Without `partial`, only those that can be certain."""
    names = list(names)
    surnames = {folded(parts[-1]) for name in names if (parts := personal_parts(name))}
    found: dict[tuple[str, str], Pattern] = {}
    for name in names:
        for form, tokens in forms(name):
            if not tokens or (form >= Form.SHORTENED and (not partial or len(folded(tokens)) < 3)):
                continue
            identity = (exact(tokens), name_key(name))
            if identity not in found or form < found[identity].form:
                found[identity] = Pattern(
                    lead=lead_of(tokens[0], digest),
                    length=len(tokens),
                    folded=digest(folded(tokens)),
                    exact=digest(exact(tokens)),
                    key=digest(bare_key(name)),
                    form=int(form),
                    traits=int(_traits(name, tokens, surnames)),
                )
    return list(found.values())


# When two values say the same

_MONTH = r"(?P<month>(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6})\.?"
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th|\.)?"
_YEAR = r"(?P<year>\d{4})"
_DATES = [
    re.compile(rf"(?<!\w){shape}(?!\d)")
    for shape in (
        rf"{_MONTH} (?:the )?{_DAY},? {_YEAR}",
        rf"{_DAY}[ -]?(?:of )?{_MONTH},?[ -]?{_YEAR}",
        rf"{_YEAR}[-/.](?P<month>\d{{1,2}})[-/.]{_DAY}",
        rf"{_YEAR},? {_MONTH} {_DAY}",
        # 01/02/1997 is read both ways.
        rf"{_DAY}[-/. ](?P<month>\d{{1,2}})[-/.]{_YEAR}",
        rf"(?P<month>\d{{1,2}})[-/.]{_DAY}[-/.]{_YEAR}",
        r"(?P<day>\d\d?)/(?P<month>\d\d?)/(?P<year>\d\d)",
        r"(?P<month>\d\d?)/(?P<day>\d\d?)/(?P<year>\d\d)",
        r"(?P<year>(?:19|20)\d\d)(?P<month>\d\d)(?P<day>\d\d)",
    )
] + [re.compile(rf"{_YEAR}[年년] ?(?P<month>\d{{1,2}})[月월] ?{_DAY}[日일]")]
_SCALES = {"k": 3, "thousand": 3, "m": 6, "mn": 6, "million": 6, "bn": 9, "billion": 9}
_NUMBER = re.compile(
    r"(?<![\w.,])(?P<sign>(?<!\S)-)?"
    r"(?:(?P<grouped>[1-9]\d{0,2}(?P<mark>[,.' ])\d{3}(?:(?P=mark)\d{3}){0,5})|(?P<plain>\d{1,20}))"
    r"(?:[.,](?P<fraction>\d{1,12}))?"
    r"(?P<scale>(?:m| ?(?:k|mn|bn)| (?:thousand|million|billion))\b)?(?!\d)"
)
_PHONE = re.compile(r"(?<![\w-])\+?\(?\d[\d ().-]{5,18}\d(?![\w-])")
_NUMBER_WORDS = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
    sixteen seventeen eighteen nineteen twenty""".split()
_ANSWER_WORD = re.compile(r"(?:(?<!\S)-(?=\d))?[^\W_]+(?:[+#]+(?!\w))?")
_LONGEST_RESPELLED = 1_000
_DIGIT = re.compile(r"\d")


def answer_words(text: str) -> list[str]:
    """Case-folded word tokens, by which answers are compared. C, C++ and C# stay apart, as do 5 and -5."""
    return _ANSWER_WORD.findall(caseless(tidy(text))) or [name_key(text)]


def answer_key(text: str) -> str:
    return " ".join(answer_words(text))


def _month_number(month: str) -> int:
    if month.isdigit():
        return int(month)
    return next((n for n, name in enumerate(MONTHS, 1) if name.startswith(month)), 0)


def _quantities(text: str) -> Iterator[tuple[str, int]]:
    """Each date, number and telephone number in normalised text, with the length of its spelling."""
    if not _DIGIT.search(text):
        return
    for shape in _DATES:
        for found in shape.finditer(text):
            for century in ("19", "20") if len(found["year"]) == 2 else ("",):
                with suppress(ValueError):
                    day = date(int(century + found["year"]), _month_number(found["month"]), int(found["day"]))
                    yield f"date:{day}", len(found[0])
    for found in _NUMBER.finditer(text):
        digits = re.sub(r"\D", "", found["grouped"] or found["plain"])
        if len(digits) > 1 and digits[0] == "0":
            continue  # 007 is a code, not seven
        number = Decimal(f"{found['sign'] or ''}{digits}.{found['fraction'] or 0}")
        scaled = number.scaleb(_SCALES.get((found["scale"] or "").strip(), 0))
        yield f"number:{scaled.normalize():f}", len(found[0])
    for found in _PHONE.finditer(text):
        for spelling in number_spellings(found[0]):
            if len(digits := re.sub(r"\D", "", spelling)) >= 7:
                yield f"digits:{digits}", len(found[0])


def number_spellings(number: str) -> list[str]:
    """A telephone or id number as written and run together, each also without a country code."""
    code = re.match(r"\+\d{1,3}[ .-]", number)
    written = [number, *([number[code.end() :], "0" + number[code.end() :]] if code else [])]
    return list(dict.fromkeys([*written, *(re.sub(r"\W", "", spelling) for spelling in written)]))


def quantities_in(text: str) -> set[str]:
    return {key for key, _ in _quantities(name_key(text))}


def value_keys(value: str) -> frozenset[str]:
    """What a whole value means. Two values are the same if they have a key in common."""
    text = name_key(value).strip("$€£¥. ")
    if len(text) > _LONGEST_RESPELLED:
        return frozenset({"text:" + text})
    keys = {key for key, length in _quantities(text) if length == len(text)}
    if dates := {key for key in keys if key.startswith("date:")}:
        keys = dates
    if text in _NUMBER_WORDS:
        keys.add(f"number:{_NUMBER_WORDS.index(text)}")
    # Between digits, punctuation is meaning: 1.5 is not 1/5.
    words = _sign(text) + folded(tokenise(value)) if any(map(str.isalpha, text)) else text
    return frozenset(keys | {"text:" + words})


def _sign(text: str) -> str:
    """Tokens drop the minus of -5 C and of the blood group A-."""
    return "-" if text.startswith("-") or text.endswith("-") else ""


def is_trivial(value: str) -> bool:
    """A value that turns up by chance, such as 41, 1997 or "yes", so that an equal one proves nothing."""
    key = folded(tokenise(value[:_LONGEST_RESPELLED]))
    letters = key.replace(" ", "")
    short = len(letters) <= (4 if letters.isdigit() else 1 if letters.isascii() else 0)
    return short or key in STOCK_ANSWERS or key in _NUMBER_WORDS


# Relations

# Embeddings put opposites close together: "birth date" is nearer to "death date" than to "born".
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


def content_words(wording: str) -> frozenset[str]:
    words = answer_words(wording)
    return frozenset(word for word in words if word not in FUNCTION_WORDS) or frozenset(words)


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


# A row's digest and index terms


def word_terms(*texts: str) -> set[str]:
    return {token.folded for text in texts for token in tokenise(text)}


def spelling_term(name: str) -> str:
    return "spelling:" + loose_key(name)


def source_term(source: str) -> str:
    return "source:" + source


def subject_terms(subject: str) -> set[str]:
    return word_terms(subject) | {spelling_term(subject)}


def value_terms(value: str) -> set[str]:
    return word_terms(value) | {key for key in quantities_in(value) if len(key.partition(":")[2]) > 4}


def label_terms(source: str) -> set[str]:
    return word_terms(source) | {source_term(source)} if source else set()


def term_checksums(namespace: str, terms: Iterable[str]) -> list[int]:
    """A collision only adds a candidate, which the matcher then dismisses."""
    salt = zlib.crc32(namespace.encode())
    return sorted({zlib.crc32(term.encode(), salt) - 2**31 for term in terms})


def row_digest(fields: Sequence[str]) -> UUID:
    return UUID(bytes=hashlib.blake2b("\0".join(fields).encode(), digest_size=16).digest())


def plan_basis(state: tuple[object, ...]) -> str:
    return hashlib.sha256(ascii(state).encode()).hexdigest()


# The ledger's keyed hashes

_DIGEST_BYTES = 12


def derived_key(secret: bytes, purpose: str) -> bytes:
    return hmac.digest(secret, purpose.encode(), "sha256")


def key_check(secret: bytes) -> str:
    """Recorded in the store, so that another key is noticed."""
    return derived_key(secret, "check").hex()


class Hasher:
    """One namespace's keyed hashes. The same name hashes differently in each namespace."""

    def __init__(self, secret: bytes, namespace: str) -> None:
        self._keyed = hashlib.blake2b(key=derived_key(secret, f"names\0{namespace}"), digest_size=_DIGEST_BYTES)
        self._chain_key = derived_key(secret, f"chain\0{namespace}")

    def __call__(self, text: str) -> str:
        state = self._keyed.copy()
        state.update(text.encode())
        return state.hexdigest()

    def link(self, previous: str, position: int, body: str) -> str:
        return hmac.digest(self._chain_key, f"{previous}\0{position}\0{body}".encode(), "sha256").hex()


def erased_mark(digest: Digest, fields: Sequence[str]) -> str:
    """Blind to spelling, so that an erased row is known in any case or Unicode form."""
    return digest("erased\0" + "\0".join(map(name_key, fields)))


def exact_mark(digest: Digest, fields: Sequence[str]) -> str:
    """Exact, so that a decision on one row covers no other."""
    return digest("exact\0" + "\0".join(fields))


def name_mark(digest: Digest, name: str) -> str:
    return digest(bare_key(name))


def source_mark(digest: Digest, source: str) -> str:
    return digest("source\0" + source)


def wording_mark(digest: Digest, wording: str) -> str:
    return digest("wording\0" + " ".join(sorted(content_words(wording))))


def answer_mark(digest: Digest, answer: str) -> str:
    return digest("answer\0" + answer_key(answer))


def value_marks(digest: Digest, keys: Iterable[str]) -> set[str]:
    return {digest("value\0" + key) for key in keys}


def side_marks(digest: Digest, sides: Iterable[tuple[int, int]]) -> set[str]:
    return {digest(f"side\0{contrast}\0{side}") for contrast, side in sides}


def request_mark(digest: Digest, relation: str | None, value: str | None) -> str:
    """Which part of an entity was asked for."""
    return digest("request\0" + "\0".join(name_key(part or "") for part in (relation, value)))
