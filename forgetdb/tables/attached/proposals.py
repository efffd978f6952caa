"""Guesses a table's mapping from its columns and a few of its rows."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from statistics import fmean

from forgetdb.data.attachments import Attachment
from forgetdb.postgres.attached.catalog import Catalog, Relation
from forgetdb.postgres.attached.table_rows import TableRows
from forgetdb.tables.attached.cells import Cell, cells_of
from forgetdb.tables.libraries import ANY_TABLE, LIBRARIES, layout_of
from forgetdb.tables.threads.shapes import NOT_IN_THREADS, order_column, thread_column

_SAMPLE = 200
_PROSE_WORDS = 4
_OWNERS = ("userid", "owner", "ownerid", "customerid", "patientid", "personid")
_SOURCES = ("source", "documentid", "docid", "sourceid", "filepath")
_ORDERS = ("startindex", "chunkindex", "chunknumber", "chunkno", "splitid")


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


def _called(names: Sequence[str], fields: Iterable[str]) -> str | None:
    by_name = {_plain(field.rpartition(".")[2]): field for field in reversed(list(fields))}
    return next((by_name[name] for name in names if name in by_name), None)


def _sample(catalog: Catalog, relation: Relation) -> list[str]:
    read = [name for name in relation.of_kind("text", "json", "label") if relation.columns[name].is_readable]
    if not read or not relation.is_reachable or relation.kind not in "rp":
        return []
    return [row.document for row in TableRows(catalog, relation, read[:1], read, read, {}, ()).sample(_SAMPLE)]


def _varied_segment(prefixes: Iterable[str]) -> str | None:
    """Finds the user in a LangGraph namespace such as "memories.ann": the part that varies most."""
    segments: dict[int, set[str]] = defaultdict(set)
    for prefix in prefixes:
        for number, segment in enumerate(prefix.split(".")):
            segments[number].add(segment)

    def likelihood(number: int) -> tuple[bool, int, int]:
        return all(re.search(r"[\d@]", each) for each in segments[number]), len(segments[number]), number

    return f"prefix.{max(segments, key=likelihood)}" if len(segments) > 1 else None


def proposal(catalog: Catalog, relation: Relation, *, as_threads: bool = True) -> Attachment:
    """Without `as_threads`, a table of conversations is proposed as any other is."""
    layout, documents = layout_of(relation), _sample(catalog, relation)
    cells = [cell for document in documents for cell in cells_of(document) if cell.kind != "key"]
    if not as_threads and LIBRARIES.get(layout, ANY_TABLE).mapping.thread:
        layout = "table"
    library = LIBRARIES.get(layout, ANY_TABLE)
    given, textual = library.mapping, relation.of_kind("text", "json")
    paths = (cell.path for cell in cells if cell.path[1:])
    inside = [".".join(path) for path in paths if ".".join(path[:-1]) == (library.labels or path[0])]
    fields = [*relation.of_kind("text", "integer", "other"), *dict.fromkeys(inside)]
    owner = (_called(_OWNERS, fields) or given.owner) if given.thread else (given.owner or _called(_OWNERS, fields))
    if library.beside:
        owner = _varied_segment(cell.value for cell in cells if cell.path == ("prefix",))
    elif len(relation.key) == 1 and _plain(relation.name).removesuffix("s") + "id" in _OWNERS:
        owner = relation.key[0]
    vector = given.vector or next(iter(relation.of_kind("vector")), None)
    # Rows that merely share a source are seldom one text, unless they were cut up to be embedded.
    source = given.source or (_called(_SOURCES, fields) if vector and not given.owner else None)
    order = given.order or (_called(_ORDERS, fields) if source else None)
    thread = given.thread
    if as_threads and library is ANY_TABLE and not source and (owner,) != relation.key:
        thread = thread_column(relation, documents)
        order = order_column(relation) if thread else None
        if relation.of_kind(*NOT_IN_THREADS):
            thread, source = None, thread
    text = given.text or _prose(
        [name for name in textual if name not in (*relation.key, owner, source, thread)], cells, relation
    )
    mapping = replace(given, table=relation.label, layout=layout, key=relation.key, text=text, vector=vector)
    return with_metadata(replace(mapping, owner=owner, source=source, thread=thread, order=order), relation)


def _prose(columns: Sequence[str], cells: Sequence[Cell], relation: Relation) -> tuple[str, ...]:
    """The columns whose values are sentences; or else the plain text ones; or else all."""
    words: dict[str, list[int]] = defaultdict(list)
    for cell in cells:
        words[cell.path[0]].append(len(cell.value.split()))
    plain = [name for name in columns if relation.columns[name].kind == "text"]
    return tuple([name for name in plain if fmean(words[name] or [0]) >= _PROSE_WORDS] or plain or columns)


def with_metadata(mapping: Attachment, relation: Relation) -> Attachment:
    """Every other column that can hold a copy of the text, or a telephone number."""
    mapped = (*mapping.key, *mapping.text, mapping.owner, mapping.source, mapping.thread)
    columns = relation.columns
    numbers = (
        name for name in relation.of_kind("integer") if columns[name].type == "bigint" and not columns[name].is_foreign
    )
    read = (*relation.of_kind("text", "json", "label"), *numbers)
    return replace(mapping, metadata=tuple(name for name in read if name not in (*mapped, mapping.order)))
