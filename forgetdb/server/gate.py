"""What every request passes first: its token, its size, and a last catch that keeps text out of the log."""

import json
import logging

from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from forgetdb.server.tokens import Tokens

MAX_BODY = 4 * 2**20
HEALTH, METRICS = "/v1/health", "/metrics"


def failure(status: int, error: str, detail: str, headers: dict[str, str] | None = None, **more: object) -> Response:
    return Response(json.dumps({"error": error, "detail": detail, **more}), status, headers, "application/json")


class Gate:
    """`working` holds the requests that have been read whole and are not yet answered."""

    def __init__(self, app: ASGIApp, tokens: Tokens, working: set[object]) -> None:
        self._app, self._tokens, self._working = app, tokens, working

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        admitted = await self._admit(scope, receive)
        if isinstance(admitted, Response):
            await admitted(scope, receive, send)
            return
        unread = [{"type": "http.request", "body": admitted}]

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        async def uncached(message: Message) -> None:
            if message["type"] == "http.response.start":
                self._working.discard(replay)
                message["headers"] = [*message["headers"], (b"cache-control", b"no-store")]
            await send(message)

        self._working.add(replay)
        try:
            await self._app(scope, replay, uncached)
        except Exception as error:  # its message, and so its traceback, may hold stored text
            logging.getLogger("forgetdb").error("a request failed with %s", type(error).__name__)
            await failure(500, "InternalError", "the request failed")(scope, receive, send)
        finally:
            self._working.discard(replay)

    async def _admit(self, scope: Scope, receive: Receive) -> bytes | Response:
        """The body, or the refusal."""
        headers = Headers(scope=scope)
        if not scope["path"].startswith(("/v1/", METRICS)) or scope["path"] == HEALTH:
            return b""
        scheme, _, token = headers.get("authorization", "").partition(" ")
        scope["auth"] = self._tokens.grant(token.strip().encode("latin-1")) if scheme.lower() == "bearer" else None
        if not scope["auth"]:
            return failure(401, "Unauthorized", "the bearer token is missing or wrong", {"WWW-Authenticate": "Bearer"})
        body, announced = bytearray(), int(headers.get("content-length", 0))
        while max(announced, len(body)) <= MAX_BODY:
            message = await receive()
            if message["type"] != "http.request":
                return failure(400, "InvalidInput", "the body was cut short")
            body += message.get("body", b"")
            if not message.get("more_body") and len(body) <= MAX_BODY:
                # Every body is JSON, whatever curl's default calls it.
                others = [header for header in scope["headers"] if header[0] != b"content-type"]
                scope["headers"] = [*others, (b"content-type", b"application/json")]
                return bytes(body)
        return failure(413, "TooLarge", f"the body is over the limit of {MAX_BODY:,} bytes")
