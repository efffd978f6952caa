"""The default embedder behind an OpenAI-compatible endpoint, on loopback."""

import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from benchmarks.common import Remembering
from forgetdb.models import unit_vectors


@contextmanager
def embeddings_server(largest_batch: int = 2_048, azure_key: str | None = None) -> Iterator[tuple[str, list[str]]]:
    """Yields its URL, and every text that it is sent."""
    received: list[str] = []
    embedder = Remembering()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            texts, size = request["input"], request.get("dimensions")
            if len(texts) > largest_batch or self.headers["api-key"] != azure_key:
                return self.send_error(413 if len(texts) > largest_batch else 401)
            received.extend(texts)
            data = [{"index": n, "embedding": v[:size].tolist()} for n, v in enumerate(unit_vectors(embedder, texts))]
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(
                json.dumps({"data": data, "model": "any", "usage": {"prompt_tokens": 0, "total_tokens": 0}}).encode()
            )
            return None

        def log_message(self, *_: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1", received
        finally:
            server.shutdown()
