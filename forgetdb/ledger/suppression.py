"""Recognises, from the hashes alone, text that would restore what was erased."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import product

from forgetdb.closure.view import NameView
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
from forgetdb.names.mentions import Grade, Matcher, Mention, is_cased
from forgetdb.names.values import answer_words, quantities_in, value_keys
from forgetdb.records import NO_SOURCE, Kind, Triplet


class Suppression:
    """Erasures that were lifted are passed over, unless `lifted` is set."""

    def __init__(self, history: History, *, lifted: bool = False) -> None:
        self._history = history
        self._hasher = history.hasher
        self._lifted = lifted
        self._declared: dict[Kind, dict[str, tuple[str, ...]]] = {"entity": {}, "relation": {}}
        # Subjects and relations recur within a batch.
        self._mentions_in = cache(history.matcher.in_text)

    def begin_batch(self, names: NameView, triplets: Sequence[Triplet]) -> None:
        """Call before asking about these rows."""
        self._mentions_in.cache_clear()
        if self._history.has_facts:
            texts: dict[Kind, set[str]] = {
                "entity": {text for triplet in triplets for text in (triplet.subject, triplet.object)},
                "relation": {triplet.relation for triplet in triplets},
            }
            for kind, asked in texts.items():
                self._declared[kind] = {
                    text: to.names for text, to in names.referents(kind, asked).items() if to.declared
                }

    def _counted(self, erasures: Iterable[Erasure]) -> list[Erasure]:
        return [erasure for erasure in erasures if self._lifted or not erasure.receipt.lifted]

    def _named(self, mentions: Iterable[Mention], text_of: dict[Field, str]) -> dict[Erasure, list[Mention]]:
        named: dict[Erasure, list[Mention]] = defaultdict(list)
        # A long text may repeat the name, and one mention in each field is enough.
        for mention in {(m.field, m.pattern): m for m in mentions if m.grade >= Grade.RESPELLED}.values():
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
        if all(sources) and all(withdrawn := [self._withdrawing(source) for source in sources]):
            found += [erasure for erasures in withdrawn for erasure in erasures]
        fields: dict[Field, str] = {
            "subject": triplet.subject,
            "relation": triplet.relation,
            "object": triplet.object,
        }
        cased = is_cased(triplet)
        in_row = [mention for field, text in fields.items() for mention in self._mentions_in(text, field, cased=cased)]
        for erasure, mentions in self._named(in_row, fields).items() if in_row else ():
            if erasure.receipt.kind == "entity" or any(self._restates(erasure, triplet, m) for m in mentions):
                found.append(erasure)
        if any(self._declared.values()):
            found += self._restated_through_aliases(triplet)
        if not found:
            return []
        mark = exact_mark(self._hasher, triplet)
        return [erasure for erasure in dict.fromkeys(found) if not erasure.exempts(mark)]

    def _restated_through_aliases(self, triplet: Triplet) -> Iterator[Erasure]:
        """An alias declared after a fact was forgotten must not become a way back in."""
        entities, relations = self._declared["entity"], self._declared["relation"]
        for subject in entities.get(triplet.subject, (triplet.subject,)):
            for erasure in self._counted(self._history.by_mark.get(name_mark(self._hasher, subject), ())):
                spellings = product(
                    relations.get(triplet.relation, (triplet.relation,)),
                    entities.get(triplet.object, (triplet.object,)),
                )
                if erasure.receipt.kind == "fact" and any(self._own_restates(erasure, *pair) for pair in spellings):
                    yield erasure

    def _own_restates(self, erasure: Erasure, relation: str, text: str) -> bool:
        """Whether one of the entity's own rows gives the forgotten value."""
        marks, hasher = erasure.marks, self._hasher
        sides = side_marks(hasher, wordings.sides(relation))
        if sides & marks.opposites:
            return False
        value = value_marks(hasher, value_keys(text))
        dates = value_marks(hasher, (key for key in quantities_in(text) if key.startswith("date:")))
        if (value | dates) & marks.telling_values or (value & marks.values and sides & marks.sides):
            return True
        if wording_mark(hasher, relation) not in marks.wordings:
            return False
        within = Matcher(marks.value_patterns, hasher).in_text(text.replace("(", ";"), "object")
        return not marks.values or bool(value & marks.values) or any(m.grade >= Grade.RESPELLED for m in within)

    def _restates(self, erasure: Erasure, triplet: Triplet, mention: Mention) -> bool:
        marks, hasher = erasure.marks, self._hasher
        if mention.field == "subject" and mention.whole:
            return self._own_restates(erasure, triplet.relation, triplet.object)
        if marks.opposites & side_marks(hasher, wordings.sides(triplet.relation)):
            return False
        if mention.field == "subject":
            relative = set(answer_words(triplet.subject)) & lexicon.RELATIVES
            return not relative and bool(value_marks(hasher, value_keys(triplet.object)) & marks.telling_values)
        mirrored = name_mark(hasher, triplet.relation) in marks.as_worded and not wordings.is_symmetric(
            triplet.relation
        )
        inverse = mention.whole and not mirrored and wording_mark(hasher, triplet.relation) in marks.wordings
        return inverse and bool(value_marks(hasher, value_keys(triplet.subject)) & marks.values)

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
