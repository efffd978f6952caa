"""Recording a forget that failed, so that its request does not vanish with the error."""

import re
from contextlib import suppress

from forgetdb.data.records import Origin
from forgetdb.frozen.format1 import Digest, request_mark, source_mark
from forgetdb.identity.requests import Request
from forgetdb.ledger import chain
from forgetdb.ledger.origins import WITHHELD, gives_away
from forgetdb.ledger.receipt_book import requests_of
from forgetdb.operations.session import Session
from forgetdb.planning.marks import asked_mark
from forgetdb.support.errors import ForgetDBError

_MAY_BE_A_NAME = re.compile(r"[^\W\d_A-Z]{4}|[A-Z][^\W\d_A-Z]")


def target_mark(digest: Digest, request: Request) -> str:
    return asked_mark(digest, request.entity) if request.entity else source_mark(digest, request.source or "")


def record_failure(session: Session, request: Request, origin: Origin, secrets: list[str], error: Exception) -> None:
    """`secrets` are all the target's names, or none if the forget failed before it knew them."""
    given = [*secrets, *filter(None, (request.entity, request.source))]
    given += re.sub(r"[\W\d_]+", " ", (request.entity or "").rpartition("@")[0]).split()
    reference, by, cause = origin.reference, origin.by, str(error)
    # Its other names are unknown, and so only a reference such as DSR-114 is sure not to have one.
    if reference and (gives_away(reference, given) or (not secrets and _MAY_BE_A_NAME.search(reference))):
        reference = None
    target, asked = target_mark(session.hasher, request), request_mark(session.hasher, request.relation, request.object)
    # The caller gets the first error, whatever becomes of this.
    with suppress(ForgetDBError), session.write() as (contents, history):
        earlier = requests_of(failure.step for failure in history.still_failed({target}, asked))
        chain.append(
            contents.entries,
            session.hasher,
            "failed",
            target=target,
            request=asked,
            requests=[reference] if reference and not history.matcher.surely_in(reference) else earlier,
            by=WITHHELD if by and gives_away(by, given) else by,
            cause=type(error).__name__ if gives_away(cause, given) else cause,
        )
