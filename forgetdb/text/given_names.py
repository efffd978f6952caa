"""Whether a word is a given name, in any of the languages for which the Faker library lists them."""

import pkgutil
from collections import Counter
from collections.abc import Collection
from functools import cache
from importlib import import_module
from typing import Literal

from nicknames import NickNamer

from forgetdb.frozen.format1 import caseless, unaccented

_MAJORITY = 3
Gender = Literal["female", "male"]


@cache
def _known(ending: str = "", start: str = "first_") -> Counter[str]:
    """Counts in how many of the lists each name is."""
    # Slow to import, and needed only when a capitalised word stands before a name in a sentence.
    people = import_module("faker.providers.person")
    providers = (
        import_module(f"{people.__name__}.{found.name}").Provider for found in pkgutil.iter_modules(people.__path__)
    )
    lists = (
        getattr(provider, name)
        for provider in providers
        for name in dir(provider)
        if name.startswith(start) and name.endswith(ending)
    )
    each = ({name for name in names if isinstance(name, str)} for names in lists if isinstance(names, Collection))
    return Counter(unaccented(caseless(name)) for names in each for name in names if len(name) > 1 or start != "first_")


def is_given_name(folded_word: str) -> bool:
    return folded_word in _known()


def is_a_name_as_it_stands(written: str) -> bool:
    """Whether it is a known given name and a known surname, and so no inflected form of other ones.

    Only in plain Latin letters: Александра Иванова is a woman's name, and the genitive of a man's.
    """
    words = written.lower().split() if written.isascii() else []
    ends = ((words[0], words[-1]), (words[-1], words[0])) if len(words) > 1 else ()
    return any(is_given_name(given) and surname in _known("", "last_") for given, surname in ends)


def has_a_family_name(name: str) -> bool:
    """Whether a Chinese, Japanese or Korean name opens with a family name. Many a word of two signs does too."""
    signs, known = name.replace(" ", ""), _known("", "last_")
    is_ideographic = all(sign >= "\u3040" for sign in signs) and 2 < len(signs) < 7
    return is_ideographic and (signs[:2] in known or " " in name or (len(signs) == 3 and signs[0] in known))


def gender_of(folded_word: str) -> Gender | None:
    """Gives the gender of a given name, or None unless most of the lists agree."""
    female, male = _known("_female")[folded_word], _known("_male")[folded_word]
    return "female" if female > _MAJORITY * male else "male" if male > _MAJORITY * female else None


@cache
def occupations() -> frozenset[str]:
    """The English nouns for people by their work, such as "surgeon". The shortest entries are no nouns for people."""
    titles = (job.partition(",")[0].partition("(")[0] for job in import_module("faker.providers.job").Provider.jobs)
    return frozenset(noun for title in titles for noun in title.lower().split()[-1].split("/") if len(noun) > 4)


@cache
def _nick_namer() -> NickNamer:
    return NickNamer()


def is_nickname(word: str, given_name: str) -> bool:
    """Whether one is a common English nickname for the other, as "bob" is for "robert". Both are in lower case."""
    return word in _nick_namer().nicknames_of(given_name) or given_name in _nick_namer().nicknames_of(word)
