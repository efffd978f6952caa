"""Forgets one person from each of some small documents, and checks what goes, what stays and what still parses."""

import argparse
import json
from collections import Counter
from pathlib import Path
from typing import Any

import yaml

from benchmarks.common import scratch, table
from forgetdb import ForgetDB

OUTCOMES = ("Right", "Only put to review", "Left unreported", "Another's text lost", "No longer parses")
_PARSERS = {
    "json": json.loads,
    "jsonl": lambda text: [json.loads(line) for line in text.splitlines() if line.strip()],
    "yaml": lambda text: list(yaml.safe_load_all(text)),
}


def outcome(db: ForgetDB, case: dict[str, Any]) -> str:
    """The worst that applies."""
    for entity in case.get("register", ()):
        db.register(entity["id"], names=entity["names"], identifiers=entity["identifiers"])
    db.add_text(case["text"], source="document")
    asked = [e.text for e in db.forget(case["forget"], check=False).excerpts if e.decision == "review"]
    left = "".join(passage.text for passage in db.passages())
    if not all(text in left for text in case["stay"]):
        return OUTCOMES[3]
    remaining = [text for text in case["gone"] if text in left]
    if not all(any(text in each or each in text for each in asked) for text in remaining):
        return OUTCOMES[2]
    try:
        _PARSERS.get(case.get("parses", ""), str)(left)
    except (ValueError, yaml.YAMLError):
        return OUTCOMES[4]
    return OUTCOMES[1] if remaining and not case.get("review_ok") else OUTCOMES[0]


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("cases", type=Path, help="a JSON file with a list of `cases`")
    counts: dict[str, Counter[str]] = {}
    with scratch() as folder:
        for number, case in enumerate(json.loads(arguments.parse_args().cases.read_text())["cases"]):
            with ForgetDB(folder, namespace=f"case{number}") as db:
                counts.setdefault(case["kind"], Counter())[outcome(db, case)] += 1
    table(["Kind", *OUTCOMES], [[kind, *(each[name] for name in OUTCOMES)] for kind, each in counts.items()])


if __name__ == "__main__":
    main()
