"""A plan, `verify` and `ledger apply` agree on an application's tables."""

import pytest

from tests.stories import NAME, OTHERS, Stories

SCHEMA = """
CREATE TABLE customers (id int PRIMARY KEY, name text, email text);
CREATE TABLE notes (id int PRIMARY KEY, customer_id int REFERENCES customers, title text, body text);
"""


def fill(app, people, notes):
    app("TRUNCATE customers, notes")
    for table, rows in (("customers", people), ("notes", notes)):
        for row in rows:
            app(f"INSERT INTO {table} VALUES ({', '.join(['%s'] * len(row))})", *row)


def doubts(excerpts):
    return {(e.table, e.key, e.text) for e in excerpts if e.decision == "review"}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("is_mapped", [True, False], ids=["mapped", "attached"])
def test_a_restore_is_erased_as_the_plan_erased_it(app, seed, is_mapped):
    stories = Stories(seed)
    people = [(n, name, f"{name.replace(' ', '.').lower()}@example.org") for n, name in enumerate([NAME, *OTHERS], 1)]
    notes = [
        (n, stories.draw.randint(1, len(people)), stories.draw.choice([stories.person(), "Follow-up"]), text)
        for n, text in enumerate(stories.documents())
    ]
    app(SCHEMA)
    fill(app, people, notes)
    if is_mapped:
        app.mapped()
    else:
        app.db.attach("notes", text=["body"])
    original = app.everything()
    receipt = app.db.forget(NAME, check=False)
    erased = app.everything()
    assert erased != original

    report = app.db.verify()
    assert [e.text for e in report.excerpts if e.decision == "delete"] == []
    assert doubts(report.excerpts) == doubts(receipt.excerpts)
    assert (app.db.apply_ledger().deleted, app.everything()) == (0, erased)

    fill(app, people, notes)
    assert not app.db.verify().ok
    app.db.apply_ledger()
    assert app.everything() == erased
    assert doubts(app.db.verify().excerpts) == doubts(receipt.excerpts)
