"""Who works for an application's owner. They appear in many rows that are about other people."""

from collections.abc import Mapping, Sequence

from forgetdb.proposing import words
from forgetdb.proposing.people import Identity
from forgetdb.proposing.references import Reference
from forgetdb.proposing.samples import Sample
from forgetdb.text.wordings import words_of

_NEARLY_ALL = 0.9
_ROLES = frozenset({"kind", "role", "type"})


class Staff:
    """`label in staff` says that a whole table is of staff. Others share their table with those whom they serve."""

    def __init__(
        self, samples: Mapping[str, Sample], people: Mapping[str, Identity], incoming: Mapping[str, Sequence[Reference]]
    ) -> None:
        from_people = {label: [r for r in incoming.get(label, ()) if r.source.label in people] for label in people}
        self._tables = {label for label in people if _is_of_staff(samples[label], from_people[label])}
        self._keys = {label: _keys_of_staff(samples[label], incoming.get(label, ())) for label in people}

    def __contains__(self, label: str) -> bool:
        return label in self._tables

    def are_meant_by(self, reference: Reference) -> bool:
        values, keys = list(reference.fields[-1].values.values()), self._keys[reference.target]
        return reference.target in self or sum(value in keys for value in values) >= _NEARLY_ALL * len(values) > 0


def _is_of_staff(sample: Sample, incoming: Sequence[Reference]) -> bool:
    """The rows of other people point to them, as customers' do to their reps. A user may also be a pupil's parent."""
    roles = words.RESPONSIBLE if sample.is_a({"user"}) else words.SERVING | words.RESPONSIBLE
    served = (each for each in incoming if each.source is not sample and each.source.is_a(words.PEOPLE))
    return sample.is_a(words.STAFF) or any(each.words & roles and each.fields[-1].variety < 1 for each in served)


def _keys_of_staff(sample: Sample, incoming: Sequence[Reference]) -> set[str]:
    """Lists those whose row says so, and those who are somebody's doctor or agent. None, if that is most people."""
    key = sample.columns[sample.relation.key[-1]].values if sample.relation.has_key else {}
    found = {value for each in incoming if each.words & words.STAFF for value in each.fields[-1].values.values()}
    for column in sample.columns.values():
        is_a_flag = column.column.base == "boolean" and column.says(words.STAFF | {"superuser"})
        for row, value in column.values.items():
            has_a_role = column.says(_ROLES) and not words.STAFF.isdisjoint(words_of(value))
            if row in key and (has_a_role or (is_a_flag and value.startswith("t"))):
                found.add(key[row])
    return found if 2 * len(found) < sample.size else set()
