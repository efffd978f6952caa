"""Printing. Stored text stays text: no escape code, line break or change of direction in it takes effect."""

import dataclasses
import re
import sys
from datetime import datetime
from typing import Any

from forgetdb import Audit, Plan, ScrubReport, Twin, VerifyReport

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]")
_DERIVED: dict[type, tuple[str, ...]] = {
    VerifyReport: ("ok", "problems"),
    ScrubReport: ("ok",),
    Twin: ("certain", "evidence"),
    Audit: ("residual", "L", "R", "A", "failed_full", "coincidences"),
}


def harmless(text: str) -> str:
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


def say(*lines: str) -> None:
    for line in lines:
        print(harmless(line))


def note(*lines: str) -> None:
    for line in lines:
        print(harmless(line), file=sys.stderr)


def as_json(value: object) -> Any:
    if dataclasses.is_dataclass(value):
        names = [*_DERIVED.get(type(value), ()), *(field.name for field in dataclasses.fields(value))]
        return {name: as_json(getattr(value, name)) for name in names if (type(value), name) != (Plan, "namespace")}
    if isinstance(value, dict):
        return {key: as_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [as_json(item) for item in value]
    if isinstance(value, Exception):
        return {"error": str(value)}
    return value.isoformat() if isinstance(value, datetime) else value
