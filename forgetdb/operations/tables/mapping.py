"""Proposing, applying and checking a namespace's data map."""

from dataclasses import replace

from forgetdb.datamap.drift import MapCheck, Outlined
from forgetdb.datamap.file import parse
from forgetdb.datamap.tables import AppliedMap, DataMap
from forgetdb.frozen.format2 import held_relation_mark
from forgetdb.ledger import chain
from forgetdb.ledger.history import History
from forgetdb.ledger.origins import refuse_if_naming
from forgetdb.models.table_embedders import table_embedder
from forgetdb.operations.erasure.steps import holding
from forgetdb.operations.session import Contents, Session
from forgetdb.postgres.attached.catalog import Catalog
from forgetdb.postgres.attached.table_indexes import TableIndex
from forgetdb.proposing import document
from forgetdb.proposing.entries import entries
from forgetdb.support.errors import BadFile, InvalidInput
from forgetdb.tables.attached.calibration import recipe_for
from forgetdb.tables.attached.fields import Fields
from forgetdb.tables.mapped.indexes import indexes_of
from forgetdb.tables.mapped.layout import Layout, Table

_WORTH_AN_INDEX = 1_000


def propose(session: Session, edited: DataMap | None) -> DataMap:
    with session.snapshot() as contents:
        proposed = entries(contents.transaction.catalog)
    if not any(entry.table for entry in proposed.values()):
        raise InvalidInput("the database has no table of an application's that this role can read; check its URL")
    return parse(document.updated(edited, proposed) if edited else document.written(proposed))


def check(session: Session, mapping: DataMap | None) -> MapCheck:
    with session.read() as contents:
        catalog = contents.transaction.catalog
        if not (mapping := mapping or catalog.data_map()):
            raise InvalidInput("no map is applied in this namespace; give a file, or apply one")
        layout = Layout(catalog, _under_its_labels(catalog, mapping))
        return MapCheck(tuple(layout.drift), tuple(_outlined(layout, table) for table in layout.personal))


def _outlined(layout: Layout, table: Table) -> Outlined:
    owners = [link.target or link.shown for link in table.of_kind("owner", "maybe_owner")]
    owners += [link.table for link in table.incoming if link.kind == "owns"]
    owners += [head.label for head in layout.with_threads if table.label in (part.label for part in head.parts)]
    pointed_to = dict.fromkeys(link.target for link in table.of_kind("points_to"))
    return Outlined(table.label, table.erase, table.is_person, tuple(dict.fromkeys(owners)), tuple(pointed_to))


def _under_its_labels(catalog: Catalog, mapping: DataMap) -> DataMap:
    """Spells the map's tables as the catalog does. They may come with or without a schema, quotes or capitals."""
    known, tables = set(catalog.all_tables()), {}
    for name, entry in mapping.tables.items():
        labels = [name] if name in known else catalog.called(name) or [name]
        if len(labels) > 1 or labels[0] in tables:
            raise BadFile(f"tables.{name} is there twice, or fits several tables: {', '.join(labels)}")
        tables[labels[0]] = entry
    return replace(mapping, tables=tables)


def _checked(session: Session, catalog: Catalog, mapping: DataMap) -> Layout:
    """Completes a map with each table's columns, if the file does not list them, and tries its embedder."""
    layout = Layout(catalog, mapping := _under_its_labels(catalog, mapping))
    faults = [str(drift) for drift in layout.drift if drift.kind == "broken"]
    faults += [f"tables.{name}: the database has no such table" for name in mapping.tables if name not in layout.tables]
    tenants = (each.table for each in catalog.attachments() if each.where and each.table in mapping.tables)
    faults += [f"tables.{name}: it is attached with a `where`, and a map reaches all rows" for name in tenants]
    if faults:
        raise BadFile("; ".join(faults[:3]) + f"; and {len(faults) - 3} more" * (len(faults) > 3))
    tables = {name: replace(e, columns=e.columns or layout.schema.columns[name]) for name, e in mapping.tables.items()}
    for label, (attachment, structure) in layout.attachments.items():
        fields = Fields(catalog, layout.tables[label].relation, attachment, structure)
        if attachment.embedder or attachment.endpoint:
            if not fields.vectors:
                raise BadFile(f"tables.{label}.embedder needs `vector`, the column that it fills")
            catalog.wait_for_models()
            model = table_embedder(attachment.embedder, attachment.endpoint, attachment.dimensions)
            tables[label] = replace(tables[label], embedder=model.name, recipe=recipe_for(fields, model))
            session.table_embedders[session.namespace, label] = model
    return Layout(catalog, replace(mapping, tables=tables))


def apply(session: Session, mapping: DataMap, by: str, *, index: bool) -> AppliedMap:
    with session.write() as (contents, history):
        catalog = contents.transaction.catalog
        layout = _checked(session, catalog, mapping)
        _hold_what_is_kept(contents, history, layout, by)
        catalog.put_map(layout.mapping)
        receipt = chain.append(
            contents.entries, session.hasher, "map", map=layout.mapping.id, mapping=layout.mapping.to_json(), by=by
        )
        applied = AppliedMap(layout.mapping.id, receipt, len(mapping.tables), uncovered=tuple(layout.uncovered))
        missing = {purpose: each for purpose, each in indexes_of(layout) if not each.exists}
        if not index:
            large = (purpose for purpose, each in missing.items() if _is_large(layout, each))
            return replace(applied, advice=tuple(large))
    with session.database.outside_a_transaction(session.namespace) as transaction:
        for each in missing.values():
            each._replace(catalog=transaction.catalog).build()
    return replace(applied, indexes=tuple(missing))


def _is_large(layout: Layout, index: TableIndex) -> bool:
    return layout.tables[index.relation.label].rows.rows.count(_WORTH_AN_INDEX) >= _WORTH_AN_INDEX


def _hold_what_is_kept(contents: Contents, history: History, layout: Layout, by: str) -> None:
    """Rows under erase = "keep" are held, so that every receipt reports them, and they go when that is changed."""
    hasher = history.hasher
    wanted = {
        (held_relation_mark(hasher, table.label), table.entry.reason)
        for table in layout.personal
        if table.entry and table.entry.erase == "keep"
    }
    placed = {
        (hold.marks["table"][0], hold.reason): hold for hold in holding(contents, history).holds if "table" in hold.on
    }
    for kept in placed.keys() - wanted:
        chain.append(contents.entries, hasher, "release", hold=placed[kept].id, by=by, requests=[])
    for mark, reason in sorted(wanted - placed.keys()):
        refuse_if_naming(str(reason), "reason", [], history)
        fields: dict[str, object] = {
            "known_by": {},
            "attached": [table.label for table in layout.personal],
            "until": None,
            "by": by,
        }
        chain.append(contents.entries, hasher, "hold", on={"table": [mark]}, reason=reason, **fields)
