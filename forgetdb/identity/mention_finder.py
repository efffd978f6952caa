"""Which records name the target, and how surely."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache, cached_property

from forgetdb.collections.graph import Graph, NameView
from forgetdb.collections.protocol import Collections
from forgetdb.data.reasons import Reason
from forgetdb.data.records import Alias, Record, Registration, Role, Row, field_of
from forgetdb.frozen.format1 import (
    FUNCTION_WORDS,
    TITLES,
    Form,
    Pattern,
    answer_words,
    clear,
    name_key,
    tokenise,
    word_terms,
)
from forgetdb.frozen.format2 import owner_term
from forgetdb.identity.known import find, whole_patterns
from forgetdb.identity.other_names import Identity
from forgetdb.identity.registered import in_light_of_entities, is_spelling_of
from forgetdb.identity.sources import Found, SourceEvidence
from forgetdb.identity.targets import Target
from forgetdb.identity.twins import are_distinct
from forgetdb.support.thresholds import NAME_LIKE_WORDS
from forgetdb.text import lexicon
from forgetdb.text.given_names import is_given_name
from forgetdb.text.inputs import MAX_NAME
from forgetdb.text.mentions import Matcher, Mention, as_doubtful, strongest
from forgetdb.text.name_variants import is_a_persons_name, looks_personal, varies_personal_name
from forgetdb.text.readings import Certainty
from forgetdb.text.terms import mention_queries
from forgetdb.text.wordings import Described, described_kind, name_part, states_a_person, states_a_place

_LOWER_CASE_WORD = re.compile(r"(?<!\S)[a-z]+(?![^\s,;])")


class MentionFinder:
    """Every record that uses one of the target's names, read in the light of what else is stored."""

    def __init__(self, graph: Graph, collections: Collections, target: Target) -> None:
        self._graph, self._target = graph, target
        self.identity = identity = Identity(graph, target)
        self.sources = SourceEvidence(graph, identity.names, lambda: self._kind)
        self._ordinary_words = {
            word for row in identity.named if not row.object.islower() for word in _LOWER_CASE_WORD.findall(row.object)
        }
        self._longer_names = {
            row.subject
            for row, found in identity.named.items()
            if any(m.field == "subject" and m.reason in (Reason.LONGER_NAME, Reason.UNCLEAR_NAME) for m in found)
            and (tokenise(row.subject)[0].unspaced or "@" in row.subject or looks_personal(row.subject))
            and not identity.matcher.has_name(row.subject)
        }
        self._varies_the_name = cache(lambda text: any(varies_personal_name(name, text) for name in identity.names))
        self._namesakes = _namesakes(graph, target, identity)
        self._doubts = {reason: Matcher(whole_patterns(clear, names)) for reason, names in identity.doubtful.items()}
        known = identity.known
        whole = [*known.ids, *known.identifiers, *(name for names in identity.doubtful.values() for name in names)]
        queries = mention_queries(known.names, shared=word_terms(*identity.shared_words))
        queries |= mention_queries(whole, partial=False) | {frozenset([owner_term(text)]) for text in known.owners}
        loosely = Matcher([*known.patterns(clear, partial=False), *whole_patterns(clear, whole)])
        rows = (*target.facts, *target.rows, *identity.named, *graph.rows.with_objects(identity.names))
        self._records: list[Record] = list(
            dict.fromkeys((*find(collections, [*known.names, *whole], queries, loosely), *rows))
        )

    @cached_property
    def _kind(self) -> Described:
        if self._target.entity and self._target.entity.is_person:
            return "person"
        kind = described_kind(row.relation for row in self._target.facts)
        return "person" if kind == "unknown" and any(map(is_a_persons_name, self.identity.names)) else kind

    def is_person(self) -> bool | None:
        """Whether the target is a person, or None if only the shape of a name suggests it."""
        by_identifier = any("@" in text for text in self.identity.known.certain)
        by_title = any(word_terms(*name.split()[:1]) & lexicon.HONORIFICS for name in self.identity.names)
        if self._kind == "person" or (self._kind == "unknown" and (by_identifier or by_title)):
            return True
        return None if self._kind == "unknown" and any(map(_may_be_a_persons, self.identity.names)) else False

    def found(self) -> Found:
        """Finds each record's mentions. They are certain, doubtful or someone else's: none is merely respelled."""
        found = {record: self._mentions(record) for record in self._records}
        others = names_of_others(
            _whole_fields(m for mentions in found.values() for m in mentions), self.identity.matcher, self._graph.names
        )
        found = self.sources.weigh({record: [_weighed(m, others) for m in found[record]] for record in found})
        own_id = self._target.entity.id if self._target.entity else None
        return {record: in_light_of_entities(record, found[record], self._graph.entities, own_id) for record in found}

    def mentions_in(self, record: Record) -> list[Mention]:
        """Finds the mentions in a record that need not be stored, such as the name in two cells of a row."""
        own_id = self._target.entity.id if self._target.entity else None
        return in_light_of_entities(record, self._mentions(record), self._graph.entities, own_id)

    def registrations(self) -> list[Registration]:
        """Lists the entity's own registrations, and the names of others that mention it."""
        entity, matcher = self._target.entity, self.identity.matcher
        others = self._graph.entities.with_terms(mention_queries(self.identity.names, partial=False))
        naming = [
            registration
            for other in others
            for registration in other.registered
            if other != entity and registration.kind == "name" and matcher.surely_in(registration.text)
            # A namesake's own name is the only link to their records.
            if not any(is_spelling_of(registration.text, name) for name in self.identity.names)
        ]
        return [*(entity.registered if entity else ()), *naming]

    def declarations(self) -> list[Alias]:
        """The entity's own alias declarations, and those of others that mention it."""
        names, matcher, pointers = [*self.identity.names, *self._target.ids], self.identity.matcher, self._graph.names
        own = set(map(name_key, names))
        found = pointers.touching("entity", names) + pointers.with_terms(mention_queries(names, partial=False))
        others = names_of_others((alias.name for alias in found), matcher, pointers)
        shared = {name for name, to in pointers.referents("entity", (a.alias for a in found)).items() if to.claimants}

        def names_it(alias: Alias) -> bool:
            is_own = alias.kind == "entity" and not own.isdisjoint(map(name_key, alias[:2]))
            in_name = matcher.surely_in(alias.name) and alias.name not in others
            return is_own or in_name or (matcher.surely_in(alias.alias) and alias.alias not in shared)

        return list(filter(names_it, dict.fromkeys(found)))

    def _mentions(self, row: Record) -> list[Mention]:
        found = [
            self._settled(mention)
            for mention in self.identity.matcher.in_record(row)
            if self._points_to_target(mention) and not self._elsewhere(mention, row)
        ]
        twins = self.identity.twins.in_text(field_of(row, "subject"), "subject")
        if twin := strongest(m for m in twins if m.whole and m.certainty == Certainty.CERTAIN):
            return [twin._replace(reason=Reason.TWIN), *found]
        if self._target.values and not found and self._kind == "person":
            # Beside the forgotten value, a given name alone is enough to ask.
            found = [m for m in self.sources.short_names.in_record(row) if m.certainty > Certainty.OTHER]
        if self._target.namesakes:
            found = [as_doubtful(mention, Reason.AMBIGUOUS_NAME) for mention in found]
        for reason, matcher in self._doubts.items():
            found += [
                mention._replace(certainty=Certainty.DOUBTFUL, reason=reason)
                for mention in matcher.in_record(row)
                if _worth_a_look(mention)
            ]
        # A doubtful name that spans a whole field outweighs the target's name within it: "Dr Lee".
        shared = {m.field for m in found if m.whole and m.reason is Reason.AMBIGUOUS_NAME}
        found = [m for m in found if m.field not in shared or m.reason is Reason.AMBIGUOUS_NAME]
        others = {m.pattern for m in found if m.field == "subject" and m.certainty == Certainty.OTHER}
        for field, text in row.fields:
            found = self._reconsidered(found, field, text, others)
        return found

    def _reconsidered(self, found: list[Mention], field: Role, text: str, others: set[Pattern]) -> list[Mention]:
        """Weighs one field's mentions against the rest of their record.

        "Lee" in Tom Lee's own row, or 田中一 in a sentence about a stored 田中一郎, is in doubt. So is a
        surname after another given name, if that given name only varies the target's.
        """
        certainties = {mention.certainty for mention in found if mention.field == field}
        if not certainties:
            return found
        in_longer = Certainty.CERTAIN in certainties and any(name in text for name in self._longer_names)
        varied = Certainty.OTHER in certainties and self._varies_the_name(text)

        def again(mention: Mention) -> Mention:
            if (in_longer and text != mention.written) or (not mention.whole and mention.pattern in others):
                mention = as_doubtful(mention, Reason.UNCLEAR_NAME)
            if mention.certainty == Certainty.OTHER and varied:
                return mention._replace(certainty=Certainty.DOUBTFUL, reason=Reason.PARTIAL_NAME)
            return mention

        return [again(mention) if mention.field == field else mention for mention in found]

    def in_label(self, source: str) -> list[Mention]:
        """A source label's mentions of the target."""
        own = [self._settled(m) for m in self.identity.matcher.in_text(source, "source") if self._points_to_target(m)]
        doubts = (m for matcher in self._doubts.values() for m in matcher.in_text(source, "source"))
        return own + [as_doubtful(m, Reason.SOURCE_MAY_NAME) for m in doubts if m.certainty >= Certainty.RESPELLED]

    def _points_to_target(self, mention: Mention) -> bool:
        """Whether a mention can mean the target. One word can only if it is a person's, and no ordinary word."""
        pattern = mention.pattern
        if pattern.form < Form.SURNAME:
            return True
        as_subject = mention.whole and mention.field == "subject"
        if pattern.form == Form.GIVEN:
            fits = self._kind == "person" or (self._kind == "firm" and mention.whole)
        else:
            fits = self._kind == "person" or (self._kind == "unknown" and mention.field != "relation")
        return fits and (as_subject or pattern.folded not in self._ordinary_words)

    def _elsewhere(self, mention: Mention, row: Record) -> bool:
        """Whether a part of the name is, here, a place, a word of a title, or the name of another stored entity."""
        if mention.pattern.form < Form.SHORTENED:
            return False
        text, relation = mention.text, field_of(row, "relation")
        if len(text) <= MAX_NAME and name_key(text) in self._namesakes:
            return True
        if mention.certainty == Certainty.OTHER or mention.pattern.length > 1:
            return False
        if mention.whole and mention.field == "object" and name_part(relation):
            return True  # another record's given name or surname; both together are followed as a link
        if mention.field == "relation":
            return self._kind != "person" or any(map(str.isalnum, text[mention.end :]))
        if mention.field == "object" and states_a_place(relation):
            return True
        if mention.field == "object" and mention.whole and mention.pattern.form == Form.GIVEN:
            return not states_a_person(relation)
        # Not knowing that the target is a person, a word of a title is too little; one in a sentence is enough.
        return self._kind != "person" and not mention.whole and _is_heading(text)

    def _settled(self, mention: Mention) -> Mention:
        return settled(mention, contested=self.identity.spellings_contested)


def _may_be_a_persons(name: str) -> bool:
    words = tokenise(name)
    return looks_personal(name) or len(words) == 1 or is_given_name(words[0].folded)


def settled(mention: Mention, *, contested: bool) -> Mention:
    """Takes another spelling for the entity, unless some spelling of the name has shown itself to be another's."""
    if mention.certainty != Certainty.RESPELLED:
        return mention
    if contested:
        return mention._replace(certainty=Certainty.DOUBTFUL, reason=Reason.SIMILAR_SPELLING)
    return mention._replace(certainty=Certainty.CERTAIN)


def names_of_others(texts: Iterable[str], matcher: Matcher, pointers: NameView) -> set[str]:
    """The texts that are declared names of an entity which also has a name of its own, unlike the target's."""
    asked = {text for text in texts if len(text) <= MAX_NAME and not matcher.has_name(text)}
    return {
        text
        for text, referent in (pointers.referents("entity", asked) if asked else {}).items()
        if referent.declared and not referent.claimants and not all(map(matcher.surely_in, referent.names))
    }


def _whole_fields(mentions: Iterable[Mention]) -> set[str]:
    """Lists the fields that may be a declared name. A sentence is not."""
    return {
        mention.text
        for mention in mentions
        if mention.field != "relation" and (mention.field != "text" or mention.text.count(" ") < NAME_LIKE_WORDS)
    }


def in_light_of_aliases(mentions: Sequence[Mention], matcher: Matcher, pointers: NameView) -> list[Mention]:
    others = names_of_others(_whole_fields(mentions), matcher, pointers)
    return [_weighed(mention, others) for mention in mentions]


def _namesakes(graph: Graph, target: Target, identity: Identity) -> set[str]:
    """Stored subjects that bear part of the name, and whose own facts show them to be something else."""
    profiles: dict[str, list[Row]] = defaultdict(list)
    for row, mentions in identity.named.items():
        best = strongest(mention for mention in mentions if mention.field == "subject")
        if best and best.whole and best.reason is Reason.PARTIAL_NAME:
            profiles[name_key(row.subject)].append(row)
    # "Annie (film)" is so called to tell it from whatever is stored as "Annie".
    works = {
        name_key(name.partition("(")[0])
        for name in target.names
        if lexicon.WORKS & set(answer_words(name.partition("(")[2]))
    }
    return {name for name, rows in profiles.items() if name in works or are_distinct(graph, target.facts, rows)}


def _is_heading(text: str) -> bool:
    words = [token for token in tokenise(text[:MAX_NAME]) if token.is_word and token.folded not in FUNCTION_WORDS]
    return len(words) > 1 and all(word.capitalised and word.folded not in TITLES for word in words)


def _worth_a_look(mention: Mention) -> bool:
    if mention.certainty == Certainty.OTHER:
        return False
    if mention.whole:
        return mention.field == "subject" or name_key(mention.text) not in lexicon.COMMON_WORDS
    return mention.certainty >= Certainty.RESPELLED


def _weighed(mention: Mention, names_of_others: set[str]) -> Mention:
    if mention.text not in names_of_others:
        return mention
    if mention.certainty == Certainty.CERTAIN:
        return mention._replace(certainty=Certainty.DOUBTFUL, reason=Reason.LONGER_NAME)
    if mention.reason in (Reason.LONGER_NAME, Reason.UNCLEAR_NAME, Reason.PARTIAL_NAME):
        return mention._replace(certainty=Certainty.OTHER, reason=Reason.OTHER_NAME)
    return mention
