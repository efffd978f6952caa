"""An attached table of people, such as customers, says who is called what, as the registry does."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

from forgetdb.collections.protocol import Collections
from forgetdb.data.reasons import Reason
from forgetdb.data.records import Record, Row, TextRecord
from forgetdb.frozen.format1 import name_key, tokenise
from forgetdb.frozen.format2 import group_id, owner_key, owner_term
from forgetdb.identity.own_values import identifiers_in, stated_names
from forgetdb.identity.registered import is_spelling_of
from forgetdb.identity.targets import Target
from forgetdb.planning.rulings import Ruling, Rulings
from forgetdb.support.errors import AmbiguousName
from forgetdb.tables.attached.attached_tables import AttachedTables
from forgetdb.tables.rules.cuts import BY_NAME, in_rows, is_heading
from forgetdb.text.terms import mention_queries
from forgetdb.text.wordings import name_part


class Profile(NamedTuple):
    table: str
    id: str
    names: list[str]
    identifiers: list[str]
    records: Sequence[TextRecord]
    has_own_key: bool

    def has(self, text: str) -> bool:
        return name_key(text) in map(name_key, self.identifiers) or any(is_spelling_of(text, n) for n in self.names)

    def is_another_than(self, other: "Profile") -> bool:
        """Whether two rows with one id are two people. Two tables that each count from 1 say nothing of each other."""
        if any(map(other.has, (*self.names, *self.identifiers))):
            return False
        counted_apart = self.id.isdecimal() and self.has_own_key and other.has_own_key
        return counted_apart or bool(self.names and other.names)


def _profiles(attached: AttachedTables, queries: Iterable[Iterable[str]]) -> list[Profile]:
    found = attached.candidates(queries)
    profiles = []
    for row in attached.whole_rows([record for record in found if record.part and record.part.in_profile]):
        id_ = row.records[0].owner or ""
        facts = [Row(0, id_, column, r.text) for r in row.records if r.part for column in r.part.columns]
        names = [name for name in stated_names(facts) if len(tokenise(name)) > 1]
        identifiers = [identifier.text for identifier in identifiers_in(facts) if identifier.surely_own]
        profiles.append(Profile(row.records[0].table or "", id_, names, identifiers, row.records, row.has_own_key))
    return profiles


def _bearing(attached: AttachedTables, texts: Sequence[str]) -> list[Profile]:
    """The people with one of these names or identifiers. A name may stand in two columns."""
    found = _profiles(attached, mention_queries(texts, partial=False))
    return [profile for profile in found if any(map(profile.has, texts))]


def with_profiles(attached: AttachedTables, target: Target) -> Target:
    """The target with what its own rows call it, and less the names that other people's rows have too."""
    keys = set(map(owner_key, target.subjects))
    owned = _profiles(attached, ([owner_term(text)] for text in target.subjects))
    own = [profile for profile in owned if owner_key(profile.id) in keys]
    if not own and not target.entity:
        named = _bearing(attached, target.names)
        for table, count in Counter(profile.table for profile in named).items():
            if count > 1:
                raise AmbiguousName([profile.id for profile in named if profile.table == table])
        return target
    if any(one.is_another_than(other) for one, other in combinations(own, 2)):
        raise AmbiguousName([f"{profile.table}:{profile.id}" for profile in own])
    names = list(dict.fromkeys((*target.names, *(name for profile in own for name in profile.names))))
    identifiers = list(dict.fromkeys((*target.identifiers, *(i for profile in own for i in profile.identifiers))))
    others = [each for each in _bearing(attached, [*names, *identifiers]) if owner_key(each.id) not in keys]
    shared = [text for text in (*names, *identifiers) if any(other.has(text) for other in others)]
    return replace(
        target,
        names=tuple(name for name in names if name not in shared),
        identifiers=tuple(identifier for identifier in identifiers if identifier not in shared),
        shared=tuple(dict.fromkeys((*target.shared, *shared))),
    )


def tied_by_profiles(attached: AttachedTables, collections: Collections, target: Target, rulings: Rulings) -> Rulings:
    """Asks about what belongs to a row that bears the name, since with the name goes the only link to its id."""
    found: Rulings = {}

    def ask_about(record: Record, reason: Reason) -> None:
        found[record] = Ruling("review", reason, group=group_id(target.digest, "record", record.owners[0]))

    # A name that stands in two columns is in no one record.
    for profile in _bearing(attached, target.names) if attached.has_profiles else ():
        if not any(record in rulings and rulings[record].removes for record in profile.records):
            for record in profile.records:
                ask_about(record, Reason.RECORD_NAME)
    both = rulings | found
    named = (r for r in in_rows(both) if both[r].reason in (*BY_NAME, Reason.RECORD_NAME) and is_own_name(r))
    ids = {owner for record in named for owner in record.owners}
    for owned in collections.candidates([owner_term(id_)] for id_ in ids):
        if ids.intersection(owned.owners) and (owned not in both or both[owned].decision == "keep"):
            ask_about(owned, Reason.LINKED_RECORD)
    return found


def is_own_name(record: TextRecord) -> bool:
    """Whether it may be what a row in a table of people is called."""
    return bool(record.part and record.part.in_profile) and is_heading(record)


def is_half_a_name(record: TextRecord, ruling: Ruling) -> bool:
    """Whether it is a given name or a surname in a table of people, which says nothing without the other."""
    columns = record.part.columns if record.part and record.part.in_profile else ()
    return ruling.reason is Reason.PARTIAL_NAME and any(map(name_part, columns))
