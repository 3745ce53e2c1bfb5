"""What a marker does on the review page, and what `marks.csv` then holds."""

import pytest

expect = pytest.importorskip("playwright.sync_api", reason="browser tests need Playwright").expect

PAUSE_MS = 900
"""Longer than the page waits to see whether a letter begins a word."""


def marks(folder):
    return folder.marks_path.read_text(encoding="utf-8-sig").splitlines()[1:]


def start(page, name):
    with page.expect_navigation():
        page.get_by_role("link", name=name).click()


def keys(page, text, *, pause=False):
    """Type, and wait until the page has dealt with it."""
    page.keyboard.type(text)
    idle(page)
    if pause:
        page.clock.run_for(PAUSE_MS)
        idle(page)


def click(page, name):
    page.get_by_role("button", name=name).first.click()
    idle(page)


def idle(page):
    expect(page.locator("#mark")).not_to_have_attribute("aria-busy", "true")


def status(page):
    return page.inner_text("#status")


def student(page):
    return page.inner_text(".eyebrow").partition(":")[0]
