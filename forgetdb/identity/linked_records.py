"""Records that are tied to the target by one row. The link is about to go, so the rest is asked about now."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from forgetdb.collections.graph import Graph
from forgetdb.collections.protocol import Collections
from forgetdb.data.reasons import Reason
from forgetdb.data.records import Record, Row, only_triplets
from forgetdb.frozen.format1 import clear, name_mark
from forgetdb.frozen.format2 import group_id, is_number, owner_term
from forgetdb.identity.known import find, whole_patterns
from forgetdb.identity.own_values import identifiers_in, possible_names, stated_names
from forgetdb.identity.registered import in_light_of_entities
from forgetdb.identity.targets import Target
from forgetdb.support.thresholds import COMMON_HOLDERS, MOST_RECORD_ROWS, MOST_RECORDS_FOLLOWED, SHORTEST_NAMING_ID
from forgetdb.text.identifiers import is_id, is_record, kind_by_shape
from forgetdb.text.inputs import MAX_NAME
from forgetdb.text.mentions import Matcher, Mention
from forgetdb.text.name_variants import looks_personal, splits_in_two
from forgetdb.text.readings import Certainty
from forgetdb.text.terms import mention_queries
from forgetdb.text.wordings import mentions_a_name, names_its_subject, states_its_holder, states_someone_else


class Suspect(NamedTuple):
    reason: Reason
    group: str


def is_link(row: Row, mention: Mention) -> bool:
    """Whether a row gives a whole name, id or identifier as a value of a subject that is only an id."""
    if mention.field != "object" or mention.certainty == Certainty.OTHER or not mention.is_whole_name:
        return False
    by_code = is_id(mention.written) or is_number(mention.written)
    stands_alone = mention.whole or (
        by_code and len(mention.text) <= MAX_NAME and "<" + mention.written in mention.text
    )
    # "Apollo 11" has a commander, and is no record of his.
    return stands_alone and (
        is_id(row.subject) or (is_record(row.subject) and (by_code or mentions_a_name(row.relation)))
    )


def rest_of_records(graph: Graph, links: Iterable[Row]) -> dict[str, list[Row]]:
    """All the rows of each linked record, unless it is someone else's or a thing that many share."""
    linking: dict[str, list[Row]] = defaultdict(list)
    for row in links:
        linking[row.subject].append(row)
    rows: dict[str, list[Row]] = {subject: [] for subject in linking}
    for row in graph.rows.with_subjects(linking):
        rows.get(row.subject, []).append(row)
    pointing: dict[str, set[str]] = defaultdict(set)
    for row in graph.rows.with_objects((subject for subject in linking if not subject.isdigit()), COMMON_HOLDERS):
        pointing[row.object].add(row.subject)

    def is_shared(subject: str) -> bool:
        own_links = linking[subject]
        others = [row for row in rows[subject] if row not in own_links]
        if any(mentions_a_name(link.relation) and not states_someone_else(link.relation) for link in own_links):
            return False
        one_of_several = all(any(row.relation == link.relation for row in others) for link in own_links)
        names = stated_names(others)
        by_name = not any(is_id(link.object) or is_number(link.object) for link in own_links)
        as_its_own = not by_name and any(states_its_holder(link.relation) for link in own_links)
        named_otherwise = any(map(looks_personal, names)) and not as_its_own
        return one_of_several or named_otherwise or (len(pointing[subject]) > 1 and by_name)

    return {subject: found for subject, found in rows.items() if not is_shared(subject)}


class LinkedRecords:
    """Follows links two steps: to a record, and from what that record is known by to others."""

    def __init__(self, graph: Graph, collections: Collections, target: Target) -> None:
        self._graph, self._collections, self._target = graph, collections, target
        self._own = {row.subject for row in target.facts}
        self.suspects: dict[Record, Suspect] = {}

    def follow(self, found: Mapping[Record, Sequence[Mention]], belonging: Iterable[Record]) -> None:
        """Collects the suspects. `belonging` are the records that the target owns, or is the source of."""
        named = [row for row in only_triplets(found) if any(is_link(row, mention) for mention in found[row])]
        named += self._with_name_in_parts()
        owned = [row for row in only_triplets(belonging) if is_record(row.subject)]
        held = self._held_by_target()
        registered = self._graph.entities.by_ids(row.subject for row in (*named, *owned, *held))
        links = [
            row for row in (*named, *owned, *held) if row.subject not in self._own and row.subject not in registered
        ]
        by_name = {
            row.subject for row in named if not is_id(row.object) or kind_by_shape(row.object) in ("email", "phone")
        }
        records = rest_of_records(self._graph, links)
        known_by: dict[str, Suspect] = {}
        for subject, rows in records.items():
            # All that is tied by the target's own id is one question. A record with its name may be a namesake's.
            key = subject if subject in by_name else "\0".join(self._target.subjects)
            suspect = Suspect(Reason.LINKED_RECORD, group_id(self._target.digest, "record", key))
            self._suspect(rows, suspect)
            if subject in by_name and len(by_name) <= MOST_RECORDS_FOLLOWED:
                known_by |= dict.fromkeys(
                    known_in(self._graph, subject, rows), suspect._replace(reason=Reason.RECORD_NAME)
                )
        self._follow_what_they_are_known_by(known_by)

    def _suspect(self, records: Iterable[Record], suspect: Suspect) -> None:
        for record in records:
            if not record.owners:
                self.suspects.setdefault(record, suspect)

    def _follow_what_they_are_known_by(self, known_by: Mapping[str, Suspect]) -> None:
        if not known_by:
            return
        matcher = Matcher(whole_patterns(clear, known_by))
        suspect_of = {name_mark(clear, text): suspect for text, suspect in known_by.items()}
        queries = [*mention_queries(known_by, partial=False), *([owner_term(text)] for text in known_by)]
        links: dict[Row, Suspect] = {}
        for record in find(self._collections, list(known_by), queries, matcher):
            for owner in known_by.keys() & record.owners:
                self.suspects.setdefault(record, known_by[owner])
            for mention in in_light_of_entities(record, matcher.in_record(record), self._graph.entities):
                if mention.certainty > Certainty.OTHER:
                    self.suspects.setdefault(record, suspect := suspect_of[mention.pattern.key])
                    for row in only_triplets([record]):
                        if is_link(row, mention) and row.subject not in self._own:
                            links[row] = suspect._replace(reason=Reason.LINKED_RECORD)
        suspect_by_subject = {link.subject: suspect for link, suspect in links.items()}
        registered = self._graph.entities.by_ids(suspect_by_subject)
        for subject, rows in rest_of_records(self._graph, links).items():
            if subject not in registered:
                self._suspect(rows, suspect_by_subject[subject])

    def _with_name_in_parts(self) -> Iterator[Row]:
        """Finds the records that keep the given name and the family name in two columns, under any titles."""
        for one, other in (halves for name in self._target.names for halves in splits_in_two(name)):
            ones = {row.subject: row for row in self._graph.rows.with_objects([other]) if is_record(row.subject)}
            for row in self._graph.rows.with_objects([one]) if ones else ():
                if row.subject in ones:
                    yield from (row, ones[row.subject])

    def _held_by_target(self) -> list[Row]:
        """A row of each record whose id is a value of the target's, and of nobody else's."""
        ids = [row.object for row in self._target.facts if is_id(row.object) and not row.object.isdigit()]
        holders = self._graph.rows.with_objects(ids, COMMON_HOLDERS)
        others = {row.object for row in holders if row.subject not in self._own}
        rows = self._graph.rows.with_subjects(set(ids) - others, MOST_RECORD_ROWS)
        described = {row.subject for row in rows if names_its_subject(row.relation)}
        return list({row.subject: row for row in rows if row.subject not in described}.values())


def known_in(graph: Graph, subject: str, rows: Sequence[Row]) -> list[str]:
    """The id of a record, and the names and identifiers in it."""
    texts = [subject, *possible_names(graph, rows), *(identifier.text for identifier in identifiers_in(rows))]
    return [text for text in texts if len(text) >= SHORTEST_NAMING_ID or not text.isascii()]
