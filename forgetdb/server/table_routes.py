"""The routes for attached tables and the data map.

A table may hold any tenant's rows, so they need a token for all namespaces.
"""

from fastapi import Request, Response

from forgetdb import AppliedMap, Attachment, DataMap, Discovered, InvalidInput, MapCheck, parse_map
from forgetdb.server import bodies
from forgetdb.server.calls import new_router, small_json, store_for, whole_store_for

router = new_router()


@router.get("/tables", response_model=list[Discovered])
async def discover(request: Request) -> Response:
    """The tables that hold text or vectors, each with a mapping. Needs `forget`."""
    return small_json(await whole_store_for(request, "forget").discover())


@router.get("/attachments", response_model=list[Attachment])
async def attachments(request: Request) -> Response:
    """This namespace's attached tables. Needs `forget`."""
    return small_json(await store_for(request, "forget").attachments())


@router.post("/attachments", response_model=Attachment)
async def attach(request: Request, body: bodies.Mapping) -> Response:
    """Have forgets cover a table. Needs `forget`."""
    return small_json(await whole_store_for(request, "forget").attach(**body.model_dump()))


@router.post("/attachments/remove", response_model=Attachment)
async def detach(request: Request, body: bodies.Table) -> Response:
    """Stop covering a table. Needs `forget`."""
    return small_json(await whole_store_for(request, "forget").detach(body.table))


@router.get("/map/proposal", response_model=DataMap)
async def propose_map(request: Request) -> Response:
    """A data map of the whole database. Its `text` is the file. Needs `forget`."""
    return small_json(await whole_store_for(request, "forget").propose_map())


@router.post("/map", response_model=AppliedMap)
async def apply_map(request: Request, body: bodies.MapFile) -> Response:
    """Have forgets follow a data map. Needs `forget`."""
    store, data_map = whole_store_for(request, "forget"), parse_map(body.text)
    if any(table.embedder or table.endpoint for table in data_map.tables.values()):
        raise InvalidInput("a map with an embedder or an endpoint is applied on the command line")
    return small_json(await store.apply_map(data_map, index=body.index, by=request.auth.label))


@router.get("/map/check", response_model=MapCheck)
async def check_map(request: Request) -> Response:
    """How the schema differs from the applied map. Needs `forget`."""
    return small_json(await whole_store_for(request, "forget").check_map())
