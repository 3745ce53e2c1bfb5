"""Fixtures that drive Chromium and Firefox. A folder's conftest imports them."""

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


SIZES = {"phone": {"width": 375, "height": 667}, "desktop": {"width": 1280, "height": 800}}


# By module: Playwright keeps an event loop running, which would disturb tests that start kernels.
@pytest.fixture(scope="module")
def driver():
    playwright = pytest.importorskip("playwright.sync_api", reason="browser tests need Playwright")
    playwright.expect.set_options(timeout=60_000)
    with playwright.sync_playwright() as driver:
        yield driver


def _program(*names):
    return next(filter(None, map(shutil.which, names)), None) or pytest.skip(f"needs {names[0]}")


def _tab_in(browser):
    """`tab.complaints` collects script errors and whatever a page's policy refused."""
    tab = browser.new_context().new_page()
    tab.set_default_timeout(60_000)
    tab.complaints = []
    tab.on("pageerror", lambda error: tab.complaints.append(str(error)))
    tab.on("console", lambda m: m.type == "error" and tab.complaints.append(m.text))
    return tab


# A module's tests share one tab, since opening a window costs more than most of them.
@pytest.fixture(scope="module")
def chromium(driver):
    program = _program(*_NAMES)
    return _tab_in(driver.chromium.launch(executable_path=program, args=_NO_BACKGROUND_TRAFFIC))


@pytest.fixture(scope="module")
def firefox(driver):
    program = _program("firefox-esr", "firefox")
    # Playwright never sees a page load that Back takes from Firefox's memory.
    settings = {"browser.sessionhistory.max_total_viewers": 0}
    firefox = driver.firefox.launch(
        channel="moz-firefox", executable_path=program, firefox_user_prefs=settings
    )
    try:
        return _tab_in(firefox)
    except Exception as error:
        if "unknown command" not in str(error):
            raise
        pytest.skip("this Playwright is too new for this Firefox")


def _borrowed(tab, size):
    tab.set_viewport_size(SIZES[size])
    tab.complaints.clear()
    yield tab
    tab.unroute_all(behavior="ignoreErrors")
    tab.evaluate("try { sessionStorage.clear() } catch {}")
    tab.goto("about:blank")


@pytest.fixture
def page(chromium):
    yield from _borrowed(chromium, "desktop")


@pytest.fixture(params=[f"{name}-{size}" for name in ("chromium", "firefox") for size in SIZES])
def screen(request):
    """A page in each browser, at each size."""
    name, size = request.param.split("-")
    yield from _borrowed(request.getfixturevalue(name), size)


def overflows(page):
    return page.evaluate("document.documentElement.scrollWidth > innerWidth")


def serious_findings(page):
    """What axe finds wrong with the page's accessibility, in the light and the dark theme."""
    axe = pytest.importorskip("axe_playwright_python.sync_playwright").Axe()
    found = []
    for theme in ("dark", "light"):
        page.emulate_media(color_scheme=theme)
        found += [
            (theme, each["id"], [node["html"][:150] for node in each["nodes"][:3]])
            for each in axe.run(page).response["violations"]
            if each["impact"] in ("serious", "critical")
        ]
    return found
