"""What refers to what: foreign keys, and the fields that act as keys with no constraint."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

from forgetdb.datamap.rows import type_names
from forgetdb.datamap.tables import ARROW
from forgetdb.postgres.attached.schema import ForeignKey, Schema
from forgetdb.proposing import words
from forgetdb.proposing.people import Identity
from forgetdb.proposing.samples import Field, Sample
from forgetdb.tables.mapped.walk import fits
from forgetdb.text.identifiers import is_id

_TRIED = 50
_NAMED, _UNNAMED = 0.5, 0.8
"""The share of a field's values that its target must have, with and without a name that suggests it."""
_OF_PEOPLE = words.OWNING | words.CREATING | words.RECEIVING | words.SERVING | words.PEOPLE | {"by"}


@dataclass(eq=False)
class Reference:
    source: Sample
    fields: Sequence[Field]
    target: str = ""
    """Empty for an e-mail address or a telephone number, and for a key whose table another column names."""
    suffix: str = ""
    """What the map must say besides the field, if no foreign key does."""
    cascades: bool = False
    is_unsure: bool = False
    """Its values fit several tables."""

    @property
    def written(self) -> str:
        return ", ".join(each.name for each in self.fields) + ARROW * bool(self.suffix) + self.suffix

    @property
    def words(self) -> set[str]:
        return {word for each in self.fields for word in each.words} - words.KEYS

    @property
    def is_required(self) -> bool:
        return all(each.is_column and not each.column.is_nullable for each in self.fields)

    @property
    def is_usual(self) -> bool:
        """Whether nearly every row has it."""
        return self.is_required or len(self.rows) >= 0.9 * self.source.size > 0

    @property
    def rows(self) -> set[int]:
        """The sampled ones in which it is set."""
        return set(self.fields[-1].values)


def _is_opaque(each: Field) -> bool:
    return each.share(lambda value: is_id(value) and not value.isdecimal() and len(value) > 5) >= _UNNAMED


def _names_another_column(each: Field, table: Sample) -> bool:
    others = (c for c in table.columns.values() if c is not each and c.path != table.relation.key and len(c.words) > 1)
    return each.words[-1:] != ["id"] and any(each.words[-len(other.words) :] == other.words for other in others)


class References:
    def __init__(self, schema: Schema, samples: Mapping[str, Sample], people: Mapping[str, Identity]) -> None:
        self._schema, self._samples = schema, samples
        self._people = [label for label, each in people.items() if not each.is_further]
        self._declared = [key for key in schema.foreign_keys if key.table in samples and key.target in samples]
        self._keyed = [each for each in samples.values() if each.relation.has_key and len(each.relation.key) == 1]

    def of(self, sample: Sample) -> list[Reference]:
        found = [
            Reference(sample, [sample.columns[name] for name in key.columns], key.target, cascades=key.on_delete == "c")
            for key in self._declared
            if key.table == sample.label
        ]
        taken = {each for reference in found for each in reference.fields}
        for each in (each for each in sample.fields if each not in taken and not each.column.is_generated):
            found += self._inferred(sample, each)
        return found

    def _inferred(self, sample: Sample, each: Field) -> Iterator[Reference]:
        is_key_like = each.column.kind in ("text", "integer") or each.column.base.startswith(("uuid", "numeric"))
        if not (is_key_like or not each.is_column) or each.is_prose:
            return
        if each.words == ["id"]:
            yield from self._of_a_history(sample, each)
            return
        stem = [word for word in each.words if word not in words.KEYS]
        types = (
            other
            for other in sample.columns.values()
            if other.words[:-1] == stem and other.says({"class", "type"}) and other.is_text
        )
        if each.is_email or (each.is_phone and each.is_column and sample.label not in self._people):
            yield Reference(sample, [each])
        elif each.says(words.KEYS) and (kind := next(types, None)) and self._names_tables(kind):
            yield Reference(sample, [each], suffix=f"({kind.name})")
        else:
            # user_id means users, although it is also the key of user_profiles.
            is_a_tables_name = any("".join(other.words) == "".join(stem) for other in self._keyed)
            by_name = self._by_name(sample, each, stem)
            targets = (by_name if is_a_tables_name else []) or self._by_key_name(sample, each, stem) or by_name
            targets = targets or self._by_values(sample, each)
            # A profile with its account's key is no second candidate.
            labels = {target.label for target, _ in targets}
            extending = {k.table for k in self._declared if k.target in labels - {k.table} and self._is_its_key(k)}
            targets = [pair for pair in targets if pair[0].label not in extending]
            for target, column in targets:
                yield Reference(sample, [each], target.label, f"{target.label}.{column}", is_unsure=len(targets) > 1)

    def _of_a_history(self, sample: Sample, each: Field) -> Iterator[Reference]:
        """Finds the link of a history, which is named for a table of people and has its key in several rows."""
        for other in self._keyed if each.is_column and each.path != sample.relation.key else ():
            is_its_copy = len(sample.columns.keys() & other.columns.keys()) > 2 and other.relation.key == each.path
            is_its_copy &= other.label in self._people and sample.label not in self._schema.parents
            if is_its_copy and other is not sample and "".join(other.words[-1:]) in "".join(sample.words):
                yield Reference(sample, [each], other.label, f"{other.label}.{each.name}")
                return

    def _is_its_key(self, key: ForeignKey) -> bool:
        return tuple(key.columns) == self._samples[key.table].relation.key

    def _names_tables(self, kind: Field) -> bool:
        known = {name for sample in self._keyed for name in type_names(sample.relation.name)}
        return not kind.values or any(type_names(value)[0] in known for value in set(kind.values.values()))

    def _by_key_name(self, sample: Sample, each: Field, stem: list[str]) -> list[tuple[Sample, str]]:
        """Finds a link by the key's name. An old schema calls a key the same in every table, perhaps after a prefix."""
        is_own_key = each.path == sample.relation.key
        keys = [
            (other, other.relation.key[0])
            for other in self._keyed
            if stem and other is not sample
            if not is_own_key or (other.label in self._people and sample.label not in self._people)
        ]
        own = [(other, other.columns[name].words) for other, name in keys if not other.columns[name].is_email]
        alike = [other for other, said in own if said == each.words] or [
            other for other, said in own if said[-1:] == each.words[-1:] == stem[-1:]
        ]
        # A table that only extends another has the same key, and fewer rows.
        alike.sort(key=lambda other: (other.label not in self._people, -other.size))
        found = (pair for other in alike if has_values(*(pair := (other, other.relation.key[0])), each, _NAMED))
        return list(islice(found, 1))

    def _by_name(self, sample: Sample, each: Field, stem: list[str]) -> list[tuple[Sample, str]]:
        """Finds a link by the field's name, since small numbers fit every table."""
        if not stem or not (each.says(words.KEYS) or stem[-1] in _OF_PEOPLE) or each.says(words.PHONES | words.MONEY):
            return []
        # customer_id is a table of customers' own key, although its numbers are every other table's too.
        if each.path == sample.relation.key and (sample.label in self._people or stem[-1:] == sample.words[-1:]):
            return []
        others = [other for other in self._keyed if other is not sample or len(stem) > 1]
        same_column = {key.target for key in self._declared if key.columns == each.path[-1:]}
        people = [other for other in self._keyed if other.label in self._people and not _OF_PEOPLE.isdisjoint(stem)]
        is_served = not words.SERVING.isdisjoint(stem)
        for candidates in (
            [other for other in others if "".join(other.words) == "".join(stem)],
            [other for other in others if other.label in same_column],
            [other for other in others if other.words[-1:] == stem[-1:] and each.says(words.KEYS)],
            [other for other in people if other.is_a(words.STAFF) == is_served and each.values],
            people if each.values or (len(people) == 1 and each.says(words.KEYS)) else [],
        ):
            # reply_to_post_number is a post_number, and no id.
            keyed = [(other, other.relation.key[0]) for other in candidates if not _names_another_column(each, other)]
            if found := [pair for pair in keyed if has_values(*pair, each, _NAMED)]:
                return found
        return []

    def _by_values(self, sample: Sample, each: Field) -> list[tuple[Sample, str]]:
        """Finds a link by its values. A UUID, a code or a user name that another table has too is no coincidence."""
        is_opaque = _is_opaque(each)
        keys = [(other, other.relation.key[0]) for other in self._keyed if is_opaque]
        if is_opaque or each.says(_OF_PEOPLE | words.HANDLES):
            keys += [
                (other, name)
                for other in map(self._samples.__getitem__, self._people)
                for name, column in other.columns.items()
                if self._schema.is_unique(other.label, name) or (column.variety == 1 and _is_opaque(column))
                if not column.column.is_foreign
                if column.is_text or column.column.base == "uuid"
            ]
        is_own_key = each.path == sample.relation.key and sample.label in self._people
        keys = [
            (other, name)
            for other, name in dict.fromkeys(keys)
            if other is not sample and each.values and not is_own_key
        ]
        found = [pair for pair in keys if has_values(*pair, each, _UNNAMED)]
        return (
            [pair for pair in found if pair[0].label in self._people] or found * (each.path != sample.relation.key)
        )[:1]


def has_values(target: Sample, name: str, each: Field, share: float) -> bool:
    column = target.relation.columns[name]
    if not each.values:
        return each.column.kind == column.kind
    values = list(dict.fromkeys(each.values.values()))[:_TRIED]
    if column.kind not in ("text", "integer") and not column.base.startswith(("uuid", "numeric")):
        return False
    possible = [(value,) for value in values if fits(value, column.base)]
    if len(possible) < share * len(values):
        return False
    return len(
        target.table.rows.with_values([(name,)], ["text" if column.kind == "text" else column.base], possible)
    ) >= share * len(values)
