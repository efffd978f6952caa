import pytest

from forgetdb import AmbiguousName, InvalidInput, load_plan, save_plan
from forgetdb.cli import demo_shop

MAILBOX = demo_shop.MAILBOX


@pytest.fixture
def shop(app):
    app(demo_shop.SHOP)
    app.proposed = app.mapped()
    return app


def edited(app, old, new):
    assert app.proposed.text.count(old) == 1
    app.mapped(app.proposed.text.replace(old, new))


def test_a_mailbox_a_telephone_a_name_and_a_key_lead_to_the_same_rows(shop):
    asked = (MAILBOX.upper(), "+442079460101", "odile marchetti", "Customers:1")
    first, *others = ({(row.table, row.key, row.action) for row in shop.db.plan(each).rows} for each in asked)
    assert {table for table, _, _ in first} == {"customers", "orders", "order_lines", "posts", "events", "newsletter"}
    assert others == [first] * 3
    path = next(row.path for row in shop.db.plan(MAILBOX).rows if row.table == "order_lines")
    assert path == "order_lines.order_id -> orders.customer_id -> customers"


def test_a_number_in_a_text_is_no_mention_of_a_key(shop):
    shop("INSERT INTO customers VALUES (1001, 'Mirela', 'Vance', 'm@vance.example')")
    shop("INSERT INTO posts VALUES (9, 2, NULL, 'I paid 1001 euros. It was 1002 last year.')")
    gone, _ = shop.erase("1001")
    assert [row.split()[0] for row in gone] == ["customers"]
    assert shop.erase("1002", "not_found") == ([], [])


def test_a_namesakes_rows_are_neither_touched_nor_reviewed(shop):
    shop("""DELETE FROM posts WHERE id = 3;
        INSERT INTO customers VALUES (4, 'Odile', 'Marchetti', 'other@example.org', '+44 20 7946 0101');
        INSERT INTO orders VALUES (4, 4, '2025-03-01', 9, 'Odile Marchetti, 14 Alder Quay, Port Alder');
        INSERT INTO posts VALUES (4, 4, NULL, 'Hello, I am Odile Marchetti. Ring me on +44 20 7946 0101.')""")
    with pytest.raises(AmbiguousName, match=r"customers:1.*customers:4"):
        shop.db.forget("Odile Marchetti")
    gone, _ = shop.erase(MAILBOX)
    assert not any(" (4," in row for row in gone)
    assert shop.db.verify().ok


def test_her_name_and_address_go_from_a_parcel_that_another_sent_her(shop):
    shop("""ALTER TABLE orders ADD first_name text, ADD last_name text;
        INSERT INTO orders VALUES (3, 2, '2025-03-01', 9, '14 Alder Quay, Port Alder', 'Odile', 'Marchetti'),
                                  (4, 3, '2025-03-01', 9, '14 Alder Quay, Port Alder', 'Bruno', 'Marchetti')""")
    shop.mapped()
    gone, came = shop.erase(MAILBOX)
    assert 'orders (3,2,2025-03-01,9.00,"","","")' in came
    assert not any(row.startswith("orders (4") for row in gone)


def test_her_address_in_anothers_prose_is_asked_about(shop):
    shop("INSERT INTO posts VALUES (9, 2, NULL, 'The cellist lives at 14 Alder Quay, above the baker.')")
    shop.erase(MAILBOX, "needs_review")
    assert [(item.table, item.key) for item in shop.db.reviews()] == [("posts", "9")]


def test_a_rep_goes_and_his_customers_stay_as_they_are(shop):
    gone, came = shop.erase("bruno@shop.example")
    assert [row.split()[0] for row in (*gone, *came)] == ["staff", "staff"]


def test_someone_with_no_row_of_their_own_is_found_by_their_mailbox(shop):
    shop("INSERT INTO newsletter VALUES (' Guest@Example.org', '2025-01-01')")
    assert shop.erase("guest@example.org") == (['newsletter (" Guest@Example.org",2025-01-01)'], [])


def test_documents_and_facts_go_with_the_row(shop):
    shop.db.add("Odile Marchetti", "instrument", "cello")
    shop.db.add_text("Likes gut strings.", owner="1")
    shop.db.add_text("Likes steel strings.", owner="2")
    shop.erase(MAILBOX, "needs_review")  # staff has a 1 too
    assert not list(shop.db.triplets())
    assert [item.text for item in shop.db.reviews()] == ["Likes gut strings."]
    shop.erase("customers:2", "verified")
    assert [passage.text for passage in shop.db.passages()] == ["Likes gut strings."]


def test_review_lists_rows_and_an_accepted_one_brings_what_it_owns(shop):
    shop("ALTER TABLE order_lines ADD engraving text; UPDATE order_lines SET engraving = 'for mum'")
    shop.proposed = shop.db.propose_map()
    edited(shop, 'owner = "customer_id"', 'maybe_owner = "customer_id"')
    shop.erase(MAILBOX, "needs_review")
    [item] = shop.db.reviews()
    assert (item.table, item.key, item.code) == ("orders", "1", "may_own")
    assert "14 Alder Quay" in item.context[0]
    assert shop.db.review(delete=[item.id]).status == "verified"
    assert shop.column("SELECT engraving FROM order_lines ORDER BY order_id") == [None, None, "for mum"]
    assert shop.db.verify().ok


def test_a_row_struck_from_a_saved_plan_stays(shop, tmp_path):
    plan = shop.db.plan(MAILBOX)
    plan.decide(next(row.id for row in plan.rows if (row.table, row.action) == ("posts", "delete")), "keep")
    save_plan(plan, tmp_path / "plan.json")
    shop.erase(load_plan(tmp_path / "plan.json"))
    assert shop.column("SELECT reply_to FROM posts WHERE id < 3 ORDER BY id") == [None, 1]
    assert shop.db.verify().ok


def test_what_the_map_keeps_is_held_and_goes_when_the_map_lets_it(shop):
    edited(shop, 'erase = "anonymise"\nkeep = ["placed", "total"]', 'erase = "keep"\nreason = "tax law"')
    shop("UPDATE orders SET ship_to = 'Odile Marchetti' WHERE id = 1")
    gone, _ = shop.erase(MAILBOX, "held", reference="T-1")
    assert not any(row.startswith("orders") for row in gone)
    [hold] = shop.db.request("T-1").holds
    assert (hold.reason, hold.records) == ("tax law", 1)
    assert shop.db.verify().ok
    with pytest.raises(InvalidInput, match="data map placed"):
        shop.db.release(hold)
    shop.mapped()
    assert shop.db.release().status == "verified"
    assert shop.column("SELECT ship_to FROM orders WHERE id = 1") == ["erased"]


def test_a_restored_row_is_erased_again(shop):
    before = shop.everything()
    shop.erase(MAILBOX)
    erased = shop.everything()
    shop(f"DROP TABLE {', '.join(shop.proposed.tables)}; {demo_shop.SHOP}")
    assert shop.everything() == before
    assert not shop.db.verify().ok
    shop.db.apply_ledger()
    assert [row for row in shop.everything() - erased if "Odile." not in row] == []
    assert shop.db.verify().ok


def test_rows_written_later_under_her_key_are_erased(shop):
    shop.erase(MAILBOX)
    erased = shop.everything()
    shop(
        """INSERT INTO events VALUES ('2025-04-01', '{"customer_id": 1}');
        INSERT INTO posts VALUES (9, 1, NULL, 'Hi')"""
    )
    assert shop.db.apply_ledger().deleted == 2
    assert shop.everything() == erased


def test_a_later_namesake_and_one_who_signs_up_again_are_left_alone(shop):
    edited(shop, 'points_to = ["support_rep_id"]\nerase = "anonymise"', 'points_to = ["support_rep_id"]')
    shop("DELETE FROM order_lines; DELETE FROM orders")
    shop.erase(MAILBOX)
    shop("""INSERT INTO customers VALUES (4, 'Odile', 'Marchetti', 'other@example.org'),
            (1, 'Mirela', 'Vance', 'm@v.example');
        INSERT INTO posts VALUES (4, 4, NULL, 'Hello, I am Odile Marchetti.'),
            (1, 1, NULL, 'After a restore, I am 1.')""")
    assert shop.db.verify().ok
    shop(f"""INSERT INTO customers VALUES (5, 'Odile', 'Marchetti', '{MAILBOX}');
        INSERT INTO orders VALUES (5, 5, '2025-05-01', 9, 'Odile Marchetti, {MAILBOX}')""")
    before = shop.everything()
    assert (shop.db.apply_ledger().review, shop.everything()) == (1, before)
    [item] = shop.db.reviews()
    assert (item.table, item.key, item.code) == ("customers", "5", "came_back")
    shop.db.review(keep=[item.id])
    assert shop.db.verify().ok
    assert shop.everything() == before


def test_what_the_map_does_not_cover_makes_a_forget_inconclusive_until_it_does(shop):
    shop("""CREATE TABLE cards (id int PRIMARY KEY, customer_id int REFERENCES customers ON DELETE CASCADE, last4 text);
        INSERT INTO cards VALUES (1, 1, '4242'); ALTER TABLE customers ADD shoe_size int DEFAULT 39""")
    shop.erase(MAILBOX, "inconclusive", reference="T-1")
    assert shop.receipt.scope.uncovered == ("the table cards is new", "the column customers.shoe_size is new")
    assert (shop.db.request("T-1").status, shop.db.verify().ok) == ("inconclusive", False)
    applied = shop.db.apply_map(shop.db.propose_map(shop.proposed))
    gone, _ = shop.erase(MAILBOX)
    assert [row.split()[0] for row in gone] == ["cards", "customers"]
    assert (shop.receipt.scope.map, shop.db.request("T-1").status) == (applied.id, "verified")


def test_a_table_that_was_wrongly_called_impersonal_is_noticed(shop):
    shop(f"UPDATE products SET title = 'Strings, set aside for {MAILBOX}' WHERE id = 1")
    shop.erase(MAILBOX, "inconclusive")
    assert "products holds" in shop.receipt.audit.gaps[0]


def test_one_fact_is_not_vouched_for_in_columns(shop):
    shop(
        "UPDATE posts SET body = 'Hello' WHERE id = 3;"
        "INSERT INTO posts VALUES (9, 2, NULL, 'Odile Marchetti plays the oboe.')"
    )
    gone, _ = shop.erase("Odile Marchetti", "inconclusive", relation="instrument", object="oboe", review="delete")
    assert gone == ['posts (9,2,,"Odile Marchetti plays the oboe.")']


def test_the_ledger_holds_none_of_her_values(shop):
    shop.erase(MAILBOX)
    ours = shop.column("SELECT tablename FROM pg_tables WHERE schemaname = 'forgetdb'")
    stored = "".join(shop.dump(f"forgetdb.{table}") for table in ours)
    assert [word for word in ("odile", "marchetti", "alder", "7946 0101") if word in stored.lower()] == []
