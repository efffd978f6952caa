"""The routes for attached tables. A table may hold any tenant's rows, so they need a token for all namespaces."""

from fastapi import Request, Response

from forgetdb import Attachment, Discovered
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
