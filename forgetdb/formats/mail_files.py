"""Mail from .eml and mbox files, decoded, with the headers that say who wrote to whom."""

import mailbox
from collections.abc import Iterator
from contextlib import closing
from email import policy
from email.parser import BytesParser
from pathlib import Path

from forgetdb.formats.files import file_errors
from forgetdb.support.errors import BadFile

SUFFIXES = (".eml", ".mbox")
MAX_MESSAGE = 50_000_000
"""Bytes in one message, with its attachments."""

_HEADERS = ("From", "To", "Cc", "Date", "Subject")


def messages(path: Path) -> Iterator[str]:
    """Attachments are left out."""
    with file_errors(path):
        with path.open("rb") as file:
            if path.suffix.lower() == ".eml":
                yield _as_text(file.read(MAX_MESSAGE + 1), path.name)
                return
            if file.read(5) not in (b"From ", b""):
                raise BadFile(f'{path.name} is no mbox file: it does not begin with "From "')
        with closing(mailbox.mbox(path, create=False)) as box:
            for number, key in enumerate(box.iterkeys(), 1):
                raw = box.get_file(key).read(MAX_MESSAGE + 1).replace(b"\n>From ", b"\nFrom ")
                yield _as_text(raw, f"{path.name}, message {number}")


def _as_text(raw: bytes, place: str) -> str:
    if len(raw) > MAX_MESSAGE:
        raise BadFile(f"{place} is larger than the limit of {MAX_MESSAGE:,} bytes")
    try:
        message = BytesParser(policy=policy.default).parsebytes(raw.removeprefix(b"\xef\xbb\xbf").lstrip())
        headers = [f"{name}: {' '.join(value.split())}\n" for name in _HEADERS for value in message.get_all(name, ())]
        body = message.get_body(("plain", "html"))
        # Mail that names no character set is, in practice, UTF-8.
        text = body.get_payload(decode=True).decode(body.get_content_charset("utf-8")) if body else ""  # type: ignore[union-attr]
    except (LookupError, ValueError, RecursionError):
        raise BadFile(f"{place} is malformed, or is not in the character set that it names") from None
    if not headers:
        raise BadFile(f"{place} is no mail: it has no From, To or Subject line at its top")
    return "".join(headers) + "\n" + text.replace("\r\n", "\n")
