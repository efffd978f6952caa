"""The index terms of a row, by which every row that may mention a name is found exactly."""

from collections.abc import Iterable, Set

from forgetdb.frozen.format1 import TITLES, Form, forms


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
