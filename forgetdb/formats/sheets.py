"""Excel workbooks and Parquet files, as rows of text. They need the `tables` extra."""

import datetime
import json
import math
import warnings
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import BinaryIO

from forgetdb.formats.files import file_errors, needing
from forgetdb.support.errors import BadFile

_PARQUET_BATCH = 2_000


def read_cells(path: Path, file_format: str) -> Iterator[list[object]]:
    with file_errors(path), path.open("rb") as file, needing("tables"):
        try:
            yield from _workbook(file) if file_format == "xlsx" else _parquet(file)
        except (ImportError, BadFile):
            raise
        except Exception as error:  # zip, XML and Arrow errors share no base class, and may quote the file
            raise BadFile(f"it is not a whole {file_format} file ({type(error).__name__})") from None


def _workbook(file: BinaryIO) -> Iterator[list[object]]:
    import openpyxl

    with warnings.catch_warnings(action="ignore"):
        book = openpyxl.load_workbook(file, read_only=True, data_only=True)
    with closing(book):
        for sheet in book.worksheets:
            sheet.reset_dimensions()  # some programs record a wrong size
        filled = [sheet for sheet in book.worksheets if any(any(row) for row in sheet.iter_rows(values_only=True))]
        if len(filled) > 1:
            raise BadFile(f"the workbook has {len(filled)} sheets with data; save the one to load as a file of its own")
        for row in filled[0].iter_rows() if filled else ():
            yield [_as_shown(cell.value, cell.number_format) for cell in row]


def _as_shown(value: object, number_format: str | None) -> object:
    """Gives a cell as the sheet shows it. One formatted 00000 shows 42 as 00042, and that is the id."""
    padded = isinstance(value, int) and not isinstance(value, bool) and set(number_format or "G") == {"0"}
    return str(value).zfill(len(number_format or "")) if padded else _as_text(value)


def _parquet(file: BinaryIO) -> Iterator[list[object]]:
    from pyarrow import parquet

    table = parquet.ParquetFile(file)
    yield list(table.schema_arrow.names)
    for batch in table.iter_batches(_PARQUET_BATCH):
        yield from ([_as_text(value) for value in row.values()] for row in batch.to_pylist())


def _as_text(value: object) -> object:
    if isinstance(value, dict):
        return {key: _as_text(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return list(map(_as_text, value))
    if isinstance(value, datetime.datetime) and value.time() == datetime.time() and not value.tzinfo:
        value = value.date()
    if isinstance(value, float):
        return "" if math.isnan(value) else str(int(value) if value.is_integer() else value)
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if isinstance(value, bytes):
        raise BadFile("a column holds binary data")
    return "" if value is None else json.dumps(value) if isinstance(value, bool) else str(value).strip()
