"""The routes that follow a request from its holds to its certificate."""

from typing import Any

from fastapi import Request, Response

from forgetdb import StoredReceipt
from forgetdb.server import bodies, responses
from forgetdb.server.calls import Limit, Position, large_json, new_router, small_json, store_for, whole_store_for

router = new_router()


@router.get("/receipts", response_model=list[StoredReceipt])
async def receipts(request: Request, before: Position = 10**18, limit: Limit = 100) -> Response:
    """A page of receipts, newest first: those whose positions come `before`. Needs `read`."""
    return await large_json((await store_for(request, "read").receipts(before=before, limit=limit))[::-1])


@router.post("/receipts", response_model=list[StoredReceipt])
async def find_receipts(request: Request, body: bodies.ReceiptPage) -> Response:
    """The same, of one request or one entity. A name shows who was forgotten, and so needs `forget`."""
    db = store_for(request, "forget" if body.entity else "read")
    return await large_json((await db.receipts(**dict(body)))[::-1])


@router.post("/requests/list", response_model=list[responses.ErasureRequest])
async def requests(request: Request, body: bodies.RequestPage) -> Response:
    """The newest requests. Go on from the `position` of the last one's first receipt. Needs `forget`."""
    return await large_json(await store_for(request, "forget").requests(**dict(body)))


@router.get("/requests/to-do", response_model=dict[str, int])
async def to_do(request: Request) -> Response:
    """How many requests need each kind of action. Needs `forget`."""
    return small_json(await store_for(request, "forget").to_do())


@router.post("/requests/show", response_model=responses.ErasureRequest)
async def one_request(request: Request, body: bodies.Referenced) -> Response:
    """One request, with what awaits review and what was kept. Needs `forget`."""
    return await large_json(await store_for(request, "forget").request(body.reference))


@router.post("/requests/withdraw", response_model=StoredReceipt)
async def withdraw(request: Request, body: bodies.Withdrawal) -> Response:
    """Mark an erasure as a mistake. Needs `forget`."""
    return small_json(await store_for(request, "forget").withdraw(**dict(body), by=request.auth.label))


@router.post("/holds", response_model=responses.Hold)
async def hold(request: Request, body: bodies.NewHold) -> Response:
    """Keep records from being erased. Needs `forget`."""
    return small_json(await store_for(request, "forget").hold(**dict(body), by=request.auth.label))


@router.post("/holds/list", response_model=list[responses.Hold])
async def holds(request: Request, body: bodies.OfEntity) -> Response:
    """Every hold, or those on one entity. Needs `forget`."""
    return small_json(await store_for(request, "forget").holds(body.entity))


@router.post("/holds/release", response_model=responses.Receipt | None)
async def release(request: Request, body: bodies.Release) -> Response:
    """Release a hold, if one is given, and erase all that no hold keeps. Null if nothing was due. Needs `forget`."""
    return await large_json(await store_for(request, "forget").release(body.hold, by=request.auth.label))


@router.get("/public-key", response_model=dict[str, str])
async def public_key(request: Request) -> Response:
    """The key that checks certificates. Any token will do."""
    return small_json({"public_key": await request.app.state.in_namespace(None).public_key()})


@router.post("/certificate", response_model=dict[str, Any], responses={200: {"content": {"text/html": {}}}})
async def certificate(request: Request, body: bodies.Certify) -> Response:
    """A signed statement of where a request stands, to be saved byte for byte. Needs `forget`."""
    db = (whole_store_for if body.all_namespaces else store_for)(request, "forget")
    made = await db.certificate(body.reference, entity=body.entity, all_namespaces=body.all_namespaces)
    content, media_type = (made.html, "text/html") if body.format == "html" else (made.json, "application/json")
    headers = {"Content-Disposition": f'attachment; filename="certificate.{body.format}"'}
    return Response(content, headers=headers, media_type=media_type)
