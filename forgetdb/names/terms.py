"""The index terms of a row, by which every row that may mention a name is found exactly."""

from collections.abc import Iterable, Set

from forgetdb.names.lexicon import TITLES
from forgetdb.names.patterns import Form, forms
from forgetdb.names.tokens import loose_key, tokenise
from forgetdb.names.values import quantities_in


def word_terms(*texts: str) -> set[str]:
    return {token.folded for text in texts for token in tokenise(text)}


def spelling_term(name: str) -> str:
    return "spelling:" + loose_key(name)


def source_term(source: str) -> str:
    return "source:" + source


def subject_terms(subject: str) -> set[str]:
    return word_terms(subject) | {spelling_term(subject)}


def value_terms(value: str) -> set[str]:
    return word_terms(value) | {key for key in quantities_in(value) if len(key.partition(":")[2]) > 4}


def label_terms(source: str) -> set[str]:
    return word_terms(source) | {source_term(source)} if source else set()


def mention_queries(
    names: Iterable[str], *, partial: bool = True, shared: Set[str] = frozenset()
) -> set[frozenset[str]]:
    """Sets of terms. A row can mention one of `names` only if it has all the terms of some set.

    A given name or surname among the `shared` words counts only after a title.
    """
    queries = set()
    for form, tokens in (found for name in names for found in forms(name)):
        words = frozenset(token.folded for token in tokens)
        if form >= Form.SURNAME and words <= shared and partial:
            queries |= {words | {title} for title in TITLES}
        elif tokens and (form < Form.SHORTENED or (partial and sum(len(token.text) for token in tokens) > 1)):
            queries.add(words)
    return {query for query in queries if not any(other < query for other in queries)}


def lone_words(names: Iterable[str]) -> dict[str, str]:
    """The one-word given names and surnames in `names`, by their terms."""
    parts = (tokens for name in names for form, tokens in forms(name) if form >= Form.SURNAME)
    return {tokens[0].folded: tokens[0].text for tokens in parts if len(tokens) == 1 and len(tokens[0].text) > 1}
