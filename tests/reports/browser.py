"""Fixtures that drive Chromium. A folder's conftest imports them."""

import shutil

import pytest

_NAMES = ("chromium", "chromium-browser", "google-chrome")
_NO_BACKGROUND_TRAFFIC = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


# By module: Playwright keeps an event loop running, which would disturb tests that start kernels.
@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api", reason="browser tests need Playwright")
    program = next(filter(None, map(shutil.which, _NAMES)), None)
    if program is None:
        pytest.skip("browser tests need chromium on PATH")
    playwright.expect.set_options(timeout=30_000)
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program, args=_NO_BACKGROUND_TRAFFIC)


@pytest.fixture
def page(browser):
    """`page.complaints` collects script errors and whatever the page's policy refused."""
    with browser.new_context() as context:
        page = context.new_page()
        page.complaints = []
        page.on("pageerror", lambda error: page.complaints.append(str(error)))
        page.on("console", lambda m: m.type == "error" and page.complaints.append(m.text))
        yield page
