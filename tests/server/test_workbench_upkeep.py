"""What an admin does in the workbench between requests."""

import psycopg
from playwright.sync_api import expect

from benchmarks.serving import serving
from forgetdb import ForgetDB
from tests.helpers import MIRA, with_mira
from tests.requests.test_true_status import NAME, plant
from tests.server.browsing import choice, click, forget, picture, plan

SHOP = """
CREATE TABLE customers (id serial PRIMARY KEY, name text, email text UNIQUE);
CREATE TABLE orders (id serial PRIMARY KEY, customer_id int NOT NULL REFERENCES customers, total numeric, ship_to text);
CREATE TABLE tickets (id serial PRIMARY KEY, customer_id int NOT NULL REFERENCES customers, body text);
INSERT INTO customers (name, email) VALUES ('Ann Lee', 'ann@example.org'), ('Ann Lee', 'lee@example.net');
INSERT INTO orders (customer_id, total, ship_to) VALUES (1, 9, '4 Quay Road'), (2, 5, '1 Mill Lane');
INSERT INTO tickets (customer_id, body) VALUES (1, 'My parcel is late again.');
CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE 'no'; END $$;
CREATE TRIGGER refuse BEFORE DELETE ON tickets FOR EACH ROW EXECUTE FUNCTION refuse()"""


def test_what_has_come_back_is_counted_and_leads_to_its_rows(db, sql, browse):
    with_mira(db).forget(NAME, reference="DSR-1")
    db.forget("Nobody Known", reference="DSR-2")
    doubtful = ("Ticket 9", "Caller", f"{NAME} Aune")
    plant(sql, db, NAME, "Pet", "newt")
    plant(sql, db, *doubtful)

    def flow(page):
        expect(page.get_by_role("button", name="0 People who have come back")).to_be_visible()
        click(page, "Check the whole store")
        expect(page.locator(".verdict")).to_have_text("The check failed.")
        click(page, "Requests")
        click(page, "1 People who have come back")
        expect(page.locator("#view .items > li")).to_have_count(1)
        expect(page.locator("#view .items")).to_contain_text("under an hour old")
        click(page, "Request DSR-1")
        expect(page.locator("#view")).to_contain_text("Has come back (1)")
        page.reload()
        expect(page.get_by_role("heading", name="Request DSR-1", exact=True)).to_be_visible()
        page.go_back()
        expect(page.get_by_role("heading", name="Requests: people who have come back")).to_be_visible()

        click(page, "Check the whole store")
        choice(page, doubtful).select_option("Keep")
        click(page, "Record decisions")
        expect(page.locator("#outcome")).to_contain_text("0 records erased")
        click(page, "Erase again…")
        expect(page.get_by_role("dialog")).to_contain_text("1 record of request DSR-1")
        click(page, "Erase")
        expect(page.locator("#outcome")).to_contain_text("1 record and 0 names erased.1 record of request DSR-1")
        expect(page.locator(".verdict")).to_have_text("All that was erased is still gone.")

        click(page, "Requests")
        page.get_by_label("Status").select_option("Nobody was found")
        expect(page.locator("#view .link")).to_have_text(["Request DSR-2"])
        page.get_by_label("Search").fill("Mira")
        click(page, "Find")
        expect(page.locator("#view")).to_contain_text("only the whole name can match")

    browse(flow)


def test_holds_single_values_and_what_a_release_or_a_withdrawal_does(db, browse):
    with_mira(db).add_many([("Jon Aune", "Pet", "newt"), ("Jon Aune", "Pet", "cat")])

    def flow(page):
        click(page, "Holds")
        page.get_by_label("Which relation or table").fill("Diagnosis")
        page.get_by_label("Reason").fill("a dispute")
        click(page, "Place the hold")
        expect(page.locator("#outcome")).to_contain_text("The hold would keep")
        for reference in ("DSR-1", "DSR-2"):
            plan(page, NAME, Reference=reference)
            forget(page)
            expect(page.locator(".verdict")).to_contain_text("Erased, but for a hold")
            if reference == "DSR-1":
                click(page, "This was a mistake…")
                click(page, "Withdraw")
                expect(page.locator("#outcome")).to_contain_text("1 held record came back.")
        click(page, "Holds")
        click(page, "Release…")
        expect(page.get_by_role("dialog")).to_contain_text("1 record of request DSR-2 will be erased")
        click(page, "Release")
        expect(page.locator("#outcome")).to_have_text("1 record erased, for request DSR-2.")

        plan(page, "Jon Aune", Relation="Pet", Value="newt")
        forget(page)
        expect(page.locator(".verdict")).to_contain_text("Erased and checked")

    browse(flow)
    assert [pet for *key, pet in db.triplets() if key == ["Jon Aune", "Pet"]] == ["cat"]


def test_no_choice_is_lost_in_silence_and_a_keep_does_not_hide_a_residual(db, browse):
    with_mira(db).add_text(f"{NAME} rang. The roof leaks.", source="minutes")
    db.add(*(gone := ("Halvorsen", "Trade", "shipping")))

    def flow(page):
        plan(page, NAME)
        choice(page, gone).select_option("Erase")
        click(page, "Requests")
        expect(page.locator("#outcome")).to_have_text("The plan was left, and your 1 choice on it dropped.")
        plan(page, NAME)
        expect(choice(page, gone)).to_have_value("review")
        for row in (gone, MIRA[1], [f"{NAME} rang."]):
            choice(page, row).select_option("Keep")
        db.add_text(f"It rains. {NAME} rang.", source="minutes")
        db.forget(*gone)
        forget(page)
        expect(page.locator("#view")).to_contain_text("with 2 choices of yours")
        expect(page.locator("#view > details.bad").first).to_contain_text("Halvorsen / Trade / shipping")
        expect(choice(page, [f"{NAME} rang."])).to_have_value("keep")
        forget(page)
        expect(page.locator(".verdict")).to_contain_text("Check failed")
        choice(page, MIRA[1]).select_option("Keep")
        click(page, "Record decisions")
        expect(page.locator("#view")).to_contain_text("cannot be kept by a review")
        expect(page.locator(".verdict")).to_contain_text("Check failed")

    browse(flow)


def test_an_applications_database_from_a_failure_to_a_sweep(url, browse):
    with ForgetDB(url) as db, psycopg.connect(url, autocommit=True) as sql, serving(url) as (_, port):
        sql.execute(SHOP)
        db.apply_map(db.propose_map())

        def flow(page):
            click(page, "Data map")
            expect(page.get_by_role("img", name="Who owns what")).to_contain_text("people, anonymised")
            picture(page, "map")
            plan(page, "Ann Lee", Reference="DSR-1")
            expect(page.locator("#view li").first).to_contain_text("ann@example.org")
            click(page, "customers:1")
            expect(page.locator("details", has_text="Rows of orders")).to_contain_text("Row 1: anonymise ship_to")
            expect(page.locator("#view")).to_contain_text("Known as: Ann Lee; ann@example.org")
            picture(page, "rows")
            forget(page)
            expect(page.get_by_role("alert")).to_contain_text("a trigger refused")
            click(page, "Requests")
            click(page, "1 Failures")
            picture(page, "home")
            click(page, "Request DSR-1")
            sql.execute("DROP TRIGGER refuse ON tickets")
            click(page, "Try again")
            plan(page, "ann@example.org")
            forget(page)
            expect(page.locator(".verdict")).to_contain_text("Erased and checked")
            click(page, "Remove the bytes from disk…")
            expect(page.get_by_role("dialog")).to_contain_text("The application's tables are rewritten too")
            click(page, "Remove")
            expect(page.locator("#notices")).to_contain_text("The bytes")

            sql.execute("CREATE TABLE exports AS SELECT 'ann@example.org' AS line")
            click(page, "Sweep every table")
            expect(page.locator("#view")).to_contain_text("exports.line, row (0,1)")
            picture(page, "sweep")
            click(page, "It is someone else's…")
            click(page, "Accept")
            expect(page.locator("#view")).not_to_contain_text("Found by the sweep")
            click(page, "See what the map lacks")
            expect(page.locator("#view")).to_contain_text("the table exports is new")

        browse(flow, port, "default")
