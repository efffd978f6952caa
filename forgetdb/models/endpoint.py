"""Calls to an OpenAI-compatible server. Failures say what went wrong, and never what was sent or received."""

import ipaddress
import re
import socket
import time
from typing import TYPE_CHECKING

from forgetdb.errors import InvalidInput, ModelError
from forgetdb.inputs import checked_number, checked_text

if TYPE_CHECKING:
    import httpx

_FIRST_PAUSE, _LONGEST_PAUSE = 0.5, 20.0
_WORTH_RETRYING = (408, 409, 429, *range(500, 600))


class _Transient(ModelError):
    def __init__(self, message: str, retry_after: str = "") -> None:
        self.pause = float(retry_after) if re.fullmatch(r"[0-9]*\.?[0-9]+", retry_after) else 0.0
        super().__init__(message)


class Endpoint:
    """`route` is added to the `base` URL, unless that ends in it. `timeout` is in seconds, for each try."""

    def __init__(self, base: str, route: str, api_key: str | None, timeout: float, retries: int) -> None:
        import httpx

        try:
            url = httpx.URL(checked_text(base, "endpoint").strip())
        except httpx.InvalidURL:
            url = httpx.URL()
        if url.scheme not in ("http", "https") or not url.host:
            raise InvalidInput("the endpoint must be an http:// or https:// URL")
        if api_key and not (api_key.isascii() and api_key.strip().isprintable()):
            raise InvalidInput("the endpoint's key has a character that no header can carry")
        self.url = url.copy_with(path=url.path.rstrip("/").removesuffix(route) + route)
        self._headers = {"Authorization": f"Bearer {api_key.strip()}"} if api_key else {}
        self._timeout = checked_number(timeout, "timeout", 0.01, 3_600)
        self._retries = int(checked_number(retries, "retries", 0, 10))

    def client(self) -> "httpx.Client":
        import httpx

        # With a transport of its own, a client ignores HTTP_PROXY.
        direct = httpx.HTTPTransport() if _is_this_machine(self.url.host) else None
        return httpx.Client(headers=self._headers, timeout=self._timeout, transport=direct)

    def post(self, client: "httpx.Client", request: object, most_bytes: int) -> bytes:
        for attempt in range(self._retries):
            try:
                return self._try(client, request, most_bytes)
            except _Transient as error:
                time.sleep(min(max(error.pause, _FIRST_PAUSE * 2**attempt), _LONGEST_PAUSE))
        return self._try(client, request, most_bytes)

    def _try(self, client: "httpx.Client", request: object, most_bytes: int) -> bytes:
        import httpx

        deadline, body = time.monotonic() + self._timeout, bytearray()
        try:
            with client.stream("POST", self.url, json=request) as response:
                if response.status_code != httpx.codes.OK:
                    failure = f"the endpoint answered with status {response.status_code}"
                    if response.status_code in _WORTH_RETRYING:
                        raise _Transient(failure, response.headers.get("Retry-After", ""))
                    raise ModelError(failure)
                # httpx times each read, and not the whole of an answer that trickles in.
                for chunk in response.iter_bytes():
                    body += chunk
                    if len(body) > most_bytes or time.monotonic() > deadline:
                        raise ModelError("the endpoint's answer was too long or too slow")
        except httpx.HTTPError as error:
            raise _Transient(f"the endpoint did not answer ({type(error).__name__})") from None
        return bytes(body)


def _is_this_machine(host: str) -> bool:
    try:
        # Numeric only, so no name server is asked. This also reads short forms such as 127.1.
        address = ipaddress.ip_address(socket.getaddrinfo(host, None, flags=socket.AI_NUMERICHOST)[0][4][0])
    except (OSError, ValueError):
        return host.rstrip(".").rpartition(".")[2] == "localhost"
    address = getattr(address, "ipv4_mapped", None) or address
    return address.is_loopback or address.is_unspecified
