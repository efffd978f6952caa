"""The part of a plan that reads whole documents."""

from collections.abc import Iterable, Mapping, Sequence

from forgetdb.collections.protocol import Collections
from forgetdb.data.reasons import Reason
from forgetdb.data.records import Record, TextRecord
from forgetdb.frozen.format1 import Digest, clear
from forgetdb.frozen.format2 import END_WORDS, document_key, group_id, run_words
from forgetdb.identity.profiles import bearing
from forgetdb.identity.sources import Found, sources_of
from forgetdb.planning.document_rule import (
    ABOUT,
    BY_MENTION,
    document_group,
    follow,
    judge_copies,
    offered_whole,
    runs_in,
)
from forgetdb.planning.entity_rule import as_mentions_in_context, strictest
from forgetdb.planning.rulings import Ruling, Rulings
from forgetdb.planning.tables.cuts import across_overlaps, in_rows, is_half_a_name, owned_through_profiles, within_rows
from forgetdb.planning.text_rule import Subject
from forgetdb.text.copies import Copies, is_distinct
from forgetdb.text.sentences import is_label

_BESIDE = 200


class Texts:
    """The documents in which some sentence may mention the target, each followed from end to end."""

    def __init__(self, collections: Collections, found: Found, subject: Subject, digest: Digest) -> None:
        self._collections, self._digest = collections, digest
        # A given name and a surname in two cells are each no more than a short name.
        halves = (
            r for r in found if isinstance(r, TextRecord) and is_label(r.text) and subject.short_names.in_record(r)
        )
        self._documents = collections.texts([*filter(found.get, found), *halves])
        self.followed: Rulings = {}
        self.mentions: Found = {}
        self.homes: set[str] = set()
        for sentences in self._documents.values():
            rulings, mentions = follow(sentences, found, subject, digest)
            self.followed.update(rulings.items())
            self.mentions.update(mentions.items())
            if any(ruling.removes for ruling in rulings.values()):
                first = sentences[0]
                self.homes.update(s for s in sources_of(first) if document_key(digest, s) == first.document)

    def _read(self, records: Iterable[TextRecord]) -> None:
        """A huge source's rows are read one by one, so its document may be known and still lack these."""
        known = {sentence for sentences in self._documents.values() for sentence in sentences}
        unread = [r for r in records if r.document not in self._documents or (r.part and r not in known)]
        beside = (s for key in {record.document for record in unread} for s in self._documents.get(key, ()))
        self._documents |= self._collections.texts([*unread, *beside])

    def about(self) -> Found:
        """The mentions of each sentence, counting those by pronoun and by speaker."""
        return {r: as_mentions_in_context(r, ruling, self.mentions.get(r, [])) for r, ruling in self.followed.items()}

    def of_entity(self, rulings: Rulings) -> Rulings:
        """`rulings` are of each record by itself. Owners and labels stand; names are read again in context."""
        found = dict(rulings)
        for record, ruling in self.followed.items():
            now = rulings.get(record)
            by_name = now and not now.labels and now.reason in BY_MENTION
            found[record] = _over(now, ruling if by_name else strictest(now, ruling) or ruling)
        titles = [r for r, ruling in rulings.items() if isinstance(r, TextRecord) and _names_its_document(r, ruling)]
        self._read(titles)
        titled = {record.document for record in titles}
        for key, sentences in self._documents.items():
            own = {s: found[s] for s in sentences if s in found and not found[s].labels}
            for sentence, ruling in offered_whole(sentences, own, titled=key in titled).items():
                found[sentence] = _over(found.get(sentence), ruling)
        return found

    def with_copies(self, rulings: Rulings) -> Rulings:
        """Overlapping chunks and quoted replies hold the same sentences, perhaps with no name near them."""
        cut = {r: ruling for r, ruling in rulings.items() if isinstance(r, TextRecord) and ruling.removes}
        copies, queries = Copies(clear, runs_in(clear, dict(cut.items())), (record.text for record in cut)), []
        for record, ruling in cut.items():
            words = run_words(record.text)
            if ruling.reason in ABOUT and len(words) > 2:
                queries += [words[:END_WORDS], words[-END_WORDS:]]
            elif is_distinct(words):
                queries.append(words)
        near = [r for r in self._collections.candidates(queries, texts_only=True) if isinstance(r, TextRecord)]
        hit = (near[place] for copy in copies.among([record.text for record in near]) for place in copy.places)
        self._read(record for record in hit if record not in cut)
        naming = {record.document for record, ruling in cut.items() if ruling.reason in ABOUT}
        found = dict(rulings)
        for key, sentences in self._documents.items() if cut else ():
            among = list(copies.among([sentence.text for sentence in sentences]))
            distinct = [copy for copy in among if copy.is_distinct or key not in naming]
            for record, ruling in judge_copies(sentences, distinct, is_same=False, names_them=key in naming).items():
                now = found.get(record)
                found[record] = _over(now, strictest(now, ruling) or ruling)
        return found

    def through_rows(self, rulings: Rulings, names: Sequence[str], *, of_entity: bool) -> Rulings:
        """What follows for the other records of an attached table's rows, and for the chunks that overlap them."""
        found = dict(rulings)

        def adopt(more: Rulings) -> None:
            found.update({record: _over(found.get(record), ruling) for record, ruling in more.items()})

        for sentences in self._documents.values():
            adopt(across_overlaps(sentences, found))
        rows = self._collections.whole_rows(in_rows(found))
        adopt(within_rows((row.records for row in rows), found, of_entity=of_entity))
        adopt({r: Ruling("keep", Reason.OTHER_NAME) for r in in_rows(found) if is_half_a_name(r, found[r])})
        # A name that stands in two columns is in no one record.
        profiles = bearing(self._collections, names) if of_entity and self._collections.has_profiles else ()
        split = [
            r
            for profile in profiles
            if not any(r in found and found[r].removes for r in profile.records)
            for r in profile.records
        ]
        adopt({record: self._linked(record, Reason.RECORD_NAME) for record in split})
        for record in owned_through_profiles(self._collections, found) if of_entity else ():
            if record not in found or found[record].decision == "keep":
                adopt({record: self._linked(record, Reason.LINKED_RECORD)})
        return found

    def _linked(self, record: Record, reason: Reason) -> Ruling:
        return Ruling("review", reason, group=group_id(self._digest, "record", record.owners[0]))

    def in_context(self, rulings: Rulings) -> Rulings:
        """One group for each document, and each cut marked within the text around it."""
        shown: Rulings = {
            record: ruling._replace(group=document_group(self._digest, record))
            for record, ruling in rulings.items()
            if isinstance(record, TextRecord) and record.document and ruling.decision == "review"
            if not (record.part and ruling.reason in (Reason.LINKED_RECORD, Reason.RECORD_NAME))
        }
        return with_surroundings(rulings | shown, self._documents)

    def uncut_duplicates(self, rulings: Rulings) -> Found:
        """Sentences that stay, and have the very words of one that is cut from their document."""
        cut = {(r.text, r.document) for r, ruling in rulings.items() if isinstance(r, TextRecord) and ruling.removes}
        return {s: [] for sentences in self._documents.values() for s in sentences if (s.text, s.document) in cut}


def _names_its_document(record: TextRecord, ruling: Ruling) -> bool:
    in_label = ruling.naming_labels or ruling.reason is Reason.SOURCE_NAMES
    return bool(in_label) or (record.is_details and ruling.removes and not record.part)


def _over(now: Ruling | None, ruling: Ruling) -> Ruling:
    """`ruling` in the place of `now`, whose labels still go."""
    if not now or ruling is now:
        return ruling
    hidden = now.labels if now.reason is Reason.SOURCE_NAMES else now.naming_labels
    return now if now.labels and ruling.decision == "keep" else ruling._replace(naming_labels=hidden)


def with_surroundings(rulings: Rulings, documents: Mapping[str, Sequence[TextRecord]]) -> Rulings:
    shown: dict[Record, Ruling] = {}
    for every in documents.values():
        sentences = [sentence for sentence in every if not (sentence.part and sentence.part.is_echo)]
        for place, sentence in enumerate(sentences):
            if (ruling := rulings.get(sentence)) and ruling.decision != "keep" and not ruling.labels:
                before = sentences[place - 1].text[-_BESIDE:] if place else ""
                after = sentences[place + 1].text[:_BESIDE] if place + 1 < len(sentences) else ""
                marked = sentence.text
                for start, end in sorted(ruling.cuts or [(0, len(marked))], reverse=True):
                    marked = f"{marked[:start]}[[{marked[start:end]}]]{marked[end:]}"
                shown[sentence] = ruling._replace(context=(f"{before} {marked} {after}".strip(),))
    return rulings | shown
