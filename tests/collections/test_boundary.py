"""The core does not know what a table is, and tells a triplet from a text only where it must."""

import ast
from pathlib import Path

import pytest

import forgetdb

PACKAGE = Path(forgetdb.__file__).parent
CORE = ("structure", "identity", "planning", "audit", "ledger", "operations/erasure", "operations/checks")
OF_TABLES = {"part", "table", "is_row", "attached", "mapped", "layout"}
SHAPES = {"Row", "TextRecord"}
ALLOWED = {
    # The released result has one list for triplets and another for texts.
    "planning/items.py": {"Row"},
    # A fact is read from a triplet's three fields, or from a sentence's words: by the judge, and by the audit.
    "planning/fact_rule.py": {"Row"},
    "audit/findings.py": {"TextRecord"},
    # A hold can be placed on a table by its name, and lists the tables that were attached then.
    "operations/erasure/holds.py": {"attached"},
}


def crossings(source):
    found = set()
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Attribute) and node.attr in OF_TABLES:
            found.add(node.attr)
        elif isinstance(node, ast.Call) and getattr(node.func, "id", "") in ("isinstance", "getattr", "hasattr"):
            asked = (getattr(each, "id", getattr(each, "value", None)) for each in ast.walk(node.args[1]))
            found |= (SHAPES | OF_TABLES).intersection(asked)
    return found


def test_the_core_keeps_to_its_side():
    files = (path for folder in CORE for path in (PACKAGE / folder).rglob("*.py"))
    found = {path.relative_to(PACKAGE).as_posix(): crossings(path.read_text()) for path in files}
    assert {name: each for name, each in found.items() if each} == ALLOWED


@pytest.mark.parametrize("source", ["record.part.row", "isinstance(r, Row | Match)", "getattr(r, 'table', None)"])
def test_a_crossing_is_seen(source):
    assert crossings(source)
