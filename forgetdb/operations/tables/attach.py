"""Finding an application's tables, and attaching them."""

from dataclasses import replace
from difflib import get_close_matches
from typing import Any

from forgetdb.data.attachments import Attachment, Discovered
from forgetdb.datamap.tables import DataMap
from forgetdb.models.table_embedders import table_embedder
from forgetdb.operations.session import Session
from forgetdb.postgres.attached.catalog import Catalog, Relation
from forgetdb.postgres.attached.table_indexes import TableIndex, drop_indexes, search_index
from forgetdb.postgres.locks import until_unlocked
from forgetdb.support.errors import InvalidInput, TableError
from forgetdb.tables.attached.calibration import recipe_for
from forgetdb.tables.attached.cells import cells_of
from forgetdb.tables.attached.fields import Fields, path_of
from forgetdb.tables.attached.proposals import proposal, with_metadata
from forgetdb.tables.libraries import head_of, side_tables
from forgetdb.tables.mapped.indexes import indexes_of
from forgetdb.tables.mapped.layout import Layout

_SAMPLE = 200
_OF_PLAIN_TABLES = {"key", "text", "metadata", "source", "vector", "where"}
"""With one of these options, a table is read row by row, whatever it looks like."""
_NOT_TABLES = {
    "m": "it is a materialised view; attach the tables that it is made from, and refresh it after a forget",
    "f": "it is a foreign table; attach it in the database that holds it",
}


def discover(session: Session) -> list[Discovered]:
    with session.read() as contents:
        catalog = contents.transaction.catalog
        attached = {attachment.table: attachment for attachment in catalog.attachments()}
        relations = catalog.described([*catalog.tables_with_text(), *attached])
        catalog.lock_for_reading(relations.values())
        found = [_discovered(catalog, relation, attached.get(label)) for label, relation in relations.items()]
        beside = {side.label for each in found for side in side_tables(catalog, relations[each.table], each.layout)}
    gone = (a for a in attached.values() if a.table not in relations)
    found += [Discovered(a.table, a.layout, a, None, attached=True, problem="it is gone; detach it") for a in gone]
    return [each for each in found if each.table not in beside]


def _discovered(catalog: Catalog, relation: Relation, attachment: Attachment | None) -> Discovered:
    mapping = attachment or proposal(catalog, relation)
    found = Discovered(relation.label, mapping.layout, mapping, relation.rows, attached=bool(attachment))
    try:
        return replace(found, indexed=all(index.exists for index in _indexes(catalog, relation, mapping)))
    except TableError as error:
        return replace(found, problem=str(error))


def _indexes(catalog: Catalog, relation: Relation, mapping: Attachment) -> list[TableIndex]:
    """Checks a mapping, and lists the indexes that would serve it."""
    if not mapping.thread:
        return [search_index(_checked(catalog, relation, mapping).rows)]
    layout = Layout(catalog, DataMap({}), [mapping])
    if layout.faults:
        raise TableError(str(layout.faults[0]).removeprefix("tables."))
    return [index for _, index in indexes_of(layout)]


def _checked(catalog: Catalog, relation: Relation, mapping: Attachment) -> Fields:
    if relation.kind in _NOT_TABLES:
        raise TableError(f"{relation.label}: {_NOT_TABLES[relation.kind]}")
    if not mapping.key:
        raise TableError(f"{relation.label} has no primary key; give the columns that tell its rows apart as `key`")
    if not (mapping.text or mapping.metadata or mapping.owner):
        raise TableError(f"{relation.label} has no column of text; give an `owner`, to delete a person's rows")
    fields = Fields(catalog, relation, mapping)
    for name in (path[0] for path in fields.text):
        if relation.columns[name].kind not in ("text", "json") or relation.columns[name].is_generated:
            raise TableError(f"{relation.label}.{name} is not a column of text or JSON that can be written to")
    if fields.vector and relation.columns[fields.vector].kind != "vector":
        raise TableError(f"{relation.label}.{fields.vector} is not a column of vectors")
    return fields


def _relation(catalog: Catalog, table: str) -> Relation:
    labels = catalog.called(table)
    if len(labels) > 1:
        raise InvalidInput(f"several tables have that name; use one of: {', '.join(labels)}")
    if not (relation := next(iter(catalog.described(labels).values()), None)):
        raise InvalidInput(f"the database has no table {table!r}; `discover` lists those with text")
    catalog.lock_for_reading([relation])
    return relation


def _mapping(catalog: Catalog, relation: Relation, given: dict[str, Any]) -> Attachment:
    """Fills in what is not given from the proposal. In a table mapped by hand, no owner or source is guessed."""
    plain = sorted(name for name in _OF_PLAIN_TABLES if given.get(name))
    if plain and given.get("thread"):
        raise InvalidInput(f"`thread` goes with `owner` and `order`, and not with `{plain[0]}`")
    mapping = proposal(catalog, relation, as_threads=not plain and given.get("thread") != "")
    if mapping.layout == "table" and "text" in given:
        mapping = replace(mapping, owner=None, source=None, order=None)

    def spelled(field: str) -> str:
        is_a_link = " = " in field or "->" in field  # as a map writes it; the layout checks that
        return field if is_a_link and (mapping.thread or given.get("thread")) else ".".join(path_of(relation, field))

    named: dict[str, Any] = {
        name: tuple(map(spelled, value))
        if isinstance(value, tuple)
        else (spelled(value) if value else None)
        if isinstance(value, str)
        else value
        for name, value in given.items()
    }
    mapping = replace(mapping, **named)
    mapping = replace(
        mapping, text=tuple(f for f in mapping.text if "text" in given or f not in (mapping.owner, mapping.source))
    )
    return mapping if "metadata" in given else with_metadata(mapping, relation)


def _refuse_other_tenants(catalog: Catalog, mapping: Attachment) -> None:
    for earlier in catalog.attachments():
        if earlier.table == mapping.table and earlier.where not in ({}, mapping.where):
            raise InvalidInput(
                f"{mapping.table} is attached here with another `where`; "
                "give the same one, use a namespace for each tenant, or detach it first"
            )


def _refuse_slips(fields: Fields) -> None:
    """Refuses a mapping that would have a forget pass over rows in silence."""
    paths = {cell.path for row in fields.rows.sample(_SAMPLE) for cell in cells_of(row.document)}
    for path in (fields.owner, fields.source, *fields.text):
        if path and len(path) > 1 and not path[-1].isdecimal() and path not in paths and not fields.rows.has_any(path):
            beside = [each[-1] for each in paths if each[:-1] == path[:-1]]
            for meant in get_close_matches(path[-1], beside, 1, 0.75):
                raise InvalidInput(f"no row has {'.'.join(path)}; did you mean {'.'.join((*path[:-1], meant))}?")


def attach(
    session: Session, table: str, given: dict[str, Any], embedder: object, endpoint: str | None, *, index: bool
) -> Attachment:
    model = (
        None if embedder is None and endpoint is None else table_embedder(embedder, endpoint, given.get("dimensions"))
    )
    with session.write() as (contents, _):
        catalog = contents.transaction.catalog
        relation = _relation(catalog, table)
        if not _OF_PLAIN_TABLES.intersection(given):
            relation = head_of(catalog, relation)
        mapping = _mapping(catalog, relation, given)
        indexes = _indexes(catalog, relation, mapping)
        fields = None if mapping.thread else Fields(catalog, relation, mapping)
        _refuse_other_tenants(catalog, mapping)
        if fields:
            _refuse_slips(fields)
        if model:
            if not (fields and fields.vectors):
                raise TableError(f"{relation.label} has no vectors, and so needs no embedder")
            catalog.wait_for_models()
            mapping = replace(mapping, embedder=model.name, endpoint=endpoint, recipe=recipe_for(fields, model))
        catalog.attach(mapping)
    if model:
        session.table_embedders[session.namespace, relation.label] = model
    if index:
        with session.database.outside_a_transaction(session.namespace) as transaction:
            for each in (each._replace(catalog=transaction.catalog) for each in indexes):
                each.build()
    return mapping


def detach(session: Session, table: str) -> Attachment:
    return until_unlocked(lambda: _detach(session, table))


def _detach(session: Session, table: str) -> Attachment:
    with session.write() as (contents, _):
        catalog = contents.transaction.catalog
        attached = {attachment.table: attachment for attachment in catalog.attachments()}
        if not (label := next((name for name in (table, *catalog.called(table)) if name in attached), None)):
            raise InvalidInput(f"the table {table!r} is not attached in this namespace")
        is_still_in_use = catalog.detach(label)
        for relation in () if is_still_in_use else catalog.described([label]).values():
            drop_indexes(catalog, relation)
    return attached[label]
