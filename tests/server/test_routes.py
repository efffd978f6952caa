import subprocess
import sys
from pathlib import Path

import httpx
import pytest

from benchmarks.serving import TOKEN, serving
from forgetdb.server.gate import MAX_BODY
from tests.helpers import BYSTANDERS, MIRA, Cli, http_client, with_mira
from tests.servers import TcpServer

MIRAS = {"entity": "Mira Halvorsen"}
BIRTHPLACE = {"subject": "DJ Northlight", "relation": "Birthplace"}


def test_the_main_job(api):
    assert api.post("triplets", json={"triplets": MIRA + BYSTANDERS}).json()["added"] == 6
    assert api.post("aliases", json={"name": "Mira Halvorsen", "aliases": ["DJ Northlight"]}).json()["added"] == 1
    assert api.post("aliases/list", json={}).json() == [["Mira Halvorsen", "DJ Northlight", "entity"]]
    match = api.post("lookup", json=BIRTHPLACE).json()
    assert api.post("lookups", json={"queries": [BIRTHPLACE]}).json() == [match]
    assert api.post("search", json={"text": "Mira Halvorsen birthplace", "k": 1}).json()[0]["id"] == match["id"]

    receipt = api.post("forget", json=MIRAS).json()
    assert (receipt["status"], list(map(tuple, receipt["deleted"]))) == ("verified", MIRA)
    assert api.post("lookup", json=BIRTHPLACE).json() is None
    assert api.post("forget", json=MIRAS).json()["status"] == "not_found", "a retry is safe"
    assert [row["object"] for row in api.get("triplets").json()] == [row[2] for row in BYSTANDERS]
    assert [kept["status"] for kept in api.get("receipts").json()] == ["not_found", "verified"]
    assert api.post("verify").json()["ok"]

    feed = api.get("erasures", params={"limit": 1})
    (erasure,) = feed.json()
    assert (erasure["receipt"], len(erasure["triplet_ids"])) == (receipt["id"], 4)
    assert match["id"] in erasure["triplet_ids"]
    assert erasure.keys() == {
        "position",
        "receipt",
        "time",
        "triplet_ids",
        "unlabelled_ids",
        "excerpt_ids",
        "passage_ids",
    }
    assert [later["triplet_ids"] for later in api.get("erasures", params={"after": erasure["position"]}).json()] == [[]]
    assert feed.headers["cache-control"] == "no-store"


def test_a_shown_plan_is_applied_only_while_it_holds(api, db):
    stale = api.post("plan", json=MIRAS).json()
    with_mira(db).add_many([("Halvorsen", "Shoe Size", "38"), ("M. Halvorsen", "Pet", "newt")])
    assert api.post("forget", json=MIRAS | {"basis": stale["basis"]}).status_code == 409
    plan = api.post("plan", json=MIRAS).json()
    first, second = (row["id"] for row in plan["review"])
    torn = api.post("forget", json=MIRAS | {"basis": plan["basis"], "keep": [first], "delete": [first]})
    assert "both deleted and kept" in torn.json()["detail"]
    assert api.post("forget", json=MIRAS | {"basis": plan["basis"], "keep": [first]}).json()["status"] == "needs_review"
    assert [row["id"] for row in api.get("review").json()] == [second]
    assert api.post("review", json={"delete": [second]}).json()["status"] == "verified"


@pytest.mark.parametrize(
    ("path", "content", "status", "cause"),
    [
        ("forget", '{"entity": "Mira Halvorsen", "relaton": "Diagnosis"}', 422, "relaton"),
        ("forget", '{"entity": " "}', 400, "entity is empty"),
        ("triplets", '{"triplets": [["a", "b", ""]]}', 422, "at least 1 character"),
        ("forget", "{}", 400, "give an entity"),
        ("forget", '{"entity": "a\\u0000"}', 400, "NUL"),
        ("forget", '{"entity": "\\ud800"}', 422, "entity"),
        ("forget", '{"entity": "Mira Halvorsen", "delete": [1]}', 422, "basis"),
        ("forget", '{"entity": ', 422, "JSON"),
        ("forget", "[" * 100_000, 400, "body"),
        ("verify", '{"head": "ledger.jsonl"}', 422, "head"),
        ("triplets", '{"triplets": [' + '["a","b","c"],' * 1_000 + '["a","b","c"]]}', 413, "1000"),
        ("triplets", " " * (MAX_BODY + 1), 413, "limit"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_input_names_its_cause_and_changes_nothing(api, db, path, content, status, cause):
    with_mira(db)
    response = api.post(path, content=content)
    assert (response.status_code, cause in response.json()["detail"]) == (status, True)
    assert "Mira" not in response.text
    assert list(db.triplets()) == MIRA + BYSTANDERS


def test_a_body_of_unannounced_length_has_the_same_limit(api):
    assert api.post("lookup", content=iter([b" " * (MAX_BODY + 1)])).status_code == 413


def test_every_route_but_health_needs_a_token(port):
    with http_client(port, token="wrong") as stranger:
        paths = stranger.get(f"http://127.0.0.1:{port}/openapi.json").json()["paths"]
        statuses = {
            (path, stranger.request(method, path.removeprefix("/v1")).status_code)
            for path in paths
            for method in paths[path]
        }
    assert statuses == {(path, 200 if path == "/v1/health" else 401) for path in paths}


@pytest.mark.parametrize("right", ["read", "write", "forget"])
def test_a_limited_token(db, store, namespace, port, token_file, right):
    with_mira(db)
    token = Cli(store, namespace)("token", token_file, "--allow", right).stdout.strip()
    assert token not in token_file.read_text()
    with http_client(port, token) as own, http_client(port, token, "default") as other:
        calls = {"read": ("lookup", BIRTHPLACE), "write": ("triplets", {"triplets": MIRA}), "forget": ("forget", MIRAS)}
        for needed, (path, body) in calls.items():
            assert own.post(path, json=body).status_code == (200 if needed == right else 403)
            assert other.post(path, json=body).status_code == 403
        assert own.post("forget", json=MIRAS | {"scrub": True}).status_code == 403
        assert len(db.receipts()) == (right == "forget")
        for name in ("Kari Lund", "Kari Nes"):
            db.alias(name, "Patient 7")
        assert "Kari" not in own.post("aliases", json={"name": "Patient 7", "aliases": ["P7"]}).text
        token_file.write_text("")
        assert own.post(calls[right][0], json=calls[right][1]).status_code == 401


def test_a_lost_database_is_503_until_it_is_back_and_no_name_is_logged(with_key):
    with TcpServer() as postgres, serving(postgres.new_database()) as (server, port), http_client(port) as api:
        api.post("triplets", json={"triplets": MIRA[:1]})
        asked = {"subject": "Mira Halvorsen", "relation": "Birthplace"}
        assert api.post("lookup", json=asked).json()
        postgres.stop()
        answers = [api.get("health"), api.post("lookup", json=asked), api.post("forget", json=MIRAS)]
        assert [answer.status_code for answer in answers] == [503] * 3
        postgres.start()
        assert api.post("lookup", json=asked).json()["object"] == "Tromsdalen"
        assert api.post("forget", json=MIRAS).json()["status"] == "verified"
        assert api.get("Mira Halvorsen").status_code == 404
        server.terminate()
        assert (server.stderr.read(), server.wait()) == ("", 0)


def test_without_a_given_token_one_is_made_and_shown(store):
    command = [sys.executable, "-m", "forgetdb", "--db", store, "serve", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            address, token = (server.stderr.readline().split()[-1] for _ in range(2))
            assert address.startswith("http://127.0.0.1:")
            assert httpx.get(f"{address}/v1/status", headers={"Authorization": f"Bearer {token}"}).status_code == 200
            taken = subprocess.run([*command[:-1], address.rpartition(":")[2]], capture_output=True, text=True)
            assert (taken.returncode, "cannot listen" in taken.stderr) == (2, True)
        finally:
            server.terminate()


@pytest.mark.long
def test_schemathesis_finds_nothing(port, namespace, tmp_path):
    (tmp_path / "schemathesis.toml").write_text(
        "[checks.negative_data_rejection]\nexpected-statuses = [400, 401, 404, 405, 413, 422]\n"
    )
    # Some requests fit the schema and are still refused, such as a name of spaces or a row that awaits no review.
    options = "--seed 1 --max-examples 8 --phases examples,coverage,fuzzing --exclude-checks positive_data_acceptance"
    options += " --exclude-path-regex everywhere|scrub"  # they would reach other tests' namespaces
    done = subprocess.run(
        [
            *(Path(sys.executable).parent / "schemathesis", "run", f"http://127.0.0.1:{port}/openapi.json"),
            *("-H", f"Authorization: Bearer {TOKEN}", "-H", f"Forgetdb-Namespace: {namespace}", *options.split()),
        ],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout


def test_an_empty_namespace_does_not_pass_in_silence(api):
    assert "holds no triplets" in api.post("forget", json=MIRAS).json()["audit"]["notes"][-1]
    assert "holds no triplets" in api.post("verify").json()["notes"][-1]
