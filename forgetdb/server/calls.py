"""What every route shares: the store that its token may reach, and its answer as JSON."""

import asyncio
import json
from contextlib import suppress
from typing import Annotated, Any
from urllib.parse import unquote

from fastapi import APIRouter, HTTPException, Query, Request, Response

from forgetdb import AsyncForgetDB, InvalidInput, as_json
from forgetdb.server import bodies, responses

NAMESPACE_HEADER = "Forgetdb-Namespace"

Position = Annotated[int, Query(ge=0, le=10**18)]
Limit = Annotated[int, Query(ge=1, le=bodies.MAX_BATCH)]

_FAILURES: dict[int | str, dict[str, Any]] = {
    status: {"model": responses.Failure, "description": meaning}
    for status, meaning in {
        400: "The request cannot be carried out as it is",
        401: "The token is missing or wrong",
        403: "The token does not allow this",
        409: "The name is ambiguous, the plan is stale, the erasure needs `force`, or a table stands in the way",
        413: "The body or a batch is over its limit",
        422: "The request does not fit the schema",
        503: "The database or the embedder is unavailable",
    }.items()
}


def new_router() -> APIRouter:
    return APIRouter(prefix="/v1", responses=_FAILURES)


def store_for(request: Request, right: str) -> AsyncForgetDB:
    grant, asked = request.auth, request.headers.get(NAMESPACE_HEADER)
    if right not in grant.rights:
        raise HTTPException(403, f"the token does not allow `{right}`")
    namespace = grant.namespace if asked is None else unquote(asked.encode("latin-1"), errors="surrogateescape")
    if grant.namespace not in (None, namespace):
        raise HTTPException(403, "the token is for another namespace")
    store: AsyncForgetDB = request.app.state.in_namespace(namespace)
    return store


def whole_store_for(request: Request, right: str) -> AsyncForgetDB:
    """For what reaches beyond one namespace."""
    if request.auth.namespace is not None:
        raise HTTPException(403, "this reaches beyond one namespace, and the token is for one")
    return store_for(request, right)


async def warnings_on(db: AsyncForgetDB) -> list[str]:
    """A mistyped namespace must not pass as clean in silence."""
    if await db.rows(0, 1) or await db.passages(limit=1) or await db.attachments():
        return []
    with suppress(InvalidInput):  # there is no map
        await db.check_map()
        return []
    return [f"this namespace holds no triplets, passages or attached tables; check the token and {NAMESPACE_HEADER}"]


def small_json(result: object) -> Response:
    """The same JSON as the command line's."""
    return Response(json.dumps(as_json(result)), media_type="application/json")


async def large_json(result: object) -> Response:
    return await asyncio.to_thread(small_json, result)
