"""What a row that is still stored means for the delete."""

from enum import StrEnum

from forgetdb.audit.plain_text import PlainText, Sighting, plain
from forgetdb.audit.probes import Case, Fact
from forgetdb.data.reasons import Reason
from forgetdb.data.records import Match, Record, Row, TextRecord
from forgetdb.frozen.format1 import is_trivial
from forgetdb.text.identifiers import are_different_ids
from forgetdb.text.wordings import contrast

_EXPLAINED = (Reason.OTHER_NAME, Reason.UNRELATED)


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
        self._case, target = case, case.target
        self.reading = PlainText(case.names)
        self._erased = {record.id for record in case.deleted}
        self._in_review = {record.id for record, ruling in case.rulings.items() if ruling.decision == "review"}
        self._kept = case.left_alone
        self._explained = {record.id for record, ruling in case.rulings.items() if ruling.reason in _EXPLAINED}
        values = [value for fact in facts if fact.primary for value in fact.objects]
        self._values = set(map(plain, (*values, *(target.values if target else ()))))
        self._wordings = target.wordings if target else ()
        self._ids = target.ids if target else ()
        self._any_value = bool(target and target.request.object is None)
        self.source = target.request.source if target else None

    def examine(self, row: Record | Match) -> Finding:
        if row.id in self._kept:
            return Finding.KEPT
        if row.id in self._in_review:
            return Finding.IN_REVIEW
        if row.id in self._erased:
            return Finding.SURVIVOR
        if not isinstance(row, Match) and row.holder in self._case.staying:
            return Finding.KEPT
        if self._case.scope not in ("entity", "fact"):
            labelled = not isinstance(row, Match) and self.source in row.sources
            return Finding.SURVIVOR if labelled else Finding.COINCIDENCE
        if isinstance(row, TextRecord):
            return self._for_text(row)
        return self._for_entity(row) if self._case.scope == "entity" else self._for_fact(row)

    def _for_text(self, record: TextRecord) -> Finding:
        text = plain(record.text)
        has_value = any(value in text for value in self._values if not is_trivial(value))
        telling = self.reading.sign(record.text) and (self._case.scope == "entity" or has_value)
        return Finding.POSSIBLE if telling and record.id not in self._explained else Finding.COINCIDENCE

    def naming_labels(self, row: Record) -> tuple[str, ...]:
        if self._case.scope != "entity" or row.id in self._kept or row.id in self._in_review:
            return ()
        return tuple(source for source in row.sources if self.reading.sign(source))

    def _for_entity(self, row: Row | Match) -> Finding:
        subject, relation, value = map(self.reading.sign, row.triplet)
        # An id in other capitals is another id, which this reading cannot tell.
        as_written = row.id not in self._explained or not {row.subject, row.object}.isdisjoint(self.reading.names)
        if Sighting.WHOLE in (subject, value) and as_written:
            return Finding.SURVIVOR
        sign = max(subject, relation, value)
        if not sign or row.id in self._explained:
            return Finding.COINCIDENCE
        return Finding.SURVIVOR if sign >= Sighting.CLEAR and plain(row.object) in self._values else Finding.POSSIBLE

    def _for_fact(self, row: Row | Match) -> Finding:
        if any(are_different_ids(row.subject, id_) for id_ in self._ids):
            return Finding.COINCIDENCE
        subject, has_value = self.reading.sign(row.subject), plain(row.object) in self._values
        same_key = subject is Sighting.WHOLE and plain(row.relation) in map(plain, self._wordings)
        if same_key and (has_value or self._any_value):
            return Finding.SURVIVOR
        starts_at_value = plain(row.subject) in self._values
        if not (has_value or starts_at_value) or any(contrast(wording, row.relation) for wording in self._wordings):
            return Finding.COINCIDENCE
        telling = has_value and not is_trivial(row.object)
        if telling and subject is Sighting.WHOLE:
            return Finding.SURVIVOR
        if row.id in self._explained:
            return Finding.COINCIDENCE
        if telling and subject:
            return Finding.SURVIVOR if subject is Sighting.CLEAR else Finding.POSSIBLE
        inverse = not subject and starts_at_value and self.reading.sign(row.object) is Sighting.WHOLE
        return Finding.POSSIBLE if inverse else Finding.COINCIDENCE
