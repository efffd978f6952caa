"""Calls `stores.py` in the libraries' own environment, which `make libraries` makes."""

import json
import os
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

PYTHON = Path(os.environ.get("FORGETDB_LIBRARIES") or Path(__file__).parents[2] / ".venv-libraries") / "bin" / "python"
QUIET = {
    "MEM0_TELEMETRY": "false",
    "HAYSTACK_TELEMETRY_ENABLED": "false",
    "LANGSMITH_TRACING": "false",
    "OPENAI_AGENTS_DISABLE_TRACING": "true",
    "NO_PROXY": "127.0.0.1",
}


@contextmanager
def libraries(endpoint: str) -> Iterator[Callable[..., Any]]:
    """Yields `call(store, url, method, *arguments)`."""
    with (
        tempfile.TemporaryDirectory() as home,
        subprocess.Popen(
            [PYTHON, "-m", "benchmarks.libraries.stores", endpoint],
            cwd=Path(__file__).parents[2],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env=os.environ | QUIET | {"MEM0_DIR": home},
        ) as process,
    ):

        def call(*request: object) -> Any:
            assert process.stdin
            assert process.stdout
            print(json.dumps(request), file=process.stdin, flush=True)
            answer = json.loads(process.stdout.readline())
            if "error" in answer:
                raise RuntimeError(answer["error"])
            return answer["result"]

        try:
            yield call
        finally:
            process.kill()
