"""CSV and TSV, as people save them."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import TextIO

from forgetdb.formats.columns import Columns, Header
from forgetdb.formats.files import MAX_RECORD, FileRow, lines
from forgetdb.support.errors import BadFile

SEPARATORS = ",;\t|"
LINES_ABOVE_HEADER = 50
# A spreadsheet would run these as formulas. An apostrophe in front makes them text, and is taken off on reading.
_FORMULA = re.compile(r"'*(?:\s*[=+\-@]|[\t\r])")


def find_header(top: Sequence[str], columns: Header) -> tuple[int, str, dict[str, int], int] | None:
    """The header's line, the separator, the roles' columns, and the number of columns."""
    for number, line in enumerate(top):
        for separator in SEPARATORS:
            try:
                headings = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            except csv.Error:
                continue
            if roles := columns.locate(headings):
                return number, separator, roles, len(headings)
    return None


def _headless(top: Sequence[str], columns: Columns) -> tuple[int, str, dict[str, int], int]:
    first = next((line for line in top if line.strip()), "")
    separator = "\t" if "\t" in first else max(SEPARATORS, key=re.sub(r'"[^"]*"', "", first).count)
    roles = list(columns.required)
    return -1, separator, {role: place for place, role in enumerate(roles)}, len(roles)


def _no_header(columns: Header) -> BadFile:
    advice = "add one, or use --no-header if the columns are in that order, or --key if each row is one entity"
    return BadFile(
        f"no header with the columns {columns.expected} in the first {LINES_ABOVE_HEADER} lines"
        + f"; {advice}" * ("subject" in columns.expected or isinstance(columns, Columns))
    )


def read_sheet(rows: Iterator[list[object]], columns: Header) -> Iterator[FileRow]:
    """Reads a table whose cells are already split."""
    numbered = enumerate(rows, 1)
    headers = (columns.locate(map(str, cells)) for _, cells in islice(numbered, LINES_ABOVE_HEADER))
    if not (roles := next(filter(None, headers), None)):
        raise _no_header(columns)
    for number, cells in numbered:
        if any(cells):
            yield FileRow(f"row {number}", {role: cells[place] for role, place in roles.items() if place < len(cells)})


def read_table(file: TextIO, columns: Header, *, header: bool = True) -> Iterator[FileRow]:
    remaining = lines(file)
    top = list(islice(remaining, LINES_ABOVE_HEADER))
    found = _headless(top, columns) if not header and isinstance(columns, Columns) else find_header(top, columns)
    if not found:
        raise _no_header(columns)
    above, separator, roles, width = found
    for number, cells in _rows(chain(top[above + 1 :], remaining), separator, above + 1):
        place = f"line {number}"
        if cells is None:
            yield FileRow(place, {}, "its quotes are unbalanced")
        elif any(cells[width:]):
            yield FileRow(
                place,
                {},
                f"it has {len(cells)} fields, not {width}; quote a value that contains the separator",
            )
        elif any(cells):
            yield FileRow(place, {role: cells[column] for role, column in roles.items() if column < len(cells)})


def _rows(source: Iterable[str], separator: str, skipped: int) -> Iterator[tuple[int, list[str] | None]]:
    """Each record with its first line's number. None stands for one that cannot be parsed."""
    raw: list[str] = []
    size = 0

    def recorded() -> Iterator[str]:
        nonlocal size
        for line in source:
            raw.append(line)
            size += len(line)
            if size > MAX_RECORD:
                raise BadFile(
                    f"line {number}: the record is longer than {MAX_RECORD:,} characters; is a quote unclosed?"
                )
            yield line

    reader = csv.reader(recorded(), delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        number = skipped + reader.line_num + 1
        raw.clear()
        size = 0
        try:
            cells: list[str] | None = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            if len(raw) > 1 or "limit" in str(error):
                # Skipping this would swallow the good rows after the quote.
                raise BadFile(f"line {number}: a quote is never closed, or a field is over the size limit") from None
            # "Weird Al" Yankovic in a TSV, or a space after a closing quote.
            cells = _bare_cells(raw[0], separator)
        if separator == "\t" and len(raw) > 1 and _may_be_several_rows(raw):
            raise BadFile(
                f"line {number}: a quote opens here and closes on line {number + len(raw) - 1}, but the lines between "
                'may be rows of their own; put each field of these lines in quotes, and write a quote inside as ""'
            )
        yield number, None if cells is None else [_cell(cell, raw) for cell in cells]


def _may_be_several_rows(raw: Sequence[str]) -> bool:
    """Whether a quoted cell may be rows of an unquoted TSV, with "Never on one line and 5'7" on another."""
    every_field_quoted = re.fullmatch(r'(?:"(?:[^"]|"")*+"\t?)+\s*', "".join(raw))
    return (
        not every_field_quoted
        and raw[0].count("\t") == raw[-1].count("\t") > 0
        and any("\t" in cell for cell in next(csv.reader(raw, delimiter="\t", skipinitialspace=True)))
    )


def _bare_cells(line: str, separator: str) -> list[str] | None:
    if separator == "\t":
        return line.rstrip("\r\n").split("\t")
    tightened = re.sub(rf'" +(?={re.escape(separator)}|\r?$)', '"', line)
    try:
        return next(csv.reader([tightened], delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        return None


def _cell(cell: str, raw: Sequence[str]) -> str:
    """Drops a cell's padding, unless quotes show that it belongs to the text."""
    if cell != cell.strip() and not (cell.strip() and '"' + cell.replace('"', '""') + '"' in "".join(raw)):
        cell = cell.strip()
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def write_table(file: TextIO, separator: str, rows: Iterable[Sequence[str]]) -> None:
    writer = csv.writer(file, delimiter=separator, quoting=csv.QUOTE_ALL)
    writer.writerows(["'" + cell if _FORMULA.match(cell) else cell for cell in row] for row in rows)
