"""Reading a data map from TOML. An error names the line or the key."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from difflib import get_close_matches
from typing import Any, get_args

import tomlkit
from tomlkit.exceptions import TOMLKitError

from forgetdb.datamap.tables import DataMap, Erase, TableMap
from forgetdb.support.errors import BadFile

LONGEST_MAP = 2_000_000
LINKS = ("owner", "maybe_owner", "points_to", "owns")
PERSON = ("name", "other_names", "identifiers")
_LISTS = (*LINKS, "keep", "text")
_KINDS: dict[str, type] = {
    **dict.fromkeys(("erase", "reason", "layout", "source", "thread", "order", "vector", "embedder", "endpoint"), str),
    "personal": bool,
    "dimensions": int,
}
_WORDS = {str: "a text in quotes", bool: "true or false", int: "a whole number"}


def document_of(text: str) -> tomlkit.TOMLDocument:
    if len(text) > LONGEST_MAP:
        raise BadFile(f"the map is longer than the limit of {LONGEST_MAP:,} characters")
    try:
        return tomlkit.parse(text)
    except (TOMLKitError, RecursionError) as error:
        raise BadFile(f"the map is not valid TOML: {error}") from None


def parse(text: str) -> DataMap:
    document = _section(document_of(text).unwrap(), "the map", ("tables", "schema"))
    if not document.get("tables"):
        raise BadFile("the map has no [tables.NAME] section; make one with `forgetdb map propose`")
    schema = _section(document.get("schema", {}), "schema")
    tables = {}
    for name, entry in _section(document["tables"], "tables").items():
        columns = _section(schema.get(name, {}), f"schema.{name}")
        tables[name] = replace(_table(entry, f"tables.{name}"), columns={key: str(columns[key]) for key in columns})
    return DataMap(tables, text)


def _section(value: object, key: str, allowed: Sequence[str] | None = None) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise BadFile(f"{key} must be a section, or keys in braces")
    for name in value:
        if allowed and name not in allowed:
            meant = "".join(f"; did you mean {each}?" for each in get_close_matches(name.lower(), allowed, 1))
            raise BadFile(f"{key} has the unknown key {name!r}{meant}")
    return value


def _texts(value: object, key: str) -> tuple[str, ...]:
    values: list[Any] = value if isinstance(value, list) else [value]
    if not all(isinstance(each, str) and each.strip() and "\0" not in each for each in values):
        raise BadFile(f"{key} must be a column's name in quotes, or a list of them")
    return tuple(each.strip() for each in values)


def _table(value: object, key: str) -> TableMap:
    entry = _section(value, key, (*_LISTS, *_KINDS, "person"))
    fields: dict[str, Any] = {name: _texts(entry[name], f"{key}.{name}") for name in _LISTS if name in entry}
    for name, kind in _KINDS.items():
        if name in entry and (type(entry[name]) is not kind or "\0" in str(entry[name])):
            raise BadFile(f"{key}.{name} must be {_WORDS[kind]}")
    fields |= {name: entry[name] for name in _KINDS if name in entry}
    if "person" in entry:
        person = _section(entry["person"], f"{key}.person", PERSON)
        fields |= {name: _texts(person[name], f"{key}.person.{name}") for name in person} | {"is_person": True}
    fields["erase"] = str(fields.get("erase", "delete")).strip().lower().replace("anonymize", "anonymise")
    _refuse_contradictions(table := TableMap(**fields), entry, key)
    return table


def _refuse_contradictions(table: TableMap, entry: Mapping[str, Any], key: str) -> None:
    faults = {
        "erase must be delete, anonymise, keep or refresh": table.erase not in get_args(Erase),
        "reason is needed to keep a person's rows": table.erase == "keep" and not (table.reason or "").strip(),
        'keep lists columns, and so needs erase = "anonymise"': table.keep and table.erase != "anonymise",
        "keep may not list a name or an identifier": not set(table.keep).isdisjoint(table.identity),
        "thread goes with no person, source or vector": table.thread
        and (table.is_person or table.source or table.vector),
        "personal = false goes with no other key": not table.personal and len(entry) > 1,
    }
    for fault, applies in faults.items():
        if applies:
            raise BadFile(f"{key}.{fault}")
