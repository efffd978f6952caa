"""The dates and times that open the lines of chats and logs, in any language that writes them with digits."""

import regex

_CLOCK = r"(?:(?:오전|오후|上午|下午|午前|午後) ?)?(?:\d{1,2}[:：]\d\d(?::\d\d(?:[.,]\d+)?)?|\d{1,2}h\d\d)"
_TIME = rf"{_CLOCK}(?:\s?(?i:[ap]\.? ?m\b\.?|uhr))?(?:Z| ?[+-]\d\d:?\d\d| UTC)?"
_DATE = (
    r"\d{1,4}[-/.] ?\d{1,2}[-/.] ?\d{1,4}\.?|\d{4}[年년] ?\d{1,2}[月월] ?\d{1,2}[日일]"
    r"|\d{1,2}(?:\.|st|nd|rd|th)? (?:de )?\p{L}{3,10}\.?,? (?:de )?\d{4}"
    r"|\p{L}{3,9}\.? \d{1,2}(?:st|nd|rd|th)?, \d{4}"
)
_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)\b"
_DAY = r"(?:(?i:today|yesterday|heute|gestern|hier|aujourd'hui|hoy|ayer|(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*),? )"
_DAY_WITHOUT_YEAR = rf"{_DAY}(?:\p{{Ll}}{{1,5}} )?|\p{{Lu}}\p{{Ll}}\p{{Ll}} +\d{{1,2}},? |\d\d?[/.]\d\d?\.?,? "
_STAMP = (
    rf"(?:{_DAY}?(?:{_DATE})(?:(?:T|,? +)(?:\p{{Ll}}{{1,5}}\.? )?{_TIME})?"
    rf"|(?:{_DAY_WITHOUT_YEAR})?{_TIME}|\d+ ?\p{{L}}{{1,7}}\.? ago|{_MONTH} \d\d?|\d\d? {_MONTH})"
)
ANYWHERE = regex.compile(rf"(?<![\d:]){_STAMP}(?!\d)")
LEADING = regex.compile(rf"\u200e?[\[(]?{_STAMP}(?: ?[-–] ?{_TIME}|, (?:{_DATE}))?[\])]?(?:\s*[-–—|,:](?=\s))?\s*")
