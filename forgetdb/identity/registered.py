"""What the registry says of a name: whose it is, and whether a mention of it is someone else's."""

from collections.abc import Sequence

from forgetdb.collections.graph import EntityView
from forgetdb.errors import AmbiguousName
from forgetdb.frozen.format1 import word_terms
from forgetdb.reasons import Reason
from forgetdb.records import Entity, Record, Row
from forgetdb.text.identifiers import bears
from forgetdb.text.mentions import Mention
from forgetdb.text.readings import Certainty


def registered_as(entities: EntityView, declared: Sequence[str], asked: str) -> Entity | None:
    """The entity with this id, or the only one with this name or identifier. Failing those, with one of its aliases."""
    for texts in ([asked], declared):
        known = entities.like(texts)
        found = [e for e in known if e.id in texts] or [e for e in known if any(bears(e, text) for text in texts)]
        if len(found) > 1:
            raise AmbiguousName([entity.id for entity in found])
        if found:
            return found[0]
    return None


def in_light_of_entities(
    record: Record, mentions: Sequence[Mention], entities: EntityView, own_id: str | None = None
) -> list[Mention]:
    """A name that another entity bears too is theirs in their own records, and doubtful elsewhere."""
    if not mentions or not entities.in_use:
        return list(mentions)
    subject = [record.subject] if isinstance(record, Row) else []
    holders = [e for e in entities.by_ids([*subject, *record.owners]).values() if e.id != own_id]
    bearers = [e for e in entities.like({m.written for m in mentions if m.is_whole_name}) if e.id != own_id]

    def weighed(mention: Mention) -> Mention:
        words = word_terms(mention.written)
        in_own_name = not mention.is_whole_name and any(words <= word_terms(*e.names) for e in holders)
        another_id = mention.reason is Reason.OTHER_ID and any(e.id == mention.written for e in bearers)
        if in_own_name or another_id or any(bears(holder, mention.written) for holder in holders):
            return mention._replace(certainty=Certainty.OTHER, reason=Reason.OTHER_NAME)
        if mention.certainty > Certainty.DOUBTFUL and any(bears(bearer, mention.written) for bearer in bearers):
            return mention._replace(certainty=Certainty.DOUBTFUL, reason=Reason.AMBIGUOUS_NAME)
        return mention

    return list(map(weighed, mentions))
