"""Which rows name the target, and how surely."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import NamedTuple

from forgetdb.closure.targets import Target
from forgetdb.closure.twins import conflicts, find_twins, identifiers
from forgetdb.closure.view import View
from forgetdb.inputs import MAX_NAME
from forgetdb.names import lexicon
from forgetdb.names.kinship import names_fit, varies_personal_name
from forgetdb.names.mentions import FIELDS, Grade, Matcher, Mention, strongest
from forgetdb.names.normalise import name_key
from forgetdb.names.patterns import Form, Pattern
from forgetdb.names.terms import mention_queries
from forgetdb.names.tokens import loose_key, respells, tokenise
from forgetdb.names.wordings import described_kind
from forgetdb.reasons import Reason
from forgetdb.records import Row

_LOWER_CASE_WORD = re.compile(r"(?<!\S)[a-z]+(?![^\s,;])")


class Tie(NamedTuple):
    """One row's mentions of the target. Each is certain, doubtful or someone else's: none is merely respelled."""

    row: Row
    mentions: list[Mention]


class Ties:
    """The target's names, widened by its twins, and every row that uses one."""

    def __init__(self, view: View, target: Target, nearby: Sequence[Row]) -> None:
        self._view = view
        self._target = target
        self.names = list(target.names)
        self._doubtful: dict[Reason, list[str]] = defaultdict(list)
        self._doubtful[Reason.AMBIGUOUS_NAME] += target.shared
        self._doubtful[Reason.IDENTIFIER] += identifiers(target.facts)

        named = view.rows.with_terms(mention_queries(self.names))
        self._kind = described_kind(row.relation for row in target.facts)
        self._ordinary_words = {
            word for row in named for word in _LOWER_CASE_WORD.findall(row.object) if not row.object.islower()
        }
        declared = Matcher.of(self.names)
        mentions = {row: declared.in_row(row.triplet) for row in named}
        self._spellings_contested = target.forgotten or self._adopt_spellings(mentions)
        alike = [row for row, found in mentions.items() if any(mention.field == "subject" for mention in found)]
        self._twins = self._adopt_twins([*alike, *nearby])

        self.matcher = Matcher.of(self.names)
        self._doubtful[Reason.SIMILAR_ALIAS] += self._similarly_aliased()
        self._longer_names = {
            row.subject
            for row, found in mentions.items()
            if any(m.field == "subject" and m.reason is Reason.LONGER_NAME for m in found)
            and tokenise(row.subject)[0].unspaced
        }
        self._doubts = {reason: Matcher.of(names, partial=False) for reason, names in self._doubtful.items()}
        further = [name for names in self._doubtful.values() for name in names]
        queries = mention_queries(self.names[len(target.names) :]) | mention_queries(further, partial=False)
        rows = [
            *target.facts,
            *target.rows,
            *named,
            *view.rows.with_terms(queries),
            *view.rows.with_objects(self.names),
        ]
        self._rows = sorted({row.id: row for row in rows}.values(), key=lambda row: row.id)

    def _adopt_spellings(self, mentions: dict[Row, list[Mention]]) -> bool:
        """Take in other spellings of the name, unless they seem to be somebody else's. True if they do."""
        whole = [
            (row, m) for row, found in mentions.items() for m in found if m.whole and m.pattern.form < Form.SHORTENED
        ]
        spellings: dict[str, set[str]] = defaultdict(set)
        for text in (*self.names, *(getattr(row, mention.field) for row, mention in whole)):
            spellings[loose_key(text)].add(name_key(text))
        if any(not respells(*pair) for group in spellings.values() for pair in combinations(sorted(group), 2)):
            return True
        own = set(map(name_key, self.names))
        profiles: dict[str, list[Row]] = defaultdict(list)
        for row, mention in whole:
            if mention.field == "subject" and mention.grade == Grade.RESPELLED and name_key(row.subject) not in own:
                profiles[name_key(row.subject)].append(row)
        referents = self._view.names.referents("entity", (rows[0].subject for rows in profiles.values())).values()
        pairs = combinations([self._target.facts, *profiles.values()], 2)
        if any(referent.claimants for referent in referents) or any(conflicts(self._view, *pair) for pair in pairs):
            return True
        self.names += [name for referent in referents if referent.declared for name in referent.names]
        return False

    def _adopt_twins(self, candidates: Sequence[Row]) -> Matcher:
        twins = find_twins(self._view, self.names, self._target.facts, candidates)
        referents = self._view.names.referents("entity", (twin.twin for twin in twins))
        certain = []
        for twin in twins:
            referent = referents[twin.twin]
            if referent.claimants:
                continue
            if twin.certain and not referent.declared and not self._is_contested(twin.twin):
                certain.append(twin.twin)
            else:
                self._doubtful[Reason.STATED_ALIAS if twin.stated else Reason.SUSPECTED_TWIN] += referent.names
        # A twin's single word, such as "Lee", is its name as a subject, but anybody's in other rows.
        self.names += [name for name in certain if " " in name_key(name)]
        self._doubtful[Reason.SUSPECTED_TWIN] += [name for name in certain if " " not in name_key(name)]
        return Matcher.of(certain, partial=False)

    def _similarly_aliased(self) -> list[str]:
        """The names of entities with an alias such as "Ann Lee (nurse)" or "Ann B. Lee", for Ann Lee."""
        own = set(map(name_key, self.names))
        declared = {text for alias in self._view.names.with_terms(mention_queries(self.names)) for text in alias[:2]}
        similar = [
            text
            for text in sorted(declared)
            if name_key(text) not in own
            and not self.surely_in(text)
            and any(varies_personal_name(name, text) and names_fit(name, text) for name in self.names)
        ]
        return [name for referent in self._view.names.referents("entity", similar).values() for name in referent.names]

    def _is_contested(self, name: str) -> bool:
        return self._spellings_contested and any(loose_key(name) == loose_key(own) for own in self.names)

    def found(self) -> list[Tie]:
        ties = [Tie(row, self._mentions(row)) for row in self._rows]
        texts = {getattr(row, m.field) for row, mentions in ties for m in mentions if m.field != "relation"}
        others = self.names_of_others(text for text in texts if len(text) <= MAX_NAME)
        return [
            Tie(row, [_in_others_name(m) if getattr(row, m.field) in others else m for m in mentions])
            for row, mentions in ties
        ]

    def names_of_others(self, texts: Iterable[str]) -> set[str]:
        """The texts that are declared names of an entity which also has a name of its own, unlike the target's."""
        own = set(map(name_key, self.names))
        return {
            text
            for text, referent in self._view.names.referents("entity", texts).items()
            if referent.declared
            and not referent.claimants
            and name_key(text) not in own
            and not all(self.surely_in(name) for name in referent.names)
        }

    def surely_in(self, text: str) -> bool:
        return any(mention.grade >= Grade.RESPELLED for mention in self.matcher.in_text(text, "subject"))

    def _mentions(self, row: Row) -> list[Mention]:
        found = [self._settled(mention) for mention in self.matcher.in_row(row.triplet) if self._telling(mention)]
        if twin := strongest(
            m for m in self._twins.in_text(row.subject, "subject") if m.whole and m.grade == Grade.CERTAIN
        ):
            return [twin._replace(reason=Reason.TWIN), *found]
        for reason, matcher in self._doubts.items():
            found += [
                mention._replace(grade=Grade.DOUBTFUL, reason=reason)
                for mention in matcher.in_row(row.triplet)
                if _worth_a_look(mention, row)
            ]
        # A doubtful name that spans a whole field outweighs the target's name within it: "Dr Okonjo".
        shared = {m.field for m in found if m.whole and m.reason is Reason.AMBIGUOUS_NAME}
        found = [m for m in found if m.field not in shared or m.reason is Reason.AMBIGUOUS_NAME]
        others = {m.pattern for m in found if m.field == "subject" and m.grade == Grade.OTHER}
        return [self._varied(self._beside_namesake(mention, row, others), row) for mention in found]

    def _beside_namesake(self, mention: Mention, row: Row, others: set[Pattern]) -> Mention:
        """Clinton in Hillary Clinton's own row, or 田中一 in a sentence about the stored 田中一郎."""
        in_longer = any(name in getattr(row, mention.field) for name in self._longer_names)
        if mention.grade == Grade.CERTAIN and not mention.whole and (in_longer or mention.pattern in others):
            return mention._replace(grade=Grade.DOUBTFUL, reason=Reason.UNCLEAR_NAME)
        return mention

    def in_label(self, source: str) -> Grade:
        """How surely a source label names the target."""
        grades = [self._settled(m).grade for m in self.matcher.in_text(source, "source") if self._telling(m)]
        doubts = [m for matcher in self._doubts.values() for m in matcher.in_text(source, "source")]
        return max([Grade.OTHER, *grades, *(Grade.DOUBTFUL for m in doubts if m.grade >= Grade.RESPELLED)])

    def _telling(self, mention: Mention) -> bool:
        """One word of a name points to it only if the name is a person's, and the word is not an ordinary one."""
        pattern = mention.pattern
        if pattern.form < Form.SURNAME:
            return True
        as_subject = mention.whole and mention.field == "subject"
        if pattern.form == Form.GIVEN:
            fits = self._kind == "person" or (self._kind == "firm" and mention.whole)
        else:
            fits = self._kind == "person" or (self._kind == "unknown" and mention.field != "relation")
        return fits and (as_subject or pattern.folded not in self._ordinary_words)

    def _settled(self, mention: Mention) -> Mention:
        if mention.grade != Grade.RESPELLED:
            return mention
        if self._spellings_contested:
            return mention._replace(grade=Grade.DOUBTFUL, reason=Reason.SIMILAR_SPELLING)
        return mention._replace(grade=Grade.CERTAIN)

    def _varied(self, mention: Mention, row: Row) -> Mention:
        """A surname after another given name is someone else's, unless that given name varies the target's."""
        text = row.triplet[FIELDS.index(mention.field)]
        if mention.grade == Grade.OTHER and any(varies_personal_name(name, text) for name in self.names):
            return mention._replace(grade=Grade.DOUBTFUL, reason=Reason.PARTIAL_NAME)
        return mention


def _worth_a_look(mention: Mention, row: Row) -> bool:
    if mention.whole:
        return mention.field == "subject" or name_key(getattr(row, mention.field)) not in lexicon.COMMON_WORDS
    return mention.grade >= Grade.RESPELLED


def _in_others_name(mention: Mention) -> Mention:
    if mention.grade == Grade.CERTAIN:
        return mention._replace(grade=Grade.DOUBTFUL, reason=Reason.LONGER_NAME)
    if mention.reason in (Reason.LONGER_NAME, Reason.UNCLEAR_NAME, Reason.PARTIAL_NAME):
        return mention._replace(grade=Grade.OTHER, reason=Reason.OTHER_NAME)
    return mention
