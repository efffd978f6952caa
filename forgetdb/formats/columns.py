"""What people call the columns of their files."""

import re
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Protocol

from forgetdb.support.errors import BadFile, IgnoredColumns

_LIKE_AN_ID = ("id", "key", "no", "nr", "number", "nummer")
_IGNORED = (
    "the column {} is ignored, so people who share a name are stored as one; "
    "call it subject if it is the id, or load one row a person with key= (--key)"
)


def plain_heading(heading: str) -> str:
    return re.sub(r"[\W_]+", "", heading).casefold()


class Header(Protocol):
    """How the header of a table is known."""

    def locate(self, headings: Iterable[str]) -> dict[str, int] | None: ...
    @property
    def expected(self) -> str: ...


@dataclass(frozen=True, slots=True)
class Columns:
    """For each role, its headings from the most to the least telling."""

    required: Mapping[str, str]
    optional: Mapping[str, str]

    def locate(self, headings: Iterable[str]) -> dict[str, int] | None:
        """Finds the column of each role, or None unless all the required ones are there."""
        names = list(map(plain_heading, headings))
        best = {
            role: next((synonym for synonym in synonyms.split() if synonym in names), None)
            for role, synonyms in {**self.required, **self.optional}.items()
        }
        if not all(best[role] for role in self.required):
            return None
        if twice := [name for name in best.values() if name and names.count(name) > 1]:
            raise BadFile(f"two columns are called {twice[0]}")
        ids = [name for name in names if name not in best.values() and name.endswith(_LIKE_AN_ID)]
        if ids and best.get("subject") == "name":
            warnings.warn(_IGNORED.format(ids[0]), IgnoredColumns, stacklevel=1)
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
    {"source": "source sources provenance document origin", "owner": "owner"},
)
TEXTS = Columns(
    {"text": "text content pagecontent message body utterance memory"},
    {
        "source": "source conversation conversationid thread threadid chatid session sessionid document documentid "
        "docid file filename url",
        "owner": "owner ownerid userid customerid",
        "speaker": "speaker author sender from userprofile username role user",
        "id": "documentkey",
        "metadata": "metadata",
    },
)
ALIASES = Columns(
    {
        "name": "name entity canonical canonicalname subject",
        "alias": "alias aliases aka alsoknownas othername synonym",
    },
    {"kind": "kind type"},
)
NAMES = Columns({"entity": "entity entities name names subject subjects fullname"}, {})
