"""When two values say the same thing: dates and numbers have many spellings."""

from forgetdb.frozen.format1 import value_keys
from forgetdb.frozen.format2 import EMAIL_ADDRESS


def is_date(value: str) -> bool:
    return any(key.startswith("date:") for key in value_keys(value))


def emails_in(text: str) -> list[str]:
    return EMAIL_ADDRESS.findall(text) if "@" in text else []
