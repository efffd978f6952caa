"""Suppression for a whole text, in which a sentence may be about someone whom only another sentence names."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from forgetdb.collections.graph import Graph
from forgetdb.data.reasons import Reason
from forgetdb.data.records import Record, TextRecord
from forgetdb.frozen.format1 import exact_mark
from forgetdb.frozen.format2 import document_key
from forgetdb.identity.claims import spellings_of
from forgetdb.ledger.history import Doubt, Erasure, History
from forgetdb.ledger.suppression import Objections, Suppression
from forgetdb.planning.document_rule import (
    BY_MENTION,
    SentenceRulings,
    document_group,
    follow,
    judge_copies,
    offered_whole,
)
from forgetdb.planning.entity_rule import as_mentions_in_context, strictest
from forgetdb.planning.rulings import Ruling, Rulings
from forgetdb.planning.tables.cuts import across_overlaps, within_rows
from forgetdb.planning.text_rule import Subject
from forgetdb.structure.outline import Outline
from forgetdb.text.copies import Copy
from forgetdb.text.mentions import Matcher, Mention
from forgetdb.text.readings import Certainty


class Screen:
    def __init__(self, history: History, graph: Graph) -> None:
        self._history, self._hasher = history, history.hasher
        self.suppression = Suppression(history, graph)

    def objections(self, records: Sequence[TextRecord]) -> dict[Record, Objections]:
        """`records` are one document's, in order."""
        if not self._history.erasures or not records:
            return {}
        found = defaultdict(dict, self.suppression.objections(records))
        sentences = [record for record in records if not record.is_details]
        named: dict[Erasure, dict[Record, list[Mention]]] = defaultdict(dict)
        for record in records:
            for erasure, mentions in self.suppression.mentions_by_erasure(record).items():
                named[erasure][record] = mentions
        naming = {e for e in named if any(m.certainty == Certainty.CERTAIN for each in named[e].values() for m in each)}
        outline = Outline(sentences)
        naming |= self._claimed(outline)
        # A cell for surnames is judged with the cell beside it.
        for half in (outline.units[p].whole for c in outline.claims() if len(c.spans) > 1 for p in outline.bearing(c)):
            found[half] = {e: ruling for e, ruling in found[half].items() if ruling.reason is not Reason.PARTIAL_NAME}
        titled = {erasure for label in records[0].sources for erasure in self.suppression.hiding(label)}
        titled |= {
            erasure for erasure in naming if any(r.is_details and not r.part and r in named[erasure] for r in records)
        }
        judged = [(e, self._followed(e, sentences, named[e], titled=e in titled)) for e in naming | titled]
        for erasure, rulings in judged:
            for record in (r for r, ruling in rulings.items() if ruling.decision != "keep" and erasure in found[r]):
                if found[record][erasure].reason in BY_MENTION:
                    del found[record][erasure]
        copied = ((e, self._unspared(e, rulings)) for e, rulings in self._copied(sentences, naming))
        for erasure, rulings in (*judged, *copied, *self._undecided(sentences)):
            self._object(found, erasure, rulings)
        rows: dict[str, list[TextRecord]] = defaultdict(list)
        for record in records if records[0].part else ():
            rows[record.part.row if record.part else ""].append(record)
        for erasure in {erasure for objections in found.values() for erasure in objections} if rows else ():
            own: Rulings = {
                record: objections[erasure] for record, objections in found.items() if erasure in objections
            }
            own |= across_overlaps(sentences, own)
            own |= within_rows(rows.values(), own, of_entity=erasure.receipt.kind == "entity")
            self._object(found, erasure, own)
        group = document_group(self._hasher, records[0])
        return {
            record: {erasure: ruling._replace(group=group) for erasure, ruling in objections.items()}
            for record, objections in found.items()
            if objections
        }

    def _claimed(self, outline: Outline) -> set[Erasure]:
        """The erasures whose name a block bears, perhaps in two cells."""
        names = {text for claim in outline.claims() for text in spellings_of(claim) if text}
        found = (self.suppression.mentions_by_erasure(replace(outline.units[0].whole, text=name)) for name in names)
        return {e for named in found for e in named if any(m.certainty == Certainty.CERTAIN for m in named[e])}

    def _object(self, found: dict[Record, Objections], erasure: Erasure, rulings: Mapping[Any, Ruling]) -> None:
        for record, ruling in rulings.items():
            mark = exact_mark(self._hasher, record.content)
            is_spared = mark in erasure.spared and ruling.reason in (Reason.COPY, Reason.WHOLE_DOCUMENT)
            if ruling.decision != "keep" and mark not in erasure.kept and not is_spared:
                found[record][erasure] = strictest(found[record].get(erasure), ruling) or ruling

    def _unspared(self, erasure: Erasure, rulings: SentenceRulings) -> SentenceRulings:
        """The same words may stand twice in a document, once of someone else. Then only the context tells."""
        return {r: ruling for r, ruling in rulings.items() if exact_mark(self._hasher, r.content) not in erasure.spared}

    def _followed(
        self, erasure: Erasure, sentences: Sequence[TextRecord], named: dict[Record, list[Mention]], *, titled: bool
    ) -> SentenceRulings:
        flags, short_names = erasure.marks.flags, Matcher(erasure.marks.short_names, self._hasher)
        # Format 1 does not say whether the target was a person.
        subject = Subject(
            short_names,
            "a person" in flags,
            "no person" not in flags,
            lambda record: self.suppression.mentions_by_erasure(record).get(erasure, []),
        )
        rulings, _ = follow(sentences, named, subject, self._hasher)
        if erasure.receipt.kind == "entity":
            return rulings | offered_whole(sentences, rulings, titled=titled)
        stating = (
            (
                record,
                self.suppression.judge_fact(
                    erasure, record, as_mentions_in_context(record, ruling, named.get(record, []))
                ),
            )
            for record, ruling in rulings.items()
        )
        return {record: ruling for record, ruling in stating if ruling}

    def _copied(self, sentences: Sequence[TextRecord], naming: set[Erasure]) -> list[tuple[Erasure, SentenceRulings]]:
        copies: dict[Erasure, list[Copy]] = defaultdict(list)
        for copy in self._history.copies.among([sentence.text for sentence in sentences]):
            for erasure in self._history.by_run[copy.run]:
                if not erasure.receipt.lifted:
                    copies[erasure].append(copy)
        named = {erasure.receipt.id for erasure in naming}
        # Text that is appended to a source goes on with that source's document.
        documents = {
            key for s in sentences[:1] for key in (s.document, *(document_key(self._hasher, x) for x in s.sources if x))
        }
        return [
            (
                erasure,
                judge_copies(
                    sentences,
                    found,
                    # A reviewer's cuts hold in any text that names the person they were made for.
                    is_same=not documents.isdisjoint(erasure.marks.documents)
                    or (erasure.follows_up and not named.isdisjoint(erasure.parents)),
                    names_them=erasure in naming,
                ),
            )
            for erasure, found in copies.items()
        ]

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
        mark = exact_mark(self._hasher, record.content)
        return [e for e, doubt in self._doubts.get(mark, ()) if doubt.ref == record.id and mark not in e.kept]

    def _undecided(self, sentences: Sequence[TextRecord]) -> list[tuple[Erasure, SentenceRulings]]:
        """Storing a document anew must not close its review."""
        return [
            (erasure, {sentence: Ruling("review", Reason[doubt.reason])})
            for sentence in (sentences if self._doubts else ())
            for erasure, doubt in self._doubts.get(exact_mark(self._hasher, sentence.content), ())
        ]
