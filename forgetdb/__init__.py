"""Audited forgetting for language models that keep their facts in a database."""

from forgetdb.audit import Audit
from forgetdb.audit.grid import GridReport
from forgetdb.audit.receipt import ForgetIncomplete, Receipt
from forgetdb.client import ForgetDB
from forgetdb.client.asynchronous import AsyncForgetDB
from forgetdb.client.map_calls import parse_map, save_map
from forgetdb.client.shortcuts import forget, load_plan, read_names, restore, save_plan
from forgetdb.data.attachments import Attachment, Coverage, Discovered, Effect
from forgetdb.data.documents import Passage
from forgetdb.data.inference import Derivation, Rule
from forgetdb.data.reasons import Reason
from forgetdb.data.records import Alias, Counts, Entity, Match, Progress, Registration, Row, ScrubReport, Triplet
from forgetdb.data.reviewing import DoubtfulRecord, Reviewed, Reviewer, ReviewGroup
from forgetdb.data.status import Status
from forgetdb.data.sweeps import Sweep, SweepFinding
from forgetdb.datamap.drift import Drift, MapCheck
from forgetdb.datamap.tables import AppliedMap, DataMap, RowChange, TableMap
from forgetdb.identity.twins import Twin
from forgetdb.ledger.holds import Hold
from forgetdb.ledger.receipt_book import StoredReceipt
from forgetdb.ledger.request_status import ErasureRequest
from forgetdb.models import LMLM, ChatReader, ChatReviewer, Embedder, Question, Reader
from forgetdb.operations.checks.recovery import ApplyReport
from forgetdb.operations.checks.verify import VerifyReport
from forgetdb.operations.upkeep.overview import Backlog, Erased, StoreStatus
from forgetdb.planning.items import Excerpt, Item, ReviewItem
from forgetdb.planning.plans import Plan
from forgetdb.reports import Certificate, as_json, as_text, check_certificate, save_html, save_results
from forgetdb.support.errors import (
    AmbiguousName,
    BadFile,
    BrokenLedger,
    ForgetDBError,
    IgnoredColumns,
    InvalidInput,
    LargeErasure,
    ModelError,
    PartlyEmbedded,
    StalePlan,
    StoreError,
    StoreUnavailable,
    TableBusy,
    TableError,
    UnattachedTables,
    WrongKey,
)

__all__ = [
    "LMLM",
    "Alias",
    "AmbiguousName",
    "AppliedMap",
    "ApplyReport",
    "AsyncForgetDB",
    "Attachment",
    "Audit",
    "Backlog",
    "BadFile",
    "BrokenLedger",
    "Certificate",
    "ChatReader",
    "ChatReviewer",
    "Counts",
    "Coverage",
    "DataMap",
    "Derivation",
    "Discovered",
    "DoubtfulRecord",
    "Drift",
    "Effect",
    "Embedder",
    "Entity",
    "Erased",
    "ErasureRequest",
    "Excerpt",
    "ForgetDB",
    "ForgetDBError",
    "ForgetIncomplete",
    "GridReport",
    "Hold",
    "IgnoredColumns",
    "InvalidInput",
    "Item",
    "LargeErasure",
    "MapCheck",
    "Match",
    "ModelError",
    "PartlyEmbedded",
    "Passage",
    "Plan",
    "Progress",
    "Question",
    "Reader",
    "Reason",
    "Receipt",
    "Registration",
    "ReviewGroup",
    "ReviewItem",
    "Reviewed",
    "Reviewer",
    "Row",
    "RowChange",
    "Rule",
    "ScrubReport",
    "StalePlan",
    "Status",
    "StoreError",
    "StoreStatus",
    "StoreUnavailable",
    "StoredReceipt",
    "Sweep",
    "SweepFinding",
    "TableBusy",
    "TableError",
    "TableMap",
    "Triplet",
    "Twin",
    "UnattachedTables",
    "VerifyReport",
    "WrongKey",
    "as_json",
    "as_text",
    "check_certificate",
    "forget",
    "load_plan",
    "parse_map",
    "read_names",
    "restore",
    "save_html",
    "save_map",
    "save_plan",
    "save_results",
]
