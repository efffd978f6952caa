"""The index terms of a row, by which every row that may mention a name is found exactly."""

from collections.abc import Iterable

from forgetdb.names.patterns import Form, forms
from forgetdb.names.tokens import loose_key, tokenise
from forgetdb.names.values import quantities_in


def word_terms(*texts: str) -> set[str]:
    return {token.folded for text in texts for token in tokenise(text)}


def spelling_term(name: str) -> str:
    return "spelling:" + loose_key(name)


def source_term(source: str) -> str:
    return "source:" + source


def row_terms(subject: str, relation: str, value: str, sources: Iterable[str]) -> set[str]:
    labels = [source for source in sources if source]
    quantities = {key for key in quantities_in(value) if len(key.partition(":")[2]) > 4}
    return (
        word_terms(subject, relation, value, *labels) | quantities | {spelling_term(subject), *map(source_term, labels)}
    )


def mention_queries(names: Iterable[str], *, partial: bool = True) -> set[frozenset[str]]:
    """Sets of terms. A row can mention one of `names` only if it has all the terms of some set."""
    queries = {
        frozenset(token.folded for token in tokens)
        for name in names
        for form, tokens in forms(name)
        if tokens and (form < Form.SHORTENED or (partial and sum(len(token.text) for token in tokens) > 1))
    }
    return {query for query in queries if not any(other < query for other in queries)}
