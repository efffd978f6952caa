"""A small invented shop, for `forgetdb demo app`."""

from forgetdb import ForgetDB

MAILBOX = "odile@marchetti.example"

SHOP = """
CREATE TABLE staff (id serial PRIMARY KEY, full_name text NOT NULL, email text NOT NULL UNIQUE);
CREATE TABLE customers (
    id serial PRIMARY KEY, first_name text NOT NULL, last_name text NOT NULL, email text NOT NULL UNIQUE,
    phone text, born date, support_rep_id int REFERENCES staff);
CREATE TABLE products (id serial PRIMARY KEY, title text NOT NULL, price numeric(8, 2) NOT NULL);
CREATE TABLE orders (
    id serial PRIMARY KEY, customer_id int NOT NULL REFERENCES customers, placed date NOT NULL,
    total numeric(8, 2) NOT NULL, ship_to text NOT NULL);
CREATE TABLE order_lines (
    order_id int REFERENCES orders, product_id int REFERENCES products, quantity int NOT NULL,
    PRIMARY KEY (order_id, product_id));
CREATE TABLE posts (
    id serial PRIMARY KEY, author_id int NOT NULL REFERENCES customers, reply_to int REFERENCES posts,
    body text NOT NULL);
CREATE TABLE events (at date NOT NULL, payload jsonb NOT NULL);
CREATE TABLE newsletter (address text PRIMARY KEY, since date NOT NULL);

INSERT INTO staff VALUES (1, 'Bruno Fenwick', 'bruno@shop.example');
INSERT INTO customers VALUES
    (1, 'Odile', 'Marchetti', 'odile@marchetti.example', '+44 20 7946 0101', '1984-03-09', 1),
    (2, 'Tomas', 'Reyes', 'tomas@reyes.example', '+44 20 7946 0202', '1991-11-30', 1),
    (3, 'Ines', 'Okafor', 'ines@okafor.example', NULL, NULL, NULL);
INSERT INTO products VALUES (1, 'Cello strings', 48), (2, 'Rosin', 9);
INSERT INTO orders VALUES
    (1, 1, '2025-02-01', 57, '14 Alder Quay, Port Alder'), (2, 2, '2025-02-03', 9, '3 Lantern Row, Juniper');
INSERT INTO order_lines VALUES (1, 1, 1), (1, 2, 1), (2, 2, 1);
INSERT INTO posts VALUES
    (1, 1, NULL, 'Which strings suit a wrist that has been broken twice?'),
    (2, 2, 1, 'Low tension ones are the kindest. I hope that helps, Odile.'),
    (3, 3, NULL, 'The dark rosin is back in stock. Odile Marchetti swears by it.');
INSERT INTO events VALUES
    ('2025-02-01', '{"customer_id": 1, "page": "/strings"}'), ('2025-02-03', '{"customer_id": "2", "page": "/rosin"}');
INSERT INTO newsletter VALUES ('Odile@Marchetti.example', '2025-01-05'), ('ines@okafor.example', '2025-01-09');
"""
_SHOWN = ("customers", "orders", "posts")


def build(db: ForgetDB) -> None:
    with db._session.write() as (contents, _):
        contents.transaction.catalog.ask(f"SET LOCAL search_path = public; {SHOP}")


def contents_of(db: ForgetDB) -> list[str]:
    with db._session.read() as contents:
        ask = contents.transaction.catalog.ask
        return [f"{table} {row}" for table in _SHOWN for (row,) in ask(f"SELECT t::text FROM {table} t ORDER BY id")]
