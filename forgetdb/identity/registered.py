"""What the registry says of a name: whose it is, and whether a mention of it is someone else's."""

from collections.abc import Sequence

from forgetdb.collections.graph import EntityView
from forgetdb.data.reasons import Reason
from forgetdb.data.records import Entity, Record
from forgetdb.frozen.format1 import core_words, word_terms
from forgetdb.support.errors import AmbiguousName
from forgetdb.text.identifiers import bears
from forgetdb.text.mentions import Matcher, Mention
from forgetdb.text.readings import Certainty
from forgetdb.text.spellings import joined, respells
from forgetdb.text.terms import mention_queries


def is_spelling_of(one: str, other: str) -> bool:
    """Whether the matcher, looking for either name, takes the whole of the other for it."""
    ours, theirs = core_words(one), core_words(other)
    # A qualifier in brackets is there to tell two people apart.
    if ours and theirs and "(" not in one + other and respells(joined(ours), joined(theirs)):
        return True
    return any(
        mention.whole and mention.certainty >= Certainty.RESPELLED
        for name, text in ((one, other), (other, one))
        for mention in Matcher.of([name], partial=False).in_text(text, "subject")
    )


def spelled_like(entities: EntityView, names: Sequence[str]) -> list[Entity]:
    """The entities that have one of these names, in this spelling or in another."""
    names = [name for name in names if len(core_words(name)) > 1]
    found = entities.with_terms(mention_queries(names, partial=False)) if names else ()
    return [e for e in found if any(is_spelling_of(name, own) for name in names for own in e.names)]


def registered_as(entities: EntityView, declared: Sequence[str], asked: str, *, respelled: bool) -> Entity | None:
    """The entity with this id, or the only one with this name or identifier.

    Failing those, the one with one of its aliases; and then, if `respelled`, with another spelling of the name.
    """
    found: list[Entity] = []
    for texts in ([asked], declared):
        known = [] if found else entities.like(texts)
        found = (
            found
            or [e for e in known if any(map(e.has_id, texts))]
            or [e for e in known if any(bears(e, t) for t in texts)]
        )
    if not found and respelled:
        found = spelled_like(entities, [asked])
    if len(found) > 1:
        raise AmbiguousName([e.id for e in found], {e.id: [*e.names, *e.identifiers] for e in found})
    return found[0] if found else None


def in_light_of_entities(
    record: Record, mentions: Sequence[Mention], entities: EntityView, own_id: str | None = None
) -> list[Mention]:
    """Weighs mentions. A name that another entity bears too is theirs in their records, and doubtful elsewhere."""
    if not mentions or not entities.in_use:
        return list(mentions)
    holders = [e for e in entities.holding(record) if e.id != own_id]
    bearers = [e for e in entities.like({m.written for m in mentions if m.is_whole_name}) if e.id != own_id]

    def weighed(mention: Mention) -> Mention:
        words = word_terms(mention.written)
        in_own_name = not mention.is_whole_name and any(words <= word_terms(*e.names) for e in holders)
        in_own_name |= any(words == word_terms(name) for e in holders for name in e.names)
        another_id = mention.reason is Reason.OTHER_ID and any(e.id == mention.written for e in bearers)
        if in_own_name or another_id or any(bears(holder, mention.written) for holder in holders):
            return mention._replace(certainty=Certainty.OTHER, reason=Reason.OTHER_NAME)
        if mention.certainty > Certainty.DOUBTFUL and any(bears(bearer, mention.written) for bearer in bearers):
            return mention._replace(certainty=Certainty.DOUBTFUL, reason=Reason.AMBIGUOUS_NAME)
        return mention

    return list(map(weighed, mentions))
