"""Running the application under uvicorn."""

import asyncio
import signal
import socket
from collections.abc import Callable

import uvicorn

from forgetdb import AsyncForgetDB, InvalidInput, Reviewer
from forgetdb.server.application import create_app
from forgetdb.server.tokens import Tokens

_SECONDS_FOR_SLOW_CLIENTS = 3.0
_PAUSE = 0.1


def listen(host: str, port: int) -> socket.socket:
    if not host.strip():
        raise InvalidInput("the host is empty; give 0.0.0.0 to listen on every interface")
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise InvalidInput(f"cannot listen on port {port}: {error.strerror}") from None
    # Connections inherit this. asyncio sets it only on sockets that it made, and each answer would wait 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def run(
    db: AsyncForgetDB,
    tokens: Tokens,
    listener: socket.socket,
    ready: Callable[[], None],
    *,
    access_log: bool = False,
    reviewer: Reviewer | None = None,
) -> None:
    """Until SIGINT or SIGTERM. Requests that have begun are finished first."""

    async def serve() -> None:
        async with db:
            app = create_app(db, tokens, access_log=access_log, reviewer=reviewer)
            # uvicorn's own log would hold the URL, into which a caller may put anything.
            server = uvicorn.Server(uvicorn.Config(app, access_log=False, log_level="warning", ws="none"))
            # uvicorn raises the signal again once it has stopped, which must not cut the closing of the store short.
            for stop in (signal.SIGINT, signal.SIGTERM):
                signal.signal(stop, lambda *_: setattr(server, "should_exit", True))
            ready()
            cutting_off = asyncio.create_task(_cut_off_stalled_clients(server, app.state.working))
            await server.serve([listener])
            cutting_off.cancel()

    asyncio.run(serve())


async def _cut_off_stalled_clients(server: uvicorn.Server, working: set[object]) -> None:
    """A stopping server waits for its own work, but not for a client that has stopped sending or reading."""
    idle = 0.0
    while idle < _SECONDS_FOR_SLOW_CLIENTS:
        await asyncio.sleep(_PAUSE)
        idle = idle + _PAUSE if server.should_exit and not working else 0.0
    for connection in list(server.server_state.connections):
        connection.transport.abort()
