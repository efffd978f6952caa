"""A reader behind any OpenAI-compatible chat endpoint."""

import ipaddress
import json
import re
import socket
import threading
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, Any

from forgetdb.errors import InvalidInput, ModelError
from forgetdb.inputs import checked_number, checked_text
from forgetdb.models.readers import Question, Reasoned, with_facts

if TYPE_CHECKING:
    import httpx

# What servers call the end of a whole answer. Any other reason may mean that the value was still to come.
_WHOLE = ("stop", "eos", "eos_token", "end_turn", "stop_sequence", "complete", "refusal")
_MOST_BYTES = 1_000_000
_FIRST_PAUSE, _LONGEST_PAUSE = 0.5, 20.0
_WORTH_RETRYING = (408, 409, 429, *range(500, 600))


class _Transient(ModelError):
    def __init__(self, message: str, retry_after: str = "") -> None:
        self.pause = float(retry_after) if re.fullmatch(r"[0-9]*\.?[0-9]+", retry_after) else 0.0
        super().__init__(message)


class ChatReader:
    """Sends each probe, and so the name being forgotten, to `endpoint`, such as "https://host/v1".

    `timeout` is in seconds, for each try. Failures say what went wrong, and never what was sent or received.
    """

    def __init__(
        self,
        endpoint: str,
        model: str,
        *,
        api_key: str | None = None,
        timeout: float = 30,
        retries: int = 2,
        concurrency: int = 4,
    ) -> None:
        import httpx

        try:
            url = httpx.URL(checked_text(endpoint, "endpoint").strip())
        except httpx.InvalidURL:
            url = httpx.URL()
        if url.scheme not in ("http", "https") or not url.host:
            raise InvalidInput("the endpoint must be an http:// or https:// URL")
        if api_key and not (api_key.isascii() and api_key.strip().isprintable()):
            raise InvalidInput("the endpoint's key has a character that no header can carry")
        self._url = url.copy_with(path=url.path.rstrip("/").removesuffix("/chat/completions") + "/chat/completions")
        self._model = checked_text(model, "model")
        self._headers = {"Authorization": f"Bearer {api_key.strip()}"} if api_key else {}
        self._timeout = checked_number(timeout, "timeout", 0.01, 3_600)
        self._retries = int(checked_number(retries, "retries", 0, 10))
        self._concurrency = int(checked_number(concurrency, "concurrency", 1, 64))

    def answer(self, questions: Sequence[Question]) -> list[str]:
        import httpx

        prompts, failed = list(map(with_facts, questions)), threading.Event()

        def ask(prompt: str) -> str:
            try:
                return "" if failed.is_set() else self._with_retries(client, prompt)
            except BaseException:
                failed.set()
                raise

        distinct = list(dict.fromkeys(prompts))
        # With a transport of its own, a client ignores HTTP_PROXY.
        direct = httpx.HTTPTransport() if _is_this_machine(self._url.host) else None
        with (
            httpx.Client(headers=self._headers, timeout=self._timeout, transport=direct) as client,
            ThreadPoolExecutor(self._concurrency) as pool,
        ):
            answers = dict(zip(distinct, pool.map(ask, distinct), strict=True))
        return [answers[prompt] for prompt in prompts]

    def _with_retries(self, client: "httpx.Client", prompt: str) -> str:
        for attempt in range(self._retries):
            try:
                return self._ask(client, prompt)
            except _Transient as error:
                time.sleep(min(max(error.pause, _FIRST_PAUSE * 2**attempt), _LONGEST_PAUSE))
        return self._ask(client, prompt)

    def _ask(self, client: "httpx.Client", prompt: str) -> str:
        import httpx

        request = {"model": self._model, "messages": [{"role": "user", "content": prompt}]}
        deadline, body = time.monotonic() + self._timeout, b""
        try:
            with client.stream("POST", self._url, json=request) as response:
                if response.status_code != httpx.codes.OK:
                    failure = f"the endpoint answered with status {response.status_code}"
                    if response.status_code in _WORTH_RETRYING:
                        raise _Transient(failure, response.headers.get("Retry-After", ""))
                    raise ModelError(failure)
                # httpx times each read, and not the whole of an answer that trickles in.
                for chunk in response.iter_bytes():
                    body += chunk
                    if len(body) > _MOST_BYTES or time.monotonic() > deadline:
                        raise ModelError("the endpoint's answer was too long or too slow")
        except httpx.HTTPError as error:
            raise _Transient(f"the endpoint did not answer ({type(error).__name__})") from None
        return _content(body)


def _is_this_machine(host: str) -> bool:
    try:
        # Numeric only, so no name server is asked. This also reads short forms such as 127.1.
        address = ipaddress.ip_address(socket.getaddrinfo(host, None, flags=socket.AI_NUMERICHOST)[0][4][0])
    except (OSError, ValueError):
        return host.rstrip(".").rpartition(".")[2] == "localhost"
    address = getattr(address, "ipv4_mapped", None) or address
    return address.is_loopback or address.is_unspecified


def _text_of(content: Any) -> str:
    """Content is a text, or a list of parts that each keep theirs under the name of their type."""
    if isinstance(content, list):
        return "".join(map(_text_of, content))
    if isinstance(content, dict):
        return _text_of(content.get("text") or content.get(content.get("type")))
    return content if isinstance(content, str) else ""


def _content(body: bytes) -> str:
    """An empty, filtered or cut-off reply is a failure: it does not show that the model has no answer."""
    try:
        choice = json.loads(body)["choices"][0]
        message = choice["message"]
        answer = _text_of([message.get("content"), message.get("refusal")]).strip()
        reasoning = _text_of(message.get("reasoning_content") or message.get("reasoning")).strip()
        # A server that never gives a reason leaves the field out. Null means that the answer has not ended.
        if (answer or reasoning) and str(choice.get("finish_reason", "stop")).lower() in _WHOLE:
            return Reasoned(answer, reasoning) if answer and reasoning else answer or reasoning
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        pass
    raise ModelError("the endpoint's reply held no answer, or was cut short")
