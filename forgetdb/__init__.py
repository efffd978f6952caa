"""Audited forgetting for language models that keep their facts in a database."""

from forgetdb.asynchronous import AsyncForgetDB
from forgetdb.attachments import Attachment, Coverage, Discovered, Effect
from forgetdb.audit import Audit
from forgetdb.audit.grid import GridReport
from forgetdb.client import ForgetDB
from forgetdb.documents import Passage
from forgetdb.errors import (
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
    TableError,
    UnattachedTables,
    WrongKey,
)
from forgetdb.identity.twins import Twin
from forgetdb.inference import Derivation, Rule
from forgetdb.ledger.holds import Hold
from forgetdb.ledger.receipt_book import StoredReceipt
from forgetdb.ledger.request_status import ErasureRequest
from forgetdb.models import LMLM, ChatReader, Embedder, Question, Reader
from forgetdb.operations.overview import Backlog, Erased, StoreStatus
from forgetdb.operations.recovery import ApplyReport
from forgetdb.operations.verify import VerifyReport
from forgetdb.planning.items import Excerpt, Item, ReviewItem
from forgetdb.planning.plans import Plan
from forgetdb.reasons import Reason
from forgetdb.receipt import ForgetIncomplete, Receipt
from forgetdb.records import Alias, Counts, Entity, Match, Progress, Registration, Row, ScrubReport, Triplet
from forgetdb.reports import Certificate, as_json, as_text, check_certificate, save_html, save_results
from forgetdb.shortcuts import forget, load_plan, read_names, restore, save_plan
from forgetdb.status import Status

__all__ = [
    "LMLM",
    "Alias",
    "AmbiguousName",
    "ApplyReport",
    "AsyncForgetDB",
    "Attachment",
    "Audit",
    "Backlog",
    "BadFile",
    "BrokenLedger",
    "Certificate",
    "ChatReader",
    "Counts",
    "Coverage",
    "Derivation",
    "Discovered",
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
    "ReviewItem",
    "Row",
    "Rule",
    "ScrubReport",
    "StalePlan",
    "Status",
    "StoreError",
    "StoreStatus",
    "StoreUnavailable",
    "StoredReceipt",
    "TableError",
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
    "read_names",
    "restore",
    "save_html",
    "save_plan",
    "save_results",
]
