"""Writes proposed entries as TOML, into a new file or into one that somebody has edited."""

import re
import textwrap
from collections.abc import Iterable, Mapping, MutableMapping
from dataclasses import asdict
from typing import Any

import tomlkit
from tomlkit.items import Table

from forgetdb.datamap.drift import Drift, drift_of
from forgetdb.datamap.file import LINKS, PERSON, document_of
from forgetdb.datamap.tables import DataMap, TableMap
from forgetdb.proposing.entries import Entry

_WIDTH = 110
_HEAD = """A data map for forgetdb: whose the rows of each table are, and what a forget does to them.
Read it, edit what is wrong, and apply it with: forgetdb map apply FILE"""
_SCHEMA = "The columns as they were when this map was proposed. `forgetdb map check` compares the database with them."
_OF_COLUMNS = (*LINKS, "keep", "text", "source", "thread", "order", "vector")


def _comments(texts: Iterable[str]) -> str:
    """Writes lines as comments. A name may have any sign in it, and a comment may not."""
    printable = ("".join(sign if sign.isprintable() else " " for sign in text) for text in texts)
    return "".join(f"# {line}\n" for text in printable for line in textwrap.wrap(text, _WIDTH))


def _keys(table: TableMap) -> dict[str, Any]:
    default = asdict(TableMap())
    keys = {
        key: list(value) if isinstance(value, tuple) else value
        for key, value in asdict(table).items()
        if value != default[key]
    }
    if keys.pop("is_person", False):
        person = tomlkit.inline_table()
        person.update({key: keys.pop(key) for key in PERSON if key in keys})
        keys = {"person": person} | keys
    if len(table.owner) == 1:
        keys["owner"] = table.owner[0]
    return keys | ({"erase": table.erase} if table.is_person or table.owner or table.maybe_owner else {})


def _section(label: str, entry: Entry) -> str:
    if not entry.table:
        return _comments([f"Not covered: {label}. {entry.comments[0]} Until then, a forget is inconclusive."])
    heading = f"[tables.{tomlkit.key(label).as_string()}]\n"
    return heading + _comments(entry.comments) + tomlkit.dumps(_keys(entry.table))


def _schema(entries: Mapping[str, Entry]) -> str:
    lines = []
    for label in sorted(label for label in entries if entries[label].table):
        columns = tomlkit.inline_table()
        columns.update(entries[label].columns)
        lines.append(f"{tomlkit.key(label).as_string()} = {columns.as_string()}\n")
    return "[schema]\n" + _comments([_SCHEMA]) + "".join(lines)


def written(entries: Mapping[str, Entry]) -> str:
    sections = (_section(label, entry) for label, entry in entries.items())
    return "\n".join((_comments(_HEAD.splitlines()), *sections, _schema(entries)))


def updated(old: DataMap, entries: Mapping[str, Entry]) -> str:
    """Updates a map's text. Every key and comment stays, but for those of tables and columns that are gone."""
    document = document_of(old.text)
    tables: Any = document["tables"]
    added = []
    for drift in drift_of(old, {label: entry.columns for label, entry in entries.items()}):
        proposed = entries[drift.table].table if drift.table in entries else None
        if drift.column is None and drift.kind == "new":
            added.append(_section(drift.table, entries[drift.table]))
        elif drift.column is None:
            _move_table(tables, drift)
        elif drift.kind == "new" and proposed:
            _add_column(tables, drift, proposed)
        elif drift.kind in ("dropped", "renamed"):
            _move_column(tables, drift)
    document.pop("schema", None)
    covered = {label: entry._replace(table=entry.table or old.tables.get(label)) for label, entry in entries.items()}
    return "\n".join((tomlkit.dumps(document).rstrip() + "\n", *added, _schema(covered)))


def _holders(table: MutableMapping[str, Any]) -> list[tuple[MutableMapping[str, Any], str]]:
    """Each key of an entry that names columns."""
    person = table.get("person", {})
    return [*((table, key) for key in _OF_COLUMNS if key in table), *((person, key) for key in PERSON if key in person)]


def _as_list(value: Any) -> list[str]:
    return [str(each) for each in value] if isinstance(value, list) else [str(value)]


def _replace_everywhere(tables: Iterable[MutableMapping[str, Any]], pattern: str, new: str | None) -> None:
    """Replaces a name in every field. With nothing `new`, a field that has the pattern is dropped."""
    for holder, key in (each for table in tables for each in _holders(table)):
        fields = _as_list(holder[key])
        if any(re.search(pattern, field) for field in fields):
            left = [
                re.sub(pattern, lambda _: new or "", field) for field in fields if new or not re.search(pattern, field)
            ]
            if left:
                holder[key] = left if isinstance(holder[key], list) else left[0]
            else:
                del holder[key]


def _move_table(tables: Any, drift: Drift) -> None:
    entry = tables.pop(drift.table)
    if drift.now:
        entry.display_name = None
        tables[drift.now] = entry
    _replace_everywhere(tables.values(), rf"(?<=-> ){re.escape(drift.table)}(?=\.)", drift.now)


def _move_column(tables: Any, drift: Drift) -> None:
    column = re.escape(str(drift.column))
    _replace_everywhere([tables[drift.table]], rf"(?:^|(?<=, )|(?<=\()){column}(?=$|[.,)]| ->)", drift.now)
    _replace_everywhere(tables.values(), rf"(?<=-> {re.escape(drift.table)}\.){column}$", drift.now)


def _add_column(tables: Any, drift: Drift, proposed: TableMap) -> None:
    table, keys = tables[drift.table], _keys(proposed)
    note = f"New column: {drift.column}."
    if table.get("personal", True) is False:
        note += " It may make this table personal: see a fresh proposal." * proposed.personal
    else:
        for holder, key in _holders(keys):
            own = table if holder is keys else table.get("person")
            new = [
                field
                for field in _as_list(holder[key])
                if drift.column in re.split(r"[.,]| ->", field.replace(", ", ","))[:1]
            ]
            if (
                new
                and own is not None
                and key in (*LINKS, *PERSON, "text") + ("keep",) * (table.get("erase") == "anonymise")
            ):
                own[key] = list(dict.fromkeys((*_as_list(own.get(key, [])), *new)))
    if isinstance(table, Table):
        table.add(tomlkit.comment(_comments([note])[2:].replace("\n# ", " ").strip()))
