"""The routes under /v1. Names travel in bodies, so that none reaches a URL or a proxy's log."""

from fastapi import HTTPException, Request, Response

from forgetdb import (
    Alias,
    Counts,
    Entity,
    Erased,
    Excerpt,
    Match,
    ReviewItem,
    Row,
    StoredReceipt,
    StoreStatus,
)
from forgetdb.server import bodies
from forgetdb.server.calls import Limit, Position, large_json, new_router, small_json, store_for, warnings_on

router = new_router()


@router.post("/lookup", response_model=Match | None)
async def lookup(request: Request, body: bodies.Lookup) -> Response:
    """One fact, or null. Needs `read`."""
    db = store_for(request, "read")
    return small_json(await db.lookup(body.subject, body.relation, typos=body.typos, threshold=body.threshold))


@router.post("/lookups", response_model=list[Match | None])
async def lookup_many(request: Request, body: bodies.Lookups) -> Response:
    """Many facts, in order. Needs `read`."""
    queries = [(key.subject, key.relation) for key in body.queries]
    return small_json(await store_for(request, "read").lookup_many(queries, typos=body.typos, threshold=body.threshold))


@router.post("/search", response_model=list[Match])
async def search(request: Request, body: bodies.Search) -> Response:
    """The triplets nearest to a question. Needs `read`."""
    return small_json(await store_for(request, "read").search(body.text, body.k, exact=body.exact))


@router.post("/triplets", response_model=Counts)
async def add(request: Request, body: bodies.NewTriplets) -> Response:
    """Store all of the triplets or none. Needs `write`."""
    rows = [
        row
        if isinstance(row, tuple)
        else (row.subject, row.relation, row.object, row.source or body.source, row.owner or body.owner)
        for row in body.triplets
    ]
    return small_json(await store_for(request, "write").add_many(rows, source=body.source, owner=body.owner))


@router.get("/triplets", response_model=list[Row])
async def triplets(request: Request, after: Position = 0, limit: Limit = 100) -> Response:
    """A page of triplets: those whose ids follow `after`. Needs `read`."""
    return await large_json(await store_for(request, "read").rows(after, limit))


@router.post("/triplets/replace", response_model=Counts)
async def replace(request: Request, body: bodies.NewTriplet) -> Response:
    """Correct a fact. The old value goes, and nothing is suppressed. Needs `write`."""
    return small_json(await store_for(request, "write").replace(**dict(body)))


@router.post("/texts", response_model=Counts)
async def add_text(request: Request, body: bodies.NewText) -> Response:
    """Store a document as passages, in the place of those with the same id or source. Needs `write`."""
    return small_json(await store_for(request, "write").add_text(**body.model_dump()))


@router.post("/texts/remove", response_model=dict[str, int])
async def remove_text(request: Request, body: bodies.Documents) -> Response:
    """Delete documents by id or source. Nothing is suppressed. Needs `write`."""
    return small_json({"removed": await store_for(request, "write").remove_text(*body.documents)})


@router.post("/texts/search", response_model=list[bodies.Passage])
async def search_text(request: Request, body: bodies.TextSearch) -> Response:
    """The passages nearest to a question. Needs `read`."""
    return small_json(await store_for(request, "read").search_text(**body.model_dump()))


@router.post("/passages", response_model=list[bodies.Passage])
async def passages(request: Request, body: bodies.PassagePage) -> Response:
    """A page of passages, in order. Needs `read`."""
    return small_json(await store_for(request, "read").passages(**body.model_dump()))


@router.post("/screen", response_model=dict[str, str])
async def screen(request: Request, body: bodies.Screened) -> Response:
    """A text, less what is suppressed. Like a write, it shows who was forgotten, and so needs `write`."""
    return small_json({"text": await store_for(request, "write").screen(**body.model_dump())})


@router.post("/entities", response_model=Counts)
async def register(request: Request, body: bodies.NewEntity) -> Response:
    """Say which names and identifiers an id stands for. Needs `write`."""
    return small_json(await store_for(request, "write").register(**dict(body)))


@router.post("/entities/list", response_model=list[Entity])
async def entities(request: Request, body: bodies.EntityPage) -> Response:
    """Those with one id, name or identifier, or a page of all. Needs `read`."""
    return await large_json(await store_for(request, "read").entities(**dict(body)))


@router.post("/entities/remove", response_model=dict[str, int])
async def unregister(request: Request, body: bodies.Unregister) -> Response:
    """Take names or identifiers from an id, or else its whole registration. Needs `write`."""
    return small_json({"removed": await store_for(request, "write").unregister(body.id, *body.texts)})


@router.post("/aliases", response_model=Counts)
async def alias(request: Request, body: bodies.Aliases) -> Response:
    """Declare other names for an entity or a relation. Needs `write`."""
    db = store_for(request, "write")
    return small_json(await (db.alias if body.kind == "entity" else db.alias_relation)(body.name, *body.aliases))


@router.post("/aliases/list", response_model=list[Alias])
async def aliases(request: Request, body: bodies.OptionalName) -> Response:
    """The declarations: all, or those of one name. Needs `read`."""
    return await large_json(await store_for(request, "read").aliases(body.name))


@router.post("/aliases/remove", response_model=dict[str, int])
async def unalias(request: Request, body: bodies.Aliases) -> Response:
    """Take aliases away from a name. Needs `write`."""
    return small_json({"removed": await store_for(request, "write").unalias(body.name, *body.aliases, kind=body.kind)})


@router.post("/plan", response_model=bodies.Plan)
async def plan(request: Request, body: bodies.Target) -> Response:
    """What a forget would delete, put to review and keep. Needs `forget`."""
    return await large_json(await store_for(request, "forget").plan(**dict(body)))


@router.post("/forget", response_model=bodies.Receipt)
async def forget(request: Request, body: bodies.Forget) -> Response:
    """Erase and audit. 200 means that the delete is committed; `status` says whether it passed. Needs `forget`."""
    db, target = store_for(request, "forget"), {name: getattr(body, name) for name in bodies.Target.model_fields}
    if body.scrub and request.auth.namespace is not None:
        raise HTTPException(403, "a scrub covers every namespace, and the token is for one")
    warnings = await warnings_on(db)
    if body.basis is not None:
        shown = await db.plan(**target)
        shown.confirm(body.basis, delete=body.delete, keep=body.keep)
        target = {"entity": shown}
    receipt = await db.forget(
        **target, review=body.review, force=body.force, scrub=body.scrub, confirm_name=body.confirm_name, check=False
    )
    receipt.audit.notes += warnings
    return await large_json(receipt)


@router.get("/review", response_model=list[ReviewItem | Excerpt])
async def reviews(request: Request) -> Response:
    """The rows that await a decision. Needs `forget`."""
    return await large_json(await store_for(request, "forget").reviews())


@router.post("/review", response_model=bodies.Receipt)
async def review(request: Request, body: bodies.Decisions) -> Response:
    """Decide on rows by id or by group. Needs `forget`."""
    return await large_json(await store_for(request, "forget").review(delete=body.delete, keep=body.keep))


@router.post("/allow", response_model=StoredReceipt)
async def allow(request: Request, body: bodies.Allow) -> Response:
    """Let a forgotten entity or source be written again. Needs `forget`."""
    return small_json(await store_for(request, "forget").allow(body.name, source=body.source))


@router.post("/verify", response_model=bodies.Verification)
async def verify(request: Request, body: bodies.Verify | None = None) -> Response:
    """Check that everything erased is still gone; see `ok`. Needs `forget`."""
    db = store_for(request, "forget")
    report = await db.verify(**dict(body or bodies.Verify()))
    report.notes += await warnings_on(db)
    return await large_json(report)


@router.get("/receipts", response_model=list[StoredReceipt])
async def receipts(request: Request, before: Position = 10**18, limit: Limit = 100) -> Response:
    """A page of receipts, newest first: those whose positions come `before`. Needs `read`."""
    stored = await store_for(request, "read").receipts()
    return await large_json([receipt for receipt in reversed(stored) if receipt.position < before][:limit])


@router.get("/erasures", response_model=list[Erased])
async def erasures(request: Request, after: Position = 0, limit: Limit = 100) -> Response:
    """The feed for purging caches, oldest first. Poll with the last `position` seen. Needs `read`."""
    return await large_json(await store_for(request, "read").erasures(after, limit))


@router.get("/status", response_model=StoreStatus)
async def status(request: Request) -> Response:
    """Counts, versions and the chain's head. Needs `read`."""
    return small_json(await store_for(request, "read").status())
