"""Steps in the workbench. SCREENSHOTS names a folder for pictures of each."""

import os
from pathlib import Path


def click(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def press(page, name):
    """By the keyboard alone."""
    button = page.get_by_role("button", name=name, exact=True)
    for _ in range(60):
        if button.evaluate("node => node === document.activeElement"):
            return page.keyboard.press("Enter")
        page.keyboard.press("Tab")
    raise AssertionError("the keyboard cannot reach it")


def plan(page, name, **fields):
    for label, text in fields.items():
        page.get_by_label(label, exact=True).fill(text)
    page.get_by_label("Name", exact=True).fill(name)
    click(page, "Show the plan")


def forget(page):
    click(page, "Forget…")
    click(page, "Erase")


def choice(page, row):
    return page.get_by_label("Decision on " + " / ".join(row))


def picture(page, name):
    if folder := os.environ.get("SCREENSHOTS"):
        page.screenshot(path=Path(folder) / f"{name}.png", full_page=True)
