"""The index terms of a row, by which every row that may mention a name is found exactly."""

from collections.abc import Iterable, Iterator, Set

from forgetdb.frozen.format1 import Form, Token, forms, tokenise
from forgetdb.frozen.format2 import further_forms
from forgetdb.text import lexicon


def mention_queries(
    names: Iterable[str], *, partial: bool = True, shared: Set[str] = frozenset()
) -> set[frozenset[str]]:
    """Sets of terms. A row can mention one of `names` only if it has all the terms of some set.

    A given name or surname among the `shared` words counts only after a title.
    """
    queries: set[frozenset[str]] = set()
    for form, tokens in (found for name in names for found in all_forms(name)):
        words = frozenset(token.folded for token in tokens)
        if form >= Form.SURNAME and words <= shared and partial:
            queries |= {words | {title} for title in lexicon.HONORIFICS}
        elif len(tokens) == 1 and tokens[0].unspaced and form >= Form.SURNAME:
            queries |= {words | set(title) for title in lexicon.UNSPACED_TITLES if partial}
        elif tokens and (form < Form.SHORTENED or (partial and sum(len(token.text) for token in tokens) > 1)):
            queries.add(words)
            # In stored JSON, the n of an escaped line break joins the next word.
            first, rest = tokens[0].folded, frozenset(token.folded for token in tokens[1:])
            queries |= {rest | {letter + first} for letter in "nrt" if form < Form.SHORTENED}
    return {query for query in queries if len(query) == 1 or not any(frozenset([w]) in queries for w in query)}


def all_forms(name: str) -> Iterator[tuple[Form, list[Token]]]:
    yield from forms(name)
    yield from ((form, tokenise(words)) for form, words in further_forms(name))


def lone_words(names: Iterable[str]) -> dict[str, str]:
    """The one-word given names and surnames in `names`, by their terms."""
    parts = (tokens for name in names for form, tokens in all_forms(name) if form >= Form.SURNAME)
    return {tokens[0].folded: tokens[0].text for tokens in parts if len(tokens) == 1 and len(tokens[0].text) > 1}
