"""The default embedder behind an OpenAI-compatible endpoint, on loopback."""

import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from benchmarks.common import Remembering
from forgetdb.models import unit_vectors


@contextmanager
def embeddings_server() -> Iterator[tuple[str, list[str]]]:
    """Yields its URL, and every text that it is sent."""
    received: list[str] = []
    embedder = Remembering()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            texts = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["input"]
            received.extend(texts)
            data = [{"index": n, "embedding": v.tolist()} for n, v in enumerate(unit_vectors(embedder, texts))]
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps({"data": data}).encode())

        def log_message(self, *_: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1", received
        finally:
            server.shutdown()
