"""Four writers, four readers and a stream of forgets on one store, with clients and the server killed among them."""

import argparse
import json
import multiprocessing
import os
import random
import signal
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from itertools import product
from pathlib import Path
from typing import Any

from benchmarks.common import table
from forgetdb import ForgetDB, StoreUnavailable

WRITERS = READERS = 4
STANDING = 200
SPAWN = multiprocessing.get_context("spawn")


def person(number: int) -> str:
    """Invented names, no two with a word in common."""
    word = "".join(SYLLABLES[number])
    return f"{word.title()}a {word[::-1].title()}sen"


SYLLABLES = list(product(["ba", "de", "fi", "go", "ku", "lo", "mi", "na", "po", "ru", "se", "ti", "vo"], repeat=3))


def bystander(writer: int, number: int) -> tuple[str, str, str]:
    return f"Depot {writer}-{number}", "Stock", f"crate {writer}x{number}"


class Shared:
    """Counters with one writing process each, and no lock that a kill could leave held."""

    def __init__(self, store: Path, forgets: int) -> None:
        self.store, self.forgets = store, forgets
        self.forgotten = SPAWN.RawValue("i", 0)
        self.unverified = SPAWN.RawValue("i", 0)
        self.acknowledged = SPAWN.RawArray("i", WRITERS)
        self.reads, self.returned, self.missing = (SPAWN.RawArray("i", READERS) for _ in range(3))


def write(db: ForgetDB, shared: Shared, me: int, chance: random.Random) -> None:
    """Rows about those who are just being forgotten, and one that must last."""
    name = person(min(max(shared.forgotten.value + chance.randint(-3, 2), 0), shared.forgets - 1))
    racing = [
        (name, "Note", f"memo {chance.getrandbits(40)}"),
        (f"Log {chance.getrandbits(40)}", "Text", f"met {name}"),
    ]
    db.add_many([*racing, bystander(me, shared.acknowledged[me])])
    shared.acknowledged[me] += 1
    time.sleep(1.5)


def read(db: ForgetDB, shared: Shared, me: int, chance: random.Random) -> None:
    if forgotten := shared.forgotten.value:
        name = person(chance.choice([forgotten - 1, chance.randrange(forgotten)]))
        found = [db.lookup(name, "Secret"), db.lookup(name, "Note")]
        if chance.random() < 0.1:
            found += [match for match in db.search(f"{name} secret") if name in " ".join(match.triplet)]
        shared.returned[me] += any(found)
    shared.missing[me] += db.lookup(*bystander(WRITERS, chance.randrange(STANDING))[:2]) is None
    shared.reads[me] += 1
    time.sleep(0.25)


def forget(db: ForgetDB, shared: Shared, me: int, chance: random.Random) -> None:
    if shared.forgotten.value == shared.forgets:
        time.sleep(0.1)
        return
    shared.unverified.value += not db.forget(person(shared.forgotten.value), check=False).status.passed
    shared.forgotten.value += 1


def repeat(step: Callable[..., None], shared: Shared, me: int, deadline: float) -> None:
    chance = random.Random(f"{step.__name__} {me} {shared.forgotten.value}")
    while time.time() < deadline:
        with suppress(StoreUnavailable), ForgetDB(shared.store) as db:
            while time.time() < deadline:
                with suppress(StoreUnavailable):
                    step(db, shared, me, chance)


def megabytes(process: Any) -> float:
    return int(Path(f"/proc/{process.pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 2**20


def drive(shared: Shared, kills: int, seconds: float) -> tuple[int, dict[str, list[float]]]:
    """Returns the kills made, and each role's memory halfway and at the end."""
    deadline = time.time() + seconds
    roles = [(forget, 0), *product([write], range(WRITERS)), *product([read], range(READERS))]

    def start(place: int) -> Any:
        process = SPAWN.Process(target=repeat, args=(roles[place][0], shared, roles[place][1], deadline), daemon=True)
        process.start()
        return process

    clients = [start(place) for place in range(len(roles))]
    memory: dict[str, list[float]] = {"forgetter": [], "writer": [], "reader": []}

    def reach(share: float) -> bool:
        while shared.forgotten.value < share * shared.forgets and time.time() < deadline:
            if not all(client.is_alive() for client in clients):
                sys.exit("a client crashed")
            time.sleep(0.05)
        return time.time() < deadline

    def measure() -> None:
        for samples, client in zip(memory.values(), (clients[0], clients[WRITERS], clients[-1]), strict=True):
            samples.append(megabytes(client))

    made = 0
    try:
        # Clients are killed in the first half, so that the second shows whether their memory grows.
        while made < kills and reach((made + 1) / (kills + 1)):
            time.sleep(random.Random(made).random() / 2)
            if made < kills / 2:
                place = made % 2
                clients[place].kill()
                clients[place].join()
                clients[place] = start(place)
            else:
                if not memory["reader"]:
                    measure()
                os.kill(json.loads((shared.store / "postgres" / "server.lock").read_text())["pid"], signal.SIGKILL)
            made += 1
        if reach(1):
            measure()
    finally:
        for client in clients:
            client.kill()
            client.join()
    return made, memory


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--forgets", type=int, default=1000, choices=range(1, len(SYLLABLES)), metavar="N")
    arguments.add_argument("--kills", type=int, default=20)
    arguments.add_argument("--seconds", type=float, default=1500, help="stop after this long at the latest")
    options = arguments.parse_args()
    with tempfile.TemporaryDirectory() as folder, ForgetDB(folder) as db:
        standing = [bystander(WRITERS, number) for number in range(STANDING)]
        db.add_many([*standing, *((person(n), "Secret", f"code {n}q") for n in range(options.forgets))])
        shared, began = Shared(Path(folder), options.forgets), time.monotonic()
        kills, memory = drive(shared, options.kills, options.seconds)
        stored = set(db.triplets())
        written = [bystander(me, n) for me, count in enumerate(shared.acknowledged) for n in range(count)]
        text = "\n".join(" ".join(row) for row in stored)
        returned = sum(shared.returned) + sum(person(n) in text for n in range(shared.forgotten.value))
        lost = sum(shared.missing) + len({*standing, *written} - stored)
        unfinished, report = db.status().unfinished_audits, db.verify(finish=True)
    figures = {
        "seconds": round(time.monotonic() - began),
        "forgets": shared.forgotten.value,
        "kills": kills,
        "writes": len(written),
        "reads": sum(shared.reads),
        "facts returned": returned,
        "bystanders lost": lost,
        "forgets that did not pass": shared.unverified.value,
        "audits cut short": unfinished,
        "verify --finish": report.problems or "ok",
    } | {f"{role} MB, halfway and end": " to ".join(f"{size:.0f}" for size in sizes) for role, sizes in memory.items()}
    table(["figure", "value"], list(figures.items()))
    sys.exit(bool(returned or lost or not report.ok or shared.forgotten.value < options.forgets))


if __name__ == "__main__":
    main()
