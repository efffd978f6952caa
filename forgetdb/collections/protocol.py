"""What planning, the audit, the ledger and `verify` know of a place where records live."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime

from forgetdb.collections.actions import Action
from forgetdb.data.records import Record, Ref, TextRecord, only_texts


class Collection(ABC):
    """A place where one namespace's records live, seen within one transaction.

    It offers its records (`scan`), carries out intents (`apply`), and says what it would serve (`probe`). The other
    methods have defaults. Searches may return more than was asked for, and never less.
    """

    name: str
    """The ids of its records are this name, a colon and a key. Triplets alone have integers."""
    tables: Sequence[str] = ()
    """Those in forgetdb's schema that a scrub must rewrite."""
    has_text = True
    """Whether its records are sentences and values, which can be copied and searched for."""

    @abstractmethod
    def scan(self) -> Iterator[Record]:
        """Reads every record, with no help from an index."""

    @abstractmethod
    def apply(self, actions: Sequence[Action]) -> None:
        """Make each intent true, in whatever way the storage needs."""

    @abstractmethod
    def probe(self, question: str) -> Sequence[Record]:
        """Returns what the application's own retrieval would."""

    def written_since(self, mark: int) -> Iterator[Record]:
        """Reads the records that a transaction no older than `mark` has written."""
        return self.scan()

    def get(self, refs: Iterable[Ref]) -> Sequence[Record]:
        wanted = set(refs)
        return [record for record in self.scan() if record.id in wanted]

    def candidates(self, queries: Iterable[Iterable[str]]) -> Sequence[Record]:
        """The records that have every index term of some query."""
        return list(self.scan())

    def containing(self, needles: Sequence[Sequence[str]]) -> Sequence[Record]:
        """The records whose letters hold the pieces of some needle in order. It must not rest on `candidates`."""
        return list(self.scan())

    def successors(self, vanished: Mapping[Ref, Sequence[str]]) -> Mapping[Ref, Sequence[Record]]:
        """Finds what may have taken the place of each record, given what stood beside it."""
        return {}

    def stored_before(self, moment: datetime, refs: Iterable[Ref]) -> set[Ref]:
        return set()

    def texts(self, records: Sequence[TextRecord]) -> Iterable[TextRecord]:
        """The sentences of these records' documents, each document's in order."""
        keys = {record.document for record in records}
        return (record for record in only_texts(self.scan()) if record.document in keys and not record.is_details)

    def probe_for(self, records: Sequence[TextRecord]) -> Sequence[Sequence[Record]]:
        """Returns what is retrieved when each record is asked for in its own words."""
        return [self.probe(record.text) for record in records]

    def make_findable(self, refs: Iterable[Ref]) -> None:
        """Do any work that was put off and that `probe` needs, such as embedding."""
        return

    def stale(self, refs: Iterable[Ref]) -> Sequence[str]:
        """Lists whatever was derived from these records' old text and was not made again, such as a vector."""
        return ()

    def recognises(self, ref: Ref) -> bool:
        """Whether an id is of one of this collection's records."""
        return isinstance(ref, str) and ref.partition(":")[0] == self.name


class Collections:
    """All of a namespace's collections, asked as one."""

    def __init__(self, *members: Collection) -> None:
        self.members = members

    def scan(self, since: int | None = None) -> Iterator[Record]:
        for member in self.members:
            yield from member.scan() if since is None else member.written_since(since)

    def get(self, refs: Iterable[Ref]) -> list[Record]:
        return [record for member, own in self._by_member(refs) for record in member.get(own)]

    def candidates(self, queries: Iterable[Iterable[str]], *, texts_only: bool = False) -> list[Record]:
        asked, members = list(queries), self._with_text() if texts_only else self.members
        return [record for member in members for record in member.candidates(asked)] if asked else []

    def containing(self, needles: Sequence[Sequence[str]]) -> list[Record]:
        return [record for member in self.members for record in member.containing(needles)] if needles else []

    def successors(self, vanished: Mapping[Ref, Sequence[str]]) -> dict[Ref, Sequence[Record]]:
        found = (member.successors({ref: vanished[ref] for ref in own}) for member, own in self._by_member(vanished))
        return {ref: records for each in found for ref, records in each.items()}

    def stored_before(self, moment: datetime, refs: Iterable[Ref]) -> set[Ref]:
        return {ref for member, own in self._by_member(refs) for ref in member.stored_before(moment, own)}

    def apply(self, actions: Sequence[Action]) -> None:
        for member in self.members:
            if own := [action for action in actions if member.recognises(action.record.id)]:
                member.apply(own)

    def texts(self, records: Iterable[Record]) -> dict[str, list[TextRecord]]:
        """The documents that these records are, or were, sentences of."""
        documents: dict[str, list[TextRecord]] = {}
        asked = [record for record in only_texts(records) if record.document]
        for member in self.members:
            own = [record for record in asked if member.recognises(record.id)]
            for sentence in member.texts(own) if own else ():
                documents.setdefault(sentence.document, []).append(sentence)
        return documents

    def search_texts(self, questions: Iterable[str]) -> list[Record]:
        return [record for question in questions for member in self._with_text() for record in member.probe(question)]

    def probe_for(self, records: Sequence[TextRecord]) -> list[Sequence[Record]]:
        found: dict[TextRecord, Sequence[Record]] = {}
        for member in self.members:
            if own := [record for record in records if member.recognises(record.id)]:
                found.update(zip(own, member.probe_for(own), strict=True))
        return [found[record] for record in records]

    def make_findable(self, refs: Iterable[Ref]) -> None:
        for member, own in self._by_member(refs):
            member.make_findable(own)

    def stale(self, refs: Iterable[Ref]) -> list[str]:
        return [found for member, own in self._by_member(refs) for found in member.stale(own)]

    def _with_text(self) -> list[Collection]:
        return [member for member in self.members if member.has_text]

    def _by_member(self, refs: Iterable[Ref]) -> list[tuple[Collection, list[Ref]]]:
        asked = list(refs)
        return [(member, own) for member in self.members if (own := list(filter(member.recognises, asked)))]
