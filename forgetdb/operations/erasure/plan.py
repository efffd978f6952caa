"""Planning a forget: who the target is, what the closure holds, and what the caller has decided of it."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from forgetdb.data.attachments import Coverage
from forgetdb.data.reasons import CERTAIN_BUT_BLOCKED, Reason
from forgetdb.data.records import Alias, no_progress
from forgetdb.data.reviewing import Reviewed
from forgetdb.frozen.format1 import Hasher, clear, is_trivial, name_key, request_mark
from forgetdb.identity.requests import Closure, Request
from forgetdb.identity.targets import Target, resolve
from forgetdb.ledger.doubts import in_review
from forgetdb.ledger.history import Erasure, History
from forgetdb.ledger.origins import refuse_if_naming
from forgetdb.ledger.suppression import Suppression
from forgetdb.operations.checks.scan import scan
from forgetdb.operations.contents import add
from forgetdb.operations.erasure.second_opinion import Opinion
from forgetdb.operations.erasure.steps import holding, settled
from forgetdb.operations.session import Contents, Session
from forgetdb.planning import closures
from forgetdb.planning.items import by_reviewer
from forgetdb.planning.marks import asked_mark
from forgetdb.planning.plans import Plan
from forgetdb.planning.rulings import Rulings, removal
from forgetdb.support.errors import InvalidInput, StalePlan
from forgetdb.text.inputs import MAX_NAME
from forgetdb.text.mentions import Matcher
from forgetdb.text.spellings import may_be_a_slip_for

ReviewPolicy = Literal["report", "delete", "keep"]


class Planned(NamedTuple):
    target: Target
    plan: Plan
    earlier: list[Erasure]
    """Previous forgets of the same target."""

    @property
    def was_left_unconfirmed(self) -> bool:
        """Whether the last of those doubted the name, and nobody has confirmed it since."""
        return bool(self.earlier) and self.earlier[-1].is_unconfirmed

    @property
    def secrets(self) -> list[str]:
        """All that the ledger must not hold as written."""
        target, request, known = self.target, self.target.request, self.plan.known
        given = filter(None, (request.entity, request.source))
        values = (value for value in target.values if not is_trivial(value) and len(value) <= MAX_NAME)
        return [*given, *known.names, *known.ids, *known.identifiers, *target.shared, *values]


class Spared(NamedTuple):
    """What the caller ruled not to be the target's."""

    records: Rulings
    aliases: list[Alias]
    reviewed: Reviewed | None
    """What a program decided, either way."""


def plan(session: Session, request: Request) -> Plan:
    embed_if_needed(session, request)
    with session.consult() as (contents, history):
        return make_plan(contents, history, request).plan


def check_reference(session: Session, request: Request, reference: str) -> None:
    with session.consult() as (contents, history):
        refuse_if_naming(reference, "reference", make_plan(contents, history, request).secrets, history)


def needs_every_vector(session: Session, reach: Closure) -> bool:
    """Whether rows are chosen or served by their vectors alone, so that every row must have one."""
    return reach in ("wide", "ball") or session.retrieval == "flat"


def embed_if_needed(session: Session, request: Request) -> None:
    if request.scope != "source" and needs_every_vector(session, request.closure):
        add.embed_missing(session, no_progress)


def target_of(contents: Contents, request: Request, hasher: Hasher, *, forgotten: bool = False) -> Target:
    return contents.own_rules.identify(resolve(contents.graph, request, hasher, forgotten=forgotten))


def marks_on(target: Target) -> set[str]:
    """The keyed hashes by which a hold on the target's entity knows it."""
    if not (asked := target.request.entity):
        return set()
    return {asked_mark(target.digest, text) for text in (asked, *target.subjects, *target.identifiers)}


def make_plan(contents: Contents, history: History, request: Request) -> Planned:
    hasher = history.hasher
    target = target_of(contents, request, hasher, forgotten=_was_forgotten(contents, history, request))
    asked = request_mark(hasher, request.relation, request.object)
    earlier = [e for e in history.of_names([*target.subjects, request.entity or ""]) if e.request == asked]
    scope = contents.own_rules.scope()
    recalled = _recalled(contents, history, earlier, scope) if earlier else None
    made = closures.plan(contents.graph, contents.collections, contents.own_rules, target, recalled)
    planned = Planned(target, made, earlier)
    made.namespace, made.scope = hasher("namespace"), scope
    if request.entity and not _has_own_records(planned) and (not earlier or planned.was_left_unconfirmed):
        _suggest_names(contents, made, request.entity)
    if request.entity and not target.entity and (meant := _in_other_capitals(contents, planned, request.entity)):
        made.meant_id, made.suggestions, made.needs_confirming = meant, [meant], True
    if history.holds or made.scope.tables:
        _settle(contents, history, planned)
    made.basis = made.digest()
    made.warnings += made.preview.warnings
    if _is_unused(contents, history, made):
        made.warnings.append("nothing has ever been stored in this namespace; check its name, and the database's")
    return planned


def _was_forgotten(contents: Contents, history: History, request: Request) -> bool:
    if request.source is not None:
        return any(e.version == 1 for e in Suppression(history, contents.graph, lifted=True).hiding(request.source))
    return any(erasure.receipt.kind == "entity" for erasure in history.of_names([request.entity or ""]))


def _newly_covered(contents: Contents, history: History, earlier: Sequence[Erasure], scope: Coverage) -> Rulings:
    """Finds what a wider scope reaches. It goes by the hashes, since the first forget took the other names."""
    summary = earlier[-1].receipt.audit or {}
    if not scope.map or (summary.get("scope", {}).get("map") == scope.map and not earlier[-1].gaps):
        return {}
    found = scan(contents, history, no_progress)
    objected = (found.doubtful | found.held | found.returned).items()
    own = {record: [against[erasure] for erasure in earlier if erasure in against] for record, against in objected}
    return {record: removal(rulings) or rulings[0] for record, rulings in own.items() if rulings}


def _recalled(contents: Contents, history: History, earlier: Sequence[Erasure], scope: Coverage) -> Rulings:
    hasher = history.hasher
    recalled: Rulings = {
        record: ruling._replace(decision="delete") if ruling.reason is Reason.SURVIVOR else ruling
        for record, (ruling, _) in in_review(contents.collections, hasher, earlier).items()
    }
    kept = in_review(contents.collections, hasher, earlier, kept=True)
    return (
        _newly_covered(contents, history, earlier, scope)
        | recalled
        | {record: by_reviewer(ruling, "keep") for record, (ruling, _) in kept.items()}
    )


def _has_own_records(planned: Planned) -> bool:
    target, made, _ = planned
    in_text = any(excerpt.decision == "delete" and excerpt.reason is Reason.MENTIONS for excerpt in made.excerpts)
    owns_some = any(ruling.reason is Reason.OWNED for ruling in made.rulings().values())
    return bool(target.facts or target.entity or in_text or owns_some)


def _suggest_names(contents: Contents, made: Plan, asked: str) -> None:
    matcher = Matcher(made.known.patterns(clear, partial=False))
    close = contents.graph.suggestions(asked, contents.own_rules.names() if made.is_empty else ())
    made.suggestions = [name for name in close if not matcher.surely_in(name)]
    made.needs_confirming = any(may_be_a_slip_for(asked, name) for name in made.suggestions)


def _in_other_capitals(contents: Contents, planned: Planned, asked: str) -> str | None:
    """Finds the registered id that a request may have meant, unless something is stored under its own spelling."""
    if any(asked in (*record.owners, *record.content) for record in planned.plan.rulings()):
        return None
    ids = (id_ for entity in contents.graph.entities.like([asked]) for id_ in (entity.id, *entity.ids))
    return next((id_ for id_ in ids if id_ != asked and id_.casefold() == asked.casefold()), None)


def _is_unused(contents: Contents, history: History, made: Plan) -> bool:
    never_found = made.is_empty and not any(receipt.found_anything for receipt in history.receipts.values())
    return never_found and contents.transaction.is_empty()


def _settle(contents: Contents, history: History, planned: Planned) -> None:
    """Puts into the plan what follows from its decisions, and their side effects."""
    made, holds = planned.plan, holding(contents, history)
    made.refill(rulings := settled(contents.own_rules, made.rulings(), holds, marks_on(planned.target)))
    made.preview = contents.own_rules.preview(rulings, holds, planned.target)
    made.rows, made.effects = list(made.preview.rows), list(made.preview.effects)


def decide(
    contents: Contents, history: History, planned: Planned, edited: Plan | None, review: ReviewPolicy | Opinion
) -> Spared:
    """Applies the caller's edits to the plan, and then the policy or the opinion on what is still in doubt."""
    made = planned.plan
    # Keeping one of these leaves the answer in the store, and the audit must say so.
    undeniable = {item.id for item in (*made.delete, *made.held) if item.reason in (Reason.OWN_FACT, Reason.THE_FACT)}
    own_names, declarations = set(map(name_key, made.names)), made.aliases
    if edited:
        for first in (
            e.receipt for e in planned.earlier if e.basis == history.hasher(edited.basis) != history.hasher(made.basis)
        ):
            raise StalePlan(
                f"the plan is stale: it has been carried out, as {first.status}, with the receipt {first.id}"
            )
        _follow_edits(made, edited)
    reviewed = review.decide(made) if isinstance(review, Opinion) else None
    if review == "delete" or review == "keep":
        # What is certainly the target's is not ruled otherwise by a policy.
        certain = {
            excerpt.id for excerpt in made.excerpts if excerpt.reason in CERTAIN_BUT_BLOCKED and review == "keep"
        }
        doubtful = (ref for ref, decision in made.decisions().items() if decision == "review")
        made.follow({ref: review for ref in doubtful if ref not in certain})
    kept = {r: v for r, v in made.rulings().items() if v.reason is Reason.REVIEWER_KEPT and r.id not in undeniable}
    left = set(declarations) - set(made.aliases)
    if edited or review != "report":
        _settle(contents, history, planned)
    aliases = [declaration for declaration in left if own_names.isdisjoint(map(name_key, declaration[:2]))]
    return Spared(kept, aliases, reviewed)


def _follow_edits(made: Plan, edited: Plan) -> None:
    if edited.basis != made.basis:
        raise StalePlan("the plan is stale, or was made for another store or namespace; make a new one")
    offered, edits = {record.id: record.fields for record in made.rulings()}, edited.rulings()
    if any(offered.get(record.id) != record.fields for record in edits if edits[record].decision != "keep"):
        raise InvalidInput("the plan decides on a row that is not among its own; only decisions may be edited")
    # A row struck from the plan is not deleted.
    decisions = edited.decisions()
    made.follow({ref: decisions.get(ref, "keep") for ref in offered})
    if edited.lists_aliases:
        if not set(edited.aliases) <= set(made.aliases):
            raise InvalidInput("the plan erases an alias that is not among its own; aliases may only be taken off")
        made.aliases = list(edited.aliases)
