"""The parts of a name in one document. In English prose the trained model weighs them; elsewhere, this does."""

from collections.abc import Sequence

from forgetdb.data.reasons import Reason
from forgetdb.data.records import TextRecord
from forgetdb.frozen.format1 import word_terms
from forgetdb.text.lexicon import HONORIFICS
from forgetdb.text.mentions import Matcher, Mention, is_inside, name_around
from forgetdb.text.name_variants import names_fit
from forgetdb.text.namesakes import given_name_before, is_anothers_name
from forgetdb.text.readings import Certainty

Named = dict[int, list[Mention]]
"""The mentions, by the place of their sentence."""


def find_short_names(sentences: Sequence[TextRecord], in_full: Named, short_names: Matcher, *, is_sure: bool) -> Named:
    """Finds the parts of the name. One is certain only if that `is_sure`, and nobody else in the document bears it."""
    full_names, found = {mention.written for mentions in in_full.values() for mention in mentions}, Named()
    for place, sentence in enumerate(sentences):
        mentions = short_names.in_record(sentence)
        ours = [*in_full.get(place, ()), *(m for m in mentions if m.certainty > Certainty.OTHER)]
        if outermost := [_varied(m, full_names) for m in mentions if not is_inside(m, ours)]:
            found[place] = outermost
    shared = {m.pattern.folded for each in found.values() for m in each if is_anothers_name(m)}

    def weighed(mention: Mention) -> Mention:
        if mention.certainty == Certainty.OTHER or mention.reason in (Reason.LONGER_NAME, Reason.AMBIGUOUS_NAME):
            return mention
        if mention.pattern.folded in shared:
            return mention._replace(certainty=Certainty.DOUBTFUL if in_full else Certainty.OTHER)
        return mention._replace(certainty=Certainty.CERTAIN, reason=Reason.SHORT_NAME) if is_sure else mention

    return {place: list(map(weighed, each)) for place, each in found.items()}


def _varied(mention: Mention, full_names: set[str]) -> Mention:
    """Doubts a longer name that may be the same. Ann Marie Lee may well be the Ann Lee of the same document."""
    longer = name_around(mention) if mention.certainty == Certainty.OTHER else ""
    if longer and any(names_fit(name, longer) or len(word_terms(name) - HONORIFICS) == 1 for name in full_names):
        return mention._replace(certainty=Certainty.DOUBTFUL, reason=Reason.LONGER_NAME)
    given = given_name_before(mention) if mention.certainty > Certainty.OTHER else ""
    if given and not any(given in word_terms(name) for name in full_names):
        return mention._replace(certainty=Certainty.DOUBTFUL, reason=Reason.AMBIGUOUS_NAME)
    return mention
