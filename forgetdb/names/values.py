"""When two values say the same thing: dates and numbers have many spellings."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from decimal import Decimal

from forgetdb.names import lexicon
from forgetdb.names.normalise import caseless, name_key, tidy
from forgetdb.names.tokens import folded, tokenise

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
_EMAIL = re.compile(r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+")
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
    return next((n for n, name in enumerate(lexicon.MONTHS, 1) if name.startswith(month)), 0)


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
    return short or key in lexicon.STOCK_ANSWERS or key in _NUMBER_WORDS


def is_date(value: str) -> bool:
    return any(key.startswith("date:") for key in value_keys(value))


def emails_in(text: str) -> list[str]:
    return _EMAIL.findall(text) if "@" in text else []
