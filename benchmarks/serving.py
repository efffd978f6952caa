"""Sixteen clients on one `forgetdb serve`, on loopback: its rates, and what comes back while entities are forgotten."""

import argparse
import asyncio
import json
import os
import random
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from benchmarks.common import scratch, table
from benchmarks.inventing import Inventor
from forgetdb import ForgetDB

CLIENTS = 16
PEOPLE = 2_000
RELATIONS = ("Birthplace", "Employer", "Diagnosis")
TOKEN = "a token for loopback only"


@contextmanager
def serving(store: Path | str, *options: object) -> Iterator[tuple[subprocess.Popen[str], int]]:
    """The server's process and its port."""
    command = [sys.executable, "-m", "forgetdb", "--db", *map(str, (store, "serve", "--port", 0, *options))]
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, env=os.environ | {"FORGETDB_TOKEN": TOKEN}
    ) as server:
        try:
            yield server, int(server.stderr.readline().rpartition(":")[2])
        finally:
            server.terminate()


class Client:
    """Bare HTTP on one connection: a full client would take more of the cores than the server does."""

    def __init__(self, streams: tuple[asyncio.StreamReader, asyncio.StreamWriter], counts: Counter[str]) -> None:
        (self._reader, self.writer), self._counts = streams, counts

    async def call(self, path: str, body: object = None) -> Any:
        content = "" if body is None else json.dumps(body)
        headers = f"Host: localhost\r\nAuthorization: Bearer {TOKEN}\r\nContent-Length: {len(content)}"
        self.writer.write(f"{'POST' if content else 'GET'} /v1/{path} HTTP/1.1\r\n{headers}\r\n\r\n{content}".encode())
        head = (await self._reader.readuntil(b"\r\n\r\n")).lower()
        answer = await self._reader.readexactly(int(head.partition(b"content-length:")[2].split()[0]))
        self._counts.update([path, f"{head[9:10].decode()}xx"])
        return json.loads(answer)


async def crowd(port: int, seconds: float, step: Callable[[Client], Awaitable[object]]) -> Counter[str]:
    counts, deadline = Counter[str](), time.monotonic() + seconds

    async def one() -> None:
        client = Client(await asyncio.open_connection("127.0.0.1", port), counts)
        while time.monotonic() < deadline:
            await step(client)
        client.writer.close()

    await asyncio.wait_for(asyncio.gather(*(one() for _ in range(CLIENTS))), seconds + 60)
    return counts


async def measure(port: int, people: list[str], seconds: float) -> dict[str, object]:
    chance, doomed, kept = random.Random(1), people[: PEOPLE // 2], people[PEOPLE // 2 :]
    forgotten: list[str] = []
    seen = Counter[str]()

    def lookup(client: Client, name: str) -> Awaitable[Any]:
        return client.call("lookup", {"subject": name, "relation": chance.choice(RELATIONS)})

    async def mixed(client: Client) -> None:
        draw = chance.random()
        if draw < 0.004 and doomed:
            name = doomed.pop()
            seen[(await client.call("forget", {"entity": name})).get("status", "refused")] += 1
            forgotten.append(name)
            seen["returned"] += await lookup(client, name) is not None
        elif draw < 0.3 and forgotten:
            seen["returned"] += await lookup(client, chance.choice(forgotten[-20:])) is not None
        else:
            seen["lost"] += await lookup(client, chance.choice(kept)) is None

    health = (await crowd(port, seconds / 6, lambda client: client.call("health")))["2xx"] / (seconds / 6)
    known = (await crowd(port, seconds / 6, lambda client: lookup(client, chance.choice(kept))))["2xx"] / (seconds / 6)
    counts = await crowd(port, seconds, mixed)
    return {
        "health checks a second": round(health),
        "lookups a second": round(known),
        "lookups, as a share of health checks": f"{known / health:.2f}",
        "lookups in the mixed run": counts["lookup"],
        "forgets in the mixed run": counts["forget"],
        "of those, verified": seen["verified"],
        "4xx": counts["4xx"],
        "5xx": counts["5xx"],
        "forgotten facts returned": seen["returned"],
        "others' facts not answered": seen["lost"],
    }


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--seconds", type=float, default=60)
    seconds, word = arguments.parse_args().seconds, Inventor(random.Random(0)).word
    people = [f"{word()} {word()}" for _ in range(PEOPLE)]
    with scratch() as store, ForgetDB(store) as db:
        db.add_many((name, relation, word()) for name in people for relation in RELATIONS)
        with serving(store) as (server, port):
            figures = asyncio.run(measure(port, people, seconds))
            peak = Path(f"/proc/{server.pid}/status").read_text().partition("VmHWM:")[2].split()[0]
    table(["figure", "value"], [*figures.items(), ("server's peak memory, MB", int(peak) // 1024)])
    sys.exit(bool(figures["5xx"] or figures["forgotten facts returned"] or figures["others' facts not answered"]))


if __name__ == "__main__":
    main()
