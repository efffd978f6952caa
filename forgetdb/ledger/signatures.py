"""Ed25519 signatures on certificates. Checking one needs the public key alone."""

import json
import re
from typing import Any

from forgetdb.support.errors import InvalidInput

FORMAT = "forgetdb certificate 1"
_PAGE_SIGNATURE = re.compile(r"<!-- signature ([0-9a-f]{128}) -->\s*\Z")
_OF_A_PAGE = b"forgetdb certificate page 1\n"


def canonical(document: dict[str, Any]) -> bytes:
    """Gives the bytes that are signed: all but the signature, so that no field can be added."""
    signed = {name: value for name, value in document.items() if name != "signature"}
    return json.dumps(signed, sort_keys=True, separators=(",", ":"), allow_nan=False).encode()


def _of_page(page: str) -> bytes:
    # Mail and version control change line endings.
    return _OF_A_PAGE + page.replace("\r\n", "\n").encode()


class Signer:
    def __init__(self, seed: bytes) -> None:
        from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey  # slow to import

        self._key = Ed25519PrivateKey.from_private_bytes(seed)
        self.public_key = self._key.public_key().public_bytes_raw().hex()

    def document(self, statement: dict[str, Any]) -> dict[str, Any]:
        document = {"format": FORMAT, **statement, "public_key": self.public_key}
        return document | {"signature": self._key.sign(canonical(document)).hex()}

    def page(self, page: str) -> str:
        """Signs a page whole, since people read its words and not its data."""
        return f"{page}<!-- signature {self._key.sign(_of_page(page)).hex()} -->\n"


def _signs(public_key: str, signature: object, message: bytes) -> bool:
    from cryptography.exceptions import InvalidSignature
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

    if not re.fullmatch(r"[0-9a-f]{64}", key := "".join(public_key.split()).lower()):
        raise InvalidInput("a public key is the 64 hexadecimal digits that `forgetdb public-key` prints")
    if not isinstance(signature, str) or not re.fullmatch(r"[0-9a-f]{128}", signature):
        return False
    try:
        Ed25519PublicKey.from_public_bytes(bytes.fromhex(key)).verify(bytes.fromhex(signature), message)
    except InvalidSignature:
        return False
    return True


def _once_each(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Refuses a field that is given twice, since a reader may see the one that was not checked."""
    if len(found := dict(pairs)) < len(pairs):
        raise ValueError
    return found


def is_genuine(text: str, public_key: str) -> bool:
    """Whether a certificate, in either form, has a true signature."""
    if found := _PAGE_SIGNATURE.search(text):
        return _signs(public_key, found[1], _of_page(text[: found.start()]))
    try:
        document = json.loads(text, object_pairs_hook=_once_each)
        signature, message = document["signature"], canonical(document)
    except (ValueError, LookupError, TypeError, RecursionError):
        signature, message = None, b""
    return _signs(public_key, signature, message)
