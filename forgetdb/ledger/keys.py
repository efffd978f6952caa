"""The ledger's key, which is kept outside the database."""

import os
import secrets
import tempfile
from pathlib import Path

from forgetdb.frozen.format1 import Hasher, derived_key, key_check
from forgetdb.support.errors import WrongKey
from forgetdb.support.resources import KEY_FILE

_SHORTEST_KEY = 16


class _PortableHasher(Hasher):
    """One that can be pickled, to reach a worker of this process through its pipe."""

    def __init__(self, secret: bytes, namespace: str) -> None:
        super().__init__(secret, namespace)
        self._made_from = secret, namespace

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), self._made_from


class Key:
    def __init__(self, secret: str) -> None:
        if len(secret.strip()) < _SHORTEST_KEY:
            raise WrongKey(
                f"the key must have at least {_SHORTEST_KEY} characters; make one with `openssl rand -hex 32`"
            )
        self._secret = os.fsencode(secret.strip())

    @property
    def check(self) -> str:
        return key_check(self._secret)

    @property
    def signing_seed(self) -> bytes:
        return derived_key(self._secret, "certificates")

    def hasher(self, namespace: str) -> Hasher:
        return _PortableHasher(self._secret, namespace)


def given_key() -> Key | None:
    secret = os.environ.get("FORGETDB_KEY")
    return Key(secret) if secret else None


def folder_key(folder: Path, *, create: bool) -> Key:
    path = folder / KEY_FILE
    try:
        if create and not path.exists():
            _write_once(path, secrets.token_hex(32) + "\n")
        return Key(os.fsdecode(path.read_bytes()))
    except FileNotFoundError:
        raise WrongKey(f"the store's key is missing: set FORGETDB_KEY, or put {KEY_FILE} back in its folder") from None
    except OSError as error:
        raise WrongKey(f"cannot use the store's {KEY_FILE}: {error.strerror}") from None


def _write_once(path: Path, secret: str) -> None:
    """Writes a key file and links it into place, so that of several first clients one wins and all read it."""
    with tempfile.NamedTemporaryFile("w", dir=path.parent, prefix=".key-") as draft:
        draft.write(secret)
        draft.flush()
        os.fsync(draft.fileno())
        try:
            os.link(draft.name, path)
        except FileExistsError:
            return
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)
