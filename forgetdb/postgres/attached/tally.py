"""The database's own count of the rows that a transaction writes. It includes the work of triggers and cascades."""

from collections import Counter
from typing import NamedTuple

from forgetdb.postgres.attached.catalog import LABEL, Catalog

# A partition's rows count as its table's.
_WRITTEN = f"""
    SELECT {LABEL}, sum(n_tup_ins)::int8, sum(n_tup_upd)::int8, sum(n_tup_del)::int8 FROM pg_stat_xact_user_tables s
    JOIN pg_class c ON c.oid = coalesce(pg_partition_root(s.relid), s.relid)
    JOIN pg_namespace n ON n.oid = c.relnamespace
    WHERE n_tup_ins + n_tup_upd + n_tup_del > 0 AND n.nspname <> 'forgetdb' GROUP BY 1"""


class Writes(NamedTuple):
    """Numbers of rows, by table."""

    inserted: Counter[str]
    updated: Counter[str]
    deleted: Counter[str]

    @classmethod
    def none(cls) -> "Writes":
        return cls(Counter(), Counter(), Counter())

    def less(self, other: "Writes") -> "Writes":
        return Writes(*(ours - theirs for ours, theirs in zip(self, other, strict=True)))


def writes_so_far(catalog: Catalog) -> Writes:
    """Reads the server's counts of writes. Only a difference means anything: they may include earlier ones."""
    writes = Writes.none()
    for label, *counts in catalog.ask(_WRITTEN):
        for counter, count in zip(writes, counts, strict=True):
            counter[label] = count
    return writes
