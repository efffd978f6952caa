"""Why a row is deleted, kept or put to review.

Reasons hold no stored text, so receipts can keep them. Ledgers store the member names.
"""

from enum import StrEnum


class Reason(StrEnum):
    # Tied to the target
    OWN_FACT = "it is the entity's own fact"
    POINTS_TO = "it points to the entity"
    MENTIONS = "it mentions the entity"
    RESPELLED = "it names the entity in another spelling"
    TWIN = "it names the entity's twin: a fitting name with the same rare values"
    THE_FACT = "it states the fact"
    SAME_VALUE = "it gives the same value under a near relation"
    DECOY = "it names the subject and gives the same value"
    INVERSE = "it states the fact in reverse"
    OWNED = "the entity owns it"
    SHORT_NAME = "it uses part of the name, in a source that names the entity in full"
    PRONOUN = "it has a pronoun that fits the person"
    SAID = "the person said it, wrote it or was told it"
    OWN_BLOCK = "it stands in a record, a row or a section about the person"
    COPY = "it repeats a sentence about the person"
    OVERLAP = "it is part of such a sentence, in an overlapping chunk"
    LINK = "with other rows it implies the fact"
    NAMED_THREAD = "the request names this thread as the entity's"
    FROM_SOURCE = "it came from the source"
    SURVIVOR = "an audit found that it still gives a forgotten answer"
    RESTORED = "it matches the hashes of an earlier erasure"
    REVIEWER_DELETED = "a reviewer chose to delete it"

    HOLD_ENDED = "the hold that kept it has ended"
    TAKEN_ALONG = "its row is deleted"
    CACHED = "it is in a cached prompt or answer that may repeat what is erased"

    # Other entities' rows, which only the `wide` and `ball` closures delete
    WIDE = "another fact with the same value, which flat retrieval would serve"
    BALL = "it lies in the embedding radius"

    # Only a source label goes
    SOURCE_NAMES = "its source label names the entity; the label goes and the fact stays"
    SOURCE_MAY_NAME = "its source label may name the entity; deleting drops only the label"
    OTHER_SOURCES = "it was also given without this source; the label goes and the fact stays"
    OTHER_OWNERS = "it has another owner too; this owner goes and the fact stays"

    # Doubtful
    AMBIGUOUS_NAME = "it uses a name that the entity shares with another"
    PARTIAL_NAME = "it uses part of the name"
    LONGER_NAME = "it uses a longer name that contains the entity's"
    UNCLEAR_NAME = "the name appears, but may mean something else here"
    SIMILAR_SPELLING = "its spelling of the name may be someone else's"
    STATED_ALIAS = "it uses a name that a stored fact gives as an alias"
    SIMILAR_ALIAS = "its entity has an alias much like the name; if they are one, remove that alias too"
    SUSPECTED_TWIN = "it names a possible twin, which shares rare values with the entity"
    IDENTIFIER = "it holds the entity's e-mail address or another of its identifiers"
    NEAR_RELATION = "a lookup of the relation would answer with it"
    MAY_RESTATE = "it holds both the subject and the value, and may restate the fact"
    LINKED_RECORD = "its record is tied to the entity by a name, an id or an identifier"
    RECORD_NAME = "it holds a name or an identifier from a record that is, or may be, the entity's"
    NICKNAME = "it uses a nickname for the person's given name"
    FOREIGN = "it follows a mention, in a language that the prose model does not know"
    DESCRIPTION = "it follows a mention, and may describe or quote the person"
    ANSWERS = "the assistant said it in a turn that asks about the person, or looks them up"
    NAMES_OTHERS = "it mentions the entity, and names several other people too"
    WHOLE_DOCUMENT = "its whole document may be about the person"
    SAME_ROW = "its row names the entity in another field"
    WHOLE_ROW = (
        "it is the entity's, but its row holds more, and has a vector or a key that cannot be made again; "
        "delete takes the whole row, and keep leaves it as it is; or attach an embedder and forget again"
    )
    WHOLE_ROW_IN_DOUBT = (
        "it may be the entity's, and its row has a vector or a key that cannot be made again; "
        "delete takes the whole row, unless an embedder has been attached"
    )
    CASCADE = (
        "it is the entity's, but a foreign key would delete rows with its row that may be someone else's; "
        "delete takes them all, and keep leaves them"
    )
    UNREADABLE = "a column that cannot be cut holds the entity's name or identifier; delete takes the whole row"
    MAY_OWN = "the row may be the entity's; delete erases it as the map says, with all that it owns"
    ROW_NAMES = "the row names the entity, and the map does not say whose it is; delete erases it as the map says"
    WHOLE_THREAD = "this thread may be the entity's, or theirs and another's; delete erases all of it"
    CAME_BACK = "the row is new, and has an erased identifier: the person may have come back"
    CHANGED = "it stands where a text awaited review, and that text has changed"
    LINK_OF_ANOTHER = "it is another entity's fact, but with other rows it implies the forgotten one"
    COMPLETES_CHAIN = "it completes a chain of rows that implies a forgotten fact"
    OWN_SOURCE = "its source is the entity"
    OTHER_ID = "it has the entity's id in other capitals"
    NEW_VALUE = "it gives a new value for a relation that was forgotten"
    ALIAS_RESTORES = "an alias that was asked for, and refused, would make it state a forgotten fact"
    UNTRACED_LABEL = "its source label was erased with a name, and may have been this source's"
    READING = "the audit's reading of the text found a possible mention"
    SERVED_ANYWAY = "it is another fact, but the configured retrieval serves it as the forgotten answer"

    # Kept
    OTHER_ENTITY = "it is another entity's own fact"
    OTHER_NAME = "it uses a similar name that is someone else's"
    OTHER_FACT = "it is another fact of the same entity"
    UNRELATED = "it holds the same value, under a relation that says something else"
    OUTSIDE_CLOSURE = "this closure does not reach it"
    NOTHING_TO_ERASE = "the row is the entity's, and the map keeps all that it holds"
    HELD = "a hold keeps it"
    REVIEWER_KEPT = "a reviewer chose to keep it"


SURELY_THEIRS = (Reason.SURVIVOR, Reason.RESTORED)
"""The record awaits a decision, but is in no doubt: while it is stored, there is a residual."""

SWEPT_ALONG = (Reason.TAKEN_ALONG, Reason.CACHED)
"""The record goes, and is not known to be the target's."""

CERTAIN_BUT_BLOCKED = (Reason.WHOLE_ROW, Reason.CASCADE)
"""The record is surely the target's, and is asked about only for what would go with it."""

FOR_A_PERSON_TO_DECIDE = (
    *CERTAIN_BUT_BLOCKED,
    *(Reason.WHOLE_ROW_IN_DOUBT, Reason.UNREADABLE, Reason.MAY_OWN, Reason.ROW_NAMES, Reason.CAME_BACK),
    Reason.WHOLE_THREAD,
    *(Reason.NAMES_OTHERS, Reason.LINK_OF_ANOTHER, Reason.COMPLETES_CHAIN, Reason.SERVED_ANYWAY),
)
"""To delete these takes more than the text that is shown, or takes what is known to be someone else's."""
