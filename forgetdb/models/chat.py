"""A reader behind any OpenAI-compatible chat endpoint."""

import json
import threading
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING

from forgetdb.errors import InvalidInput, ModelError
from forgetdb.inputs import checked_number, checked_text
from forgetdb.models.readers import Question, with_facts

if TYPE_CHECKING:
    import httpx

_INCOMPLETE = ("content_filter", "length")
_MOST_BYTES = 1_000_000
_FIRST_PAUSE, _LONGEST_PAUSE = 0.5, 20.0
_WORTH_RETRYING = (408, 409, 429, 500, 502, 503, 504)


class _Transient(ModelError):
    def __init__(self, message: str, retry_after: str = "") -> None:
        self.pause = float(retry_after) if retry_after.isdecimal() else 0.0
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
        with (
            httpx.Client(headers=self._headers, timeout=self._timeout) as client,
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


def _content(body: bytes) -> str:
    """An empty, filtered or cut-off reply is a failure: it does not show that the model has no answer."""
    try:
        choice = json.loads(body)["choices"][0]
        if (text := choice["message"]["content"].strip()) and choice.get("finish_reason") not in _INCOMPLETE:
            return str(text)
    except (ValueError, LookupError, TypeError, AttributeError):
        pass
    raise ModelError("the endpoint's reply held no answer, or was cut short")
