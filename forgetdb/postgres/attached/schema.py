"""All of a database's tables, with the constraints that bind them."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from forgetdb.postgres.attached.catalog import LABEL, Catalog, Relation, column_names

# What is declared on one partition counts for its table.
_TABLE = f"""(SELECT {LABEL} FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
              WHERE c.oid = coalesce(pg_partition_root({{0}}), {{0}}))"""
_FOREIGN_KEYS = f"""
    SELECT DISTINCT {_TABLE.format("conrelid")}, {column_names("conkey", "conrelid")},
        {_TABLE.format("confrelid")}, {column_names("confkey", "confrelid")}, confdeltype
    FROM pg_constraint WHERE contype = 'f' AND conparentid = 0 ORDER BY 1, 2"""
_CHECKS = f"""
    SELECT DISTINCT {_TABLE.format("conrelid")}, {column_names("conkey", "conrelid")}, pg_get_expr(conbin, conrelid)
    FROM pg_constraint WHERE contype = 'c' AND conrelid = ANY($1::oid[]) ORDER BY 1, 3"""
_USED = "ARRAY(SELECT refobjsubid::int2 FROM pg_depend WHERE objid = indexrelid AND refobjid = indrelid)"
_INDEXES = f"""
    SELECT {_TABLE.format("indrelid")}, indisunique OR indisexclusion, indpred IS NULL,
        {column_names("(indkey::int2[])[0:indnkeyatts - 1]", "indrelid")},
        CASE WHEN indexprs IS NULL THEN '{{}}' ELSE {column_names(_USED, "indrelid")} END
    FROM pg_index WHERE indisvalid AND indrelid = ANY($1::oid[])"""
_FIXED = f"""
    SELECT {_TABLE.format("refobjid")}, attname FROM pg_depend
    JOIN pg_attribute ON attrelid = refobjid AND attnum = objsubid
    WHERE classid = 'pg_class'::regclass AND objid = refobjid AND objid IN (SELECT partrelid FROM pg_partitioned_table)
    UNION SELECT {_TABLE.format("attrelid")}, attname FROM pg_attribute
    WHERE attidentity = 'a' AND NOT attisdropped AND attrelid = ANY($1::oid[])"""
_INHERITANCE = f"""
    SELECT {_TABLE.format("inhrelid")}, {_TABLE.format("inhparent")} FROM pg_inherits WHERE inhrelid = ANY($1::oid[])"""
_VIEW_SOURCES = f"""
    WITH RECURSIVE used (oid) AS (
        SELECT $1::oid UNION SELECT refobjid FROM used JOIN pg_rewrite ON ev_class = used.oid
        JOIN pg_depend ON classid = 'pg_rewrite'::regclass AND objid = pg_rewrite.oid
        WHERE refclassid = 'pg_class'::regclass)
    SELECT DISTINCT {_TABLE.format("used.oid")} FROM used WHERE oid <> $1"""
_UPDATE_TRIGGERS = (
    f"SELECT DISTINCT {_TABLE.format('tgrelid')} FROM pg_trigger WHERE NOT tgisinternal AND tgtype & 16 > 0"
)
_DOMAIN_RULES = """
    WITH RECURSIVE layers (oid) AS (
        SELECT atttypid FROM pg_attribute WHERE attrelid = $1 AND attname = $2
        UNION SELECT typbasetype FROM pg_type JOIN layers USING (oid) WHERE typtype = 'd')
    SELECT pg_get_constraintdef(c.oid) FROM pg_constraint c JOIN layers ON contypid = layers.oid
    UNION ALL (SELECT quote_literal(enumlabel) FROM pg_enum JOIN layers ON enumtypid = layers.oid
               ORDER BY enumsortorder)"""


class ForeignKey(NamedTuple):
    table: str
    columns: tuple[str, ...]
    target: str
    target_columns: tuple[str, ...]
    on_delete: str
    """As pg_constraint has it: c cascades, n sets null, d sets the default, and a and r refuse."""


class Check(NamedTuple):
    columns: frozenset[str]
    expression: str


class Index(NamedTuple):
    is_unique: bool
    is_whole: bool
    """It has no condition."""
    columns: tuple[str, ...]
    in_expressions: tuple[str, ...]


class Schema:
    """A partition is part of its table. A table that inherits from another is a table of its own."""

    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        described = catalog.described(catalog.all_tables())
        self._oids = [relation.oid for relation in described.values()]
        self.parents: dict[str, str] = dict(catalog.ask(_INHERITANCE, self._oids))
        self.relations: dict[str, Relation] = {
            label: replace(relation, without_heirs=label in self.parents.values()).with_some_key()
            for label, relation in described.items()
        }

    @property
    def columns(self) -> dict[str, dict[str, str]]:
        return {label: {c.name: c.type for c in relation.stored} for label, relation in self.relations.items()}

    @cached_property
    def foreign_keys(self) -> list[ForeignKey]:
        found = (ForeignKey(r[0], tuple(r[1]), r[2], tuple(r[3]), r[4]) for r in self.catalog.ask(_FOREIGN_KEYS))
        return [key for key in found if key.table in self.relations and key.target in self.relations]

    @cached_property
    def checks(self) -> dict[str, list[Check]]:
        found: dict[str, list[Check]] = defaultdict(list)
        for table, columns, expression in self.catalog.ask(_CHECKS, self._oids):
            found[table].append(Check(frozenset(columns), expression))
        return found

    @cached_property
    def indexes(self) -> dict[str, list[Index]]:
        found: dict[str, list[Index]] = defaultdict(list)
        for table, is_unique, is_whole, columns, in_expressions in self.catalog.ask(_INDEXES, self._oids):
            found[table].append(Index(is_unique, is_whole, tuple(columns), tuple(in_expressions)))
        return found

    @cached_property
    def fixed(self) -> dict[str, set[str]]:
        """The columns that cannot be written to, or that choose a row's partition."""
        found: dict[str, set[str]] = defaultdict(set)
        for table, column in self.catalog.ask(_FIXED, self._oids):
            found[table].add(column)
        return found

    def unique_with(self, table: str, column: str) -> list[set[str]]:
        """The sets of columns, with this one among them, in which no two rows may be alike."""
        sets = ({*index.columns, *index.in_expressions} for index in self.indexes[table] if index.is_unique)
        return [columns for columns in sets if column in columns]

    def is_unique(self, table: str, column: str) -> bool:
        unique = (index for index in self.indexes[table] if index.is_unique and index.is_whole)
        return any({*index.columns, *index.in_expressions} == {column} for index in unique)

    def with_heirs(self, table: str) -> Iterator[str]:
        yield table
        for child, parent in self.parents.items():
            if parent == table:
                yield from self.with_heirs(child)

    @cached_property
    def with_update_triggers(self) -> set[str]:
        return {table for (table,) in self.catalog.ask(_UPDATE_TRIGGERS)}

    def views_over(self, tables: set[str]) -> list[str]:
        """The materialised views that are made from any of these, each after those that it is made from."""
        sources = {label: self.sources_of(label) for label, each in self.relations.items() if each.kind == "m"}
        return sorted((view for view in sources if sources[view] & tables), key=lambda view: len(sources[view]))

    def sources_of(self, view: str) -> set[str]:
        return {table for (table,) in self.catalog.ask(_VIEW_SOURCES, self.relations[view].oid)}

    def rules_on(self, table: str, column: str) -> list[str]:
        """The SQL of the checks on a column and on its domains, and the labels of its enum."""
        own = [check.expression for check in self.checks[table] if column in check.columns]
        return own + [rule for (rule,) in self.catalog.ask(_DOMAIN_RULES, self.relations[table].oid, column)]
