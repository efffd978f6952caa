"""An application's tables, passages, a hold and open reviews, as the second release left them."""

from pathlib import Path

import pytest

import forgetdb
from tests.released.make_fixture import KEY

FIXTURES = Path(__file__).parent / "fixtures"


@pytest.mark.parametrize("backup", ["format-2.backup", "format-2-before.backup"])
def test_its_request_is_carried_through_to_the_end(backup, tmp_path, monkeypatch, open_db, connect):
    monkeypatch.setenv("FORGETDB_KEY", KEY)
    forgetdb.restore(FIXTURES / backup, tmp_path)
    db = open_db(tmp_path, namespace="app")
    sql = connect(db)
    db.apply_ledger(FIXTURES / "format-2.ledger")
    assert {item.text for item in db.reviews()} == {"Mrs Keller is late.", "Keller paid for it."}
    assert db.review(delete=[item.id for item in db.reviews()]).status == "held"
    assert sql.execute("SELECT body FROM public.invoices").fetchall() == [("Ninety euros are owed.",)]
    assert db.release(db.holds()[0]).status == db.request("DSR-1").status == "verified"
    assert sql.execute("TABLE public.notes UNION TABLE public.invoices ORDER BY 1").fetchall() == [
        (2, "C-2002", "It rains."),
        (3, "C-2002", ""),
    ]
    assert [passage.text.strip() for passage in db.passages()] == ["The ferry is late.", "The crane is red."]
    assert db.add_text("Write to MK@example.org today.").suppressed == 1
    assert db.verify().problems == []
