"""Audited forgetting for language models that keep their facts in a database."""

from forgetdb.audit import Audit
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
from forgetdb.models import Embedder, Question, Reader
from forgetdb.operations.verifying import VerifyReport
from forgetdb.reasons import Reason
from forgetdb.receipt import Receipt
from forgetdb.records import Alias, Counts, Match, Progress, ScrubReport, Triplet
from forgetdb.status import Status

__all__ = [
    "Alias",
    "AmbiguousName",
    "Audit",
    "BadFile",
    "BrokenLedger",
    "Counts",
    "Embedder",
    "ForgetDB",
    "ForgetDBError",
    "ForgetIncomplete",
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
    "ScrubReport",
    "StalePlan",
    "Status",
    "StoreError",
    "StoreUnavailable",
    "StoredReceipt",
    "Triplet",
    "Twin",
    "VerifyReport",
    "WrongKey",
    "forget",
    "load_plan",
    "read_names",
    "restore",
    "save_plan",
]
