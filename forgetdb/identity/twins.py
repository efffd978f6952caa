"""Finds an entity's undeclared names. Values are the evidence; a similar name alone is none."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache

from forgetdb.collections.graph import Graph
from forgetdb.data.records import Row
from forgetdb.frozen.format1 import is_trivial, name_key, value_keys
from forgetdb.identity.own_values import identifiers_in
from forgetdb.identity.sources import sources_of
from forgetdb.support.thresholds import COMMON_HOLDERS, RARE_HOLDERS, SAME_OVERLAP, SUSPECT_OVERLAP
from forgetdb.text import lexicon
from forgetdb.text.identifiers import is_record, kind_by_shape
from forgetdb.text.inputs import MAX_NAME
from forgetdb.text.name_variants import names_fit
from forgetdb.text.values import is_date
from forgetdb.text.wordings import (
    described_kind,
    name_part,
    states_a_home,
    states_a_name,
    states_an_address,
)

_FACTS_READ = 500
_CANDIDATES = 60


@dataclass(frozen=True, slots=True)
class Twin:
    """Another stored name that may be the same entity's, and the evidence."""

    name: str
    twin: str
    shared: int = 0
    """Values that both have."""
    rare: int = 0
    """Of those, the ones that at most one further subject has."""
    dates: int = 0
    identifiers: int = 0
    overlap: float = 0.0
    """Jaccard overlap of the two sets of values."""
    conflicts: int = 0
    """Relations for which the two have different values."""
    names_fit: bool = False
    stated: bool = False
    """A fact such as "Also Known As" gives one name for the other."""
    household: int = 0
    """Of the shared values, those that a relative would have too: addresses, telephones, towns and surnames."""

    @property
    def certain(self) -> bool:
        """Names must fit as well, since siblings and neighbouring villages share their values too."""
        alike = self.shared >= 3 and self.rare > 0 and self.overlap >= SAME_OVERLAP
        return self.names_fit and not self.conflicts and alike and self.shared - self.household >= 2

    @property
    def suspected(self) -> bool:
        if self.stated or self.identifiers or self.certain:
            return True
        if self.conflicts:
            return self.rare >= 3 and self.overlap >= SUSPECT_OVERLAP and self.conflicts == 1
        alike = self.shared >= 3 and self.overlap >= (SUSPECT_OVERLAP if self.rare else SAME_OVERLAP)
        telling = self.rare >= 2 and (self.dates > 0 or self.overlap >= SUSPECT_OVERLAP)
        return alike or telling or self.rare >= 3 or (self.names_fit and self.rare > 0 and self.shared >= 2)

    @property
    def evidence(self) -> str:
        parts = {
            "a stored fact gives it as another name": self.stated,
            f"shared values: {self.shared} ({self.rare} rare, overlap {self.overlap:.0%})": self.shared,
            "a shared identifier": self.identifiers,
            "the names fit": self.names_fit,
            f"conflicting values: {self.conflicts}": self.conflicts,
        }
        return "; ".join(text for text, holds in parts.items() if holds)


def _meaning(value: str) -> str:
    return min(value_keys(value))


def conflicts(graph: Graph, ours: Sequence[Row], theirs: Sequence[Row]) -> int:
    """How many relations both have, with no value in common."""
    relation_of = _relations(graph, (*ours, *theirs))
    return _conflicts(_by_relation(ours, relation_of), _by_relation(theirs, relation_of))


def are_distinct(graph: Graph, ours: Sequence[Row], theirs: Sequence[Row]) -> bool:
    """Whether facts tell two similar names apart: a thing from its namesake, or two people by their dates."""
    kinds = {described_kind(row.relation for row in rows) for rows in (ours, theirs)}
    if "thing" in kinds:
        # A work, a place or an event is often named after something else, which has facts of its own.
        return len(theirs) > 2 and "firm" not in kinds
    our_dates, their_dates = ([row for row in rows if is_date(row.object)] for rows in (ours, theirs))
    return conflicts(graph, our_dates, their_dates) > 0


def _relations(graph: Graph, rows: Iterable[Row]) -> dict[str, str]:
    referents = graph.names.referents("relation", {row.relation for row in rows})
    return {wording: name_key(referent.names[0]) for wording, referent in referents.items()}


def _by_relation(rows: Iterable[Row], relation_of: dict[str, str]) -> dict[str, list[str]]:
    values: dict[str, list[str]] = defaultdict(list)
    for row in rows:
        values[relation_of[row.relation]].append(row.object)
    return values


def _conflicts(ours: dict[str, list[str]], theirs: dict[str, list[str]]) -> int:
    def meanings(values: list[str]) -> set[str]:
        return {key for value in values for key in value_keys(value)}

    return sum(
        not states_a_name(relation) and not meanings(ours[relation]) & meanings(theirs[relation])
        for relation in ours.keys() & theirs.keys()
    )


def _is_of_a_household(row: Row) -> bool:
    of_the_home = states_an_address(row.relation) or states_a_home(row.relation) or name_part(row.relation) == "family"
    return of_the_home or kind_by_shape(row.object) in ("email", "phone", "address")


def _stated_aliases(graph: Graph, names: Sequence[str], facts: Sequence[Row]) -> list[str]:
    naming = set(filter(states_a_name, {row.relation for row in facts}))
    given = [row.object for row in facts if row.relation in naming and not is_record(row.subject)]
    listed = [part.strip(" \"'") for text in given for part in text.replace(";", ",").split(",")]
    # With one comma it may be a single name, as in "Lee, Ann".
    given = [text for text in given if text.count(",") < 2]
    giving = [row.subject for row in graph.rows.with_objects(names, _FACTS_READ) if states_a_name(row.relation)]
    giving = [subject for subject in giving if not is_record(subject)]
    return [name for name in (*given, *listed, *giving) if name_key(name) and not is_trivial(name)]


def _sharing(holders: dict[str, set[str]], uncommon: set[str], rare: set[str], values: int) -> set[str]:
    """The subjects with two rare values, or with so many of the `uncommon` ones that most of all may be shared."""
    held, rarely = (Counter(name for meaning in group for name in holders[meaning]) for group in (uncommon, rare))
    enough = len(uncommon) - (1 - SUSPECT_OVERLAP) * values
    likeliest = sorted((name for name in held if held[name] >= enough), key=lambda name: (-held[name], name))
    return {*likeliest[:_CANDIDATES], *(name for name, count in rarely.items() if count >= 2)}


def find_twins(graph: Graph, names: Sequence[str], facts: Sequence[Row], alike: Iterable[Row] = ()) -> list[Twin]:
    """Suspected twins of the entity with these names and facts. `alike` rows have subjects with similar names."""
    own = set(map(name_key, names))
    meaning_of = cache(_meaning)
    values = {meaning_of(row.object): row.object for row in facts}
    respelled = [
        [key] for value in values.values() if is_date(value) for key in value_keys(value) if key.startswith("date:")
    ]
    holders: dict[str, set[str]] = defaultdict(set)
    read: Counter[str] = Counter()
    for row in {
        *graph.rows.with_objects(values.values(), COMMON_HOLDERS),
        *graph.rows.with_terms(respelled, COMMON_HOLDERS),
    }:
        read[meaning := meaning_of(row.object)] += 1
        if name_key(row.subject) not in own and meaning in values:
            holders[meaning].add(row.subject)

    identifying = {_meaning(found.text) for found in identifiers_in(facts) if kind_by_shape(found.text) != "address"}
    rare = {
        meaning
        for meaning, subjects in holders.items()
        if len(subjects) <= RARE_HOLDERS
        and not is_trivial(values[meaning])
        and name_key(values[meaning]) not in lexicon.COMMON_WORDS
    }
    similar = dict.fromkeys(
        [*sorted(name for meaning in rare for name in holders[meaning]), *(r.subject for r in alike)]
    )
    proposed = [other for other in similar if any(names_fit(name, other) for name in names)][:_CANDIDATES]
    proposed += sorted(name for meaning in rare & identifying for name in holders[meaning])
    proposed += sorted(
        _sharing(holders, {value for value in values if read[value] < COMMON_HOLDERS}, rare, len(values))
    )
    stated = _stated_aliases(graph, names, facts)
    candidates = {name_key(name): name for name in (*proposed, *stated) if name_key(name) not in own}
    if not candidates:
        return []

    of_a_household = {meaning_of(row.object) for row in facts if _is_of_a_household(row)}
    profiles: dict[str, list[Row]] = defaultdict(list)
    for row in graph.rows.with_subjects(candidates.values(), _FACTS_READ):
        profiles[name_key(row.subject)].append(row)
    relation_of = _relations(graph, (row for rows in (facts, *profiles.values()) for row in rows))
    ours = _by_relation(facts, relation_of)
    stated_keys = set(map(name_key, stated))

    own_sources = {source for row in facts for source in sources_of(row)}
    pointed_to = {name_key(row.object) for row in facts if len(row.object) <= MAX_NAME}

    twins = []
    for key, candidate in candidates.items():
        theirs = {meaning_of(row.object) for row in profiles[key]}
        shared = theirs & values.keys()
        # Where one is the other's mother, or anything else to the other, they are two.
        related = any(name_key(row.object) in own for row in profiles[key]) or key in pointed_to
        if key not in stated_keys and (related or not shared):
            continue
        twin = Twin(
            name=names[0],
            twin=candidate,
            shared=len(shared),
            rare=len(shared & rare),
            dates=sum(is_date(values[meaning]) for meaning in shared),
            identifiers=len(shared & identifying & rare),
            overlap=len(shared) / max(len(theirs | values.keys()), 1),
            conflicts=_conflicts(ours, _by_relation(profiles[key], relation_of)),
            names_fit=any(names_fit(name, candidate) for name in names),
            stated=key in stated_keys,
            household=len(shared & of_a_household),
        )
        # People in one story have much in common. Its author, who named both, took them for two.
        in_one_source = not own_sources.isdisjoint(source for row in profiles[key] for source in row.sources)
        if twin.suspected and (twin.names_fit or twin.stated or twin.identifiers or twin.dates or not in_one_source):
            twins.append(twin)
    return twins
