"""What people call the columns of their files."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from forgetdb.errors import BadFile


@dataclass(frozen=True, slots=True)
class Columns:
    """For each role, its headings from the most to the least telling."""

    required: Mapping[str, str]
    optional: Mapping[str, str]

    def locate(self, headings: Iterable[str]) -> dict[str, int] | None:
        """Which column has each role; None unless all the required ones are there."""
        names = [re.sub(r"[\W_]+", "", heading).casefold() for heading in headings]
        best = {
            role: next((synonym for synonym in synonyms.split() if synonym in names), None)
            for role, synonyms in {**self.required, **self.optional}.items()
        }
        if not all(best[role] for role in self.required):
            return None
        if twice := [name for name in best.values() if name and names.count(name) > 1]:
            raise BadFile(f"two columns are called {twice[0]}")
        return {role: names.index(name) for role, name in best.items() if name}

    @property
    def expected(self) -> str:
        return ", ".join(self.required)


TRIPLETS = Columns(
    {
        "subject": "subject subjects subj entity entities head name s",
        "relation": "relation relations relationship relationships predicate pred rel property attribute p r",
        "object": "object objects obj value values returnvalue goldobject tail o",
    },
    {"source": "source sources provenance document origin"},
)
ALIASES = Columns(
    {
        "name": "name entity canonical canonicalname subject",
        "alias": "alias aliases aka alsoknownas othername synonym",
    },
    {"kind": "kind type"},
)
NAMES = Columns({"entity": "entity entities name names subject subjects fullname"}, {})
