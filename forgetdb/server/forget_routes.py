"""The routes that plan, erase, decide and check."""

from typing import Any

from fastapi import Request, Response

from forgetdb import ApplyReport, Excerpt, InvalidInput, ReviewItem, ScrubReport, StoredReceipt
from forgetdb.server import bodies, responses
from forgetdb.server.calls import large_json, new_router, small_json, store_for, warnings_on, whole_store_for

router = new_router()


def _target(body: bodies.Target) -> dict[str, Any]:
    return {name: getattr(body, name) for name in bodies.Target.model_fields}


def _options(request: Request, body: bodies.ForgetOptions) -> dict[str, Any]:
    names = bodies.ForgetOptions.model_fields.keys() - bodies.Target.model_fields.keys()
    # A caller never names the endpoint, or any token could make the service send stored text anywhere.
    reviewer = request.app.state.reviewer if body.reviewer else None
    if body.reviewer and reviewer is None:
        raise InvalidInput("the service has no reviewer; start it with --reviewer and --reviewer-model")
    return {name: getattr(body, name) for name in names} | {"by": request.auth.label, "reviewer": reviewer}


@router.post("/plan", response_model=responses.Plan)
async def plan(request: Request, body: bodies.Target) -> Response:
    """What a forget would delete, put to review and keep. Needs `forget`."""
    return await large_json(await store_for(request, "forget").plan(**dict(body)))


@router.post("/forget", response_model=responses.Receipt)
async def forget(request: Request, body: bodies.Forget) -> Response:
    """Erase and audit. 200 means that the delete is committed; `status` says whether it passed. Needs `forget`."""
    db, target = (whole_store_for if body.scrub else store_for)(request, "forget"), _target(body)
    warnings = await warnings_on(db)
    if body.basis is not None:
        shown = await db.plan(**target)
        if shown.basis == body.basis:
            shown.confirm(body.basis, delete=body.delete, keep=body.keep)
        shown.basis = body.basis  # the forget tells a stale plan from one that it has carried out already
        target = {"entity": shown}
    receipt = await db.forget(**target, **_options(request, body), check=False)
    receipt.audit.notes += warnings
    return await large_json(receipt)


@router.post("/forget/everywhere", response_model=dict[str, responses.Receipt | responses.Refusal])
async def forget_everywhere(request: Request, body: bodies.ForgetOptions) -> Response:
    """Forget in each namespace, with a receipt or an `error` for each. Needs `forget`, in all namespaces."""
    db = whole_store_for(request, "forget")
    return await large_json(await db.forget_everywhere(**_target(body), **_options(request, body)))


@router.get("/review", response_model=list[ReviewItem | Excerpt])
async def reviews(request: Request) -> Response:
    """The rows that await a decision. Needs `forget`."""
    return await large_json(await store_for(request, "forget").reviews())


@router.post("/review", response_model=responses.Receipt)
async def review(request: Request, body: bodies.Decisions) -> Response:
    """Decide on rows by id or by group. Needs `forget`."""
    return await large_json(
        await store_for(request, "forget").review(delete=body.delete, keep=body.keep, by=request.auth.label)
    )


@router.post("/allow", response_model=StoredReceipt)
async def allow(request: Request, body: bodies.Allow) -> Response:
    """Let a forgotten entity or source be written again. Needs `forget`."""
    return small_json(await store_for(request, "forget").allow(body.name, source=body.source, by=request.auth.label))


@router.post("/verify", response_model=responses.Verification)
async def verify(request: Request, body: bodies.Verify | None = None) -> Response:
    """Check that everything erased is still gone; see `ok`. Needs `forget`; for a sweep, in all namespaces."""
    body = body or bodies.Verify()
    db = (whole_store_for if body.sweep or body.accept else store_for)(request, "forget")
    report = await db.verify(**dict(body), by=request.auth.label)
    report.notes += await warnings_on(db)
    return await large_json(report)


@router.post("/scrub", response_model=ScrubReport)
async def scrub(request: Request, body: bodies.Scrub) -> Response:
    """Remove erased bytes from disk; see `blockers`. Needs `forget`, in all namespaces."""
    return small_json(await whole_store_for(request, "forget").scrub(attached=body.attached))


@router.post("/ledger/apply", response_model=ApplyReport)
async def apply_ledger(request: Request) -> Response:
    """Erase again whatever matches a past erasure. Needs `forget`."""
    return small_json(await store_for(request, "forget").apply_ledger())
