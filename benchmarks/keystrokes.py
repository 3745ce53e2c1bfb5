"""Count the keys that mark one criterion for 30 students, with three recurring comments.

    python benchmarks/keystrokes.py

Both ways are typed into the review page, and must give the same points. A character that needs
Shift counts as two keys. Needs Playwright, and chromium on PATH; run it from the repository's root.
"""

import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright
from review import NO_BACKGROUND_TRAFFIC

from grader.review.server import serving

sys.path.insert(0, ".")
from tests.reports.samples import graded_folder, result

STUDENTS = 30
OUT_OF = 5
FAULTS = [(1, "No units on the error."), (2, "Say why it wins."), (3, "Wrong model named."), None]
"""Points off and a comment, given in turn. Every fourth student has full points."""


def keys(reusing: bool) -> Iterator[str]:
    for student in range(STUDENTS):
        if (fault := FAULTS[student % len(FAULTS)]) is None:
            yield f"{OUT_OF}"
        elif not reusing:
            yield f"{OUT_OF - fault[0]}c{fault[1]}\n"
        elif student < len(FAULTS):
            yield f"-{fault[0]}c{fault[1]}\n"
        else:
            yield f"#{student % len(FAULTS) + 1}"
        yield "j"


def scores(browser: Browser, typed: str) -> list[float | None]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = graded_folder(Path(scratch, "out"), [result(f"s{n:02}") for n in range(STUDENTS)])
        with serving(folder.path) as address, browser.new_page() as page:
            page.goto(address)
            page.get_by_role("link", name="Essay").click()
            page.wait_for_selector("#mark")
            page.keyboard.type(typed)
            page.wait_for_selector("#mark[aria-busy=false]", timeout=300_000)
        return [each.score for each in folder.results()]


def main() -> None:
    with sync_playwright() as driver:
        browser = driver.chromium.launch(
            executable_path=shutil.which("chromium"), args=NO_BACKGROUND_TRAFFIC
        )
        given = []
        for name, reusing in (("Typing each comment", False), ("Reusing them", True)):
            typed = "".join(keys(reusing))
            given.append(scores(browser, typed))
            print(f"{name}: {len(typed) + sum(key.isupper() or key == '#' for key in typed)} keys")
    if given[0] != given[1] or len(set(given[0])) != len(FAULTS):
        sys.exit(f"The marks are not as meant: {given}")


if __name__ == "__main__":
    main()
