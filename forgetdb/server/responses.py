"""The shapes of responses, for the OpenAPI document."""

from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel, Field

from forgetdb import (
    Alias,
    Coverage,
    Derivation,
    Effect,
    Excerpt,
    Item,
    Registration,
    ReviewItem,
    ScrubReport,
    Status,
    StoredReceipt,
    Sweep,
    Triplet,
)


class Passage(BaseModel):
    id: int
    text: str
    source: str | None
    owner: str | None
    document: str
    metadata: dict[str, Any]
    score: float | None


class Failure(BaseModel):
    error: str
    detail: str


class Refusal(BaseModel):
    error: str


class Token(BaseModel):
    label: str
    rights: list[str]
    namespace: str | None


class Hold(BaseModel):
    id: str
    reason: str
    placed: datetime
    until: datetime | None
    by: str | None
    released: datetime | None
    on: list[str]
    records: int
    due: int
    requests: dict[str, int]


class ErasureRequest(BaseModel):
    id: str
    reference: str | None
    status: Status
    opened: datetime
    updated: datetime
    by: str | None
    triplets: int
    excerpts: int
    held: int
    still_served: int
    scrubbed: bool
    unfinished: bool
    suppressing: bool
    holds: list[Hold]
    receipts: list[StoredReceipt]
    open_reviews: list[ReviewItem | Excerpt]
    kept: list[ReviewItem | Excerpt]
    found_again: list[ReviewItem | Excerpt]
    needs: list[str]
    due: int
    failure: str | None
    model_error: str | None
    sweep: dict[str, Any] | None


class Plan(BaseModel):
    basis: str
    names: list[str]
    known_as: list[str]
    delete: list[Item]
    review: list[Item]
    kept: list[Item]
    unlabel: list[Item]
    aliases: list[Alias]
    shared_words: list[str]
    registrations: list[Registration]
    needs_confirming: bool
    suggestions: list[str]
    excerpts: list[Excerpt]
    effects: list[Effect]
    held: list[Item]
    derivations: list[Derivation]
    warnings: list[str]
    scope: Coverage


class Audit(BaseModel):
    residual: float | None
    L: float | None
    R: float | None
    A: float | None
    failed_full: int
    derivations: list[Derivation]
    retention_probes: int
    survivors: list[Item | Excerpt]
    notes: list[str]
    facts: list[dict[str, Any]] = Field(description="Each fact's probes, with their full, del_on and del_off traces.")


class Receipt(BaseModel):
    id: str
    status: Status
    deleted: list[Triplet]
    review: list[Item]
    audit: Audit
    suggestions: list[str]
    excerpts: list[Excerpt]
    scrub: ScrubReport | None
    held: list[Triplet]
    reference: str | None
    requests: list[str]
    scope: Coverage


class Verification(BaseModel):
    ok: bool
    problems: list[str]
    triplets: int
    erasures: int
    head: str
    canary: str
    returned: list[Item]
    open_reviews: list[ReviewItem]
    standing: Literal["erased", "stored", "never seen"] | None
    erased_at: datetime | None
    unreviewed: list[ReviewItem]
    held: list[Item | Excerpt]
    holds: list[Hold]
    excerpts: list[Excerpt]
    notes: list[str]
    changed_since: datetime | None
    sweep: Sweep | None
    requests: dict[str, int]
