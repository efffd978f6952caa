import csv
import json
import stat
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from forgetdb import BadFile, InvalidInput, read_names
from forgetdb.data.records import Row
from forgetdb.formats.row_reader import read_triplets
from forgetdb.formats.row_writer import write_rows
from forgetdb.frozen.format1 import name_key
from tests.helpers import BYSTANDERS, MIRA, with_mira

CLEAN = [("Zoé", "Code", "007"), ("NA", "Note", "null"), ("Acme; Inc", "Motto", 'say "hi", then go')]
TAIL = '"say ""hi"", then go"'
FILES = {
    "clean.csv": f"subject,relation,object\nZoé,Code,007\nNA,Note,null\nAcme; Inc,Motto,{TAIL}\n",
    "excel.CSV": f"\ufeffsep=;\r\nMy facts;;\r\n\r\nValue;ENTITY;Predicate;\r\n"
    f'007;Zoé;Code;\r\n;;;\r\nnull;NA;Note\r\n{TAIL};"Acme; Inc";Motto',
    "padded.csv": f" Subject , Relation , Object , Comment\n"
    f"Zoé , Code , 007 , x\n\nNA, Note, null\nAcme; Inc, Motto, {TAIL} \n",
    "tabs.tsv": 'head\trelation\ttail\nZoé\tCode\t007\nNA\tNote\tnull\nAcme; Inc\tMotto\tsay "hi", then go\n',
    "rows.jsonl": '{"Entity": "Zoé", "predicate": "Code", "value": "007"}\r\n\n["NA", "Note", "null"]\n'
    + json.dumps(CLEAN[2]),
    "database.json": "\ufeff" + json.dumps({"entities": ["x"], "triplets": CLEAN}),
    "list.json": json.dumps([dict(zip(("subject", "relation", "object"), row, strict=True)) for row in CLEAN]),
    "text.txt": "A [dblookup('Zoé', 'Code') -> 007] 007 and "
    "<|db_entity|> NA<|db_relationship|> Note<|db_return|> null<|db_end|>\n"
    "[dblookup('Acme; Inc', 'Motto') -> say \"hi\", then go]",
}


def read(path, **options):
    settings = {"file_format": None, "encoding": "utf-8", "source": None, "skipped": None, "header": True} | options
    return list(read_triplets(path, **settings))


@pytest.mark.parametrize("name", FILES)
def test_files_as_people_save_them(tmp_path, name):
    (tmp_path / name).write_bytes(FILES[name].encode())
    assert [row.triplet for row in read(tmp_path / name)] == CLEAN


@pytest.mark.parametrize("name", ["clean.csv", "rows.jsonl", "text.txt", "database.json"])
def test_another_encoding_is_named_or_given(tmp_path, name):
    (tmp_path / name).write_bytes(FILES[name].lstrip("\ufeff").encode("utf-16"))
    with pytest.raises(BadFile, match="not utf-8 text"):
        read(tmp_path / name)
    assert [row.triplet for row in read(tmp_path / name, encoding="utf-16")] == CLEAN
    with pytest.raises(InvalidInput, match="unknown text encoding"):
        read(tmp_path / name, encoding="klingon")


def test_a_table_with_no_header(tmp_path):
    (tmp_path / "bare.tsv").write_text('"Weird Al" Y\tPlays\taccordion, mostly\n')
    with pytest.raises(BadFile, match="--no-header"):
        read(tmp_path / "bare.tsv")
    assert read(tmp_path / "bare.tsv", header=False)[0].triplet == ('"Weird Al" Y', "Plays", "accordion, mostly")


def test_json_numbers_keep_their_spelling(tmp_path):
    (tmp_path / "a.json").write_text('[["a", "b", 1.50], ["a", "b", 7]]')
    (tmp_path / "a.jsonl").write_text('["a", "b", 1.50]\n["a", "b", 7]')
    assert [row.object for name in ("a.json", "a.jsonl") for row in read(tmp_path / name)] == ["1.50", "7"] * 2


BAD = {
    "short.csv": ("s,r,o\na,b,c\nsecret,b\n", "line 3: the object is missing"),
    "long.csv": ('s,r,o\n"a\nb",c,d\nsecret,b,c,d\n', "line 4: it has 4 fields"),
    "nul.tsv": ("s\tr\to\na\tb\tc\nsec\0ret\tb\tc\n", "line 3: the subject contains a NUL"),
    "broken.jsonl": ('["a", "b", "c"]\n["secret"', "line 2: it is not valid JSON"),
    "null.json": ('{"triplets": [["a", "b", "c"], ["secret", "b", null]]}', "item 2: the object is missing"),
    "call.txt": ("[dblookup('a', 'b') -> c]\n[dblookup('secret' -> c]", "line 2, call 1"),
}


@pytest.mark.parametrize("name", BAD)
def test_a_bad_row_stops_the_load_unless_it_is_skipped(db, tmp_path, name):
    content, message = BAD[name]
    (tmp_path / name).write_text(content)
    with pytest.raises(BadFile, match=message) as raised:
        db.load(tmp_path / name)
    assert "secret" not in str(raised.value)
    assert list(db.triplets()) == []
    counts = db.load(tmp_path / name, skip_bad=True)
    assert (counts.added, len(counts.skipped)) == (1, 1)


UNREADABLE = {
    "cut.json": ('{"triplets": [["a", "b", "c"], ["secret', "malformed or cut short after item 1"),
    "lines.json": ('["a", "b", "c"]\n["a", "b", "c"]', "--format jsonl"),
    "other.json": ('{"rows": []}', "no list of `triplets`"),
    "empty.json": ("", "malformed"),
    "deep.json": ("[" * 100_000, "nested too deeply"),
    "huge.json": ('[["a", "b", "' + "x" * 21_000_000, "limit"),
    "huge.csv": ("s,r,o\na,b," + "x" * 2_000_000, "line 2 is longer than the limit"),
    "quote.csv": ('s,r,o\na,b,"secret\nd,e,f\n', "line 2: a quote is never closed"),
    "twice.csv": ("subject,relation,object,Object\n", "two columns"),
    "prose.txt": ("subject,relation,object\n", "--format csv"),
    "sheet.ods": ("", "does not show its format"),
    "sheet.xlsx": ("", "not a whole xlsx file"),
}


@pytest.mark.parametrize("name", UNREADABLE)
def test_an_unreadable_file_names_the_cause(tmp_path, name):
    content, message = UNREADABLE[name]
    (tmp_path / name).write_text(content)
    with pytest.raises(BadFile, match=message) as raised:
        read(tmp_path / name, skipped=[])
    assert "secret" not in str(raised.value)


awkward = st.sampled_from(["=1+1", "'=x", "''", "-5", " a ", "\ta", "a\r\nb", '"', "\ufeffa", "007", "a;b,c\td"])
fields = (awkward | st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0"), max_size=12)).filter(
    name_key
)


@given(
    st.lists(st.tuples(fields, fields, fields, st.just("") | fields), max_size=5),
    st.sampled_from(["csv", "tsv", "jsonl", "json"]),
)
def test_exports_round_trip(written, file_format):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / f"out.{file_format}"
        write_rows(path, file_format, [Row(0, *row[:3], (row[3],)) for row in written], lambda field: [])
        expected = [(row[:3], "" if file_format == "json" else row[3]) for row in written]
        assert [(row.triplet, *row.sources) for row in read(path)] == expected


@pytest.mark.parametrize("suffix", ["csv", "tsv", "jsonl", "json", "txt"])
def test_an_export_loads_as_the_same_store(db, open_db, tmp_path, suffix):
    path = tmp_path / f"all.{suffix}"
    assert with_mira(db).export(path).triplets == 6
    copy = open_db(namespace=f"{db.namespace} copy")
    copy.load(path)
    assert list(copy.triplets()) == MIRA + BYSTANDERS
    assert stat.S_IMODE(path.stat().st_mode) == 0o600


def test_the_json_export_is_upstreams_database(db, tmp_path):
    db.add_many(BYSTANDERS)
    db.export(tmp_path / "db.json")
    assert json.loads((tmp_path / "db.json").read_text()) == {
        "entities": ["Jon Aune", "Polar Records"],
        "relationships": ["Birthplace", "City"],
        "return_values": ["Bergen", "Narvik"],
        "triplets": list(map(list, BYSTANDERS)),
    }


def test_no_exported_cell_is_a_formula_and_a_failed_export_keeps_the_old_file(db, tmp_path):
    db.add("=cmd|calc", "@SUM(1)", " +1]", source="-x")
    db.export(tmp_path / "out.csv")
    before = (tmp_path / "out.csv").read_text()
    assert [cell[0] for cell in list(csv.reader(before.splitlines()))[1]] == ["'"] * 4
    with pytest.raises(BadFile, match="cannot hold"):
        db.export(tmp_path / "out.csv", format="annotated")
    assert [path.read_text() for path in tmp_path.iterdir()] == [before]


def test_an_access_request_has_all_that_is_certain_and_nobody_elses(db, tmp_path):
    with_mira(db).add("M. Halvorsen", "Salary", "91,000")
    report = db.export(tmp_path / "mira.jsonl", entity="Mira Halvorsen")
    alias = ("Mira Halvorsen", "declared alias", "DJ Northlight")
    assert ([row.triplet for row in read(tmp_path / "mira.jsonl")], report.doubtful) == ([*MIRA, alias], 1)


def test_aliases_are_imported_whole_or_not_at_all(db, tmp_path):
    path = tmp_path / "aliases.csv"
    path.write_text("Kind;Name;Alias\n;Norway;Norge\nRelation;Capital;Seat\nentity;Sweden;\n")
    with pytest.raises(BadFile, match="line 4: the alias is empty"):
        db.load_aliases(path)
    assert db.aliases() == []
    path.write_text(path.read_text().rsplit("entity", 1)[0])
    assert db.load_aliases(path).added == 2
    assert db.aliases("seat") == [("Capital", "Seat", "relation")]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "\ufeffLee, Ann\r\n\r\n Bo Kim \r\n"),
        ("a.csv", 'Requests\nid;Name\n1;Lee, Ann\n;\n2;"Bo Kim"'),
        ("a.json", '["Lee, Ann", "Bo Kim"]'),
        ("a.jsonl", '{"Name": "Lee, Ann", "id": 1}\n"Bo Kim"'),
        ("b.csv", 'name\n"Lee, Ann"\nBo Kim'),
    ],
)
def test_lists_of_names(tmp_path, name, content):
    (tmp_path / name).write_bytes(content.encode())
    assert read_names(tmp_path / name) == ["Lee, Ann", "Bo Kim"]


def test_nothing_is_written_over_the_key(db, store):
    for write in (db.export_ledger, db.backup, lambda path: db.export(path, format="csv")):
        with pytest.raises(BadFile, match="store's key"):
            write(store / "forgetdb.key")


def test_stray_quotes_in_a_tsv_do_not_join_rows(tmp_path):
    (path := tmp_path / "rows.tsv").write_text('Ann\tMotto\t"Never\nBo\tCity\tOslo\nCy\tHeight\t5\'7"\n')
    with pytest.raises(BadFile, match="line 1: a quote opens here and closes on line 3"):
        read(path, header=False)
    path.write_text('Ann\tAddress\t"1 Mill Road\nEly"\n"Bo"\t"Note"\t"a\nb\tc\td"\n')
    assert len(read(path, header=False)) == 2
