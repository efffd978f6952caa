"""Seeded schemas, with links of every kind. Whose each row is, is known from how it was made."""

import random

import pytest

PEOPLE, TABLES, ROWS = 4, 6, 7
ACTIONS = ("RESTRICT", "CASCADE", "NO ACTION", "SET NULL")


def generated(app, rng):
    """Returns the text of the map, and the owner of each row by its table and id."""
    app("CREATE TABLE t0 (id int PRIMARY KEY, email text NOT NULL UNIQUE, secret text NOT NULL)")
    app("INSERT INTO t0 SELECT n, 'p' || n || '@example.org', 'of ' || n FROM generate_series(1, %s) n", PEOPLE)
    owners = {"t0": {n: n for n in range(1, PEOPLE + 1)}}
    entries = {"t0": ['person = {identifiers = "email"}']}
    for table in (f"t{n}" for n in range(1, TABLES)):
        parent, is_declared = rng.choice(list(owners)), rng.random() < 0.75
        key = f"REFERENCES {parent} ON DELETE {rng.choice(ACTIONS[:3])}" * is_declared
        rule = rng.choice(["", "NOT NULL", "NOT NULL UNIQUE", "NOT NULL CHECK (length(secret) > 3)"])
        app(f"CREATE TABLE {table} (id int PRIMARY KEY, up int NOT NULL {key}, secret text {rule})")
        ups = {n: rng.choice(list(owners[parent])) for n in range(1, ROWS + 1)}
        owners[table] = {n: owners[parent][up] for n, up in ups.items()}
        for n, up in ups.items():
            app(f"INSERT INTO {table} VALUES (%s, %s, %s)", n, up, f"of {owners[table][n]}, row {n}")
        entries[table] = [f'owner = "up{f" -> {parent}.id" * (not is_declared)}"']
    for table in owners:
        target, action = rng.choice(list(owners)), rng.choice(ACTIONS)
        app(f"ALTER TABLE {table} ADD aside int REFERENCES {target} ON DELETE {action}")
        for n in owners[table]:
            app(f"UPDATE {table} SET aside = %s WHERE id = %s", rng.choice(list(owners[target])), n)
        if action != "SET NULL" and rng.random() < 0.4:
            app(f"ALTER TABLE {table} ALTER aside SET NOT NULL")
        entries[table] += ['points_to = "aside"'] * (rng.random() < 0.8)
        entries[table] += ['erase = "anonymise"'] * (rng.random() < 0.2)
    return "".join(f"[tables.{table}]\n" + "\n".join(lines) + "\n" for table, lines in entries.items()), owners


@pytest.mark.parametrize("seed", range(8))
def test_only_the_persons_rows_change_and_every_constraint_holds(app, seed):
    text, owners = generated(app, random.Random(seed))
    app.mapped(text)

    def rows():
        return {(t, row["id"]): row for t in owners for row in app.column(f"SELECT to_jsonb(t) FROM {t} t")}

    for person in range(1, PEOPLE):
        before = rows()
        app.erase(f"p{person}@example.org")
        after = rows()
        for (table, n), row in before.items():
            if owners[table][n] == person:
                assert not (after.get((table, n), {}).get("secret") or "").startswith("of ")
            elif owners[table][n] > person:
                assert after[table, n] in (row, row | {"aside": None})
    assert app.db.verify().ok
