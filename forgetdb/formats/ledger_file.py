"""An exported ledger: a line that says whose it is and where it ends, then one line for each entry."""

import json
from collections.abc import Iterable
from pathlib import Path

from forgetdb.data.records import Head, Sealed
from forgetdb.formats.files import reading, writing
from forgetdb.support.errors import BadFile

_FORMATS = ("forgetdb ledger 1", "forgetdb ledger 2")


def write(path: Path, owner: str, head: Head, entries: Iterable[Sealed]) -> None:
    with writing(path) as file:
        file.write(json.dumps({"format": _FORMATS[-1], "owner": owner, "head": head}) + "\n")
        file.writelines(json.dumps(entry) + "\n" for entry in entries)


def read(path: Path) -> tuple[str, Head, list[Sealed]]:
    with reading(path) as file:
        texts = [line for line in file if line.strip()]
    try:
        first, *rest = map(json.loads, texts)
        if first["format"] in _FORMATS:
            entries = [Sealed(int(position), str(body), str(hash_)) for position, body, hash_ in rest]
            return first["owner"], Head(int(first["head"][0]), str(first["head"][1])), entries
    except (LookupError, TypeError, ValueError, RecursionError):
        pass
    raise BadFile(f"{path.name} is not a ledger that forgetdb exported, or it is damaged")
