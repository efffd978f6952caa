"""The calls that plan, erase and decide."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any, Self, get_args

from forgetdb.audit.receipt import ForgetIncomplete, Receipt
from forgetdb.client.upkeep_calls import UpkeepCalls
from forgetdb.data.records import (
    Ref,
    ScrubReport,
)
from forgetdb.data.reviewing import Reviewer
from forgetdb.identity.requests import Closure, Request
from forgetdb.ledger.origins import checked_origin, checked_user
from forgetdb.ledger.receipt_book import StoredReceipt
from forgetdb.operations.checks import recovery, verify
from forgetdb.operations.erasure import allow, forget, plan, review
from forgetdb.operations.erasure import holds as holding
from forgetdb.operations.erasure.plan import ReviewPolicy
from forgetdb.operations.erasure.second_opinion import check_reviewer
from forgetdb.planning.items import Shown
from forgetdb.planning.plans import Plan
from forgetdb.support.errors import AmbiguousName, ForgetDBError, InvalidInput, TableError
from forgetdb.support.thresholds import CUT_FROM, RADIUS, REVIEW_FROM
from forgetdb.text.inputs import (
    checked_choice,
    checked_refs,
    checked_text,
)


class ForgetCalls(UpkeepCalls):
    def plan(
        self,
        entity: str | None = None,
        relation: str | None = None,
        object: str | None = None,
        *,
        source: str | None = None,
        closure: Closure = "radius",
        radius: float = RADIUS,
        cut_from: float = CUT_FROM,
        review_from: float = REVIEW_FROM,
        threads: Sequence[str] = (),
    ) -> Plan:
        """What `forget` would delete, put to review and keep, each row with its reason. Erases nothing."""
        request = Request(entity, relation, object, source, closure, radius, cut_from, review_from, threads)
        return plan.plan(self._session, request)

    def forget(
        self,
        entity: str | Plan | None = None,
        relation: str | None = None,
        object: str | None = None,
        *,
        source: str | None = None,
        closure: Closure = "radius",
        radius: float = RADIUS,
        cut_from: float = CUT_FROM,
        review_from: float = REVIEW_FROM,
        threads: Sequence[str] = (),
        review: ReviewPolicy = "report",
        reviewer: Reviewer | None = None,
        check: bool = True,
        force: bool = False,
        scrub: bool = False,
        confirm_name: bool = False,
        reference: str | None = None,
        by: str | None = None,
    ) -> Receipt:
        """Erase an entity, one of its facts, a source or a `Plan`, and audit the result.

        A sentence is cut if its probability of being about the person reaches `cut_from`, and is in doubt from
        `review_from`. `review` decides all doubts at once; `reviewer` is a program that decides them one by one.
        `threads` are the ids of conversations that are the entity's, where the database does not say so.
        `force` allows an unusually large erasure. With `check`, an audit that does not pass raises
        `ForgetIncomplete`; the delete stands either way. `confirm_name` says that a name which is much like a stored
        one is not mistyped. `reference` is the request's, such as a ticket number, and `by` who made it, by default
        the system user. The ledger keeps both as written.
        """
        checked_choice(review, "review", get_args(ReviewPolicy))
        if reviewer is not None:
            check_reviewer(reviewer)
            if review != "report":
                raise InvalidInput("give a reviewer or a `review` policy, not both")
        how = (relation, object, source, closure, radius, cut_from, review_from, threads or ())
        if isinstance(entity, Plan):
            if how != (None, None, None, "radius", RADIUS, CUT_FROM, REVIEW_FROM, ()):
                raise InvalidInput("a plan already says what to forget, and how")
            request, edited = entity.request, entity
        else:
            request, edited = Request(entity, *how), None
        origin = checked_origin(reference, by)
        order = forget.Order(request, edited, review, origin, force, confirm_name, [])
        if request.entity:
            verify.ask_a_failed_model_again(self._session, request.entity)
        receipt = forget.forget(self._session, order, reviewer)
        if receipt.audit.held:  # a repeat also erases what a hold has stopped keeping
            receipt = holding.complete(self._session, receipt, origin.by)
        if scrub:
            self._scrub_after([receipt])
        if check and not (receipt.status.passed and (receipt.scrub is None or receipt.scrub.ok)):
            raise ForgetIncomplete(receipt)
        return receipt

    def forget_many(self, /, entities: Iterable[str], **options: Any) -> list[Receipt | ForgetDBError]:
        """Forget each entity with a receipt of its own. One that is refused gives its error, and the rest go on.

        `options` are those of `forget`. No status raises, so look at each.
        """
        if isinstance(entities, str):
            raise InvalidInput("the entities must be a list of names")
        names = [checked_text(entity, "entity") for entity in entities]
        return self._each([(self, (name,)) for name in names], options)

    def forget_everywhere(self, /, *target: str | None, **options: Any) -> dict[str, Receipt | ForgetDBError]:
        """`forget` in every namespace of the store, with a result for each. No status raises, so look at each."""
        if any(isinstance(part, Plan) for part in target):
            raise InvalidInput("a plan is for one namespace")
        checked_origin(options.get("reference"), options.get("by"))
        parts = ("entity", "relation", "object", "source")
        asked: dict[str, Any] = {part: options.get(part) for part in parts} | dict(zip(parts, target, strict=False))
        clients = list(map(self.in_namespace, self.namespaces()))
        for client in clients if options.get("reference") else ():
            # A name that one namespace knows must not reach the ledger of another.
            with suppress(AmbiguousName, TableError):
                plan.check_reference(client._session, Request(**asked), options["reference"])
        outcomes = self._each([(client, target) for client in clients], options)
        return {client.namespace: outcome for client, outcome in zip(clients, outcomes, strict=True)}

    def _each(
        self, forgets: Sequence[tuple[Self, Sequence[str | None]]], options: dict[str, Any]
    ) -> list[Receipt | ForgetDBError]:
        options["check"], scrub = False, options.pop("scrub", False)
        outcomes: list[Receipt | ForgetDBError] = []
        for client, target in forgets:
            try:
                outcomes.append(client.forget(*target, **options))
            except ForgetDBError as error:
                outcomes.append(error)
        if scrub:
            self._scrub_after([outcome for outcome in outcomes if isinstance(outcome, Receipt)])
        return outcomes

    def _scrub_after(self, receipts: Sequence[Receipt]) -> None:
        """The deletes are committed, so a scrub that fails is reported and not raised."""
        try:
            report = self.scrub() if receipts else None
        except ForgetDBError as error:
            report = ScrubReport(blockers=(str(error),))
        for receipt in receipts:
            receipt.scrub = report

    def reviews(self) -> list[Shown]:
        """The rows and excerpts that await a decision, the most likely first."""
        return review.open_items(self._session)

    def review(self, *, delete: Iterable[Ref] = (), keep: Iterable[Ref] = (), by: str | None = None) -> Receipt:
        """Decide by id or by group. The receipt is `needs_review` while the same forgets have other rows open.

        A row that was kept earlier can still be deleted, by its id.
        """
        return review.decide(self._session, checked_refs(delete), checked_refs(keep), checked_user(by))

    def allow(self, name: str | None = None, *, source: str | None = None, by: str | None = None) -> StoredReceipt:
        """Let a forgotten entity or source be written again. Nothing erased comes back."""
        if (name is None) == (source is None):
            raise InvalidInput("give either a name or a source")
        checked_text(*((source, "source") if name is None else (name, "name")))
        return allow.allow(self._session, name, source, checked_user(by))

    def drop_namespace(self) -> int:
        """Erase every triplet and alias of this namespace, and return how many triplets. Its receipts stay."""
        return recovery.drop_namespace(self._session)
