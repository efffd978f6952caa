"""The part of a plan that reads whole documents."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import partial

from forgetdb.collections.protocol import Collections
from forgetdb.data.reasons import Reason
from forgetdb.data.records import Record, TextRecord, only_texts
from forgetdb.frozen.format1 import Digest, clear
from forgetdb.frozen.format2 import END_WORDS, document_key
from forgetdb.identity.sources import Found, sources_of
from forgetdb.planning.document_rule import ABOUT, document_group, follow, runs_in
from forgetdb.planning.judge import judge_document, names_its_document
from forgetdb.planning.rulings import Ruling, Rulings, removed
from forgetdb.planning.text_rule import Followed, Subject
from forgetdb.text.copies import Copies, is_distinct
from forgetdb.text.sentences import is_label
from forgetdb.text.spellings import run_words

_BESIDE = 200


class Texts:
    """The documents in which some sentence may mention the target, each followed from end to end."""

    def __init__(self, collections: Collections, found: Found, subject: Subject, digest: Digest) -> None:
        self._collections, self._digest = collections, digest
        self._follow = partial(follow, found=found, subject=subject, digest=digest)
        # A given name and a surname in two cells are each no more than a short name.
        halves = (r for r in only_texts(found) if is_label(r.text) and subject.short_names.in_record(r))
        documents = collections.texts([*filter(found.get, found), *halves])
        self._documents = {key: self._follow(sentences) for key, sentences in documents.items()}

    def homes(self) -> set[str]:
        """The sources whose whole text is one document, in which the target is named in full."""
        cut = (d.sentences[0] for d in self._documents.values() if any(each.removes for each in d.rulings.values()))
        return {s for first in cut for s in sources_of(first) if document_key(self._digest, s) == first.document}

    def mentions_in_context(self) -> Found:
        return {
            record: each for document in self._documents.values() for record, each in document.as_mentions().items()
        }

    def judged(self, alone: Rulings, *, of_entity: bool) -> Rulings:
        """Rules on every document that is involved, given how each record was ruled `alone`."""
        titles = [record for record in only_texts(alone) if of_entity and names_its_document(record, alone[record])]
        self._read(titles, self._follow)
        by_document: dict[str, Rulings] = defaultdict(dict)
        for record, ruling in alone.items():
            by_document[record.document][record] = ruling

        def judged_with(copies: Copies) -> Rulings:
            rulings = dict(alone)
            for key, document in self._documents.items():
                repeated = list(copies.among([sentence.text for sentence in document.sentences]))
                rulings |= judge_document(document, by_document[key], repeated, of_entity=of_entity)
            return rulings

        # What is cut from one document may stand in another, with no name near it.
        return judged_with(self._read_copies_of(judged_with(Copies(clear))))

    def _read(self, records: Iterable[TextRecord], reading: Callable[[Sequence[TextRecord]], Followed]) -> None:
        """Adds these records' documents. A huge one is read in pieces, so it may be known and still lack them."""
        known = {sentence for document in self._documents.values() for sentence in document.sentences}
        unread = [r for r in records if r.document not in self._documents or (r.holder and r not in known)]
        keys = self._documents.keys() & {record.document for record in unread}
        beside = (sentence for key in keys for sentence in self._documents[key].sentences)
        for key, sentences in self._collections.texts([*unread, *beside]).items():
            self._documents[key] = (
                self._documents[key]._replace(sentences=sentences) if key in keys else reading(sentences)
            )

    def _read_copies_of(self, rulings: Rulings) -> Copies:
        cut = dict.fromkeys(only_texts(removed(rulings)))
        copies, queries = Copies(clear, runs_in(clear, rulings), (record.text for record in cut)), []
        for record in cut:
            words = run_words(record.text)
            if rulings[record].reason in ABOUT and len(words) > 2:
                queries += [words[:END_WORDS], words[-END_WORDS:]]
            elif is_distinct(words):
                queries.append(words)
        near = only_texts(self._collections.candidates(queries, texts_only=True))
        hit = (near[place] for copy in copies.among([record.text for record in near]) for place in copy.places)
        self._read((record for record in hit if record not in cut), Followed)
        return copies

    def in_context(self, rulings: Rulings) -> Rulings:
        """Gives each document's doubts one group, and marks each cut within the text around it."""
        doubts: Rulings = {
            record: ruling._replace(group=document_group(self._digest, record))
            for record, ruling in rulings.items()
            if record.document and ruling.decision == "review"
            if not (record.holder and ruling.reason in (Reason.LINKED_RECORD, Reason.RECORD_NAME))
        }
        return with_surroundings(rulings | doubts, (document.sentences for document in self._documents.values()))

    def considered(self, rulings: Rulings, found: Found) -> Found:
        """What was put to the judge, and the sentences that have the very words of one cut from their document."""
        cut = {(record.text, record.document) for record in only_texts(removed(rulings))}
        sentences = (sentence for document in self._documents.values() for sentence in document.sentences)
        considered: Found = {sentence: [] for sentence in sentences if (sentence.text, sentence.document) in cut}
        considered |= found
        for document in self._documents.values():
            considered.update(document.mentions.items())
        return considered


def with_surroundings(rulings: Rulings, documents: Iterable[Sequence[TextRecord]], reach: int = 1) -> Rulings:
    """Shows each cut or doubt in its place: after `reach` sentences, and before one."""
    shown: dict[Record, Ruling] = {}
    for every in documents:
        sentences = [sentence for sentence in every if not sentence.is_echo]
        for place, sentence in enumerate(sentences):
            if (ruling := rulings.get(sentence)) and ruling.may_remove:
                before = " ".join(each.text[-_BESIDE:] for each in sentences[max(place - reach, 0) : place])
                after = sentences[place + 1].text[:_BESIDE] if place + 1 < len(sentences) else ""
                marked = sentence.text
                for start, end in sorted(ruling.cuts or [(0, len(marked))], reverse=True):
                    marked = f"{marked[:start]}[[{marked[start:end]}]]{marked[end:]}"
                shown[sentence] = ruling._replace(context=(f"{before} {marked} {after}".strip(),))
    return rulings | shown
