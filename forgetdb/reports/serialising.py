"""Results as JSON."""

import dataclasses
import json
from datetime import datetime
from typing import Any

from forgetdb.audit import Audit
from forgetdb.audit.grid import GridReport
from forgetdb.closure import Plan
from forgetdb.closure.twins import Twin
from forgetdb.formats.files import FilePath, as_path, writing
from forgetdb.operations.verifying import VerifyReport
from forgetdb.records import ScrubReport

_DERIVED: dict[type, tuple[str, ...]] = {
    VerifyReport: ("ok", "problems"),
    ScrubReport: ("ok",),
    Twin: ("certain", "evidence"),
    Audit: ("residual", "L", "R", "A", "failed_full", "coincidences"),
    GridReport: ("ok", "verdict", "summary"),
}
_LEFT_OUT = {(Plan, "namespace"), (GridReport, "results")}


def as_json(value: object) -> Any:
    """Any result of forgetdb's, as the lists and dicts that `json.dumps` takes."""
    if dataclasses.is_dataclass(value):
        names = [*_DERIVED.get(type(value), ()), *(field.name for field in dataclasses.fields(value))]
        return {name: as_json(getattr(value, name)) for name in names if (type(value), name) not in _LEFT_OUT}
    if isinstance(value, dict):
        return {key: as_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [as_json(item) for item in value]
    if isinstance(value, Exception):
        return {"error": str(value)}
    return value.isoformat() if isinstance(value, datetime) else value


def save_results(report: GridReport, path: FilePath) -> None:
    """Write a grid's results as JSON Lines: one for each prompt, with its traces."""
    with writing(as_path(path)) as file:
        file.writelines(json.dumps(as_json(result)) + "\n" for result in report.results)
