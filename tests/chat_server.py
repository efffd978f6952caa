import json
import re
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def completion(text):
    return 200, {"choices": [{"message": {"content": text}, "finish_reason": "stop"}]}


def from_facts(prompt):
    """A model that reads the facts it is given, and knows nothing else."""
    given = re.match(r"Facts: .*? is (.*?)\.", prompt)
    return completion(given[1] if given else "I do not know.")


@contextmanager
def chat_server(reply=from_facts):
    """Yields the endpoint's URL, and the (path, authorization, body) of each request."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            requests.append((self.path, self.headers["Authorization"], body))
            status, answer, *headers = reply(body["messages"][0]["content"])
            with suppress(ConnectionError):
                self.send_response(status)
                for header in headers:
                    self.send_header(*header)
                self.end_headers()
                self.wfile.write(json.dumps(answer).encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1", requests
        finally:
            server.shutdown()
