"""What a forget by the data map costs in a shop, and in one ten times as large. Each customer has three orders."""

import argparse
import random
import time
import tracemalloc
from contextlib import ExitStack
from statistics import median
from typing import Any

import psycopg
from faker.providers.person.en_US import Provider

from benchmarks.common import application_database, table

_SHOP = """
CREATE TABLE customers (id int PRIMARY KEY, first_name text NOT NULL, last_name text NOT NULL,
    email text NOT NULL UNIQUE, phone text, street text);
CREATE TABLE orders (id int PRIMARY KEY, customer_id int NOT NULL, total numeric(8, 2) NOT NULL,
    ship_name text, ship_address text);
CREATE TABLE tickets (id int PRIMARY KEY, requester_email text, body text);
CREATE TABLE events (id int PRIMARY KEY, payload jsonb)"""
_FILL = """
INSERT INTO orders SELECT 3 * id + n, id, 9, first_name || ' ' || last_name, street
    FROM customers, generate_series(0, 2) n;
INSERT INTO tickets SELECT id, upper(email), 'My parcel is late again. Regards, ' || first_name
    FROM customers WHERE id % 5 = 0;
INSERT INTO events SELECT id, jsonb_build_object('customer_id', id, 'page', '/basket') FROM customers;
ALTER TABLE orders ADD FOREIGN KEY (customer_id) REFERENCES customers"""
_FORGETS = 15


def fill(sql: psycopg.Connection[Any], size: int) -> list[str]:
    """Names are as common as they are in the United States, so a larger shop has more namesakes."""
    chance = random.Random(1)
    first, last = (
        chance.choices(list(names), list(names.values()), k=size)
        for names in (Provider.first_names, Provider.last_names)
    )
    sql.execute(_SHOP)
    emails = [f"{first[n]}.{last[n]}{n}@example.org".lower() for n in range(size)]
    with sql.cursor().copy("COPY customers FROM STDIN") as copy:
        for n in range(size):
            street = f"{chance.randint(1, 999)} {chance.choice(last)} {chance.choice(['Road', 'Street', 'Lane'])}"
            copy.write_row((n, first[n], last[n], emails[n], f"+1 415 {2_000_000 + n}", street))
    sql.execute(_FILL)
    return emails[: 5 * (_FORGETS + 2) : 5]


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--customers", type=int, default=300_000)
    sizes = (largest := arguments.parse_args().customers) // 10, largest
    with ExitStack() as stack:
        shops = []
        for size in sizes:
            db, sql, _ = stack.enter_context(application_database())
            emails = fill(sql, size)
            db.apply_map(db.propose_map(), index=True)
            sql.execute("VACUUM ANALYZE")
            db.forget(emails.pop(), check=False)
            shops.append((db, emails, [], []))
        for _ in range(_FORGETS):
            for db, emails, seconds, statuses in shops:
                started = time.perf_counter()
                statuses.append(db.forget(emails.pop(), check=False).status)
                seconds.append(time.perf_counter() - started)
        rows = []
        for size, (db, emails, seconds, statuses) in zip(sizes, shops, strict=True):
            tracemalloc.start()
            db.forget(emails.pop(), check=False)
            peak = tracemalloc.get_traced_memory()[1] / 2**20
            tracemalloc.stop()
            ratio, verified = median(seconds) / median(shops[0][2]), f"{statuses.count('verified')} of {_FORGETS}"
            rows.append(
                [f"{size:,}", verified, f"{median(seconds):.2f}", f"{max(seconds):.2f}", f"{ratio:.2f}", f"{peak:.1f}"]
            )
    table(["Customers", "Verified", "Median, s", "Slowest, s", "Median, as a ratio", "Python's peak, MiB"], rows)


if __name__ == "__main__":
    main()
