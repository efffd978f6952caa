"""Reads triplets, aliases and lists of names from files."""

import io
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Literal, TextIO, TypeVar, get_args

from forgetdb.data.records import Kind, Row
from forgetdb.formats.annotated import read_calls
from forgetdb.formats.columns import ALIASES, NAMES, TRIPLETS
from forgetdb.formats.files import STANDARD_STREAM, FileRow, lines, reading
from forgetdb.formats.json_rows import as_record, json_items, json_lines, triplet_records
from forgetdb.formats.rdf import read_rdf
from forgetdb.formats.sheets import read_cells
from forgetdb.formats.tables import LINES_ABOVE_HEADER, find_header, read_sheet, read_table
from forgetdb.formats.text_files import TripletsOrTexts, Turn, as_turn
from forgetdb.formats.wide import WideColumns, WideRow, flattened
from forgetdb.support.errors import BadFile, InvalidInput
from forgetdb.text.inputs import checked_choice, checked_text, checked_triplet

Format = Literal["json", "jsonl", "csv", "tsv", "annotated", "xlsx", "parquet", "ntriples", "turtle", "text"]
Value = TypeVar("Value")

_SUFFIXES: dict[str, Format] = {
    ".json": "json",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".csv": "csv",
    ".tsv": "tsv",
    ".tab": "tsv",
    ".txt": "annotated",
    ".md": "text",
    ".markdown": "text",
    ".xlsx": "xlsx",
    ".parquet": "parquet",
    ".nt": "ntriples",
    ".ttl": "turtle",
}
_PROMPT_ALIASES: dict[str, tuple[Kind, str]] = {
    "subject_aliases": ("entity", "subject"),
    "relation_aliases": ("relation", "relation"),
    "object_aliases": ("entity", "gold_object"),
}


def format_of(path: Path, given: Format | None) -> Format:
    if given is not None:
        return checked_choice(given, "format", get_args(Format))
    if path == STANDARD_STREAM:
        return "jsonl"
    if path.suffix.lower() not in _SUFFIXES:
        raise BadFile(f"the name of {path.name} does not show its format; give one of {', '.join(get_args(Format))}")
    return _SUFFIXES[path.suffix.lower()]


def converted(
    path: Path,
    records: Iterable[FileRow],
    convert: Callable[[dict[str, object]], Value],
    skipped: list[str] | None,
) -> Iterator[Value]:
    """Converts the rows. A bad one is an error, unless there is a `skipped` list to note it in."""
    try:
        for place, fields, problem in records:
            try:
                if problem:
                    raise InvalidInput(problem)
                yield convert(fields)
            except InvalidInput as error:
                if skipped is None:
                    raise BadFile(f"{place}: {error}") from None
                skipped.append(f"{place}: {error}")
    except BadFile as error:
        raise BadFile(f"{path.name}: {error}") from None


def _annotated(file: TextIO) -> Iterator[FileRow]:
    found = False
    for number, line in enumerate(lines(file), 1):
        for record in read_calls(line, f"line {number}"):
            found = True
            yield record
    if not found:
        raise BadFile(
            "the text has no [dblookup(...)] calls; for a document use --format text, for a table --format csv"
        )


def read_triplets(
    path: Path,
    file_format: Format | None,
    encoding: str,
    source: str | None,
    skipped: list[str] | None,
    *,
    header: bool,
    owner: str | None = None,
    text: str | None = None,
) -> Iterator[Row | Turn]:
    """Rows with a column of text, and none of a triplet, are read as text."""
    columns = TripletsOrTexts(text) if header else TRIPLETS

    def convert(fields: dict[str, object]) -> Row | Turn:
        if "text" in fields:
            return as_turn(fields, source, owner)
        if missing := [role for role in TRIPLETS.required if fields.get(role) is None]:
            raise InvalidInput(f"the {missing[0]} is missing")
        labels = fields.get("source") or source, fields.get("owner") or owner
        return checked_triplet(fields["subject"], fields["relation"], fields["object"], *labels)

    kind = format_of(path, file_format) if path.suffix.lower() in _SUFFIXES or file_format else None
    if kind in ("xlsx", "parquet"):
        yield from converted(path, read_sheet(read_cells(path, kind), columns), convert, skipped)
        return
    with reading(path, encoding) as file:
        kind = format_of(path, file_format)
        if kind in ("json", "jsonl"):
            values = json_items(file) if kind == "json" else json_lines(file)
            rows = (row for place, value in values for row in triplet_records(place, value, columns))
            yield from converted(path, rows, convert, skipped)
        elif kind in ("ntriples", "turtle"):
            yield from converted(path, read_rdf(path, file, kind), convert, skipped)
        else:
            table = _annotated(file) if kind == "annotated" else read_table(file, columns, header=header)
            yield from converted(path, table, convert, skipped)


def read_wide(
    path: Path,
    file_format: Format | None,
    encoding: str,
    columns: WideColumns,
    source: str | None,
    owner: str | None,
    skipped: list[str] | None,
) -> Iterator[WideRow]:
    convert, kind = partial(columns.row_of, source=source, owner=owner), format_of(path, file_format)
    if kind in ("xlsx", "parquet"):
        yield from converted(path, read_sheet(read_cells(path, kind), columns), convert, skipped)
    elif kind in ("ntriples", "turtle"):
        raise InvalidInput("a key is for a table with one entity a row; this file already holds triplets")
    else:
        with reading(path, encoding) as file:
            objects = json_items(file) if kind == "json" else json_lines(file)
            rows = _wide_objects(objects, columns) if kind in ("json", "jsonl") else read_table(file, columns)
            yield from converted(path, rows, convert, skipped)


def _wide_objects(objects: Iterable[tuple[str, object]], columns: WideColumns) -> Iterator[FileRow]:
    titles: set[str] = set()
    for place, value in objects:
        if isinstance(value, dict):
            titles.update(value, (title for title, _ in flattened(value)))
            yield FileRow(place, value)
        else:
            yield FileRow(
                place, {}, "it is not valid JSON" if isinstance(value, Exception) else "expected a JSON object"
            )
    columns.check(titles)


def _alias_records(place: str, value: object) -> Iterator[FileRow]:
    """Reads the aliases in a row of ours, or in one of the LMLM audit's prompts."""
    if not (isinstance(value, dict) and "prompt_text" in value):
        yield as_record(place, value, ALIASES)
        return
    for key, (kind, role) in _PROMPT_ALIASES.items():
        if value.get(key):
            yield FileRow(place, {"kind": kind, "name": value.get(role), "alias": value[key]})


def read_aliases(
    path: Path, file_format: Format | None, encoding: str, *, header: bool
) -> Iterator[tuple[Kind, str, list[str]]]:
    def convert(fields: dict[str, object]) -> tuple[Kind, str, list[str]]:
        kind = checked_choice(str(fields.get("kind") or "entity").lower(), "kind", get_args(Kind))
        others = fields.get("alias", "")
        checked = [checked_text(other, "alias") for other in (others if isinstance(others, list) else [others])]
        return (
            ("entity" if kind == "entity" else "relation"),
            checked_text(fields.get("name"), "name"),
            checked,
        )

    with reading(path, encoding) as file:
        kind = format_of(path, file_format)
        if kind in ("json", "jsonl"):
            values = json_items(file) if kind == "json" else json_lines(file)
            yield from converted(path, (record for pair in values for record in _alias_records(*pair)), convert, None)
        else:
            yield from converted(path, read_table(file, ALIASES, header=header), convert, None)


def _name_records(file: TextIO, kind: Format | None) -> Iterator[FileRow]:
    if kind in ("json", "jsonl"):
        for place, value in json_items(file) if kind == "json" else json_lines(file):
            yield as_record(place, [value] if isinstance(value, str) else value, NAMES)
        return
    text = "".join(lines(file))
    if find_header(text.splitlines()[:LINES_ABOVE_HEADER], NAMES):
        yield from read_table(io.StringIO(text, newline=""), NAMES)
    elif kind in ("csv", "tsv") or "\t" in text.strip():
        raise BadFile("a table of names needs a header with a column called name or entity")
    else:
        numbered = enumerate(text.splitlines(), 1)
        yield from (FileRow(f"line {n}", {"entity": line.strip()}) for n, line in numbered if line.strip())


def read_names(path: Path, encoding: str) -> list[str]:
    """Reads a JSON list, a table with a column of names, or else one name on each line."""
    with reading(path, encoding) as file:
        records = _name_records(file, _SUFFIXES.get(path.suffix.lower()))
        names = list(converted(path, records, lambda fields: checked_text(fields.get("entity", ""), "entity"), None))
    if not names:
        raise BadFile(f"{path.name} lists no names")
    return names
