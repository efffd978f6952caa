import pytest

from forgetdb import AmbiguousName, TableError, as_text
from tests.attached.test_sweep import EMAIL, NAME, users


def refusing(app):
    users(app)
    app("CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE '%', OLD; END $$")
    app("CREATE TRIGGER refuse BEFORE DELETE ON users FOR EACH ROW EXECUTE FUNCTION refuse()")


@pytest.mark.parametrize("reference", ["DSR-1", None])
def test_a_forget_that_fails_is_a_request_until_it_is_made_again(app, reference):
    refusing(app)
    for _ in range(2):
        with pytest.raises(TableError):
            app.db.forget(EMAIL, reference=reference)
    [request] = app.db.requests(EMAIL)
    assert (request.reference, request.status, request.needs) == (reference, "failed", ["failure"])
    assert "a trigger refused" in request.failure
    assert "The erasure failed" in app.db.certificate(request.id).html
    assert "Valdemar" not in " ".join(app.column("SELECT body FROM forgetdb.receipts"))
    assert app.db.add(NAME, "Pet", "newt").added == 1

    app("DROP TRIGGER refuse ON users")
    assert app.db.forget("users:1").requests == [request.id]
    assert [(each.status, each.failure) for each in app.db.requests()] == [("verified", None)]


def test_a_failed_request_can_be_withdrawn(app):
    refusing(app)
    with pytest.raises(TableError):
        app.db.forget(EMAIL, reference="DSR-1")
    app.db.withdraw("DSR-1")
    assert (app.db.request("DSR-1").status, app.db.to_do()["failure"]) == ("withdrawn", 0)


@pytest.mark.parametrize(("reference", "kept"), [("DSR-1", "DSR-1"), ("Valdemar-1", None)])
def test_a_forget_that_fails_before_it_knows_the_name_keeps_no_reference_that_may_be_one(app, reference, kept):
    app.chunks("The crane is late.")
    app("ALTER TABLE chunks RENAME TO pieces")
    with pytest.raises(TableError):
        app.db.forget("C-1001", reference=reference)
    assert [(each.reference, each.status) for each in app.db.requests()] == [(kept, "failed")]


def test_a_mistyped_address_finds_nobody_and_is_offered_the_near_ones(app):
    users(app)
    assert app.erase("iens@example.org", "not_found", reference="DSR-1") == ([], [])
    assert app.receipt.suggestions[0] == EMAIL
    assert "nobody was found" in as_text(app.receipt)[0]
    certificate = app.db.certificate("DSR-1")
    assert ("Nobody was found" in certificate.html, certificate.document["complete"]) == (True, False)
    app.erase(EMAIL, reference="DSR-1")
    assert (app.db.request("DSR-1").status, app.receipt.audit.notes) == ("verified", [])


def test_namesakes_come_with_what_tells_them_apart(app):
    users(app)
    app("INSERT INTO users VALUES (9, %s, 'other@example.net')", NAME)
    with pytest.raises(AmbiguousName) as refusal:
        app.db.forget(NAME)
    assert refusal.value.known_by["users:9"] == [NAME, "other@example.net"]
    assert "example" not in str(refusal.value)
    assert app.db.requests() == []
