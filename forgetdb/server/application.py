"""The ASGI application."""

from functools import lru_cache
from http import HTTPStatus
from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from forgetdb import (
    AmbiguousName,
    AsyncForgetDB,
    ForgetDBError,
    InvalidInput,
    LargeErasure,
    Reviewer,
    StalePlan,
    TableError,
)
from forgetdb.server import bodies, forget_routes, request_routes, responses, routes, table_routes
from forgetdb.server.calls import NAMESPACE_HEADER, whole_store_for
from forgetdb.server.gate import HEALTH, MAX_BODY, METRICS, Gate, failure
from forgetdb.server.monitoring import MEDIA_TYPE, Metrics, Observed
from forgetdb.server.tokens import Tokens

_OPEN_NAMESPACES = 64
_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
_PAGE_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; form-action 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
}
_DESCRIPTION = (
    f"Bodies may have {MAX_BODY:,} bytes, and batches {bodies.MAX_BATCH:,} items. "
    f"The header `{NAMESPACE_HEADER}`, percent-encoded, chooses a namespace."
)


def create_app(
    db: AsyncForgetDB, tokens: Tokens, *, access_log: bool = False, reviewer: Reviewer | None = None
) -> FastAPI:
    """The caller closes `db`, whose namespace serves requests that name none. A forget may ask for the `reviewer`."""
    # The pages of Swagger and ReDoc would load scripts from other hosts.
    app = FastAPI(
        title="forgetdb", version=version("forgetdb"), description=_DESCRIPTION, docs_url=None, redoc_url=None
    )
    app.state.reviewer = reviewer
    app.state.in_namespace = lru_cache(_OPEN_NAMESPACES)(lambda name: db if name is None else db.in_namespace(name))

    @app.get("/health", include_in_schema=False)
    @app.get(HEALTH, responses={503: {"model": responses.Failure}}, openapi_extra={"security": []})
    async def health() -> dict[str, str]:
        """Whether the database answers. Needs no token."""
        await db.ping()
        return {"status": "ok"}

    measured = Metrics()

    @app.get(METRICS, include_in_schema=False)
    @app.get(f"/v1{METRICS}", include_in_schema=False)
    async def metrics(request: Request) -> Response:
        names = await whole_store_for(request, "metrics").namespaces()
        backlogs = [await app.state.in_namespace(name).backlog() for name in names]
        return Response(measured.exposition(backlogs), media_type=MEDIA_TYPE)

    for part in (routes, forget_routes, request_routes, table_routes):
        app.include_router(part.router)
    files = {
        f"/{file.name}".removesuffix("index.html"): file for file in (Path(__file__).parent / "workbench").iterdir()
    }
    for path, file in files.items():
        if media_type := _MEDIA_TYPES.get(file.suffix):
            _serve_file(app, path, file.read_bytes(), media_type)
    app.exception_handler(ForgetDBError)(_refused)
    app.exception_handler(RequestValidationError)(_malformed)
    app.exception_handler(HTTPException)(_not_served)
    app.state.working = set()
    app.add_middleware(Gate, tokens=tokens, working=app.state.working)
    specification = app.openapi()
    known = {*specification["paths"], *files, "/health", METRICS, f"/v1{METRICS}"}
    app.add_middleware(Observed, metrics=measured, routes=known, log=access_log)
    specification["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    specification["security"] = [{"token": []}]
    return app


def _serve_file(app: FastAPI, path: str, content: bytes, media_type: str) -> None:
    @app.get(path, include_in_schema=False)
    async def file() -> Response:
        return Response(content, headers=_PAGE_HEADERS, media_type=media_type)


async def _refused(request: Request, error: ForgetDBError) -> Response:
    if isinstance(error, AmbiguousName) and not {"read", "forget"}.intersection(request.auth.rights):
        return failure(409, type(error).__name__, "the name belongs to several entities; use one that is theirs alone")
    if isinstance(error, AmbiguousName) and "forget" in request.auth.rights:
        candidates = {id_: error.known_by.get(id_, []) for id_ in error.candidates}
        return failure(409, type(error).__name__, str(error), candidates=candidates)
    if isinstance(error, AmbiguousName | StalePlan | LargeErasure | TableError):
        return failure(409, type(error).__name__, str(error))
    if isinstance(error, InvalidInput):
        return failure(400, type(error).__name__, str(error))
    return failure(503, type(error).__name__, str(error), {"Retry-After": "1"})


async def _malformed(_: Request, error: RequestValidationError) -> Response:
    """FastAPI's own answer would repeat the input."""
    first = error.errors()[0]
    detail = f"{'.'.join(map(str, first['loc']))[:200]}: {first['msg']}"
    too_many = first["type"] == "too_long" and len(first["loc"]) == 2
    return failure(413, "TooLarge", detail) if too_many else failure(422, "InvalidInput", detail)


async def _not_served(request: Request, error: HTTPException) -> Response:
    headers = dict(error.headers or {})
    # Starlette lists the methods of the first route on a path only.
    if "Allow" in headers and (methods := request.app.openapi()["paths"].get(request.url.path)):
        headers["Allow"] = ", ".join(methods).upper()
    name = HTTPStatus(error.status_code).phrase.replace(" ", "")
    return failure(error.status_code, name, error.detail, headers)
