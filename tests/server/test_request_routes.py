import json

from prometheus_client.parser import text_string_to_metric_families

from benchmarks.serving import serving
from forgetdb import check_certificate
from forgetdb.server.tokens import issue
from tests.helpers import http_client, with_mira


def test_a_request_over_http_names_its_token(db, port, token_file, tmp_path):
    with_mira(db)
    with http_client(port, issue(token_file, ["read", "forget"], db.namespace, "privacy desk")) as api:

        def post(path, **body):
            return api.post(path, json=body).raise_for_status()

        assert (api.get("token").json()["label"], api.get("namespaces").json()) == ("privacy desk", [db.namespace])
        hold = post("holds", relation="Diagnosis", reason="tax law").json()
        assert post("forget", entity="Mira Halvorsen", reference="DSR-1").json()["status"] == "held"
        assert json.loads(post("export", held=True).text)["object"] == "quinsy"
        assert len(post("export", format="csv").text.splitlines()) == 3
        assert [each["records"] for each in post("holds/list").json()] == [1]
        assert post("holds/release", hold=hold["id"]).json()["status"] == "verified"
        steps = [(r["kind"], r["by"]) for r in post("receipts", entity="Mira Halvorsen").json()]
        assert steps == [(kind, "privacy desk") for kind in ("purge", "release", "entity")]
        for form in ("json", "html"):
            (tmp_path / form).write_bytes(post("certificate", reference="DSR-1", format=form).content)
            assert check_certificate(tmp_path / form, api.get("public-key").json()["public_key"])
        post("requests/withdraw", reference="DSR-1")
        assert [each["status"] for each in post("requests/list", search="dsr").json()] == ["withdrawn"]
        beyond = {
            "forget/everywhere": {"entity": "A"},
            "scrub": {},
            "certificate": {"reference": "a", "all_namespaces": True},
        }
        assert {api.post(path, json=body).status_code for path, body in beyond.items()} == {403}


def test_metrics_need_their_token_and_the_log_holds_no_names(own_db, tmp_path):
    with_mira(own_db).add("M. Halvorsen", "Pet", "newt")
    tokens = tmp_path / "tokens"
    scraper, reader = (issue(tokens, [right], None, "") for right in ("metrics", "read"))
    with serving(tmp_path / "store", "--tokens", tokens, "--access-log") as (server, port), http_client(port) as api:
        found = api.post("forget/everywhere", json={"entity": "Mira Halvorsen"}).json()
        assert found[own_db.namespace]["status"] == "needs_review"
        api.get("Halvorsen?name=Halvorsen")
        url = f"http://127.0.0.1:{port}/metrics"
        answers = [api.get(url, headers={"Authorization": f"Bearer {token}"}) for token in ("no", reader, scraper)]
        server.terminate()
        log = server.stderr.read()
    assert [answer.status_code for answer in answers] == [401, 403, 200]
    families = text_string_to_metric_families(answers[2].text)
    values = {(s.name.removeprefix("forgetdb_"), *s.labels.values()): s.value for f in families for s in f.samples}
    assert values["forgets", "needs_review"] == values["open_reviews",] == values["unscrubbed_erasures",] == 1
    assert values["http_requests_total", "POST", "/v1/forget/everywhere", "200"] == 1
    assert values["oldest_review_seconds",] > 0
    assert " GET other 404 " in log
    assert not any(text in log + answers[2].text for text in ("Halvorsen", own_db.namespace))
