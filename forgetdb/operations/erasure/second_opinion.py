"""Puts a plan's doubts to a reviewer that is a program. Whatever it does, it decides only what it was asked."""

import inspect
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from forgetdb.data.reasons import FOR_A_PERSON_TO_DECIDE
from forgetdb.data.records import Record, Ref
from forgetdb.data.reviewing import DoubtfulRecord, Reviewed, Reviewer, ReviewGroup
from forgetdb.models import ChatReviewer
from forgetdb.operations.session import Contents
from forgetdb.planning.items import as_records
from forgetdb.planning.plans import Plan
from forgetdb.planning.rulings import Decision, Rulings
from forgetdb.planning.texts import with_surroundings
from forgetdb.support.errors import InvalidInput, ModelError

_SENTENCES_BEFORE = 4
_FAILURES_IN_A_ROW = 3
"""After so many, the reviewer is taken to be down, and is asked no more."""
_LONGEST_NAME = 100


@dataclass(slots=True)
class Opinion:
    name: str
    verdicts: dict[tuple[Ref, str], Decision] = field(default_factory=dict)
    """By each record's id and text, since the record may change before the forget takes its lock."""
    failures: list[str] = field(default_factory=list)

    def decide(self, plan: Plan) -> Reviewed:
        """Carries the verdicts into a plan."""
        asked = ((record.id, _text_of(record)) for record in _open_to_a_program(plan))
        decisions = {ref: self.verdicts[ref, text] for ref, text in asked if (ref, text) in self.verdicts}
        plan.follow(decisions)
        counts = Counter(decisions.values())
        return Reviewed(self.name, counts["delete"], counts["keep"])


def check_reviewer(reviewer: object) -> None:
    if not callable(reviewer) or inspect.iscoroutinefunction(reviewer):
        raise InvalidInput("a reviewer is a ChatReviewer, or a plain function that takes one group")


def _open_to_a_program(plan: Plan) -> Rulings:
    return {
        record: ruling
        for record, ruling in as_records(plan.rulings()).items()
        if ruling.decision == "review" and not ruling.labels and ruling.reason not in FOR_A_PERSON_TO_DECIDE
    }


def _text_of(record: Record) -> str:
    return " / ".join(text for _, text in record.fields)


def groups_in(contents: Contents, plan: Plan) -> list[ReviewGroup]:
    if (entity := plan.request.entity) is None:
        return []
    doubts, groups = _open_to_a_program(plan), defaultdict(list)
    documents = contents.collections.texts(doubts).values()
    for record, ruling in with_surroundings(doubts, documents, _SENTENCES_BEFORE).items():
        shown = DoubtfulRecord(record.id, _text_of(record), ruling.context, ruling.reason, ruling.probability)
        groups[ruling.group].append(shown)
    return [ReviewGroup(entity, plan.request.relation, plan.request.object, tuple(each)) for each in groups.values()]


def ask(reviewer: Reviewer, groups: Sequence[ReviewGroup]) -> Opinion:
    """Asks about each group. No transaction may be open, as a model can take minutes."""
    name = getattr(reviewer, "name", None) or getattr(reviewer, "__name__", type(reviewer).__name__)
    opinion, failures_in_a_row = Opinion(str(name)[:_LONGEST_NAME]), 0
    is_ours = isinstance(reviewer, ChatReviewer)
    for group in groups:
        try:
            answer = reviewer(group)
        except Exception as error:
            # Another program's message may quote the text, and the ledger would keep it.
            opinion.failures.append(str(error) if is_ours and isinstance(error, ModelError) else type(error).__name__)
            if (failures_in_a_row := failures_in_a_row + 1) == _FAILURES_IN_A_ROW:
                break
            continue
        failures_in_a_row = 0
        for record in group.records:
            verdict = answer.get(record.id, "unsure") if isinstance(answer, Mapping) else answer
            if verdict == "delete" or verdict == "keep":
                opinion.verdicts[record.id, record.text] = verdict
            elif verdict != "unsure":
                opinion.failures.append("its answer was not delete, keep or unsure")
    return opinion
