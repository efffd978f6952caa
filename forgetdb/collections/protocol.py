"""What planning, the audit, the ledger and `verify` know of a place where records live."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime

from forgetdb.collections.actions import Action
from forgetdb.frozen.format1 import source_term
from forgetdb.records import Record, Ref


class Collection(ABC):
    """One namespace's records of one kind, within one transaction.

    The searches may return more than was asked for, and never less. By default they return everything.
    """

    name: str
    """The ids of its records are this name, a colon and a key. Triplets alone have integers."""
    tables: Sequence[str] = ()
    """Those in forgetdb's schema that a scrub must rewrite."""

    @abstractmethod
    def scan(self) -> Iterator[Record]:
        """Every record, read with no help from an index."""

    @abstractmethod
    def apply(self, actions: Sequence[Action]) -> None: ...

    @abstractmethod
    def probe(self, question: str) -> Sequence[Record]:
        """What the application's own retrieval would return."""

    def get(self, refs: Iterable[Ref]) -> Sequence[Record]:
        wanted = set(refs)
        return [record for record in self.scan() if record.id in wanted]

    def candidates(self, queries: Iterable[Iterable[str]]) -> Sequence[Record]:
        """The records that have every index term of some query."""
        return list(self.scan())

    def containing(self, needles: Sequence[Sequence[str]]) -> Sequence[Record]:
        """The records whose letters hold the pieces of some needle in order. It must not rest on `candidates`."""
        return list(self.scan())

    def document(self, source: str) -> Sequence[Record]:
        """A source's records in order; or none, if they do not read as one text."""
        return [record for record in self.candidates([[source_term(source)]]) if source in record.sources]

    def stored_before(self, moment: datetime, refs: Iterable[Ref]) -> set[Ref]:
        return set()

    def holds(self, ref: Ref) -> bool:
        return isinstance(ref, str) and ref.partition(":")[0] == self.name


class Collections:
    """All of a namespace's collections, asked as one."""

    def __init__(self, *members: Collection) -> None:
        self.members = members

    def scan(self) -> Iterator[Record]:
        for member in self.members:
            yield from member.scan()

    def get(self, refs: Iterable[Ref]) -> list[Record]:
        return [record for member, own in self._sorted(refs) for record in member.get(own)]

    def candidates(self, queries: Iterable[Iterable[str]]) -> list[Record]:
        asked = list(queries)
        return [record for member in self.members for record in member.candidates(asked)] if asked else []

    def containing(self, needles: Sequence[Sequence[str]]) -> list[Record]:
        return [record for member in self.members for record in member.containing(needles)] if needles else []

    def document(self, source: str) -> list[Record]:
        return [record for member in self.members for record in member.document(source)]

    def stored_before(self, moment: datetime, refs: Iterable[Ref]) -> set[Ref]:
        return {ref for member, own in self._sorted(refs) for ref in member.stored_before(moment, own)}

    def apply(self, actions: Sequence[Action]) -> None:
        for member in self.members:
            if own := [action for action in actions if member.holds(action.record.id)]:
                member.apply(own)

    def holding(self, ref: Ref) -> Collection:
        return next(member for member in self.members if member.holds(ref))

    def _sorted(self, refs: Iterable[Ref]) -> list[tuple[Collection, list[Ref]]]:
        asked = list(refs)
        return [(member, own) for member in self.members if (own := list(filter(member.holds, asked)))]
