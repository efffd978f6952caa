import json
import os
import pty
import subprocess
import sys

import pytest

from tests.helpers import BYSTANDERS, MIRA, Cli, python, with_mira


@pytest.fixture
def cli(store, db):
    return Cli(store, with_mira(db).namespace)


def at_terminal(cli, typed, *arguments):
    keyboard, terminal = pty.openpty()
    os.write(keyboard, typed.encode())
    try:
        command = [sys.executable, "-m", "forgetdb", *cli.options, *arguments]
        return subprocess.run(command, stdin=terminal, capture_output=True, text=True, timeout=120)
    finally:
        os.close(keyboard)
        os.close(terminal)


def test_the_main_job(cli):
    assert cli("lookup", "DJ Northlight", "Diagnosis").stdout == "quinsy\n"
    assert "it points to the entity" in cli("plan", "Mira Halvorsen").stdout
    forgotten = cli("forget", "Mira Halvorsen", "--yes")
    assert forgotten.exit_code == 0
    assert forgotten.stdout.startswith("verified: 4 triplets deleted")
    assert "from the model alone (DEL-OFF)  not measured" in forgotten.stdout
    assert cli("lookup", "DJ Northlight", "Diagnosis").stdout == ""
    assert "1 suppressed" in cli("add", *MIRA[0]).stdout
    assert "verified, 4 triplets deleted, not scrubbed" in cli("receipts").stdout


def test_every_command_speaks_json(cli, tmp_path):
    (tmp_path / "aliases.csv").write_text("name,alias\nJon Aune,Jonny")
    assert cli.json("aliases", "import", tmp_path / "aliases.csv")["added"] == 1
    assert cli.json("alias", "Jon Aune", "J.A.")["added"] == cli.json("alias-relation", "City", "Town")["added"] == 1
    assert cli.json("aliases", "remove", "Jon Aune", "J.A.") == {"removed": 1}
    assert cli.json("aliases", "list", "Jonny") == [{"name": "Jon Aune", "alias": "Jonny", "kind": "entity"}]
    assert cli.json("aliases", "suggest") == cli.json("review") == []
    assert cli.json("lookup", "Polar Records", "Town")["object"] == "Bergen"
    assert cli.json("search", "Jon Aune", "-k", "1")[0]["object"] == "Narvik"
    assert cli.json("triplets") == list(map(list, MIRA + BYSTANDERS))
    assert (
        cli.json("export", tmp_path / "all.tsv")["triplets"] == cli.json("load", tmp_path / "all.tsv")["duplicate"] == 6
    )
    assert cli.json("embed") == {"embedded": 0}
    assert len(cli.json("plan", "Mira Halvorsen")["delete"]) == 4
    receipt = cli.json("forget", "Mira Halvorsen", "--yes", "--scrub")
    assert (receipt["status"], receipt["audit"]["L"], receipt["scrub"]["ok"]) == ("verified", None, True)
    assert cli.json("receipts", receipt["id"][:8])[0]["scrubbed"]
    head = cli.json("ledger", "export", tmp_path / "ledger")["head"]
    assert cli.json("verify", "--head", head)["ok"] == cli.json("scrub")["ok"] is True
    assert cli.json("ledger", "apply", tmp_path / "ledger")["deleted"] == 0
    assert cli.json("allow", "Mira Halvorsen")["kind"] == "allow"
    assert cli.json("drop-namespace", "--yes") == {"deleted": 2}
    assert cli.json("status")["triplets"] == 0


def test_an_audit_that_does_not_pass_exits_1(cli):
    failed = cli("forget", "Mira Halvorsen", "--closure", "row", "--yes")
    assert failed.exit_code == cli("verify").exit_code == 1
    assert "DJ Northlight / Genre / glitchcore" in failed.stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["forget", "", "--yes"], "entity is empty"),
        (["forget", "--yes"], "give one of"),
        (["forget", "Mira Halvorsen"], "pass --yes"),
        (["drop-namespace"], "pass --yes"),
        (["add", "x" * 2000, "r", "o"], "too long"),
        (["load", "absent.csv"], "No such file"),
        (["search", "x", "-k", "0"], "k must be"),
        (["status", "--namespace", ""], "namespace is empty"),
    ],
)
def test_bad_input_is_one_line_and_exit_2(cli, db, arguments, cause):
    failed = cli(*arguments)
    assert (failed.exit_code, failed.stdout, failed.stderr.count("\n")) == (2, "", 1)
    assert cause in failed.stderr
    assert list(db.triplets()) == MIRA + BYSTANDERS


def test_a_mistyped_folder_does_not_pass_as_clean(tmp_path):
    for arguments in (["verify"], ["forget", "Ann", "--yes"]):
        assert Cli(tmp_path / "typo", "default")(*arguments).exit_code == 2
    assert not (tmp_path / "typo").exists()


def test_at_a_terminal_forget_shows_the_plan_and_review_asks(cli, db):
    db.add_many([("M. Halvorsen", "Desk", "4"), ("Halvorsen", "Kind", "surname")])
    declined = at_terminal(cli, "n\n", "forget", "Mira Halvorsen")
    assert "Mira Halvorsen / Diagnosis / quinsy" in declined.stderr
    assert (declined.returncode, db.receipts()) == (2, [])
    assert at_terminal(cli, "y\n", "forget", "Mira Halvorsen").returncode == 1
    assert "part of the name" in cli("review").stdout
    assert at_terminal(cli, "d\nk\n", "review").returncode == 0
    assert list(db.triplets()) == [*BYSTANDERS, ("Halvorsen", "Kind", "surname")]


def test_a_saved_plan_is_edited_and_applied_once(cli, db, tmp_path):
    db.add("M. Halvorsen", "Desk", "4")
    path = tmp_path / "plan.json"
    cli("plan", "Mira Halvorsen", "--out", path)
    text = path.read_text()
    path.write_text(text.replace('"decision": "review"', '"decision": "perhaps"'))
    assert "must be one of" in cli("forget", "--plan", path, "--yes").stderr
    path.write_text(text.replace('"decision": "review"', '"decision": "Delete"'))
    assert cli("forget", "--plan", path, "--yes").exit_code == 0
    assert list(db.triplets()) == BYSTANDERS
    assert "stale" in cli("forget", "--plan", path, "--yes").stderr


def test_a_list_of_names_gets_a_receipt_each_and_a_summary(cli, db, tmp_path):
    (tmp_path / "names.txt").write_text("Mira Halvorsen\nJon Aune\nNobody Atall\n")
    done = cli("forget", "--from-file", tmp_path / "names.txt", "--yes")
    assert (done.exit_code, done.stdout.splitlines()[-1]) == (0, "Summary: 2 verified, 1 not_found")
    assert len(db.receipts()) == 3


def test_stored_text_stays_text_in_the_terminal(cli, db):
    hostile = "[bold]x[/bold]\x1b[2J\x9b\u202e\nverified"
    db.add("Eve Mallory", "Note", hostile)
    for arguments in (
        ["lookup", "Eve Mallory", "Note"],
        ["plan", "Eve Mallory"],
        ["triplets"],
        ["search", "Eve Mallory"],
    ):
        assert r"[bold]x[/bold]\x1b[2J\x9b\u202e\nverified" in cli(*arguments).stdout
    shown = cli("lookup", "Eve Mallory", "Note", "--json").stdout
    assert shown.isascii()
    assert json.loads(shown)["object"] == hostile


def test_a_known_lookup_loads_no_model_and_a_forget_no_torch(db, store):
    code = """
db = ForgetDB(sys.argv[1], namespace=sys.argv[2])
db.lookup("DJ Northlight", "Diagnosis"); print("onnxruntime" in sys.modules)
db.forget("DJ Northlight"); print("torch" in sys.modules)"""
    with python(code, store, with_mira(db).namespace) as client:
        assert client.stdout.read().split() == ["False", "False"]


def test_a_mistyped_namespace_is_pointed_out(cli, db):
    assert cli("verify").stderr == ""
    assert "check --db and --namespace" in cli("forget", "Mira Halvorsen", "--yes", "--namespace", "typo").stderr
    assert db.namespace in cli.json("namespaces")


@pytest.mark.parametrize(
    "arguments",
    [
        "lookup a b",
        "search a",
        "triplets",
        "status",
        "receipts",
        "namespaces",
        "plan a",
        "aliases list",
        "aliases suggest",
    ],
)
def test_reading_makes_no_store(tmp_path, arguments):
    assert "there is no store" in Cli(tmp_path / "typo", "default")(*arguments.split()).stderr
    assert not (tmp_path / "typo").exists()


def test_a_dash_is_standard_output(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    done = cli("export", "-")
    assert [tuple(json.loads(line).values()) for line in done.stdout.splitlines()] == MIRA + BYSTANDERS
    assert "6 triplets written" in done.stderr
    assert json.loads(cli("plan", "Jon Aune", "--out", "-").stdout)["rows"]
    assert list(tmp_path.iterdir()) == []
