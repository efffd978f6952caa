"""Which undeclared names are the target's, and which only may be."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations

from forgetdb.collections.graph import Graph
from forgetdb.data.reasons import Reason
from forgetdb.data.records import Entity, Row
from forgetdb.frozen.format1 import clear, loose_key, name_key
from forgetdb.frozen.format2 import STEMS, identifier_key, is_number
from forgetdb.identity.known import Known
from forgetdb.identity.own_values import held_by_others, identifiers_in, possible_names, stated_names
from forgetdb.identity.targets import Target
from forgetdb.identity.twins import conflicts, find_twins
from forgetdb.support.thresholds import COMMON_HOLDERS, OTHER_BEARERS, SHARED_WORD_ROWS
from forgetdb.text.identifiers import bears, is_id, is_record
from forgetdb.text.mentions import Matcher, Mention
from forgetdb.text.name_variants import names_fit, varies_personal_name
from forgetdb.text.readings import Certainty
from forgetdb.text.spellings import respells
from forgetdb.text.terms import lone_words, mention_queries


class Identity:
    """The target's names, widened by its other spellings and its twins."""

    def __init__(self, graph: Graph, target: Target) -> None:
        self._graph = graph
        self._target = target
        self.names = list(target.names)
        self.doubtful: dict[Reason, list[str]] = defaultdict(list)
        self.doubtful[Reason.AMBIGUOUS_NAME] += target.shared

        declared = Matcher.of(self.names)
        shared = self._shared_words(declared)
        self.shared_words = list(shared.values())
        rows = graph.rows.with_terms(mention_queries(self.names, shared=shared.keys()))
        if shared:
            rows += graph.rows.with_subjects(self.shared_words) + graph.rows.with_objects(
                self.shared_words, SHARED_WORD_ROWS
            )
        self.named = {row: declared.in_record(row) for row in rows}
        self.spellings_contested = target.forgotten or self._adopt_spellings(self.named)
        alike = [row for row, found in self.named.items() if any(mention.field == "subject" for mention in found)]
        self.twins = self._adopt_twins(alike)
        self.known = Known(
            self.names, list(target.ids), list(target.identifiers), list(target.shared), keys=list(target.owner_keys)
        )
        self._adopt_own_values()
        self.matcher = Matcher(self.known.patterns(clear, partial=True))
        self.doubtful[Reason.SIMILAR_ALIAS] += self._similarly_aliased()

    def _adopt_own_values(self) -> None:
        """The identifiers that its facts give and, if it is known by an id alone, the names."""
        graph, target, known = self._graph, self._target, self.known
        named = [] if any(not is_record(name) for name in self.names) else possible_names(graph, target.facts)
        if target.entity and target.entity.names:
            named = []
        # The id may be an order's or a message's, so a name in its record is asked about, and not erased outright.
        self.doubtful[Reason.RECORD_NAME] += named
        known.doubtful += [name for name in stated_names(target.facts) if name in named]
        names, subjects = Matcher.of([*self.names, *named], partial=False), {row.subject for row in target.facts}
        taken = Entity("", identifiers=(*known.certain, *target.shared))
        found = [identifier for identifier in identifiers_in(target.facts) if not bears(taken, identifier.text)]
        for identifier in found:
            text = identifier.text
            is_own = identifier.surely_own and not any(bears(e, text) for e in graph.entities.like([text]))
            if is_own and not held_by_others(graph, identifier, self._holders(text, subjects), names):
                known.identifiers.append(text)
            else:
                self.doubtful[Reason.IDENTIFIER].append(text)
                known.doubtful.append(text)

    def _holders(self, identifier: str, own_subjects: set[str]) -> list[Row]:
        """Others' rows that have it as their whole value."""
        rows = self._graph.rows.with_objects([identifier], COMMON_HOLDERS)
        if is_number(identifier):
            rows += self._graph.rows.containing([[identifier_key(identifier)]], COMMON_HOLDERS)
        holder = Entity("", identifiers=(identifier,))
        return [row for row in rows if row.subject not in own_subjects and bears(holder, row.object)]

    def _shared_words(self, matcher: Matcher) -> dict[str, str]:
        """Given names and surnames that are in very many rows, and nearly always as someone else's."""
        shared = {}
        for term, word in lone_words(self.names).items():
            if self._graph.entities.is_common(word):
                shared[term] = word
            if len(sample := self._graph.rows.with_terms([[term]], SHARED_WORD_ROWS)) < SHARED_WORD_ROWS:
                continue
            by_subject = {row.subject: row for row in sample}.values()
            others = sum(all(m.certainty == Certainty.OTHER for m in matcher.in_record(row)) for row in by_subject)
            if others >= max(OTHER_BEARERS, len(by_subject) / 2):
                shared[term] = word
        return shared

    def _adopt_spellings(self, mentions: dict[Row, list[Mention]]) -> bool:
        """Take in other spellings of the name, unless they seem to be somebody else's. True if they do."""
        # Neither an inflected name nor an id in other capitals is a spelling to adopt.
        whole = [
            (row, m)
            for row, found in mentions.items()
            for m in found
            if m.whole and m.is_whole_name and not m.pattern.traits & STEMS
        ]
        spellings: dict[str, set[str]] = defaultdict(set)
        for text in (*self.names, *(mention.text for _, mention in whole)):
            spellings[loose_key(text)].add(name_key(text))
        if any(not respells(*pair) for group in spellings.values() for pair in combinations(sorted(group), 2)):
            return True
        own = set(map(name_key, self.names))
        profiles: dict[str, list[Row]] = defaultdict(list)
        for row, mention in whole:
            respelled_subject = mention.field == "subject" and mention.certainty == Certainty.RESPELLED
            if respelled_subject and name_key(row.subject) not in own:
                profiles[name_key(row.subject)].append(row)
        referents = self._graph.names.referents("entity", (rows[0].subject for rows in profiles.values())).values()
        pairs = combinations([self._target.facts, *profiles.values()], 2)
        if any(referent.claimants for referent in referents) or any(conflicts(self._graph, *pair) for pair in pairs):
            return True
        self.names += [name for referent in referents if referent.declared for name in referent.names]
        return False

    def _adopt_twins(self, candidates: Sequence[Row]) -> Matcher:
        twins = find_twins(self._graph, [*self.names, *self._target.ids], self._target.facts, candidates)
        # A registered entity is itself. Between records, ids and identifiers are the evidence, and not equal values.
        registered = self._graph.entities.by_ids(twin.twin for twin in twins)
        of_a_record = any(is_id(row.subject) for row in self._target.facts)
        twins = [t for t in twins if t.twin not in registered and (t.stated or not (of_a_record and is_id(t.twin)))]
        referents = self._graph.names.referents("entity", (twin.twin for twin in twins))
        certain = []
        for twin in twins:
            referent = referents[twin.twin]
            if referent.claimants:
                continue
            if twin.certain and not referent.declared and not self._is_contested(twin.twin):
                certain.append(twin.twin)
            else:
                self.doubtful[Reason.STATED_ALIAS if twin.stated else Reason.SUSPECTED_TWIN] += referent.names
        # A twin's single word, such as "Lee", is its name as a subject, but anybody's in other rows.
        self.names += [name for name in certain if " " in name_key(name)]
        self.doubtful[Reason.SUSPECTED_TWIN] += [name for name in certain if " " not in name_key(name)]
        return Matcher.of(certain, partial=False)

    def _similarly_aliased(self) -> list[str]:
        """The names of entities with an alias such as "Ann Lee (nurse)" or "Ann B. Lee", for Ann Lee."""
        own = set(map(name_key, self.names))
        declared = {text for alias in self._graph.names.with_terms(mention_queries(self.names)) for text in alias[:2]}
        similar = [
            text
            for text in sorted(declared)
            if name_key(text) not in own
            and not self.matcher.surely_in(text)
            and any(varies_personal_name(name, text) and names_fit(name, text) for name in self.names)
        ]
        return [name for referent in self._graph.names.referents("entity", similar).values() for name in referent.names]

    def _is_contested(self, name: str) -> bool:
        return self.spellings_contested and any(loose_key(name) == loose_key(own) for own in self.names)
