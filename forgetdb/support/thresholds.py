"""Every number that decides an answer or a ruling, with its reason and what chose it.

"Topologies" is `make bench` on the generated and the paper's databases, and "real names" is `benchmarks.real_names`.
A number marked "cases" was set by judgement, and is held in place by the cases in `tests/planning`.
Cosines are those of the default embedder. Batch sizes and time limits decide nothing, and stay beside their code.
"""

from collections.abc import Callable

# Cosines between keys

RADIUS = 0.6
"""Upstream LMLM's threshold: the default radius, and flat retrieval's. The topologies sweep 0.5 to 0.9."""

# Cosines between relations

RELATED = 0.25
"""Below this, an equal value is more likely chance than restatement, however near the keys. Topologies."""
FAINT_RELATION = 0.4
"""From here a lookup answers with a relation that leads the entity's others by `CLEAR_LEAD`. Topologies."""
CLEAR_LEAD = 0.05
NEAR_RELATION = 0.45
"""From here a lookup of one relation answers with the other. Lower, wrong siblings answer. Topologies."""
SYNONYMOUS = 0.75
"""From here even a value such as 41 or "yes" is taken for the same fact. Cases."""

# Relations that embeddings put together and the store keeps apart, such as capital and largest city. Topologies.

HOLDERS_COMPARED = 24
"""How many entities with the asked relation are looked at."""
FEWEST_EXAMPLES = 5
"""From so many values of a relation, all numbers or all words, no other kind answers for it."""
DIFFERING_SHARE = 0.2
"""The share of them, and at least two, that must have the other relation with another value."""

# Values

BRIEF_VALUE = 3
"""A value of this many characters or fewer, found inside a text, is more often some other word. Cases."""
DIGITS_THAT_IDENTIFY = 7
"""A shorter number may as well be a salary or a postcode. Cases."""

# Names

DISTINCT_WORD = 10
"""One word of this many letters is taken for the name in any spelling; a shorter one may be another word. Cases."""
NAME_LIKE_WORDS = 6
"""Up to this many words, a field with no telling capitals may be one long name and not a sentence. Real names."""
SHARED_WORD_ROWS = 200
"""A given name or surname in this many rows may be too common to ask about. `make bench-speed`."""
OTHER_BEARERS = 10
"""It is, if this many subjects among those rows, and most of them, use it for someone else."""
CLOSE_NAME = 75
"""The similarity, out of 100, from which a stored name is suggested for one that was not found. Cases."""
LETTERS_PER_TYPO = 6
"""A name may have one slip for each this many letters, and two at most. Cases."""

SAME_NAME_MISTYPED = 85
"""The similarity from which the name that was typed may be a slip for a stored one, and must be confirmed. Cases."""

# Records and sources

SHORTEST_NAMING_ID = 4
"""A shorter id, such as 17 or B2, stands for too many other things to be looked for in text. Cases."""
MOST_RECORD_ROWS = 500
"""How many of a record's rows are read to learn what it is. All of them are erased or asked about."""
MOST_RECORDS_FOLLOWED = 20
"""If more records than this bear the name, their own names and identifiers are not looked for elsewhere."""
DOCUMENT_ROWS = 500
"""A source with more rows is a table or a log, where one full name says nothing of a bare surname. Re-DocRED."""

# The prose model's probability that a sentence is about the person. `python -m benchmarks.prose`.

CUT_FROM = 0.5
REVIEW_FROM = 0.1

DISTINCT_WORDS = 5
DISTINCT_LETTERS = 20
"""A sentence of this many words and letters is a copy if it turns up in another document. Cases."""

# Rows of an attached table that share a source. Set by judgement, and held in place by `tests/attached`.

SHORTEST_OVERLAP = 12
"""If one row ends with this many characters that another begins with, they are chunks that follow each other."""
OVERLAPPING_SHARE = 0.25
"""With this share of them overlapping, the rows are one text. Otherwise they may be a table's separate records."""
MOST_CHUNKS = 2_000
"""A source with more rows is not read whole."""
FEWEST_DIMENSIONS = 64
"""So many fractions in a JSON array, or bits in a column, are taken for a vector."""
SAME_EMBEDDER = 0.98
"""The least cosine between a stored vector and the embedder's. A quantised copy of a model stays above it."""
SAME_VECTOR = 0.9995
"""From here two vectors are one, but for rounding."""

# Twins. Real names, on the paper's Alias databases.

RARE_HOLDERS = 2
"""A value is rare if at most this many other subjects have it."""
COMMON_HOLDERS = 30
"""A value in this many rows proposes no twin."""
SAME_OVERLAP = 0.8
"""The share of two subjects' values that both must have, for them to be one."""
SUSPECT_OVERLAP = 0.6
"""The same, for them to be asked about."""

# Erasures that need `force`. Set by judgement: a typing mistake such as a country's name should not empty a store.

LARGE_COUNT = 100
LARGE_SHARE = 0.5


def is_most_of(erased: int, count_up_to: Callable[[int], int]) -> bool:
    """Whether an erasure is large. What is stored is counted no further than the answer needs."""
    return erased >= LARGE_COUNT and erased > count_up_to(int(erased / LARGE_SHARE)) * LARGE_SHARE


# Chains of rows that imply a fact. `benchmarks.inference`, on tuning seeds and on EDU-RELAT.

CONFIDENT = 0.85
"""From this confidence a chain is reported. "A parent's child is a brother" holds by chance in up to 0.82 of cases."""
LEAST_SUPPORT = 2
SUBJECTS_COMPARED = 100
"""How many rows of a relation a rule is learnt from."""
MOST_EDGES = 300
"""How many of an entity's rows are followed in each direction."""
MOST_FACTS_TRACED = 50
MOST_LINKS_CUT = 100

MANY_OTHERS = 3
"""So many other people's names or addresses in one unit of text are not cut unasked."""
