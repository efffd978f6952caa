"""Calls to an OpenAI-compatible server. Failures say what went wrong, and never what was sent or received."""

import ipaddress
import re
import socket
import time
from email.utils import mktime_tz, parsedate_tz
from typing import TYPE_CHECKING

from forgetdb.support.errors import InvalidInput, ModelError
from forgetdb.text.inputs import checked_number, checked_text

if TYPE_CHECKING:
    import httpx

_FIRST_PAUSE, _LONGEST_PAUSE = 0.5, 120.0
_WORTH_RETRYING = (408, 409, 429, *range(500, 600))


class Refused(ModelError):
    """The server will not answer this request, however often it is sent."""

    def __init__(self, message: str, status: int = 0) -> None:
        self.status = status
        super().__init__(message)


class _Transient(ModelError):
    def __init__(self, message: str, pause: float = 0.0) -> None:
        self.pause = pause
        super().__init__(message)


def _pause_asked(retry_after: str) -> float:
    """Reads Retry-After, which gives a number of seconds or a date."""
    if re.fullmatch(r"[0-9]*\.?[0-9]+", retry_after):
        return float(retry_after)
    date = parsedate_tz(retry_after)
    return mktime_tz(date) - time.time() if date else 0.0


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
        self._headers = _key_header(self.url, api_key.strip()) if api_key else {}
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
                if error.pause > _LONGEST_PAUSE:
                    raise ModelError(f"{error}, and asks for a pause of {error.pause:,.0f} seconds") from None
                time.sleep(max(error.pause, _FIRST_PAUSE * 2 ** min(attempt, 5)))
        return self._try(client, request, most_bytes)

    def _try(self, client: "httpx.Client", request: object, most_bytes: int) -> bytes:
        import httpx

        deadline, body = time.monotonic() + self._timeout, bytearray()
        try:
            with client.stream("POST", self.url, json=request) as response:
                if response.status_code != httpx.codes.OK:
                    failure = f"the endpoint answered with status {response.status_code}"
                    if response.status_code in _WORTH_RETRYING:
                        raise _Transient(failure, _pause_asked(response.headers.get("Retry-After", "")))
                    raise Refused(failure, response.status_code)
                # httpx times each read, and not the whole of an answer that trickles in.
                for chunk in response.iter_bytes():
                    body += chunk
                    if len(body) > most_bytes or time.monotonic() > deadline:
                        raise ModelError("the endpoint's answer was too long or too slow")
        except httpx.HTTPError as error:
            raise _Transient(f"the endpoint did not answer ({type(error).__name__})") from None
        return bytes(body)


def _key_header(url: "httpx.URL", key: str) -> dict[str, str]:
    """Makes the header for the key. Azure OpenAI takes a bearer for a sign-in token, and wants its own header."""
    is_azure = "api-version" in url.params or "/openai/deployments/" in url.path or url.host.endswith(".azure.com")
    return {"api-key": key} if is_azure else {"Authorization": f"Bearer {key}"}


def _is_this_machine(host: str) -> bool:
    try:
        # Numeric only, so no name server is asked. This also reads short forms such as 127.1.
        address = ipaddress.ip_address(socket.getaddrinfo(host, None, flags=socket.AI_NUMERICHOST)[0][4][0])
    except (OSError, ValueError):
        return host.rstrip(".").rpartition(".")[2] == "localhost"
    address = getattr(address, "ipv4_mapped", None) or address
    return address.is_loopback or address.is_unspecified
