from forgetdb import save_html
from tests.helpers import MIRA, Cli, put_back, with_mira

MARKUP = "<script>alert(1)</script>"


def test_a_verified_forgets_page_holds_no_erased_text(db, store, namespace, tmp_path):
    with_mira(db)
    assert Cli(store, namespace)("forget", "Mira Halvorsen", "--yes", "--html", tmp_path / "page.html").exit_code == 0
    page = (tmp_path / "page.html").read_text()
    assert '<h1 class="ok">verified' in page
    assert "not measured" in page
    assert not [text for row in MIRA for text in row if text in page]


def test_surviving_answers_are_traced_and_escaped(db, sql, store, namespace, tmp_path):
    with_mira(db).add("DJ Northlight", "Motto", MARKUP)
    save_html(db.forget("Mira Halvorsen", closure="row", check=False), tmp_path / "forget.html")
    put_back(sql, namespace, MIRA[1])
    assert Cli(store, namespace)("verify", "--html", tmp_path / "verify.html").exit_code == 1
    for name, expected in (("forget", "Comes back through"), ("verify", "quinsy")):
        page = (tmp_path / f"{name}.html").read_text()
        assert ('class="failed"' in page, expected in page, "&lt;script&gt;" in page) == (True, True, True)
        assert "<script" not in page
        assert "http" not in page.replace("http-equiv", "")


def test_a_page_that_cannot_be_written_stops_the_forget_before_it_erases(db, store, namespace, tmp_path):
    with_mira(db)
    done = Cli(store, namespace)("forget", "Mira Halvorsen", "--yes", "--html", tmp_path / "missing" / "page.html")
    assert (done.exit_code, db.receipts()) == (2, [])
