"""Tables with one entity a row, and RDF."""

import datetime
import json

import openpyxl
import pyarrow
import pytest
from pyarrow import parquet

from forgetdb import BadFile, Entity, IgnoredColumns, InvalidInput
from tests.helpers import Cli

HEADER = ["customer_id", "name", "email", "born", "visits"]
TABLE = [
    [1001, "Maria Keller", "mk84@example.org", datetime.date(1984, 3, 4), 2],
    [1002, "Maria Keller", None, None, 0],
]
CELLS = [
    ("1001", "name", "Maria Keller"),
    ("1001", "email", "mk84@example.org"),
    ("1001", "born", "1984-03-04"),
    ("1001", "visits", "2"),
    ("1002", "name", "Maria Keller"),
    ("1002", "visits", "0"),
]


def written(path):
    objects = [dict(zip(HEADER, row, strict=True)) for row in TABLE]
    if path.suffix == ".xlsx":
        book = openpyxl.Workbook()
        for row in (["Customers"], [], HEADER, *TABLE):
            book.active.append(row)
        book.create_sheet("empty")
        book.save(path)
    elif path.suffix == ".parquet":
        parquet.write_table(pyarrow.Table.from_pylist(objects), path)
    elif path.suffix == ".jsonl":
        path.write_text("".join(json.dumps(row, default=str) + "\n" for row in objects))
    else:
        separator = ";" if path.suffix == ".csv" else "\t"
        lines = (
            separator.join("" if cell is None else str(cell) for cell in row) for row in (["Customers"], HEADER, *TABLE)
        )
        path.write_text("\n".join(lines))
    return path


@pytest.mark.parametrize("suffix", ["csv", "tsv", "jsonl", "xlsx", "parquet"])
def test_each_cell_is_a_triplet_and_each_row_an_entity(db, tmp_path, suffix):
    path = written(tmp_path / f"customers.{suffix}")
    assert db.load(path, key="Customer ID", embed=False).registered == 2
    assert list(db.triplets()) == CELLS
    assert db.entities() == [
        Entity("1001", ("Maria Keller",), ("mk84@example.org",)),
        Entity("1002", ("Maria Keller",)),
    ]
    assert db.forget("mk84@example.org").deleted == CELLS[:4]
    again = db.load(path, key="customer_id", embed=False)
    assert (again.added, again.suppressed_rows, again.review, db.verify().problems) == (0, (1,), 0, [])


def test_columns_are_named_as_names_and_identifiers(db, store, tmp_path):
    (path := tmp_path / "kunden.csv").write_text("Nr,Vorname,Nachname,Handy\nK-1,Jutta,Eberle,0170 5550101\n")
    options = ["--key", "Nr", "--names", "Vorname+Nachname", "--identifiers", "handy"]
    assert "1 entity registered" in Cli(store, db.namespace)("load", path, *options).stdout
    assert db.entities() == [Entity("K-1", ("Jutta Eberle",), ("0170 5550101",))]


def test_inner_objects_and_lists_are_flattened(db, tmp_path):
    (path := tmp_path / "a.jsonl").write_text('{"id": "u1", "home": {"city": "Ely"}, "tags": ["a", "b"], "vip": true}')
    db.load(path, key="id", embed=False)
    assert [row[1:] for row in db.triplets()] == [("home.city", "Ely"), ("tags", "a"), ("tags", "b"), ("vip", "true")]


@pytest.mark.parametrize(
    ("name", "text", "options", "cause"),
    [
        ("a.csv", "id,name\n1,Ann\n,Bo\n", {}, "line 3: the id is missing"),
        ("a.csv", "nr,name\n1,Ann\n", {}, "no header with the columns id"),
        ("a.csv", "id,name\n1,Ann\n", {"names": ["nome"]}, "no column is called nome"),
        ("a.jsonl", '{"id": 1, "name": "Ann"}', {"names": ["nome"]}, "no column is called nome"),
        ("a.csv", "id,name,Name\n1,Ann,Bo\n", {}, "two columns are called name"),
        ("a.xlsx", "id,name\n", {}, "not a whole xlsx file"),
        ("a.parquet", "id,name\n", {}, "not a whole parquet file"),
        ("a.ttl", "", {}, "already holds triplets"),
    ],
)
def test_a_bad_table_names_its_cause_and_changes_nothing(db, tmp_path, name, text, options, cause):
    (tmp_path / name).write_text(text)
    with pytest.raises(InvalidInput, match=cause):
        db.load(tmp_path / name, key="id", **options)
    assert (list(db.triplets()), db.entities()) == ([], [])


def test_an_id_beside_the_names_is_not_dropped_in_silence(db, tmp_path):
    (path := tmp_path / "a.csv").write_text("customer_id,name,attribute,value\n1,Ann Lee,plan,pro\n")
    with pytest.warns(IgnoredColumns, match="customerid"):
        db.load(path, embed=False)


def test_an_export_keeps_owners(db, tmp_path):
    db.add_many([("User", "likes", "tea", "chat", "u1"), ("User", "likes", "tea", None, "u2")], embed=False)
    db.export(path := tmp_path / "all.csv")
    (copy := db.in_namespace(f"{db.namespace} copy")).load(path, embed=False)
    assert [(row.sources, row.owners) for row in copy.rows()] == [(("chat", ""), ("u1", "u2"))]


FOAF = "http://xmlns.com/foaf/0.1/"
RDF = {
    "nt": f'_:x <{FOAF}name> "Ilse Varnhagen"@de .\n# a remark\n\n'
    '_:x <http://example.org/code> "007"^^<http://www.w3.org/2001/XMLSchema#integer> .\n'
    f'<http://example.org/odo> <{FOAF}name> "Odo\\nBrankovic" .\n',
    "ttl": f'@prefix f: <{FOAF}> . [] f:name "Ilse Varnhagen"@de ;\n'
    '<http://example.org/code> "007"^^<http://www.w3.org/2001/XMLSchema#integer> .\n'
    '<http://example.org/odo> f:name """Odo\nBrankovic""" .',
}


@pytest.mark.parametrize("suffix", RDF)
def test_rdf(db, tmp_path, suffix):
    (path := tmp_path / f"a.{suffix}").write_text(RDF[suffix])
    assert (db.load(path, embed=False).added, db.load(path, embed=False).added) == (3, 0)
    assert [row[1:] for row in db.forget("Ilse Varnhagen").deleted] == [
        ("foaf:name", "Ilse Varnhagen"),
        ("http://example.org/code", "007"),
    ]
    assert list(db.triplets()) == [("http://example.org/odo", "foaf:name", "Odo\nBrankovic")]
    path.write_text(RDF[suffix] + "\nIlse is not RDF")
    with pytest.raises(BadFile, match=r"line \d is not valid Turtle|line 7: it is not valid N-Triples"):
        db.load(path)
