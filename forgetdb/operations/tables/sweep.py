"""Reading the whole database, mapped or not, for the names and identifiers of those who were forgotten."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import astuple, replace
from functools import partial

from forgetdb.data.records import Progress
from forgetdb.data.sweeps import Explanation, Sweep, SweepCount, SweepFinding
from forgetdb.ledger import chain
from forgetdb.ledger.history import Erasure, History
from forgetdb.operations.erasure.steps import holding
from forgetdb.operations.session import Session
from forgetdb.postgres.attached.everything import StoredTable, WholeTable, count_large_objects, every_table
from forgetdb.support.english import first_few
from forgetdb.support.errors import InvalidInput, TableError
from forgetdb.support.workers import Workers
from forgetdb.tables.sweeping import Batch, Explainer, Search, Suspect, whole_patterns

_LISTED = 100
"""Rows for each forget, column and explanation. The rest are counted."""
_BATCH_ROWS, _BATCH_BYTES = 1_000, 1_000_000


def _batches(whole: WholeTable) -> Iterator[Batch]:
    rows, size = [], 0
    for row in whole.rows() if whole.columns else ():
        rows.append(row)
        size += sum(map(len, filter(None, row)))
        if len(rows) == _BATCH_ROWS or size > _BATCH_BYTES:
            yield Batch(whole.columns, rows)
            rows, size = [], 0
    if rows:
        yield Batch(whole.columns, rows)


class _Sweeper:
    def __init__(
        self, session: Session, history: History, erasures: Sequence[Erasure], accept: Collection[str]
    ) -> None:
        self._session, self._history = session, history
        patterns = whole_patterns(pattern for erasure in erasures for pattern in erasure.marks.names)
        self.workers = Workers[Batch, list[Suspect]](partial(Search, patterns, history.hasher))
        self._asked, self._accepted = {erasure.receipt.id for erasure in erasures}, {*history.accepted, *accept}
        self.unknown, self.rows = set(accept), 0
        self.findings: list[SweepFinding] = []
        self.counts = Counter[tuple[str, str, str, bool, Explanation | None]]()
        self.unread: list[str] = []
        self.failed: list[str] = []

    def read(self, table: StoredTable) -> Iterator[None]:
        """Yields now and then. The table is one statement, in a transaction of its own, which no writer waits for."""
        if table.is_foreign:
            self.unread.append(f"{table.label}: it is a foreign table")
            return
        try:
            with self._session.database.read(self._session.namespace) as transaction:
                whole = WholeTable(transaction.catalog, table)
                self._note_gaps(table, whole)
                for batch in _batches(whole):
                    self._explain(table, self.workers.give(batch))
                    self.rows += len(batch.rows)
                    yield
        except TableError as error:
            self.failed.append(f"{table.label}: {error}")
        self._explain(table, self.workers.rest())
        yield

    def _note_gaps(self, table: StoredTable, whole: WholeTable) -> None:
        if whole.hidden:
            what = first_few(whole.hidden) if whole.columns else "it"
            self.unread.append(f"{table.label}: the database role may not read {what}")
        if table.hides_rows:
            self.unread.append(f"{table.label}: row-level security may hide rows from the database role")

    def _explain(self, table: StoredTable, batches: Iterable[list[Suspect]]) -> None:
        if not (suspects := [suspect for batch in batches for suspect in batch]):
            return
        with self._session.read() as contents:
            holds = holding(contents, self._history)
            explainer = Explainer(contents.tables, contents.collections, contents.graph, self._history, holds)
            found = [
                f for place, cells, hits in suspects for h in hits for f in explainer.findings(table, place, cells, h)
            ]
        for finding in (each for each in found if each.receipt in self._asked):
            self.unknown.discard(finding.id)
            explanation = finding.explanation or ("accepted" if finding.id in self._accepted else None)
            self.counts[kind := (finding.receipt, finding.table, finding.column, finding.certain, explanation)] += 1
            if self.counts[kind] <= _LISTED:
                self.findings.append(replace(finding, explanation=explanation))


def sweep(session: Session, entity: str | None, accept: Collection[str], by: str, progress: Progress) -> Sweep:
    """Sweeps for everyone who was forgotten, or for one `entity`, and writes the result into the ledger."""
    with session.snapshot() as contents:
        history, catalog = session.history(contents.transaction), contents.transaction.catalog
        tables, large_objects = every_table(catalog), count_large_objects(catalog)
    erasures = [e for e in (history.of_names([entity]) if entity else history.in_force()) if e.is_of_entity]
    sweeper, total = _Sweeper(session, history, erasures, accept), sum(table.estimate for table in tables)
    for table in tables:
        for _ in sweeper.read(table):
            progress("Sweeping", sweeper.rows, max(total, sweeper.rows))
    sweeper.workers.close()
    if sweeper.unknown:
        raise InvalidInput(f"the sweep has no finding {min(sweeper.unknown)[:80]!a}; nothing was accepted")
    result = Sweep(
        len({table.label for table in tables}),
        sweeper.rows,
        tuple(sorted(sweeper.findings, key=lambda finding: bool(finding.explanation))),
        tuple(SweepCount(*kind, rows) for kind, rows in sweeper.counts.items()),
        (*dict.fromkeys(sweeper.failed + sweeper.unread), *[f"large objects: {large_objects:,}"] * bool(large_objects)),
        tuple(sweeper.failed),
    )
    if not session.database.is_read_only():
        with session.write() as (contents, _):
            chain.append(
                contents.entries,
                session.hasher,
                "sweep",
                through=history.head.position,
                only=[erasure.receipt.id for erasure in erasures] if entity else None,
                read=[result.tables, result.rows],
                counts=list(map(astuple, result.counts)),
                unread=result.unread,
                accepted=sorted(accept),
                by=by,
            )
    return result
