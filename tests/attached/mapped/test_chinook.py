import json

import pytest

from forgetdb import AmbiguousName


@pytest.fixture
def chinook(app, data):
    app((data / "chinook" / "chinook.sql").read_text("utf-8"))
    app.proposed = app.mapped()
    return app


def test_every_customer_and_employee_is_erased_by_the_unedited_proposal(chinook, tmp_path):
    app = chinook
    assert [name for name, table in app.proposed.tables.items() if table.is_person] == ["customer", "employee"]
    assert not any(value in app.proposed.text for value in app.column("SELECT email FROM customer"))
    with pytest.raises(AmbiguousName, match=r"customer:1.*employee:1"):
        app.db.forget("1")
    app.db.export(tmp_path / "hers.jsonl", entity="luisg@embraer.com.br")
    exported = {json.loads(line)["subject"] for line in (tmp_path / "hers.jsonl").read_text().splitlines()}
    assert exported == {f"{row.table}:{row.key}" for row in app.db.plan("customer:1").rows}
    assert len(exported) == 1 + 7 + 38

    books = "SELECT invoice_id, customer_id, invoice_date, total FROM invoice ORDER BY 1"
    sales, whole = app(books), app.everything()
    for table in ("employee", "customer"):
        people = app(f"SELECT {table}_id, email, first_name || ' ' || last_name FROM {table} ORDER BY 1")
        for key, email, name in people:
            theirs = f"""SELECT '{table} ' || t::text FROM {table} t WHERE {table}_id = {key} UNION ALL
                         SELECT 'invoice ' || t::text FROM invoice t
                         WHERE customer_id = {key} AND {table == "customer"}"""
            old = app.column(theirs)
            gone, came = app.erase((email, f"{table}:{key}", name)[key % 3])
            assert (gone, came) == (sorted(old), sorted(app.column(theirs)))
    assert app(books) == sales
    assert sum((whole - app.everything()).values()) == 59 + 8 + 412
    left = """SELECT DISTINCT value FROM (
                  SELECT to_jsonb(t) - 'customer_id' AS row FROM customer t
                  UNION ALL SELECT to_jsonb(t) - 'employee_id' FROM employee t
                  UNION ALL SELECT to_jsonb(t) - '{invoice_id,customer_id,invoice_date,total}'::text[] FROM invoice t
              ) rows, jsonb_each_text(row) WHERE value !~ '^erased'"""
    assert app.column(left) == []
    assert app.db.verify().ok
