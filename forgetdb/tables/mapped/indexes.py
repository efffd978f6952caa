"""The indexes that spare a forget from reading whole tables."""

from collections.abc import Iterator

from forgetdb.postgres.attached.table_indexes import TableIndex, search_index
from forgetdb.tables.attached.fields import Fields
from forgetdb.tables.mapped.layout import Layout
from forgetdb.tables.mapped.walk import compared_as


def indexes_of(layout: Layout) -> Iterator[tuple[str, TableIndex]]:
    """Lists the indexes that a forget uses, with what each is for, less those that the application has made."""
    for table in layout.tables.values():
        links = [link for link in table.links if not link.target or layout.tables[link.target].is_personal]
        for link in links if table.relation.kind in "rp" and table.is_readable else ():
            is_folded = compared_as(layout, link) is None
            leading = (index.columns[:1] for index in layout.schema.indexes[table.label] if index.is_whole)
            if is_folded or not any(set(first) <= set(link.columns) and first for first in leading):
                made = TableIndex(layout.catalog, table.relation, *table.rows.index_on(link.fields, folded=is_folded))
                yield link.shown, made
    for table in (table for table in layout.people if table.identity):
        yield f"the names in {table.label}", search_index(table.searching([path[0] for path in table.identity]))
    for label, (attachment, structure) in layout.attachments.items():
        rows = Fields(layout.catalog, layout.tables[label].relation, attachment, structure).rows
        yield f"the text in {label}", search_index(rows)
    for table in layout.impersonal:
        yield f"the text in {table.label}", search_index(table.searching(table.text_columns))
    for table in (table for table in layout.with_threads if not table.parts):
        yield f"the text in {table.label}", search_index(table.messages)
