"""What is particular to each library's tables, in one file for each. docs/rag-and-agents.md has their versions."""

from forgetdb.data.attachments import Attachment
from forgetdb.postgres.attached.catalog import Catalog, Relation
from forgetdb.tables.libraries import haystack, langchain, langgraph, llamaindex, mem0, openai_agents
from forgetdb.tables.libraries.library import Library

LIBRARIES = {
    name: layout
    for library in (langchain, mem0, llamaindex, haystack, langgraph, openai_agents)
    for name, layout in library.LAYOUTS.items()
}
ANY_TABLE = Library({}, Attachment(""))


def layout_of(relation: Relation) -> str:
    columns = relation.columns
    fitting = (
        name
        for name, library in LIBRARIES.items()
        if all(column in columns and kind in ("", columns[column].kind) for column, kind in library.columns.items())
        if library.fits(relation)
    )
    return next(fitting, "table")


def side_tables(catalog: Catalog, relation: Relation, layout: str) -> list[Relation]:
    """The further tables that are covered along with this one: those of its vectors, or of its threads."""
    library = LIBRARIES.get(layout, ANY_TABLE)
    names = [*(library.beside or ())[:1], *library.parts]
    labels = [label for name in names for label in catalog.called(f"{relation.schema}.{name}")[:1]]
    return list(catalog.described(labels).values()) if labels else []


def head_of(catalog: Catalog, relation: Relation) -> Relation:
    """The table whose threads go on in this one, or else this one."""
    heads = (library.table for library in LIBRARIES.values() if relation.name in library.parts)
    labels = [label for name in heads for label in catalog.called(f"{relation.schema}.{name}")]
    found = (head for head in catalog.described(labels).values() if layout_of(head) != "table") if labels else ()
    return next(iter(found), relation)
