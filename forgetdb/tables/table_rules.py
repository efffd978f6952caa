"""An application's tables at each step of a forget. `OwnRules` says what the steps are for."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Set

from forgetdb.audit import Baseline
from forgetdb.collections.protocol import Collections
from forgetdb.data.attachments import Attachment, Coverage
from forgetdb.data.reasons import Reason
from forgetdb.data.records import Record, only_texts
from forgetdb.datamap.rows import MappedRow
from forgetdb.frozen.format1 import Digest
from forgetdb.identity.targets import Target
from forgetdb.ledger.holds import Hold, Holding
from forgetdb.ledger.returns import Returns
from forgetdb.models.embedders import Embedder
from forgetdb.planning.judge import in_place_of
from forgetdb.planning.own_rules import OwnRules, Preview, Search
from forgetdb.planning.rulings import Ruling, Rulings, actions_of
from forgetdb.postgres.transaction import Transaction
from forgetdb.support.english import first_few
from forgetdb.support.errors import TableError
from forgetdb.support.thresholds import is_most_of
from forgetdb.tables.attached.attached_tables import AttachedTables, Memory
from forgetdb.tables.mapped.directory import Directory
from forgetdb.tables.mapped.mapped_rows import MappedRows, RowMemory
from forgetdb.tables.mapped.people import stated_in
from forgetdb.tables.rules import confirming, returns, whole_rows
from forgetdb.tables.rules.caches import with_cached_copies
from forgetdb.tables.rules.conversations import ThreadRule
from forgetdb.tables.rules.cuts import in_rows, settled_rows, within_rows
from forgetdb.tables.rules.holds import HeldTables
from forgetdb.tables.rules.ownership import MapRule
from forgetdb.tables.rules.profiles import is_half_a_name, tied_by_profiles, with_profiles
from forgetdb.tables.threads.threads import ThreadMemory, Threads


class Tables(OwnRules):
    """One namespace's, within one transaction: their text (`attached`, `threads`), and whole rows (`mapped`)."""

    def __init__(
        self,
        transaction: Transaction,
        digest: Digest,
        embedder_of: Callable[[Attachment], Embedder | None],
        earlier: "Tables | None" = None,
    ) -> None:
        """`earlier` are the same tables in an earlier transaction of this operation."""
        self._transaction, self._digest = transaction, digest
        memory, row_memory = (earlier.attached.memory, earlier.mapped.memory) if earlier else (Memory(), RowMemory())
        self.attached: AttachedTables = AttachedTables(transaction.catalog, digest, embedder_of, memory)
        self.mapped: MappedRows = MappedRows(self.attached, digest, row_memory)
        self.threads: Threads = Threads(self.attached, digest, earlier.threads.memory if earlier else ThreadMemory())
        self._of_threads = ThreadRule(self.threads, self.mapped, digest)
        self.entities = Directory(transaction.entities, self.mapped)
        self.held = HeldTables(self.attached, transaction, digest)
        # Text is cut before rows are erased whole, which would change it. A thread is cut as it then is.
        self.collections = (self.attached, self.mapped, self.threads)

    def scope(self) -> Coverage:
        return self.threads.within(self.attached.scope())

    def names(self) -> Iterator[str]:
        for table in self.mapped.layout.people if self.mapped.layout else ():
            for values in table.rows.values_of(table.identity):
                names, identifiers = stated_in(table, MappedRow(table.label, "", values))
                yield from (*names, *identifiers)

    def identify(self, target: Target) -> Target:
        is_known = target.entity and target.entity.is_person
        may_learn = target.request.entity and target.request.weighs_evidence and not is_known
        return with_profiles(self.attached, target) if may_learn and self.attached.has_profiles else target

    def judge(self, collections: Collections, target: Target, rulings: Rulings, search: Search | None) -> Rulings:
        of_entity, found = target.request.scope == "entity", dict(rulings)
        by_map = MapRule(self.mapped, self.entities, target) if of_entity and self.mapped.layout else None
        if not search:
            return self._of_threads.of_whole_threads(target, found | by_map.rows() if by_map else found, {})

        def adopt(more: Rulings) -> None:
            found.update({record: in_place_of(found.get(record), ruling) for record, ruling in more.items()})

        adopt(within_rows(self.attached, found, of_entity=of_entity))
        adopt({r: Ruling("keep", Reason.OTHER_NAME) for r in in_rows(found) if is_half_a_name(r, found[r])})
        if of_entity:
            adopt(tied_by_profiles(self.attached, collections, target, found))
            unreadable = self.attached.unreadable_with(search.known.searchable) if search.known.searchable else ()
            found |= dict.fromkeys(unreadable, Ruling("review", Reason.UNREADABLE))
        found = by_map.with_text(collections, found, search.found, search.short_names) if by_map else found
        return self._of_threads.of_whole_threads(target, found, search.found) if of_entity else found

    def rejudge(self, found: Returns) -> None:
        returns.rejudge(self.attached, self.mapped, found)

    def with_dependants(self, rulings: Rulings) -> Rulings:
        rulings = whole_rows.with_owned_rows(self.mapped, self._of_threads.with_their_rows(rulings), self._digest)
        return with_cached_copies(self.attached, self.mapped, self.threads, rulings)

    def is_under(self, hold: Hold, record: Record) -> bool:
        return any(text.table and self.held.is_on(hold, text.table) for text in only_texts([record]))

    def settle(self, rulings: Rulings) -> Rulings:
        rulings = self._of_threads.settled(rulings)
        return whole_rows.with_fates(self.mapped, settled_rows(self.attached, rulings, self._digest))

    def with_context(self, rulings: Rulings) -> Rulings:
        return whole_rows.with_values_shown(self.mapped, self._of_threads.with_context(rulings))

    def preview(self, rulings: Rulings, holds: Holding, target: Target | None = None) -> Preview:
        warnings = [
            f"the hold {hold.id} is on a table that is no longer attached under its name, "
            "and so keeps rows in any table that may be that one"
            for hold in filter(self.held.has_lost_its_table, holds.holds)
        ]
        rows, effects = whole_rows.changes(self.mapped, rulings), self.attached.effects(list(actions_of(rulings)))
        return Preview(rows, effects, warnings, self._gaps(target), self._too_much(rulings))

    def _gaps(self, target: Target | None) -> list[str]:
        if not target or target.request.scope != "fact" or not self.mapped.layout:
            return []
        tables = MapRule(self.mapped, self.entities, target).tables
        return [f"a fact is not erased from the columns of {first_few(tables)}; forget the person"] if tables else []

    def _too_much(self, rulings: Rulings) -> str:
        cut = [record for record in only_texts(rulings) if record.part and rulings[record].decision == "delete"]
        cut = [r for r in cut if not (self.threads.recognises(r.id) and rulings[r].reason is Reason.TAKEN_ALONG)]
        rows = Counter(str(table) for table, _ in {(record.table, record.key) for record in cut})
        tables = {
            reader.fields.label: reader.fields.rows
            for reader in self.attached.opened()
            if not reader.fields.library.is_cache
        }
        tables |= {label: store.rows for label, store in self.threads.stores.items()}
        people = {table.label: table.rows.rows for table in self.mapped.layout.people} if self.mapped.layout else {}
        # One person may well own most of a table. They cannot be most of the people.
        owned = Counter(str(record.table) for record in cut if record.is_row and record.table not in people)
        for label, count in (rows - owned).items():
            if (table := (tables | people).get(label)) and is_most_of(count, table.count):
                return f"delete or cut {rows[label]:,} rows of {label}, which is most of them"
        return ""

    def carry_out(
        self, collections: Collections, rulings: Rulings, holds: Holding, target: Set[str] | None
    ) -> Mapping[str, int]:
        actions = list(actions_of(rulings))
        if holds.holds:
            self.held.refuse_cascades(self.attached.effects(actions), holds.holds, target)
        may_cascade = any(ruling.takes_holder and self.attached.recognises(r.id) for r, ruling in rulings.items())
        held = {each.record.id for each in self._transaction.held.all() if each.is_in_place} if may_cascade else set()
        before = collections.get(held - {action.record.id for action in actions})
        followers = [
            fields
            for fields in (self.attached.followers if actions else ())
            if not any(self.held.is_on(hold, fields.label) for hold in self.held.reaching(holds.holds, target))
        ]
        collections.apply(actions)
        if len(collections.get(record.id for record in before)) < len(before):
            raise TableError(
                "a foreign key would delete rows that a hold keeps; hold the rows that they refer to as well"
            )
        if self.mapped.layout and actions:
            erased = [action.record.fields[-1][1] for action in actions]
            self.mapped.finish(erased, lambda record: holds.on(record, target or frozenset()))
        if followers:
            self.attached.let_follow(followers)
        self.threads.note_writes()
        return dict(self.attached.memory.deleted_along)

    def confirm(self, baseline: Baseline) -> None:
        case = baseline.case
        baseline.audit.add_survivors(confirming.copied_along(self.attached, baseline))
        confirming.check_the_map(self.mapped, case.names if case.scope == "entity" else (), baseline.audit)
