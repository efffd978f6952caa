"""Whether a word is a given name, in any of the languages for which the Faker library lists them."""

import pkgutil
from collections.abc import Collection
from functools import cache
from importlib import import_module

from forgetdb.frozen.format1 import caseless, unaccented


@cache
def _known() -> frozenset[str]:
    # Slow to import, and needed only when a capitalised word stands before a name in a sentence.
    people = import_module("faker.providers.person")
    providers = (
        import_module(f"{people.__name__}.{found.name}").Provider for found in pkgutil.iter_modules(people.__path__)
    )
    lists = (
        getattr(provider, name, ()) for provider in providers for name in dir(provider) if name.startswith("first_")
    )
    names = {name for names in lists if isinstance(names, Collection) for name in names if isinstance(name, str)}
    return frozenset(unaccented(caseless(name)) for name in names if len(name) > 1)


def is_given_name(folded_word: str) -> bool:
    return folded_word in _known()
