"""Recognises, from the hashes alone, text that would restore what was erased."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from forgetdb.ledger.history import Erasure, History
from forgetdb.ledger.marks import (
    erased_mark,
    exact_mark,
    name_mark,
    side_marks,
    source_mark,
    value_marks,
    wording_mark,
)
from forgetdb.names import lexicon, wordings
from forgetdb.names.context import Field
from forgetdb.names.mentions import Grade, Mention
from forgetdb.names.values import answer_words, quantities_in, value_keys
from forgetdb.records import NO_SOURCE, Triplet


class Suppression:
    """Erasures that were lifted are passed over, unless `lifted` is set."""

    def __init__(self, history: History, *, lifted: bool = False) -> None:
        self._history = history
        self._hasher = history.hasher
        self._lifted = lifted

    def _counted(self, erasures: Iterable[Erasure]) -> list[Erasure]:
        return [erasure for erasure in erasures if self._lifted or not erasure.receipt.lifted]

    def _named(self, mentions: Iterable[Mention], text_of: dict[Field, str]) -> dict[Erasure, list[Mention]]:
        named: dict[Erasure, list[Mention]] = defaultdict(list)
        for mention in mentions:
            if mention.grade >= Grade.RESPELLED:
                written = name_mark(self._hasher, text_of[mention.field])
                for erasure in self._counted(self._history.by_pattern[mention.pattern]):
                    if written not in erasure.namesakes or written == mention.pattern.key:
                        named[erasure].append(mention)
        return named

    def restored_by(self, triplet: Triplet, sources: Sequence[str] = (NO_SOURCE,)) -> list[Erasure]:
        """The erasures that this row undoes."""
        history = self._history
        if not history.erasures:
            return []
        # A fact erased with its source may be learnt anew from another.
        vouched = any(source and not self.erasing_label(source) for source in sources)
        found = [
            erasure
            for erasure in self._counted(history.by_mark.get(erased_mark(self._hasher, triplet), ()))
            if not (erasure.receipt.kind == "source" and vouched)
        ]
        if all(withdrawn := [self._withdrawing(source) for source in sources]):
            found += [erasure for erasures in withdrawn for erasure in erasures]
        fields: dict[Field, str] = {
            "subject": triplet.subject,
            "relation": triplet.relation,
            "object": triplet.object,
        }
        for erasure, mentions in self._named(history.matcher.in_row(triplet), fields).items():
            if erasure.receipt.kind == "entity" or self._restates(erasure, triplet, mentions):
                found.append(erasure)
        if not found:
            return []
        mark = exact_mark(self._hasher, triplet)
        return [erasure for erasure in dict.fromkeys(found) if not erasure.exempts(mark)]

    def _restates(self, erasure: Erasure, triplet: Triplet, mentions: Sequence[Mention]) -> bool:
        marks, hasher = erasure.marks, self._hasher
        if marks.opposites & side_marks(hasher, wordings.sides(triplet.relation)):
            return False
        same_relation = wording_mark(hasher, triplet.relation) in marks.wordings
        value = value_marks(hasher, value_keys(triplet.object))
        for mention in mentions:
            if mention.field == "subject" and mention.whole:
                dates = value_marks(hasher, (key for key in quantities_in(triplet.object) if key.startswith("date:")))
                if (same_relation and (value & marks.values or not marks.values)) or (
                    value | dates
                ) & marks.telling_values:
                    return True
            elif mention.field == "subject":
                if value & marks.telling_values and not set(answer_words(triplet.subject)) & lexicon.RELATIVES:
                    return True
            elif mention.whole and same_relation and value_marks(hasher, value_keys(triplet.subject)) & marks.values:
                return True
        return False

    def _withdrawing(self, source: str) -> list[Erasure]:
        return [erasure for erasure in self._marking(source) if erasure.receipt.kind == "source"]

    def _marking(self, source: str) -> list[Erasure]:
        return self._counted(self._history.by_mark.get(source_mark(self._hasher, source), ()))

    def naming(self, text: str, field: Field = "subject") -> list[Erasure]:
        """The erased entities that a name or a label mentions."""
        named = self._named(self._history.matcher.in_text(text, field), {field: text})
        return [erasure for erasure in named if erasure.receipt.kind == "entity"]

    def erasing_label(self, source: str) -> list[Erasure]:
        """The erasures that a source label goes against: it was forgotten, or it names someone who was."""
        return [*self._marking(source), *self.naming(source, "source")] if source else []

    def erased_labels(self, triplet: Triplet, sources: Iterable[str]) -> dict[str, list[Erasure]]:
        """The labels of a stored row that go against an erasure, and that no reviewer has kept."""
        against = {source: erasures for source in sources if (erasures := self.erasing_label(source))}
        mark = exact_mark(self._hasher, triplet) if against else ""
        return {source: erasures for source, erasures in against.items() if any(mark not in e.kept for e in erasures)}
