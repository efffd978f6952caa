"""A certificate in its two forms: signed JSON, and a signed page in plain words."""

import json
from dataclasses import dataclass, field
from typing import Any

from forgetdb.data.status import Status
from forgetdb.data.sweeps import EXPLANATIONS
from forgetdb.formats.files import MAX_RECORD, FilePath, as_path, reading, writing
from forgetdb.ledger.signatures import Signer, is_genuine
from forgetdb.reports.pages import template
from forgetdb.support.english import plural
from forgetdb.support.errors import InvalidInput

_LONGEST = 20 * MAX_RECORD
_HEADLINES = {
    Status.VERIFIED: "The erasure is complete, and was checked.",
    Status.NOT_FOUND: "Nobody was found under the name that was given, and nothing was erased.",
    Status.HELD: "The erasure is done, except for records that must be kept for now.",
    Status.NEEDS_REVIEW: "The erasure is not complete: some records await a decision.",
    Status.RESIDUAL: "The erasure failed its check: some of the data can still be retrieved.",
    Status.MODEL_LEAK: "The erasure is not complete: the data is deleted, but a language model still knows some of it.",
    Status.INCONCLUSIVE: "The erasure is not confirmed: the check could not vouch for all of it.",
    Status.WITHDRAWN: "This erasure was a mistake, and has been withdrawn.",
    Status.FAILED: "The erasure failed, and has yet to be made again.",
    Status.DUE: "The erasure is not complete: a hold has ended, and what it kept is still stored.",
}
_STEPS = {
    **dict.fromkeys(("entity", "fact", "source"), "Erased"),
    "failed": "Attempted, without success",
    "review": "Doubtful records decided",
    "purge": "Held records erased",
    "release": "Hold released",
    "reapply": "Erased again",
    "scrub": "Bytes removed from disk",
    "allow": "Later writes allowed",
    "withdraw": "Withdrawn",
}


@dataclass(frozen=True, slots=True)
class Certificate:
    document: dict[str, Any]
    html: str = field(repr=False)

    @classmethod
    def of(cls, statement: dict[str, Any], signer: Signer) -> "Certificate":
        document = signer.document(json.loads(json.dumps(statement)))
        status, has_found = Status(document["status"]), any(part["found"] for part in document["namespaces"])
        headline = (
            f"{_HEADLINES[Status.NOT_FOUND]} " * (status is Status.INCONCLUSIVE and not has_found) + _HEADLINES[status]
        )
        words = {"headline": headline, "steps": _STEPS, "explanations": EXPLANATIONS, "plural": plural}
        return cls(document, signer.page(template("certificate.html").render(certificate=document, **words) + "\n"))

    @property
    def status(self) -> Status:
        return Status(self.document["status"])

    @property
    def json(self) -> str:
        return json.dumps(self.document, indent=2, ensure_ascii=False) + "\n"

    def save(self, path: FilePath) -> None:
        """Saves a page if the file's name ends in .html, and otherwise JSON."""
        with writing(file := as_path(path)) as out:
            out.write(self.html if file.suffix.lower() in (".html", ".htm") else self.json)


def check_certificate(path: FilePath, public_key: str) -> bool:
    """Whether a certificate, in either form, is as the holder of that key signed it. It needs no store."""
    if not isinstance(public_key, str):
        raise InvalidInput("the public key must be text")
    with reading(as_path(path)) as file:
        return is_genuine(file.read(_LONGEST), public_key)
