"""A bare surname or given name means the person whom its own source names in full."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from forgetdb.collections.graph import Graph
from forgetdb.data.reasons import Reason
from forgetdb.data.records import ERASED_LABEL, NO_SOURCE, Record, field_of, only_triplets
from forgetdb.frozen.format1 import Digest, Form, Pattern, clear, source_term, tokenise
from forgetdb.frozen.format2 import short_name_patterns
from forgetdb.support.thresholds import DOCUMENT_ROWS
from forgetdb.text import lexicon
from forgetdb.text.identifiers import is_id
from forgetdb.text.inputs import MAX_NAME
from forgetdb.text.mentions import Matcher, Mention, is_inside, name_around
from forgetdb.text.name_variants import looks_personal, names_fit, varies_personal_name
from forgetdb.text.readings import Certainty
from forgetdb.text.sentences import is_prose
from forgetdb.text.wordings import Described, described_kind, states_a_place

Found = dict[Record, list[Mention]]


def sources_of(record: Record) -> list[str]:
    return [source for source in record.sources if source not in (NO_SOURCE, ERASED_LABEL)]


def short_names(names: Iterable[str], digest: Digest) -> list[Pattern]:
    return [pattern for name in names if not is_id(name) for pattern in short_name_patterns(digest, name)]


class SourceEvidence:
    """`kind` tells what the target is, and is asked only if a source has a part of its name."""

    def __init__(self, graph: Graph, names: Sequence[str], kind: Callable[[], Described]) -> None:
        self._graph, self._names, self._kind = graph, names, kind
        self.short_names = Matcher(short_names(names, clear))
        self.homes: dict[str, list[Record]] = {}
        """The records of each document that names the target in full."""

    def weigh(self, found: Found) -> Found:
        """The same mentions in the light of their sources, and the short names that only a source shows."""
        by_source: dict[str, list[Record]] = defaultdict(list)
        for record in found if self.short_names else ():
            for source in sources_of(record):
                by_source[source].append(record)
        for source, records in by_source.items():
            if any(map(_names_in_full, (mention for record in records for mention in found[record]))):
                self.homes[source] = self._document(source)
        weighed = dict(found)
        for source, records in by_source.items():
            if source not in self.homes:
                self._weigh_where_not_named(records, weighed)
        self.homes = {source: records for source, records in self.homes.items() if records}
        for records in self.homes.values():
            self._resolve_short_names(records, weighed)
        return weighed

    def _document(self, source: str) -> list[Record]:
        """A source's triplets, or none if they are too many to have come from one text."""
        rows = self._graph.rows.with_terms([[source_term(source)]], DOCUMENT_ROWS + 1)
        return [row for row in rows if source in row.sources] if len(rows) <= DOCUMENT_ROWS else []

    def _read(self, records: Sequence[Record], found: Found) -> tuple[Found, set[str]]:
        """Each record's short names; and those words of the name that the records show someone else to bear."""
        short: Found = {}
        borne: set[str] = set()
        for record in records:
            mentions = self.short_names.in_record(record)
            ours = [*filter(_names_in_full, found.get(record, ())), *(m for m in mentions if _is_ours(m))]
            # Of "Ann Lee", neither word alone counts, whether as hers or as another's.
            outermost = [m for m in mentions if not is_inside(m, ours)]
            short[record] = list(filter(_is_ours, outermost))
            borne.update(m.pattern.folded for m in outermost if not _is_ours(m) and self._is_another_person(m))
        return short, borne

    def _is_another_person(self, mention: Mention) -> bool:
        longer = name_around(mention)
        varies_it = any(varies_personal_name(name, longer) and names_fit(name, longer) for name in self._names)
        return looks_personal(longer) and not varies_it

    def _weigh_where_not_named(self, records: Sequence[Record], found: Found) -> None:
        doubtful = [record for record in records if len(record.sources) == 1 and any(map(_is_part, found[record]))]
        _, borne = self._read(records, found) if doubtful else (None, set())

        def weighed(mention: Mention) -> Mention:
            # Where the target has sources of its own, one more "John" elsewhere is nothing to ask about.
            just_a_given_name = self.homes and mention.whole and mention.pattern.form == Form.GIVEN
            if _is_part(mention) and (mention.pattern.folded in borne or just_a_given_name):
                return mention._replace(certainty=Certainty.OTHER, reason=Reason.OTHER_NAME)
            return mention

        found |= {record: list(map(weighed, found[record])) for record in doubtful}

    def _resolve_short_names(self, records: Sequence[Record], found: Found) -> None:
        short, borne = self._read(records, found)
        if not any(short.values()):
            return
        kind = self._kind()
        if kind == "unknown":
            as_subject = (r for r, found in short.items() if any(m.whole and m.field == "subject" for m in found))
            kind = described_kind(row.relation for row in only_triplets(as_subject))
        if kind != "person" and not any(map(looks_personal, self._names)):
            return
        things = _things_in(records)

        def weighed(mention: Mention) -> Mention:
            # Inside a title or a longer name, such as "Ann's Corner", it is that thing's.
            means_someone = mention.text not in things if _stands_alone(mention) else is_prose(mention.text)
            if kind == "person" and means_someone and mention.pattern.folded not in borne:
                return mention._replace(certainty=Certainty.CERTAIN, reason=Reason.SHORT_NAME)
            return mention

        for record, mentions in short.items():
            if telling := [weighed(m) for m in mentions if counts_in_its_source(record, m)]:
                found[record] = [*found.get(record, ()), *telling]


def counts_in_its_source(record: Record, mention: Mention) -> bool:
    """Whether a short name may be the target's. In a table of records, a bare given name is that record's own."""
    return not (mention.field != "text" and mention.whole and is_id(field_of(record, "subject")))


def _stands_alone(mention: Mention) -> bool:
    beside = (
        tokenise(mention.text[: mention.start] + " " + mention.text[mention.end :])
        if len(mention.text) < MAX_NAME
        else []
    )
    return mention.whole or (bool(beside) and all(token.folded in lexicon.HONORIFICS for token in beside))


def _names_in_full(mention: Mention) -> bool:
    return mention.certainty == Certainty.CERTAIN and mention.is_whole_name


def _is_ours(mention: Mention) -> bool:
    return mention.certainty > Certainty.OTHER


def _is_part(mention: Mention) -> bool:
    return mention.reason is Reason.PARTIAL_NAME


def _things_in(records: Sequence[Record]) -> set[str]:
    """The names that the source's rows show to be places or works: the York of Ann of York."""
    rows = only_triplets(records)
    relations: dict[str, list[str]] = defaultdict(list)
    for row in rows:
        relations[row.subject].append(row.relation)
    places = {row.object for row in rows if states_a_place(row.relation)}
    return places | {subject for subject, own in relations.items() if described_kind(own) in ("thing", "firm")}
