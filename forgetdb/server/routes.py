"""The routes that read and write. Names travel in bodies, so that none reaches a URL or a proxy's log."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from fastapi import Request, Response
from fastapi.responses import FileResponse, StreamingResponse

from forgetdb import (
    Alias,
    Counts,
    Entity,
    Erased,
    Match,
    Row,
    Rule,
    StoreStatus,
)
from forgetdb.server import bodies, responses
from forgetdb.server.calls import Limit, Position, large_json, new_router, small_json, store_for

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


@router.post("/texts/search", response_model=list[responses.Passage])
async def search_text(request: Request, body: bodies.TextSearch) -> Response:
    """The passages nearest to a question. Needs `read`."""
    return small_json(await store_for(request, "read").search_text(**body.model_dump()))


@router.post("/passages", response_model=list[responses.Passage])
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


@router.get("/rules", response_model=list[Rule])
async def rules(request: Request) -> Response:
    """The declared rules. Needs `read`."""
    return small_json(await store_for(request, "read").rules())


@router.post("/rules", response_model=Rule)
async def add_rule(request: Request, body: bodies.Rule) -> Response:
    """Declare that a chain of rows implies a relation. It decides what `deep` erases, and so needs `forget`."""
    return small_json(await store_for(request, "forget").add_rule(body.relation, *body.path))


@router.post("/rules/remove", response_model=dict[str, int])
async def remove_rule(request: Request, body: bodies.Rule) -> Response:
    """Take back a rule. Needs `forget`."""
    return small_json({"removed": int(await store_for(request, "forget").remove_rule(body.relation, *body.path))})


@router.get("/erasures", response_model=list[Erased])
async def erasures(request: Request, after: Position = 0, limit: Limit = 100) -> Response:
    """The feed for purging caches, oldest first. Poll with the last `position` seen. Needs `read`."""
    return await large_json(await store_for(request, "read").erasures(after, limit))


@router.get("/status", response_model=StoreStatus)
async def status(request: Request) -> Response:
    """Counts, versions and the chain's head. Needs `read`."""
    return small_json(await store_for(request, "read").status())


@router.post("/export", response_class=FileResponse, responses={200: {"content": {"application/octet-stream": {}}}})
async def export(request: Request, body: bodies.Export) -> Response:
    """A file that `load` reads. Needs `read`; for one entity, or for what is held, `forget`."""
    db = store_for(request, "forget" if body.entity or body.held else "read")
    with tempfile.TemporaryDirectory() as folder:
        await db.export(path := Path(folder, "export"), **dict(body))
        file = path.open("rb")  # it has no name from here on, and so cannot outlive the answer

    def blocks() -> Iterator[bytes]:
        with file:
            yield from iter(lambda: file.read(2**16), b"")

    headers = {"Content-Disposition": f'attachment; filename="export.{body.format}"'}
    return StreamingResponse(blocks(), headers=headers, media_type="application/octet-stream")


@router.get("/namespaces", response_model=list[str])
async def namespaces(request: Request) -> Response:
    """Those that have been written to, and that the token may reach. Needs `read`."""
    names = await store_for(request, "read").namespaces()
    return small_json([name for name in names if request.auth.namespace in (None, name)])


@router.get("/token", response_model=responses.Token)
async def token(request: Request) -> Response:
    """What the token allows."""
    grant = request.auth
    return small_json({"label": grant.label, "rights": sorted(grant.rights), "namespace": grant.namespace})
