"""When two values say the same thing: dates and numbers have many spellings."""

import re

from forgetdb.frozen.format1 import value_keys

_EMAIL = re.compile(r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+")


def is_date(value: str) -> bool:
    return any(key.startswith("date:") for key in value_keys(value))


def emails_in(text: str) -> list[str]:
    return _EMAIL.findall(text) if "@" in text else []
