"""The workbench in real Chromium, by keyboard alone. SCREENSHOTS names a folder for pictures of each step."""

import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

from benchmarks.serving import TOKEN
from tests.helpers import BYSTANDERS, with_mira
from tests.outside import program

MARKUP = "<img src=x onerror=alert(1)>"
STRANGER = ("Jonas Halvorsen", "Birthplace", "Tromsdalen")
KEPT, LATER = ("Halvorsen", "Trade", "shipping"), ("M. Halvorsen", "Pet", "newt")


def tab_to(page, locator):
    for _ in range(30):
        if locator.evaluate("node => node === document.activeElement"):
            return
        page.keyboard.press("Tab")
    raise AssertionError("the keyboard cannot reach it")


def press(page, name):
    tab_to(page, page.get_by_role("button", name=name, exact=True))
    page.keyboard.press("Enter")


def fill(page, label, text):
    tab_to(page, page.get_by_label(label, exact=label != "Decision on"))
    page.keyboard.type(text)


def picture(page, name):
    if folder := os.environ.get("SCREENSHOTS"):
        page.screenshot(path=Path(folder) / f"{name}.png", full_page=True)


def flow(page, db):
    fill(page, "Namespace", db.namespace)
    fill(page, "Name", "DJ Northlight\n")
    expect(page.get_by_role("alert")).to_contain_text("token is missing or wrong")
    fill(page, "Token", TOKEN)
    press(page, "Show the plan")
    expect(page.get_by_role("img", name="5 to delete, 2 to review, 1 to keep")).to_be_visible()
    expect(page.get_by_text("Also known as:")).to_be_visible()
    expect(page.get_by_role("cell", name=MARKUP)).to_be_visible()
    fill(page, "Decision on " + " / ".join(KEPT), "K")
    picture(page, "plan")

    press(page, "Forget…")
    expect(page.get_by_role("dialog")).to_contain_text("Delete 5 rows")
    page.keyboard.press("Escape")
    expect(page.locator("body")).to_have_attribute("aria-busy", "false")
    assert db.receipts() == []
    press(page, "Forget…")
    press(page, "Delete")
    expect(page.locator("#audit .verdict")).to_have_text("needs_review: 5 triplets deleted")
    answers = page.locator("#audit tr", has_text="Tromsdalen").get_by_role("cell")
    expect(answers).to_contain_text(["birthplace", "Tromsdalen", "unknown", "not measured"])
    press(page, "Run verify")
    expect(page.locator("#record .verdict")).to_contain_text("failed")
    picture(page, "audit")

    press(page, "Open reviews")
    fill(page, "Decision on", "E")
    press(page, "Record decisions")
    press(page, "Delete")
    expect(page.locator("#audit .verdict")).to_have_text("verified: 1 triplet deleted")
    press(page, "Receipts")
    expect(page.locator("#record tbody tr")).to_have_count(2)
    press(page, "Run verify")
    expect(page.locator("#record .verdict")).to_contain_text("ok: 4 triplets")


def test_plan_decide_forget_and_verify(open_db, port):
    db = with_mira(open_db(namespace="clinic Ø"))
    db.add_many([("Mira Halvorsen", "Motto", MARKUP), STRANGER, KEPT, LATER])
    chromium = program("chromium")
    origin, requested, faults = f"http://127.0.0.1:{port}/", [], []

    def browse():
        expect.set_options(timeout=30_000)
        with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium) as browser:
            page = browser.new_page(viewport={"width": 1180, "height": 760})
            page.on("request", lambda request: requested.append(request.url))
            page.on("pageerror", lambda error: faults.append(error))
            page.on("dialog", lambda dialog: faults.append(dialog))
            page.goto(origin)
            flow(page, db)

    # Playwright runs an event loop of its own, which must not meet the async tests'.
    with ThreadPoolExecutor(1) as thread:
        thread.submit(browse).result()
    assert list(db.triplets()) == [*BYSTANDERS, STRANGER, KEPT]
    assert faults == []
    assert [url for url in requested if not url.startswith(origin) or "Halvorsen" in url or url.endswith("/x")] == []
