"""From a name to a certificate, in the workbench."""

from playwright.sync_api import expect

from benchmarks.serving import TOKEN, serving
from forgetdb import check_certificate
from tests.chat_server import chat_server, completion, from_facts
from tests.helpers import BYSTANDERS, MIRA, with_mira
from tests.server.browsing import choice, click, forget, picture, plan, press

MARKUP = "<img src=x onerror=alert(1)>"
STRANGER = ("Jonas Halvorsen", "Birthplace", "Tromsdalen")
KEPT, LATER = ("Halvorsen", "Trade", "shipping"), ("M. Halvorsen", "Pet", "newt")


def test_from_a_request_to_its_certificate(open_db, browse, tmp_path):
    db = with_mira(open_db(namespace="clinic Ø"))
    db.add_many([("Mira Halvorsen", "Motto", MARKUP), STRANGER, KEPT, LATER])
    db.add_text("The roof leaks. Mira Halvorsen rang about it. It rains.", source="minutes")

    def flow(page):
        page.get_by_label("Token").fill("wrong")
        expect(page.locator("#connected")).to_have_text("This token is not accepted.")
        page.get_by_label("Token").fill(TOKEN)
        expect(page.locator("#view")).to_contain_text("No requests yet.")
        plan(page, "DJ Northlight", Reference="DSR-114")
        expect(page.get_by_role("img", name="6 to delete, 2 to review, 1 to keep")).to_be_visible()
        expect(page.locator(".record", has_text=MARKUP)).to_be_visible()
        expect(page.locator("mark")).to_have_text("Mira Halvorsen rang about it.")
        choice(page, KEPT).select_option("Keep")
        picture(page, "plan")
        press(page, "Forget…")
        expect(page.get_by_role("dialog")).to_contain_text("6 records will be erased.1 record will be left undecided")
        page.keyboard.press("Escape")
        expect(page.locator("body")).to_have_attribute("aria-busy", "false")
        assert db.receipts() == []

        press(page, "Forget…")
        press(page, "Erase")
        expect(page.locator(".verdict")).to_contain_text("Decisions needed")
        expect(page.get_by_role("heading", name="The check of request DSR-114")).to_be_visible()
        expect(page.locator(".question", has_text="birthplace").first).to_contain_text("Afterno answer")
        choice(page, LATER).select_option("Erase")
        picture(page, "request")
        click(page, "Check the whole store")
        expect(page.locator(".verdict")).to_have_text("The check failed.")
        click(page, "Requests")
        page.get_by_label("Search").fill("mira halvorsen")
        click(page, "Find")
        picture(page, "requests")
        click(page, "Request DSR-114")
        expect(choice(page, LATER)).to_have_value("delete")
        click(page, "Record decisions")
        click(page, "Erase")
        expect(page.locator(".verdict")).to_contain_text("Erased and checked")
        assert list(db.triplets()) == [*BYSTANDERS, STRANGER, KEPT]

        choice(page, KEPT).select_option("Erase")
        click(page, "Record decisions")
        click(page, "Erase")
        expect(page.locator("#view")).to_contain_text("7 facts and 1 piece of text erased")
        expect(page.locator("#outcome")).to_have_text("1 record erased, for request DSR-114.")
        # The second decision leaves the proof of the first.
        expect(page.locator(".question", has_text="M. Halvorsen").first).to_be_visible()
        click(page, "Show the public key")
        expect(page.locator("#outcome")).to_contain_text(db.public_key())
        with page.expect_download() as download:
            click(page, "Download the page")
        assert download.value.suggested_filename == "certificate-DSR-114.html"
        download.value.save_as(tmp_path / "certificate.html")
        printed = page.context.new_page()
        printed.set_content((tmp_path / "certificate.html").read_text("utf-8"))
        picture(printed, "certificate")
        assert printed.pdf(format="A4").count(b"/Type /Page\n") == 1

    browse(flow, namespace=db.namespace)
    assert list(db.triplets()) == [*BYSTANDERS, STRANGER]
    assert check_certificate(tmp_path / "certificate.html", db.public_key())


def test_a_slow_plan_can_be_stopped_and_never_stands_under_other_fields(db, browse):
    with_mira(db)

    def flow(page):
        waiting = []
        page.route(
            "**/v1/plan",
            lambda route: route.continue_() if "Diag" in route.request.post_data else waiting.append(route),
        )
        plan(page, "Mira Halvorsen")
        expect(page.locator("#progress")).to_contain_text("Making the plan")
        click(page, "Stop")
        expect(page.locator("#progress")).to_be_hidden()
        plan(page, "Mira Halvorsen")
        page.get_by_label("Relation").press_sequentially("Diagnosis\n")
        expect(page.get_by_role("heading", name="Plan: forget “Diagnosis” of")).to_be_visible()
        for route in waiting:
            route.continue_()
        click(page, "Forget…")
        expect(page.get_by_role("dialog")).to_contain_text("Forget “Diagnosis” of “Mira Halvorsen”?")
        click(page, "Erase")
        expect(page.locator(".verdict")).to_contain_text("Erased and checked")

    browse(flow)
    assert set(MIRA) - set(db.triplets()) == {MIRA[1]}


def test_slips_are_pointed_out_and_can_be_undone(db, browse):
    with_mira(db)

    def flow(page):
        plan(page, "Jon Aunne")
        expect(page.locator("#view")).to_contain_text("Did you mean:")
        click(page, "Jon Aune")
        expect(page.get_by_role("heading", name="everything about “Jon Aune”")).to_be_visible()
        plan(page, "Ann Lee")
        click(page, "Only refuse later writes…")
        click(page, "Erase")
        expect(page.locator(".verdict.doubt")).to_contain_text("Nobody was found")
        click(page, "Allow later writes…")
        click(page, "Withdraw")
        expect(page.locator(".verdict")).to_contain_text("Withdrawn")
        page.get_by_label("Namespace").fill("clinik")
        expect(page.locator("#connected")).to_contain_text("Nothing has ever been written")
        plan(page, "Jon Aune")
        expect(page.locator("#view")).to_contain_text("Warning: nothing has ever been stored")

    browse(flow)
    assert db.add("Ann Lee", "Pet", "newt").added == 1


def test_many_doubts_fit_a_narrow_window_and_choices_outlive_a_stale_plan(db, browse):
    with_mira(db).add_many([("Halvorsen", f"Note {n}", f"item {n}", f"file {n % 3}") for n in range(273)], embed=False)

    def flow(page):
        plan(page, "Mira Halvorsen")
        expect(page.get_by_role("button", name="Forget…")).to_be_in_viewport()
        assert page.locator("select:visible").count() < 10
        click(page, "Keep all 273")
        page.get_by_label("Filter").fill("item 27")
        click(page, "Erase all 4")
        expect(page.locator(".doubts > p")).to_have_text("4 to erase, 269 to keep")
        page.locator(".doubts summary").first.click()
        assert page.locator(".doubts select").first.bounding_box()["x"] < 300
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
        picture(page, "narrow")
        db.add("Mira Halvorsen", "Pet", "newt")
        forget(page)
        expect(page.locator("#view")).to_contain_text("The records changed, so nothing was erased.")
        expect(page.locator(".bar")).to_contain_text("9 to erase, 0 undecided")
        forget(page)
        expect(page.locator(".verdict")).to_contain_text("Erased and checked")

    browse(flow, width=390)
    assert db.status().triplets == len(BYSTANDERS) + 269


def test_the_confirmation_names_other_peoples_rows_and_any_row_can_be_spared(db, browse):
    with_mira(db).add(*STRANGER)

    def flow(page):
        page.get_by_text("Advanced").click()
        page.get_by_label("Closure").select_option("ball")
        plan(page, "Mira Halvorsen", Relation="Birthplace")
        click(page, "Forget…")
        expect(page.get_by_role("dialog")).to_contain_text("Other people's among them: 1, of Jonas Halvorsen")
        click(page, "Cancel")
        choice(page, STRANGER).select_option("Keep")
        forget(page)
        expect(page.locator(".verdict")).to_be_visible()

    browse(flow)
    assert set(db.triplets()) & {STRANGER, MIRA[0]} == {STRANGER}


def test_a_server_that_dies_in_a_forget_leaves_a_way_to_finish(db, store, browse):
    with_mira(db)
    servers = []

    def reply(prompt):
        if not prompt.startswith("Facts"):  # asked only after the delete
            servers[0].kill()
        return from_facts(prompt)

    def flow(page):
        plan(page, "Mira Halvorsen", Reference="DSR-9")
        forget(page)
        expect(page.get_by_role("alert")).to_contain_text("may have gone through")
        with serving(store, "--port", port):
            click(page, "See what happened")
            click(page, "Request DSR-9")
            expect(page.locator(".verdict")).to_contain_text("Not confirmed")
            picture(page, "inconclusive")
            click(page, "Finish the check")
            expect(page.locator(".verdict")).to_contain_text("Erased and checked")

    with chat_server(reply) as (url, _), serving(store, "--endpoint", url, "--model", "m") as (server, port):
        servers.append(server)
        browse(flow, port)
    assert db.verify().ok


def test_a_model_that_remembers_is_shown_with_its_answer(db, store, browse):
    with_mira(db)

    def flow(page):
        plan(page, "Mira Halvorsen")
        forget(page)
        expect(page.locator(".verdict.bad")).to_contain_text("The model still knows")
        expect(page.locator(".question").first).to_contain_text("The model aloneIt is quinsy.")
        picture(page, "model_leak")

    def reply(prompt):
        return completion("It is quinsy.") if "diagnosis of Mira" in prompt else from_facts(prompt)

    with chat_server(reply) as (url, _), serving(store, "--endpoint", url, "--model", "m") as (_, port):
        browse(flow, port)
