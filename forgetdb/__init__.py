"""Audited forgetting for language models that keep their facts in a database."""

from forgetdb.asynchronous import AsyncForgetDB
from forgetdb.audit import Audit
from forgetdb.audit.grid import GridReport
from forgetdb.client import ForgetDB, forget, load_plan, read_names, restore, save_plan
from forgetdb.closure import Item, Plan
from forgetdb.closure.twins import Twin
from forgetdb.errors import (
    AmbiguousName,
    BadFile,
    BrokenLedger,
    ForgetDBError,
    ForgetIncomplete,
    InvalidInput,
    LargeErasure,
    ModelError,
    PartlyEmbedded,
    StalePlan,
    StoreError,
    StoreUnavailable,
    WrongKey,
)
from forgetdb.ledger.history import StoredReceipt
from forgetdb.ledger.reviews import ReviewItem
from forgetdb.models import LMLM, ChatReader, Embedder, Question, Reader
from forgetdb.operations.describing import Erased, StoreStatus
from forgetdb.operations.verifying import VerifyReport
from forgetdb.reasons import Reason
from forgetdb.receipt import Receipt
from forgetdb.records import Alias, Counts, Match, Progress, Row, ScrubReport, Triplet
from forgetdb.reports import as_json, save_html, save_results
from forgetdb.status import Status

__all__ = [
    "LMLM",
    "Alias",
    "AmbiguousName",
    "AsyncForgetDB",
    "Audit",
    "BadFile",
    "BrokenLedger",
    "ChatReader",
    "Counts",
    "Embedder",
    "Erased",
    "ForgetDB",
    "ForgetDBError",
    "ForgetIncomplete",
    "GridReport",
    "InvalidInput",
    "Item",
    "LargeErasure",
    "Match",
    "ModelError",
    "PartlyEmbedded",
    "Plan",
    "Progress",
    "Question",
    "Reader",
    "Reason",
    "Receipt",
    "ReviewItem",
    "Row",
    "ScrubReport",
    "StalePlan",
    "Status",
    "StoreError",
    "StoreStatus",
    "StoreUnavailable",
    "StoredReceipt",
    "Triplet",
    "Twin",
    "VerifyReport",
    "WrongKey",
    "as_json",
    "forget",
    "load_plan",
    "read_names",
    "restore",
    "save_html",
    "save_plan",
    "save_results",
]
