"""What a data map adds to a plan: whole rows for what a person owns, and less doubt about the text in others'."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import permutations

from forgetdb.collections.graph import EntityView
from forgetdb.collections.protocol import Collections
from forgetdb.data.reasons import Reason
from forgetdb.data.records import Record, Row, TextRecord, only_texts
from forgetdb.datamap.rows import MappedRow, by_table
from forgetdb.frozen.format1 import Digest, clear, name_key
from forgetdb.frozen.format2 import group_id, owner_term
from forgetdb.identity.known import whole_patterns
from forgetdb.identity.own_values import identifiers_in
from forgetdb.identity.registered import in_light_of_entities
from forgetdb.identity.short_names import find_short_names
from forgetdb.identity.sources import Found
from forgetdb.identity.targets import Target
from forgetdb.planning.entity_rule import judge_mentions, strictest
from forgetdb.planning.rulings import Ruling, Rulings
from forgetdb.tables.mapped.mapped_rows import MappedRows
from forgetdb.tables.mapped.people import Person
from forgetdb.tables.mapped.walk import Reached, keyed_by, referring
from forgetdb.tables.rules.cuts import BY_NAME
from forgetdb.tables.rules.whole_rows import of_whole_rows, row_ruling
from forgetdb.text.identifiers import is_phone
from forgetdb.text.inputs import MAX_NAME
from forgetdb.text.mentions import Matcher
from forgetdb.text.readings import Certainty
from forgetdb.text.sentences import is_label
from forgetdb.text.terms import mention_queries

_OF_THE_REST = (Reason.SAME_ROW, Reason.WHOLE_DOCUMENT)
_MOST_VALUES = 50


class MapRule:
    """The rows of one target, and what they say about the rest."""

    def __init__(self, mapped: MappedRows, entities: EntityView, target: Target) -> None:
        assert mapped.layout
        self._mapped, self._layout, self._entities, self._target = mapped, mapped.layout, entities, target
        person, asked = target.entity, target.request.entity or ""
        own = person.rows if isinstance(person, Person) else mapped.people.rows_called(asked, even_if_gone=True)
        certain = {*target.subjects, *target.identifiers, *target.owner_keys}
        start = [
            *(Reached(row, row.table) for row in own),
            *keyed_by(self._layout, certain, is_certain=True),
            *keyed_by(self._layout, {*target.shared, *target.shared_keys} - certain, is_certain=False),
        ]
        if target.request.scope == "entity":
            mapped.memory.owners = certain
        # A key that is gone from its table still leads to other rows.
        self._reached = [each for each in mapped.walk(start) if each.row not in own or self._is_stored(each.row)]
        self._theirs = [each.row for each in self._reached if each.is_certain]

    def _is_stored(self, row: MappedRow) -> bool:
        return bool(self._layout.tables[row.table].rows.by_keys([row.key]))

    @property
    def tables(self) -> list[str]:
        return sorted({row.table for row in self._theirs})

    def rows(self) -> Rulings:
        return dict(row_ruling(self._mapped, each, self._target.digest) for each in self._reached)

    def with_text(self, collections: Collections, rulings: Rulings, found: Found, short_names: Matcher) -> Rulings:
        rulings = rulings | dict.fromkeys(_split_names(found, self._target.names), Ruling("delete", Reason.MENTIONS))
        more = [*self._in_replies(short_names), *self._other_values(collections, rulings), *self._by_key(collections)]
        for record, ruling in more:
            rulings[record] = strictest(rulings.get(record), ruling) or ruling
        return by_whole_rows(self._mapped, rulings | self.rows(), self._target.digest)

    def _by_key(self, collections: Collections) -> Iterator[tuple[Record, Ruling]]:
        """Doubts the records of a shared key. An owner "7" may be customer 7, or employee 7."""
        keys = self._target.shared_keys
        for record in collections.candidates([owner_term(key)] for key in keys):
            if not set(keys).isdisjoint(record.owners):
                yield record, Ruling("review", Reason.AMBIGUOUS_NAME)

    def _in_replies(self, short_names: Matcher) -> Iterator[tuple[Record, Ruling]]:
        """Rules on short names in rows that point to the person or their rows, where "Thanks, Ann" means them."""
        layout, theirs = self._layout, {row.place for row in self._theirs}
        own_id = self._target.entity.id if self._target.entity else None
        pointing = {
            reference.row.place: reference.row
            for label, rows in by_table(self._theirs).items()
            for link in layout.tables[label].incoming
            if link.table in layout.attachments and link.kind != "owns" and self._target.names
            for reference in referring(layout, link, rows)
            if reference.row.place not in theirs
        }
        for records in self._mapped.text_of(list(pointing.values())):
            sentences = [record for record in records if not record.is_details or not is_label(record.text)]
            for place, mentions in find_short_names(sentences, {-1: []}, short_names, is_sure=True).items():
                weighed = in_light_of_entities(sentences[place], mentions, self._entities, own_id)
                if ruling := judge_mentions(sentences[place], weighed, self._target.digest):
                    yield sentences[place], ruling

    def _other_values(self, collections: Collections, rulings: Rulings) -> Iterator[tuple[Record, Ruling]]:
        """Addresses and telephone numbers from their rows. A household shares those, and so does a shop's branch."""
        known = {*self._target.identifiers, *self._target.shared}
        values = [text for text in _addresses_and_phones(self._theirs) if text not in known][:_MOST_VALUES]
        matcher, theirs = Matcher(whole_patterns(clear, values)), set(map(self._mapped.ref_of, self._theirs))
        naming = {
            record.holder or record for record, ruling in rulings.items() if ruling.removes and ruling.reason in BY_NAME
        }
        hits: dict[object, list[TextRecord]] = defaultdict(list)
        for record in only_texts(collections.candidates(mention_queries(values, partial=False), texts_only=True)):
            for mention in matcher.in_record(record) if record.holder not in theirs else ():
                if mention.certainty >= Certainty.RESPELLED:
                    hits[mention.pattern].append(record)
        for records in hits.values():
            yield from ((r, Ruling("delete", Reason.IDENTIFIER)) for r in records if (r.holder or r) in naming)
            rest = [record for record in records if (record.holder or record) not in naming]
            if not any(record.is_details and is_owned(self._mapped, record) for record in rest):
                yield from ((record, Ruling("review", Reason.IDENTIFIER)) for record in rest)


def _addresses_and_phones(rows: Iterable[MappedRow]) -> list[str]:
    cells = {(f"{row.table} {path[-1]}", value): None for row in rows for path, value in row.values.items() if value}
    facts = [Row(0, "", column, value) for column, value in cells if len(value) <= MAX_NAME]
    found = (identifier.text for identifier in identifiers_in(facts))
    return list(dict.fromkeys(t for t in found if is_phone(t) or (" " in t and any(map(str.islower, t)))))


def _split_names(found: Found, names: Sequence[str]) -> Iterator[Record]:
    """The two columns that hold a name between them, as on a parcel from someone else."""
    keys, parts = set(map(name_key, names)), defaultdict(list)
    for record in only_texts(found):
        if record.holder and any(name_key(record.text) in key for key in keys):
            parts[record.holder].append(record)
    for records in parts.values():
        for one, other in permutations(records, 2):
            if name_key(f"{one.text} {other.text}") in keys:
                yield from (one, other)


def is_owned(mapped: MappedRows, record: Record) -> bool:
    """Whether the map says whose a record's row is."""
    table, row = mapped.table_of(record), mapped.row_around(record)
    is_part = table and any(link.kind == "owns" for link in table.incoming)
    return bool(table and row and (table.is_person or is_part or table.owning_fields(row)))


def by_whole_rows(mapped: MappedRows, rulings: Rulings, digest: Digest) -> Rulings:
    """Weighs the rulings on text by whose rows it stands in."""
    whole = {record.id: ruling for record, ruling in of_whole_rows(rulings).items()}
    mapped.rows_of(record for record, ruling in rulings.items() if ruling.reason in _OF_THE_REST)
    found: Rulings = {}
    for record, ruling in rulings.items():
        table, part = mapped.table_of(record), record.part if isinstance(record, TextRecord) else None
        if not table or not part or part.role == "row":
            found[record] = ruling
        elif part.row in whole:
            is_kept = any(path[0] in table.kept for path in part.paths) and whole[part.row].removes
            found |= {record: ruling} if is_kept and ruling.reason not in _OF_THE_REST else {}
        elif ruling.reason in _OF_THE_REST and table.entry and table.entry.layout == "table" and not table.entry.vector:
            if not is_owned(mapped, record) and (row := mapped.row_around(record)):
                group = group_id(digest, "table", table.label)
                found[mapped.record_of(row)] = Ruling("review", Reason.ROW_NAMES, group=group)
        elif ruling.reason is Reason.PARTIAL_NAME and part.is_whole_value and is_label(str(record.fields[0][1])):
            found[record] = Ruling("keep", Reason.OTHER_NAME)
        else:
            found[record] = ruling
    return found
