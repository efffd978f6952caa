import pytest

from forgetdb import TableError


@pytest.fixture
def shop(app):
    app("CREATE TABLE customers (id text PRIMARY KEY, name text)")
    app("INSERT INTO customers VALUES ('C-1001', 'Maria Keller')")
    for table, link in (("invoices", "REFERENCES customers ON DELETE CASCADE"), ("notes", "")):
        app(f"CREATE TABLE {table} (id int PRIMARY KEY, customer_id text {link}, body text)")
        app(f"INSERT INTO {table} VALUES (1, 'C-1001', 'Maria Keller owes 90 euros.')")
        app.db.attach(table, text="body", owner="customer_id")
    return app


def test_a_held_row_stays_in_place_until_it_is_released(shop):
    before, hold = shop.dump("invoices"), shop.db.hold("C-1001", "invoices", reason="tax law")
    receipt = shop.db.forget("C-1001", reference="DSR-1")
    assert (receipt.status, shop.dump("invoices"), shop.dump("notes")) == ("held", before, "")
    assert "still served" in " ".join(receipt.audit.notes)
    assert (shop.db.verify().ok, shop.db.apply_ledger().deleted, shop.dump("invoices")) == (True, 0, before)
    assert "the application still serves" in shop.db.certificate("DSR-1").html
    assert "Keller" not in shop.dump("forgetdb.held")
    assert (shop.db.release(hold).status, shop.dump("invoices")) == ("verified", "")


def test_a_cascade_never_takes_a_held_row(shop):
    shop.db.attach("customers")
    shop.db.hold(relation="invoices", reason="tax law")
    with pytest.raises(TableError, match="rows that a hold keeps"):
        shop.db.forget("C-1001")
    assert all(map(shop.dump, ("customers", "invoices", "notes")))


def test_a_cascade_never_reaches_a_held_table_whose_rows_name_nobody(shop):
    shop("CREATE TABLE lines (invoice int REFERENCES invoices ON DELETE CASCADE); INSERT INTO lines VALUES (1)")
    shop.db.hold(relation="public.lines", reason="tax law")
    with pytest.raises(TableError, match="a hold keeps in lines"):
        shop.db.forget("C-1001")
    assert shop.db.hold(relation="public.invoices", reason="tax law").records == 1
    assert (shop.db.forget("C-1001").status, shop.dump("lines")) == ("held", "(1)")


def test_a_row_that_is_held_for_whom_it_names_is_not_taken_to_be_due(shop):
    shop("INSERT INTO notes VALUES (2, NULL, 'Tom Brandt lent Maria Keller his boat.')")
    hold = shop.db.hold("Tom Brandt", reason="lawsuit")
    receipt = shop.db.forget("Maria Keller", review="keep")
    report = shop.db.verify()
    assert (receipt.status, report.ok, len(report.held), shop.db.holds()[0].records) == ("held", True, 1, 1)
    assert "his boat" in shop.dump("notes")
    assert (shop.db.release(hold).status, "Keller" in shop.dump("notes")) == ("verified", False)
