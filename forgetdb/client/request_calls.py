"""The calls that follow a request from its holds to its certificate."""

from datetime import UTC, date, datetime, time
from typing import get_args

from forgetdb.audit.receipt import Receipt
from forgetdb.client.opened import Opened
from forgetdb.data.status import Status
from forgetdb.ledger.holds import Hold
from forgetdb.ledger.origins import MAX_REFERENCE, checked_user
from forgetdb.ledger.receipt_book import StoredReceipt
from forgetdb.ledger.request_status import ErasureRequest, Need
from forgetdb.ledger.signatures import Signer
from forgetdb.operations.erasure import holds as holding
from forgetdb.operations.requests import certificates
from forgetdb.operations.requests import finding as erasure_requests
from forgetdb.reports import Certificate
from forgetdb.support.errors import InvalidInput
from forgetdb.text.inputs import checked_choice, checked_if_given, checked_page, checked_text


class RequestCalls(Opened):
    def hold(
        self,
        entity: str | None = None,
        relation: str | None = None,
        *,
        source: str | None = None,
        reason: str,
        until: str | date | None = None,
        by: str | None = None,
    ) -> Hold:
        """Keep records from being erased: those that fit all of an entity, a relation and a source that are given.

        An attached table's name is its rows' relation. `until` is a day, which is included, or a moment.
        """
        if (entity, relation, source) == (None, None, None):
            raise InvalidInput("give an entity, a relation or a source to hold")
        on = checked_if_given(entity=entity, relation=relation, source=source)
        reason = checked_text(reason, "reason", MAX_REFERENCE)
        return holding.place(self._session, on[0], on[1], on[2], reason, _moment(until), checked_user(by))

    def holds(self, entity: str | None = None) -> list[Hold]:
        """Every hold, released and ended ones included, or those on one entity."""
        return holding.listed(self._session, *checked_if_given(entity=entity))

    def release(self, hold: str | Hold | None = None, *, by: str | None = None) -> Receipt | None:
        """Release a hold, if one is given, and erase all that no hold keeps any more. None if there was nothing."""
        [hold_id] = checked_if_given(hold=hold.id if isinstance(hold, Hold) else hold)
        return holding.release(self._session, hold_id, checked_user(by))

    def receipts(
        self,
        *,
        reference: str | None = None,
        entity: str | None = None,
        before: int | None = None,
        limit: int | None = None,
    ) -> list[StoredReceipt]:
        """The stored receipts, oldest first: all, or those of the requests with a reference or for an entity.

        `limit` gives only the newest, of those whose positions come `before`.
        """
        if (reference, entity, before, limit) == (None, None, None, None):
            return list(self._session.receipts().values())
        checked_page(before or 0, 1 if limit is None else limit)
        reference, entity = checked_if_given(reference=reference, entity=entity)
        return erasure_requests.receipts(self._session, reference and reference.strip(), entity, before, limit)

    def requests(
        self,
        search: str | None = None,
        *,
        before: int | None = None,
        limit: int = 100,
        status: Status | str | None = None,
        needs: Need | None = None,
    ) -> list[ErasureRequest]:
        """The newest requests, each with its current status. `search` is part of a reference, or a whole name.

        `status` chooses those that have it, and `needs` those that one of `to_do`'s counts is of.
        """
        checked_page(before or 0, limit)
        [search] = checked_if_given(search=search)
        if needs is not None:
            checked_choice(needs, "needs", get_args(Need))
        if status is not None:
            checked_choice(status, "status", [each.value for each in Status])
        return erasure_requests.listed(self._session, search, before, limit, Status(status) if status else None, needs)

    def to_do(self) -> dict[Need, int]:
        """How many requests have failed, have come back, await a review, are due after a hold, or await a scrub."""
        return erasure_requests.to_do(self._session)

    def request(self, reference: str) -> ErasureRequest:
        """One request, by its reference or a receipt's id, with what awaits review and what was kept."""
        return erasure_requests.one(self._session, checked_text(reference, "reference"))

    def withdraw(self, reference: str, *, entity: str | None = None, by: str | None = None) -> StoredReceipt:
        """Mark an erasure as a mistake, so that it is not made again after a restore. Nothing erased comes back.

        `entity` chooses one person's part of a request that was for several.
        """
        reference, [entity] = checked_text(reference, "reference"), checked_if_given(entity=entity)
        return erasure_requests.withdraw(self._session, reference, entity, checked_user(by))

    def public_key(self) -> str:
        """The key that checks this store's certificates. It is no secret."""
        return Signer(self._session.key.signing_seed).public_key

    def certificate(self, reference: str, *, entity: str | None = None, all_namespaces: bool = False) -> Certificate:
        """A signed statement of where a request stands. It names `entity` if the request was for that name."""
        reference, [entity] = checked_text(reference, "reference"), checked_if_given(entity=entity)
        stated = certificates.statement(self._session, reference, entity, everywhere=all_namespaces)
        return Certificate.of(stated, Signer(self._session.key.signing_seed))


def _moment(until: str | date | None) -> datetime | None:
    try:
        if isinstance(until, str):
            until = (
                date.fromisoformat(until.strip()) if len(until.strip()) <= 10 else datetime.fromisoformat(until.strip())
            )
        if isinstance(until, datetime):
            return until.astimezone(UTC) if until.tzinfo else until.replace(tzinfo=UTC)
        return None if until is None else datetime.combine(until, time.max, UTC)
    except (ValueError, TypeError, OverflowError):
        raise InvalidInput(
            "the hold's end must be a day or a moment, written as 2033-01-01 or 2033-01-01T12:00"
        ) from None
