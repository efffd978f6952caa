"""Writes triplets in each format that `load` reads."""

import json
from collections.abc import Callable, Iterable
from itertools import chain, product
from pathlib import Path
from typing import TextIO

from forgetdb.data.documents import Passage
from forgetdb.data.records import Row, Triplet
from forgetdb.formats.annotated import call_text
from forgetdb.formats.files import writing
from forgetdb.formats.row_reader import Format
from forgetdb.formats.tables import write_table
from forgetdb.support.errors import InvalidInput

_DATABASE_LISTS = {"entities": "subject", "relationships": "relation", "return_values": "object"}


def write_rows(
    path: Path,
    file_format: Format,
    rows: Iterable[Row],
    distinct: Callable[[str], Iterable[str]],
    *,
    with_owners: bool = False,
    passages: Iterable[Passage] = (),
) -> None:
    """Writes rows to a file. `distinct` gives a field's different values, which upstream's database lists first."""
    if file_format in ("xlsx", "parquet", "ntriples", "turtle", "text"):
        raise InvalidInput(f"{file_format} is read and not written; use json, jsonl, csv, tsv or annotated")
    with writing(path) as file:
        if file_format == "json":
            for number, (key, field) in enumerate(_DATABASE_LISTS.items()):
                _write_list(file, ("," if number else "{") + f'"{key}": ', distinct(field))
            _write_list(file, ',"triplets": ', (row.triplet for row in rows))
            file.write("}\n")
        elif file_format == "annotated":
            file.writelines(call_text(row.triplet) + "\n" for row in rows)
        else:
            header = (*Triplet._fields, "source", "owner")[: 4 + with_owners]
            labelled = ((row, *labels) for row in rows for labels in product(row.sources, row.owners or [""]))
            sourced = ((*row.triplet, source, owner)[: len(header)] for row, source, owner in labelled)
            if file_format == "jsonl":
                file.writelines(
                    json.dumps({k: v for k, v in zip(header, fields, strict=True) if v}, ensure_ascii=False) + "\n"
                    for fields in sourced
                )
                file.writelines(json.dumps(_as_row(passage), ensure_ascii=False) + "\n" for passage in passages)
            else:
                write_table(file, "," if file_format == "csv" else "\t", chain([header], sourced))


def _as_row(passage: Passage) -> dict[str, object]:
    row = {"text": passage.text, "source": passage.source, "owner": passage.owner, "metadata": passage.metadata}
    return {name: value for name, value in (row | {"document_key": passage.document}).items() if value}


def _write_list(file: TextIO, opening: str, values: Iterable[object]) -> None:
    file.write(opening + "[")
    file.writelines(f"{',' if number else ''}\n  {json.dumps(value)}" for number, value in enumerate(values))
    file.write("\n]\n")
