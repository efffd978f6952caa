"""Results as JSON."""

import dataclasses
import json
from datetime import datetime
from typing import Any

from forgetdb.audit import Audit
from forgetdb.audit.grid import GridReport
from forgetdb.audit.receipt import Receipt
from forgetdb.data.attachments import Effect
from forgetdb.data.documents import Passage
from forgetdb.data.inference import Derivation
from forgetdb.data.records import ScrubReport
from forgetdb.data.sweeps import Sweep
from forgetdb.datamap.drift import MapCheck
from forgetdb.datamap.tables import DataMap
from forgetdb.formats.files import FilePath, as_path, writing
from forgetdb.identity.twins import Twin
from forgetdb.ledger.request_status import ErasureRequest
from forgetdb.operations.checks.verify import VerifyReport
from forgetdb.planning.items import Excerpt, Item
from forgetdb.planning.plans import Plan
from forgetdb.reports.certificate_page import Certificate

_DERIVED: dict[type, tuple[str, ...]] = {
    VerifyReport: ("ok", "problems"),
    ScrubReport: ("ok",),
    Sweep: ("unexplained",),
    ErasureRequest: ("needs",),
    MapCheck: ("ok", "problems"),
    DataMap: ("id",),
    Item: ("code",),
    Excerpt: ("code", "source", "table", "key", "deletes_row", "held", "probability"),
    Plan: ("derivations", "known_as"),
    Derivation: ("description",),
    Receipt: ("scope",),
    Effect: ("description",),
    Passage: ("source", "owner", "document", "metadata"),
    Twin: ("certain", "evidence"),
    Audit: ("residual", "L", "R", "A", "failed_full", "coincidences"),
    GridReport: ("ok", "verdict", "summary"),
}
_LEFT_OUT = {(Plan, "namespace"), (GridReport, "results")}


def json_fields(kind: Any) -> list[str]:
    derived = [name for base, names in _DERIVED.items() if issubclass(kind, base) for name in names]
    stored = [field.name for field in dataclasses.fields(kind) if "internal" not in field.metadata]
    return [name for name in (*derived, *stored) if (kind, name) not in _LEFT_OUT]


def as_json(value: object) -> Any:
    """Any result of forgetdb's, as the lists and dicts that `json.dumps` takes."""
    if isinstance(value, Certificate):
        return value.document
    if dataclasses.is_dataclass(value):
        return {name: as_json(getattr(value, name)) for name in json_fields(type(value))}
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
