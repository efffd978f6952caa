"""What a row that is still stored means for the delete."""

from enum import StrEnum

from forgetdb.audit.probes import Case, Fact
from forgetdb.audit.reading import Reading, Sign, plain
from forgetdb.names.values import is_trivial
from forgetdb.names.wordings import contrast
from forgetdb.reasons import Reason
from forgetdb.records import Match, Row


class Finding(StrEnum):
    SURVIVOR = "survivor"
    """It is the target's, and gives a forgotten answer."""
    POSSIBLE = "possible"
    """It may be the target's, and no plan has ruled on it."""
    IN_REVIEW = "in_review"
    KEPT = "kept"
    """A reviewer ruled that it is not the target's."""
    COINCIDENCE = "coincidence"
    """It is another fact, whatever its value."""


class Examiner:
    """Judges rows by their text. From the plan it learns only which rows were shown to the user, and as what."""

    def __init__(self, case: Case, facts: list[Fact]) -> None:
        plan, self._case = case.plan, case
        self.reading = Reading(plan.names)
        self._erased = {item.id for item in plan.delete}
        self._in_review = {item.id for item in plan.review}
        self._kept = {item.id for item in case.kept}
        self._explained = {item.id for item in plan.kept if item.reason in (Reason.OTHER_NAME, Reason.UNRELATED)}
        self._values = {plain(value) for fact in facts if fact.primary for value in fact.objects} | set(
            map(plain, case.target.values)
        )
        self._wordings = set(map(plain, case.target.wordings))

    def examine(self, row: Row | Match) -> Finding:
        if row.id in self._kept:
            return Finding.KEPT
        if row.id in self._in_review:
            return Finding.IN_REVIEW
        if row.id in self._erased:
            return Finding.SURVIVOR
        if self._case.scope == "entity":
            return self._for_entity(row)
        if self._case.scope == "fact":
            return self._for_fact(row)
        labelled = isinstance(row, Row) and self._case.plan.request.source in row.sources
        return Finding.SURVIVOR if labelled else Finding.COINCIDENCE

    def naming_labels(self, row: Row) -> tuple[str, ...]:
        if self._case.scope != "entity" or row.id in self._kept | self._in_review:
            return ()
        return tuple(source for source in row.sources if self.reading.sign(source))

    def _for_entity(self, row: Row | Match) -> Finding:
        subject, relation, value = map(self.reading.sign, row.triplet)
        if Sign.WHOLE in (subject, value):
            return Finding.SURVIVOR
        sign = max(subject, relation, value)
        if not sign or row.id in self._explained:
            return Finding.COINCIDENCE
        return Finding.SURVIVOR if sign >= Sign.CLEAR and plain(row.object) in self._values else Finding.POSSIBLE

    def _for_fact(self, row: Row | Match) -> Finding:
        subject, has_value = self.reading.sign(row.subject), plain(row.object) in self._values
        any_value = self._case.plan.request.object is None
        if subject is Sign.WHOLE and plain(row.relation) in self._wordings and (has_value or any_value):
            return Finding.SURVIVOR
        if any(contrast(wording, row.relation) for wording in self._case.target.wordings):
            return Finding.COINCIDENCE
        telling = has_value and not is_trivial(row.object)
        if telling and subject is Sign.WHOLE:
            return Finding.SURVIVOR
        if row.id in self._explained:
            return Finding.COINCIDENCE
        if telling and subject:
            return Finding.SURVIVOR if subject is Sign.CLEAR else Finding.POSSIBLE
        inverse = not subject and plain(row.subject) in self._values and self.reading.sign(row.object) is Sign.WHOLE
        return Finding.POSSIBLE if inverse else Finding.COINCIDENCE
