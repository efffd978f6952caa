"""What a cut must not do to a document: take a record's name and leave its fields, or break its syntax."""

import csv
import json
from collections.abc import Callable, Iterator, Set
from io import StringIO
from xml.parsers import expat

from forgetdb.data.records import Ref, TextRecord
from forgetdb.structure.outline import Outline

_LONGEST_YAML = 200_000
"""Its parser is slow."""


def orphaned_fields(outline: Outline, gone: Set[Ref]) -> Iterator[TextRecord]:
    """Finds the fields of a record whose name was cut. They now seem to be about whoever stands above them."""
    for block in (block for block in outline.root.walk() if block.is_record):
        for claim in (claim for claim in block.claims if claim.role == "subject" and claim.is_sure):
            names = [outline.units[place].whole.id for place in outline.bearing(claim)]
            if names and gone >= set(names):
                fields = (outline.units[place].whole for place in outline.texts_in(block))
                yield from (record for record in fields if record.id not in gone)


def broken_format(before: str, after: str) -> str | None:
    """The format in which the text parsed, and no longer does. These parsers are not those that the cut relied on."""
    for name, (is_such, parses) in _FORMATS.items():
        if after.strip() and is_such(before.lstrip()) and _holds(parses, before):
            return None if _holds(parses, after) else name
    return None


def _holds(parses: Callable[[str], object], text: str) -> bool:
    import yaml

    try:
        return parses(text) is not False
    except (ValueError, RecursionError, csv.Error, expat.ExpatError, yaml.YAMLError):
        return False


def _parse_yaml(text: str) -> object:
    import yaml

    return list(yaml.compose_all(text, yaml.SafeLoader))


def _has_even_rows(text: str) -> bool:
    return len({len(row) for row in csv.reader(StringIO(text, newline=""), strict=True) if row}) == 1


def _is_indented(text: str) -> bool:
    first, _, rest = text.partition("\n")
    return (
        len(text) < _LONGEST_YAML and (first.endswith(":") or first.startswith("-")) and "\n  " in rest and ": " in rest
    )


_FORMATS: dict[str, tuple[Callable[[str], bool], Callable[[str], object]]] = {
    "JSON": (lambda text: text.startswith(("{", "[")), lambda text: [json.loads(text, strict=False)]),
    "JSON Lines": (
        lambda text: text.startswith("{"),
        lambda text: list(map(json.loads, filter(str.strip, text.split("\n")))),
    ),
    "XML": (lambda text: text.startswith("<"), lambda text: expat.ParserCreate().Parse(text.strip(), True)),
    "CSV": (lambda text: "," in (first := text.partition("\n")[0]) and ", " not in first, _has_even_rows),
    "YAML": (_is_indented, _parse_yaml),
}
