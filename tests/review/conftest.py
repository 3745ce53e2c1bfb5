import pytest

from grader.results.result import Flag
from grader.review.server import serving
from tests.reports.browser import chromium, driver, firefox, page, screen
from tests.reports.samples import graded_folder, result, ungraded

__all__ = ["chromium", "driver", "firefox", "page", "screen"]


@pytest.fixture(scope="module")
def stopped_clock(chromium):
    """The page sees a pause between keys only where a test makes one, however busy the machine."""
    chromium.clock.install(time=0)
    chromium.clock.pause_at(86_400)


@pytest.fixture
def served(tmp_path, page, stopped_clock):
    """A class's output folder, with the overview of its review page open."""
    flags = [Flag(kind="environment", message="No catboost.")]
    results = [result(), result("bob & zoë"), result("cyd"), result("dee", flags=flags)]
    results += [ungraded("eve", "unreadable"), ungraded("fay", "missing", "Nothing came.")]
    folder = graded_folder(tmp_path / "out", results)
    with serving(folder.path) as address:
        page.goto(address)
        yield folder
