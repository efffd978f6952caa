"""The workbench in real Chromium."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import expect, sync_playwright

from benchmarks.serving import TOKEN
from tests.outside import program


@pytest.fixture(scope="module")
def chromium():
    """Playwright runs an event loop of its own, which must not meet the async tests'."""
    path = program("chromium")
    with ThreadPoolExecutor(1) as thread:
        playwright = thread.submit(lambda: sync_playwright().start()).result()
        browser = thread.submit(playwright.chromium.launch, executable_path=path).result()
        yield thread, browser
        for stop in (browser.close, playwright.stop):
            thread.submit(stop).result()


@pytest.fixture
def browse(chromium, port, namespace):
    thread, browser = chromium

    def visit(flow, port, namespace, width):
        origin, requested, faults = f"http://127.0.0.1:{port}/", [], []
        expect.set_options(timeout=30_000)
        with browser.new_context(viewport={"width": width, "height": 760}) as context:
            page = context.new_page()
            page.on("request", lambda request: requested.append(request.url))
            page.on("pageerror", lambda error: faults.append(error))
            page.on("dialog", lambda dialog: faults.append(dialog))
            page.goto(origin)
            page.get_by_label("Namespace").fill(namespace)
            page.get_by_label("Token").fill(TOKEN)
            try:
                flow(page)
            finally:
                assert faults == []
        assert [url for url in requested if origin not in url or "Halvorsen" in url or url.endswith("/x")] == []

    return lambda flow, port=port, namespace=namespace, width=1180: thread.submit(
        visit, flow, port, namespace, width
    ).result()
