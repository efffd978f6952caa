"""Gathers the evidence on a record from the ledger's hashes, and puts it to the judge."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache, lru_cache, partial

from forgetdb.collections.graph import Graph
from forgetdb.collections.labels import labels_by_mark
from forgetdb.data.reasons import Reason
from forgetdb.data.records import NO_SOURCE, Entity, Kind, Record, Registration, Role, Row, field_of, only_triplets
from forgetdb.frozen.format1 import exact_mark, name_key, name_mark, source_mark
from forgetdb.frozen.format2 import erased_mark_of_keys, group_id, id_mark, owner_mark, record_mark
from forgetdb.identity.linked_records import is_link
from forgetdb.identity.mention_finder import in_light_of_aliases, settled
from forgetdb.identity.registered import in_light_of_entities
from forgetdb.identity.sources import counts_in_its_source, sources_of
from forgetdb.ledger.closeness import Bounds, bounds_on
from forgetdb.ledger.history import Erasure, History
from forgetdb.planning.entity_rule import (
    as_mention_of_owner,
    judge_owners,
    judge_sources,
    strictest,
)
from forgetdb.planning.fact_rule import Closeness, FactRule
from forgetdb.planning.judge import Evidence, judge_record
from forgetdb.planning.rulings import Ruling
from forgetdb.text.mentions import Matcher, Mention, opens_a_review
from forgetdb.text.readings import Certainty

Objections = dict[Erasure, Ruling]
"""The erasures that a record goes against. Each would delete it, or have it reviewed."""

Named = dict[Erasure, list[Mention]]
_KEPT = Ruling("keep", Reason.UNRELATED)
_RECURRING = 2**12


def _is_labelled(record: Record) -> bool:
    return record.sources != (NO_SOURCE,) or bool(record.owners or record.erased_labels)


class Suppression:
    """The past erasures, for one transaction. Those that were lifted are passed over, unless `lifted` is set."""

    def __init__(self, history: History, graph: Graph, *, lifted: bool = False) -> None:
        self._history, self._graph, self._lifted = history, graph, lifted
        self._hasher = history.hasher
        self._declared: dict[Kind, dict[str, tuple[str, ...]]] = {"entity": {}, "relation": {}}
        # Subjects, relations and labels recur.
        self._matcher = history.matcher.remembering()
        self._key = lru_cache(_RECURRING)(name_key)
        self._bounds_on = cache(partial(bounds_on, hasher=self._hasher, graph=graph))
        self._short_names = cache(lambda erasure: Matcher(erasure.marks.short_names, self._hasher))
        self._fact_rule = cache(self._make_fact_rule)

    def objections(self, batch: Sequence[Record], *, afresh: bool = False) -> dict[Record, Objections]:
        """Judges each record by itself. `afresh` sets aside what a plan once kept, as the evidence has changed."""
        if not self._history.erasures:
            return {}
        self._bounds_on.cache_clear()
        self._read_declarations(only_triplets(batch))
        found = {}
        for record in batch:
            named = self.mentions_in(record)
            objections = self._of_links(record) | self._of_entities(record, named) | self._of_facts(record, named)
            if objections := objections | self._of_the_erased(record, named):
                mark = exact_mark(self._hasher, record.content)
                found[record] = {
                    erasure: ruling
                    for erasure, ruling in objections.items()
                    if mark not in erasure.kept and (afresh or mark not in erasure.spared)
                }
        return {record: objections for record, objections in found.items() if objections}

    def mentions_in(self, record: Record) -> Named:
        """Finds each erasure's target in a record, and weighs the mentions as its plan did."""
        named = self._named(self._matcher.in_record(record))
        for source in sources_of(record):
            for erasure in self._counted(self._history.by_home.get(source_mark(self._hasher, source), ())):
                short = self._short_names(erasure).in_record(record) if erasure.is_of_entity else ()
                named[erasure] += [mention for mention in short if counts_in_its_source(record, mention)]
        return {erasure: self._weighed(record, mentions, erasure) for erasure, mentions in named.items() if mentions}

    def _of_entities(self, record: Record, named: Named) -> Objections:
        """Asks the judge for each forgotten entity or source that the record's text or labels point to."""
        if not named and not _is_labelled(record):
            return {}
        in_labels = {source: self._named(self._matcher.in_text(source, "source")) for source in sources_of(record)}
        owners, sources = self._disowning(record), self._withdrawals(record)
        as_owner, as_source = ({e for erasures in marked.values() for e in erasures} for marked in (owners, sources))
        naming = (erasure for each in (named, *in_labels.values()) for erasure in each if erasure.is_of_entity)
        found = {}
        for erasure in sorted({*naming, *as_owner, *as_source}, key=lambda erasure: erasure.receipt.position):
            evidence = Evidence(
                named.get(erasure, ()),
                {source: each.get(erasure, ()) for source, each in in_labels.items()},
                # A record goes with its last owner, even if each was forgotten by another request.
                owners if erasure in as_owner else (),
                sources if erasure in as_source else (),
            )
            if (ruling := judge_record(record, evidence, self._hasher, later=True)) and ruling.may_remove:
                found[erasure] = ruling
        return found

    def _of_facts(self, record: Record, named: Named) -> Objections:
        about = {erasure: mentions for erasure, mentions in named.items() if not erasure.is_of_entity}
        for erasures in self._disowning(record, "fact").values() if record.owners else ():
            about |= {erasure: [*about.get(erasure, ()), as_mention_of_owner(record)] for erasure in erasures}
        found = {erasure: ruling for erasure in about if (ruling := self.judge_fact(erasure, record, about[erasure]))}
        for row in only_triplets([record]) if any(self._declared.values()) else ():
            for erasure, ruling in self._through_aliases(row).items():
                found[erasure] = ruling if ruling.removes else found.get(erasure, ruling)
        return found

    def _of_links(self, record: Record) -> Objections:
        """Doubts a record whose subject was found to be tied to an erased entity."""
        if not self._history.by_record or not (subject := field_of(record, "subject")):
            return {}
        mark = record_mark(self._hasher, subject)
        linked = (e for e in self._counted(self._history.by_record.get(mark, ())) if mark not in e.namesakes)
        return dict.fromkeys(linked, self.linked(subject))

    def _read_declarations(self, rows: Sequence[Row]) -> None:
        texts: dict[Kind, set[str]] = {
            "entity": {text for row in rows for text in (row.subject, row.object)},
            "relation": {row.relation for row in rows},
        }
        for kind, asked in texts.items() if self._history.fact_marks else ():
            referents = self._graph.names.referents(kind, asked)
            self._declared[kind] = {text: to.names for text, to in referents.items() if to.declared}

    def _counted(self, erasures: Iterable[Erasure]) -> list[Erasure]:
        return [
            erasure
            for erasure in erasures
            if not (erasure.receipt.withdrawn if self._lifted else erasure.receipt.lifted)
        ]

    def _marked(self, mark: str) -> list[Erasure]:
        return self._counted(self._history.by_mark.get(mark, ()))

    def _of_the_erased(self, record: Record, named: Named) -> Objections:
        """Objects to a record that is itself one of those that were erased."""
        found: Objections = {}
        mark = erased_mark_of_keys(self._hasher, map(self._key, record.content))
        for erasure in self._marked(mark) if mark in self._history.by_mark else ():
            # A fact erased with its source may be learnt anew from another, and likewise with its owner.
            vouching = labels_by_mark(record, self._hasher).keys() - self._withdrawals(record) - {NO_SOURCE}
            learnt_anew = vouching and erasure.receipt.kind == "source"
            given_anew = record.owners and mark not in erasure.marks.rows
            of_another_id = any(mention.reason is Reason.OTHER_ID for mention in named.get(erasure, ()))
            if not (learnt_anew or given_anew or of_another_id):
                found[erasure] = Ruling("delete", Reason.RESTORED)
        return found

    def _disowning(self, record: Record, kind: str = "entity") -> dict[str, list[Erasure]]:
        marks = (owner_mark(self._hasher, owner) for owner in record.owners)
        found = ((mark, [e for e in self._marked(mark) if e.receipt.kind == kind]) for mark in marks)
        return {mark: erasures for mark, erasures in found if erasures}

    def linked(self, subject: str) -> Ruling:
        return Ruling("review", Reason.LINKED_RECORD, group=group_id(self._hasher, "record", subject))

    def linking(self, row: Row) -> list[Erasure]:
        """The erased entities that this row would have tied its subject to."""
        named = self._named(m for m in self._matcher.in_record(row) if is_link(row, m))
        return [erasure for erasure in named if erasure.is_of_entity]

    def allowed_of(self, entity: Entity) -> list[Registration]:
        """Lists what may be registered. A new id with an erased entity's name is a namesake, if that one had an id."""
        id_, *others = entity.registrations
        against = {registration: set(self.naming(registration.text)) for registration in (id_, *others)}
        of_names = [r for r in others if r.kind == "name" and self._history.matcher.has_name(r.text)]
        by_name = set().union(*(against[name] for name in of_names))
        by_identifier = set().union(*(against[r] for r in others if r.kind == "identifier"))
        if against[id_] or by_name & by_identifier or any("registered" not in e.marks.flags for e in by_name):
            return []
        return [id_, *(r for r in others if r in of_names or not against[r])]

    def _withdrawals(self, record: Record) -> dict[str, list[Erasure]]:
        marked = ((mark, self._marked(mark)) for mark in labels_by_mark(record, self._hasher) if mark)
        sources = ((mark, [erasure for erasure in found if mark in erasure.marks.sources]) for mark, found in marked)
        return {mark: erasures for mark, erasures in sources if erasures}

    def _named(self, mentions: Iterable[Mention]) -> Named:
        """Sorts mentions by the erasures whose targets they are of."""
        named: Named = defaultdict(list)
        # A long text may repeat the name, and one mention of each kind in each field is enough.
        kinds = {(m.field, m.pattern, m.certainty, m.reason, m.field == "text" and m.start): m for m in mentions}
        for mention in kinds.values():
            written = name_mark(self._hasher, mention.text)
            for erasure in self._counted(self._history.by_pattern[mention.pattern]):
                if written not in erasure.namesakes or written == mention.pattern.key:
                    named[erasure].append(settled(mention, contested="contested" in erasure.marks.flags))
        return named

    def _weighed(self, record: Record, mentions: list[Mention], erasure: Erasure) -> list[Mention]:
        """Weighs mentions against the aliases and the entities. In a restored store, the erased one is among those."""
        if erasure.is_of_entity and any(map(opens_a_review, mentions)):
            mentions = in_light_of_aliases(mentions, self._history.matcher, self._graph.names)
        entities = self._graph.entities
        if not mentions or not entities.in_use:
            return mentions
        bearers = entities.like({mention.written for mention in mentions})
        # A new row in a table of people is a new person, even with an erased name and mailbox.
        erased = (
            e.id
            for e in bearers
            if erasure in self._marked(id_mark(self._hasher, e.id)) or (e.registered and not self.allowed_of(e))
        )
        return in_light_of_entities(record, mentions, entities, next(erased, None))

    def _make_fact_rule(self, erasure: Erasure, *, any_value: bool) -> FactRule:
        marks = replace(erasure.marks, flags={"any value"}) if any_value else erasure.marks
        return FactRule(marks, self._hasher, later=True)

    def judge_fact(self, erasure: Erasure, record: Record, mentions: list[Mention]) -> Ruling | None:
        """Deletes if the rule likely says so and cannot say keep; reviews if it likely says so, or may say delete."""
        relation = self._fact_rule(erasure, any_value=False).wording_in(record, mentions)
        rule = self._fact_rule(erasure, any_value=erasure.covers_any_value_of(relation, self._hasher))
        if relation is None:
            bounds = Bounds(*[Closeness()] * 3)
        elif rule.judge(record, mentions, Closeness(1.0, in_radius=True)):
            bounds = self._bounds_on(relation, erasure)
        else:
            return None  # not even under the nearest relation, so nothing needs embedding
        least, likely, most = (rule.judge(record, mentions, closeness) or _KEPT for closeness in bounds)
        if likely.removes and least.decision != "keep":
            return likely
        if likely.decision == "review":
            return likely
        return Ruling("review", Reason.MAY_RESTATE) if likely.removes or most.removes else None

    def _through_aliases(self, row: Row) -> Objections:
        """Judges a row under its aliases, so that one declared after a fact was forgotten is no way back in."""
        entities, relations = self._declared["entity"], self._declared["relation"]
        subjects, objects = (entities.get(text, (text,)) for text in (row.subject, row.object))
        wordings = relations.get(row.relation, (row.relation,))
        if len(subjects) == len(objects) == len(wordings) == 1:
            return {}
        found: Objections = {}
        for name in (*subjects, *objects):
            for erasure in self._marked(name_mark(self._hasher, name)) + self._marked(id_mark(self._hasher, name)):
                if erasure.receipt.kind != "fact":
                    continue
                rule = self._fact_rule(erasure, any_value=False)
                respelled = replace(
                    row,
                    subject=name if name in subjects else next(filter(rule.is_value, subjects), row.subject),
                    relation=next(filter(rule.is_wording, wordings), row.relation),
                    object=name if name in objects else next(filter(rule.is_value, objects), row.object),
                )
                mentions = self.mentions_in(respelled).get(erasure, [])
                if ruling := self.judge_fact(erasure, respelled, mentions):
                    found[erasure] = ruling
        return found

    def naming(self, text: str, role: Role = "subject") -> list[Erasure]:
        """The erased entities that a name or a label surely mentions."""
        sure = (m for m in self._matcher.in_text(text, role) if m.certainty >= Certainty.RESPELLED)
        return [
            erasure
            for erasure, mentions in self._named(sure).items()
            if erasure.is_of_entity and any(m.certainty == Certainty.CERTAIN for m in mentions)
        ]

    def hiding(self, label: str) -> list[Erasure]:
        """The erasures that a source label names the target of."""
        if not label or not self._history.erasures:
            return []
        mark = source_mark(self._hasher, label)
        return [*(e for e in self._marked(mark) if mark in e.marks.labels), *self.naming(label, "source")]

    def label_objections(self, record: Record) -> Objections:
        """Objects to the labels of a stored record that may itself stay. Every erasure has the same ruling."""
        if not _is_labelled(record):
            return {}
        withdrawn, disowning = self._withdrawals(record), self._disowning(record)
        naming = {label: erasures for label in record.sources if (erasures := self.hiding(label))}
        ruling = strictest(
            judge_sources(record, withdrawn, self._hasher), judge_owners(record, disowning, self._hasher)
        )
        if naming:
            ruling = (
                ruling._replace(naming_labels=tuple(naming))
                if ruling
                else Ruling("delete", Reason.SOURCE_NAMES, tuple(naming))
            )
        if not ruling or not ruling.labels:
            return {}
        mark = exact_mark(self._hasher, record.content)
        against = (
            erasure for found in (withdrawn, disowning, naming) for erasures in found.values() for erasure in erasures
        )
        return {erasure: ruling for erasure in against if mark not in erasure.kept}
