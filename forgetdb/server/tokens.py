"""Bearer tokens: the admin's, and limited ones in a file that holds only their hashes."""

import hashlib
import json
import os
import secrets
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from forgetdb import BadFile, InvalidInput

RIGHTS = ("read", "write", "forget", "metrics")
_LONGEST_LABEL = 200


class Grant(NamedTuple):
    rights: frozenset[str]
    namespace: str | None
    """None is every namespace."""
    label: str = "admin"


def _digest(token: bytes) -> str:
    return hashlib.sha256(token).hexdigest()


def _rights(given: Iterable[str]) -> frozenset[str]:
    rights = frozenset(right.strip().lower() for text in given for right in text.split(","))
    if not rights or not rights <= set(RIGHTS):
        raise InvalidInput(f"a token allows one or more of: {', '.join(RIGHTS)}")
    return rights


def _read(path: Path) -> dict[str, Grant]:
    try:
        lines = path.read_text("utf-8-sig").splitlines()
    except (OSError, UnicodeError) as error:
        raise BadFile(f"{path.name}: {getattr(error, 'strerror', 'it is not UTF-8 text')}") from None
    grants = {}
    for number, line in enumerate(lines, 1):
        try:
            if line.strip():
                entry = json.loads(line)
                label = str(entry.get("label") or "").strip()[:_LONGEST_LABEL] or f"token {entry['sha256'][:8]}"
                grants[entry["sha256"]] = Grant(_rights(entry["allow"]), entry["namespace"], label)
        except (ValueError, KeyError, TypeError, AttributeError):
            raise BadFile(f"{path.name}: line {number} is not one that `forgetdb token` wrote") from None
    return grants


def issue(path: Path, rights: Iterable[str], namespace: str | None, label: str) -> str:
    secret = secrets.token_urlsafe(32)
    entry = {
        "label": label,
        "allow": sorted(_rights(rights)),
        "namespace": namespace,
        "sha256": _digest(secret.encode()),
    }
    try:
        if path.exists():
            _read(path)
        with open(path, "a+b", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.seek(0)
            file.write((b"" if file.read()[-1:] in b"\n" else b"\n") + json.dumps(entry).encode() + b"\n")
    except OSError as error:
        raise BadFile(f"{path.name}: {error.strerror}") from None
    return secret


class Tokens:
    def __init__(self, admin: str, path: Path | None = None) -> None:
        if not admin:
            raise InvalidInput("the token is empty")
        self._admin, self._path = _digest(os.fsencode(admin)), path
        self._limited = _read(path) if path else {}
        self._version: object = None

    def grant(self, token: bytes) -> Grant | None:
        """Hashes are compared, so the time taken tells nothing of a token."""
        digest = _digest(token)
        return Grant(frozenset(RIGHTS), None) if digest == self._admin else self._current().get(digest)

    def _current(self) -> dict[str, Grant]:
        """Deleting a line revokes its token at once. A file that cannot be read admits nobody."""
        try:
            if self._path and (version := ((found := self._path.stat()).st_mtime_ns, found.st_size)) != self._version:
                self._limited, self._version = _read(self._path), version
        except (OSError, BadFile):
            self._limited, self._version = {}, None
        return self._limited
