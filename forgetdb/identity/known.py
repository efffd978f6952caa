"""What a target goes by, and the patterns that find it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from forgetdb.collections.protocol import Collections
from forgetdb.data.records import Record
from forgetdb.frozen.format1 import Digest, Pattern, patterns_for
from forgetdb.frozen.format2 import (
    DOUBTFUL,
    EMAIL,
    EMAIL_ADDRESS,
    NUMBER,
    NUMBER_DIGITS,
    STEMS,
    id_pattern,
    identifier_patterns,
    is_number,
    name_patterns,
    number_forms,
)
from forgetdb.support.thresholds import SHORTEST_NAMING_ID
from forgetdb.text.damage import damaged_spellings, repaired
from forgetdb.text.identifiers import kind_by_shape
from forgetdb.text.loose_names import needles_for
from forgetdb.text.mentions import Matcher
from forgetdb.text.terms import mention_queries


@dataclass
class Known:
    names: list[str] = field(default_factory=list)
    ids: list[str] = field(default_factory=list)
    """Exact, case included."""
    identifiers: list[str] = field(default_factory=list)
    doubtful: list[str] = field(default_factory=list)
    """Names and identifiers that it has, and that others have or may have too."""
    homes: set[str] = field(default_factory=set)
    """The sources in which a part of its name stands for it."""
    is_person: bool | None = None
    keys: list[str] = field(default_factory=list)
    """What it goes by as an owner, and nowhere else."""

    @property
    def owners(self) -> list[str]:
        return [*self.certain, *self.keys]

    @property
    def certain(self) -> list[str]:
        return [*self.names, *self.ids, *self.identifiers]

    @property
    def searchable(self) -> list[str]:
        """What may be looked for in any text. A short id such as 17 would be found everywhere."""
        return [*self.names, *self.identifiers, *(id_ for id_ in self.ids if len(id_) >= SHORTEST_NAMING_ID)]

    def patterns(self, digest: Digest, *, partial: bool) -> list[Pattern]:
        """Makes the patterns that find it. Without `partial`, only those of whole names, which the ledger keeps."""
        numbers = [name for name in self.names if "@" in name or kind_by_shape(name) == "phone"]
        return [
            *name_patterns(digest, self.names, partial=partial),
            *name_patterns(digest, _with_signs_lost(self.names), partial=False),
            *(id_pattern(digest, id_) for id_ in self.ids),
            *(pattern for number in numbers for pattern in identifier_patterns(digest, number)),
            *whole_patterns(digest, self.identifiers),
            *([] if partial else doubtful_patterns(digest, self.doubtful)),
        ]


def _with_signs_lost(names: Iterable[str]) -> list[str]:
    """Forms write O'Neill as ONeill, and a wrong encoding leaves a mark in the place of each accented letter."""
    losses = ((r"(?<=\w)['’](?=\w\w)", ""), ("[À-ÿ]", "\ufffd"))
    return [lossy for name in names for sign, left in losses if (lossy := re.sub(sign, left, name)) != name]


def whole_patterns(digest: Digest, texts: Iterable[str]) -> list[Pattern]:
    """Makes the patterns of identifiers, or of names that are asked about only where they stand in full."""
    found = []
    for text in texts:
        is_code = kind_by_shape(text) != "address" and not any(map(str.islower, text.partition(" ")[2]))
        found += (is_code and identifier_patterns(digest, text)) or patterns_for([text], digest, partial=False)
    return found


def doubtful_patterns(digest: Digest, texts: Iterable[str]) -> list[Pattern]:
    return [pattern._replace(traits=pattern.traits | DOUBTFUL) for pattern in whole_patterns(digest, texts)]


def find(
    collections: Collections, texts: Sequence[str], queries: Iterable[Iterable[str]], matcher: Matcher
) -> list[Record]:
    """The records that may mention these texts. No index term leads to a number or a name in another spelling."""
    needles = [[number_forms(text)[0][-NUMBER_DIGITS:]] for text in texts if is_number(text)]
    needles += [needle for text in texts for needle in needles_for(text)]
    needles += [spelling.split() for text in texts for spelling in damaged_spellings(text)]
    addresses = [text.split("@") for text in texts if EMAIL_ADDRESS.fullmatch(text)]
    by_terms = dict.fromkeys(
        collections.candidates([*queries, *mention_queries(_with_signs_lost(texts), partial=False)])
    )
    loosely = [
        record
        for record in collections.containing(needles + addresses)
        if record not in by_terms
        and any(m.pattern.traits & (NUMBER | EMAIL | STEMS) or repaired(m.text) for m in matcher.in_record(record))
    ]
    return [*by_terms, *loosely]
