"""The stored records that go against past erasures."""

from collections import defaultdict
from collections.abc import Callable

from forgetdb.data.records import Record
from forgetdb.frozen.format1 import exact_mark
from forgetdb.ledger.history import Erasure, History
from forgetdb.ledger.suppression import Objections, Suppression
from forgetdb.planning.rulings import Ruling, Rulings


class Returns:
    def __init__(self, history: History, suppression: Suppression, since: int | None) -> None:
        self.history, self.suppression = history, suppression
        self.since = since
        """If it is given, only what transactions from this one on have written is read."""
        self.returned: dict[Record, Objections] = {}
        """Records, or their labels, that should be gone."""
        self.doubtful: dict[Record, Objections] = {}
        """Records that should be in review, and are not."""

    def put(self, record: Record, erasure: Erasure, ruling: Ruling) -> None:
        (self.returned if ruling.decision == "delete" else self.doubtful).setdefault(record, {})[erasure] = ruling

    def add(self, record: Record, objections: Objections) -> None:
        """Notes the objections that a reviewer has not overruled, and is not yet to decide on."""
        mark = exact_mark(self.history.hasher, record.content) if objections else ""
        for erasure, ruling in objections.items():
            is_gone = (now := self.returned.get(record, {}).get(erasure)) and now.removes
            if not (is_gone or erasure.overrules(mark, ruling) or erasure.awaits(record.id, mark)):
                self.put(record, erasure, ruling)
        if not (removing := {e: ruling for e, ruling in self.returned.get(record, {}).items() if ruling.removes}):
            if of_labels := self.suppression.label_objections(record):
                self.returned[record] = of_labels
        else:
            self.returned[record] = removing
            self.doubtful.pop(record, None)

    def drop(self, record: Record, erasure: Erasure) -> None:
        for objected in (self.returned, self.doubtful):
            if objected.get(record, {}).pop(erasure, None) and not objected[record]:
                del objected[record]

    def replace(self, record: Record, erasure: Erasure, ruling: Ruling) -> None:
        self.drop(record, erasure)
        self.add(record, {erasure: ruling})

    def by_erasure(self, is_wanted: Callable[[Record], object]) -> dict[Erasure, Rulings]:
        found: dict[Erasure, Rulings] = defaultdict(dict)
        for record, objections in (*self.doubtful.items(), *self.returned.items()):
            for erasure, ruling in objections.items() if is_wanted(record) else ():
                found[erasure][record] = ruling
        return found
