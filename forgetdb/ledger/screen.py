"""Puts a whole document to the judge, since a sentence may be about someone whom only another one names."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from forgetdb.collections.graph import Graph
from forgetdb.data.reasons import Reason
from forgetdb.data.records import Record, TextRecord
from forgetdb.frozen.format1 import exact_mark
from forgetdb.frozen.format2 import document_key
from forgetdb.identity.claims import spellings_of
from forgetdb.identity.sources import Found
from forgetdb.ledger.history import Doubt, Erasure, History
from forgetdb.ledger.suppression import Objections, Suppression
from forgetdb.planning.document_rule import document_group, follow
from forgetdb.planning.entity_rule import strictest
from forgetdb.planning.judge import in_place_of, judge_document
from forgetdb.planning.rulings import Ruling, Rulings
from forgetdb.planning.text_rule import Followed, Subject
from forgetdb.prose.model import shipped
from forgetdb.structure.outline import Outline
from forgetdb.text.copies import Copy
from forgetdb.text.mentions import Matcher, names_surely


class Screen:
    def __init__(self, history: History, graph: Graph) -> None:
        self._history, self._hasher = history, history.hasher
        self.suppression = Suppression(history, graph)

    def objections(self, records: Sequence[TextRecord]) -> dict[Record, Objections]:
        """Judges one document's records, which are given in order."""
        if not self._history.erasures or not records:
            return {}
        sentences = [record for record in records if not record.is_details]
        alone, named = self._alone(records), defaultdict[Erasure, Found](dict)
        for text in records:
            for erasure, mentions in self.suppression.mentions_in(text).items():
                named[erasure][text] = mentions
        naming = {erasure for erasure in named if any(map(names_surely, named[erasure].values()))}
        naming |= self._claimed(Outline(sentences))
        followed = naming | {e for e in alone if e in named or any(ruling.labels for ruling in alone[e].values())}
        copies = self._copies_in(sentences)

        found: dict[Record, Objections] = defaultdict(dict)
        for erasure in sorted({*alone, *followed, *copies}, key=lambda erasure: erasure.receipt.position):
            document = self._follow(erasure, sentences, named[erasure]) if erasure in followed else Followed(sentences)
            rulings = alone[erasure] if erasure.is_of_entity else self._with_facts(erasure, document, alone[erasure])
            was_cut = bool(copies[erasure]) and self._was_cut(erasure, sentences[0], naming)
            judged = judge_document(document, rulings, copies[erasure], of_entity=erasure.is_of_entity, was_cut=was_cut)
            for record, ruling in judged.items():
                if ruling.may_remove and not erasure.overrules(self._mark(record), ruling):
                    found[record][erasure] = ruling
        # Neither storing a document anew, nor a model that is surer now, may close a review.
        for sentence in sentences if self._doubts else ():
            for erasure, doubt in self._doubts.get(self._mark(sentence), ()):
                now = found.get(sentence, {}).get(erasure)
                if doubt.mark not in erasure.kept and (not now or now.probability):
                    found[sentence][erasure] = Ruling("review", Reason[doubt.reason], probability=doubt.probability)
        group = document_group(self._hasher, records[0])
        return {record: {e: ruling._replace(group=group) for e, ruling in found[record].items()} for record in found}

    def _mark(self, record: Record) -> str:
        return exact_mark(self._hasher, record.content)

    def _alone(self, records: Sequence[TextRecord]) -> dict[Erasure, Rulings]:
        """Each erasure's rulings on the records by themselves, and on a source label that names its target."""
        alone: dict[Erasure, Rulings] = defaultdict(dict)
        for label in records[0].sources:
            for erasure in self.suppression.hiding(label):
                alone[erasure] = dict.fromkeys(records, Ruling("delete", Reason.SOURCE_NAMES, (label,)))
        for record, objections in self.suppression.objections(records).items():
            for erasure, ruling in objections.items():
                alone[erasure][record] = in_place_of(alone[erasure].get(record), ruling)
        return alone

    def _claimed(self, outline: Outline) -> set[Erasure]:
        """The erasures whose name a block bears, perhaps in two cells."""
        names = {text for claim in outline.claims() for text in spellings_of(claim) if text}
        found = (self.suppression.mentions_in(replace(outline.units[0].whole, text=name)) for name in names)
        return {erasure for named in found for erasure in named if names_surely(named[erasure])}

    def _follow(self, erasure: Erasure, sentences: Sequence[TextRecord], named: Found) -> Followed:
        flags = erasure.marks.flags  # format 1 does not say whether the target was a person
        # What the plan kept in a document is not for another model to cut.
        only_asks = erasure.receipt.prose_model != shipped().version and self._was_cut(erasure, sentences[0], set())
        subject = Subject(
            Matcher(erasure.marks.short_names, self._hasher),
            "a person" in flags,
            "no person" not in flags,
            lambda record: self.suppression.mentions_in(record).get(erasure, []),
            1 if only_asks else erasure.cut_from,
            erasure.review_from,
        )
        return follow(sentences, named, subject, self._hasher)

    def _with_facts(self, erasure: Erasure, document: Followed, alone: Rulings) -> Rulings:
        """Adds the sentences that state a forgotten fact without the name."""
        rulings = dict(alone)
        for sentence, mentions in document.as_mentions().items() if erasure.receipt.kind == "fact" else ():
            if ruling := strictest(alone.get(sentence), self.suppression.judge_fact(erasure, sentence, mentions)):
                rulings[sentence] = ruling
        return rulings

    def _copies_in(self, sentences: Sequence[TextRecord]) -> dict[Erasure, list[Copy]]:
        """Finds erased sentences. A plan may have kept the same words, where they were about someone else."""
        copies: dict[Erasure, list[Copy]] = defaultdict(list)
        for copy in self._history.copies.among([sentence.text for sentence in sentences]):
            marks = {self._mark(sentences[place]) for place in copy.places}
            for erasure in self._history.by_run[copy.run]:
                if not erasure.receipt.lifted and not marks <= erasure.spared:
                    copies[erasure].append(copy)
        return copies

    def _was_cut(self, erasure: Erasure, first: TextRecord, naming: set[Erasure]) -> bool:
        """Whether the erasure cut this very document. Text that is appended to a source goes on with that source's."""
        keys = {first.document, *(document_key(self._hasher, source) for source in first.sources if source)}
        # A reviewer's cuts hold in any text that names the person they were made for.
        is_for_them = erasure.follows_up and any(named.receipt.id in erasure.parents for named in naming)
        return is_for_them or not keys.isdisjoint(erasure.marks.documents)

    @cached_property
    def _doubts(self) -> dict[str, list[tuple[Erasure, Doubt]]]:
        by_mark = defaultdict(list)
        for erasure in self._history.in_force():
            for doubt in erasure.doubts.values():
                if isinstance(doubt.ref, str) and not doubt.labels:
                    by_mark[doubt.mark].append((erasure, doubt))
        return by_mark

    def awaiting(self, record: TextRecord) -> list[Erasure]:
        """The erasures that wait for a decision on a stored record."""
        mark = self._mark(record)
        return [e for e, doubt in self._doubts.get(mark, ()) if doubt.ref == record.id and mark not in e.kept]
