"""Time a mark on the review page, from the Enter key to "Saved" on the screen.

    python benchmarks/review.py [--students 1000] [--marks 30]

The class is the demo's graded samples, repeated. By "Saved", marks.csv, the student's report and
the gradebook have been written; the score and the list follow, and are timed too.
Needs Playwright, and chromium on PATH.
"""

import argparse
import itertools
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from grader.results.folder import OutputFolder
from grader.review.server import serving

NO_BACKGROUND_TRAFFIC = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
STOPWATCH = """() => {
  let start;
  addEventListener("keydown", () => { start = performance.now(); }, true);
  const when = (id, isReached) => new Promise((resolve) => {
    const element = document.getElementById(id);
    new MutationObserver((_, observer) => {
      if (!isReached(element)) return;
      observer.disconnect();
      requestAnimationFrame(() => resolve(performance.now() - start));
    }).observe(element, { attributes: true });
  });
  window.took = Promise.all([
    when("status", (status) => status.className === "saved"),
    when("mark", (form) => form.ariaBusy === "false" && form.querySelector(".saved")),
  ]);
}"""


def grow(folder: OutputFolder, students: int) -> None:
    manifest = folder.manifest()
    samples = itertools.cycle([folder.record(student) for student in manifest.students])
    manifest.students = [f"sample-{number:04}" for number in range(students)]
    manifest.pairs = []
    for student, record in zip(manifest.students, samples, strict=False):
        record.result.student = student
        folder.save_record(record)
    folder.save_manifest(manifest)


def mark(page: Page, marks: int) -> dict[str, list[float]]:
    saves, screens, moves = [], [], []
    with page.expect_navigation():
        page.get_by_role("link", name="No leakage").click()
    for number in range(marks):
        page.evaluate(STOPWATCH)
        page.keyboard.type("7\n")
        saved, shown = page.evaluate("window.took")
        saves.append(saved)
        screens.append(shown)
        start = time.perf_counter()
        page.keyboard.press("j")
        page.wait_for_selector("#mark[aria-busy=false]")
        moves.append(1000 * (time.perf_counter() - start))
        # Some marks then arrive while the dashboard is being rewritten.
        time.sleep(number % 5 * 0.25)
    return {"Saved": saves, "Score and list updated": screens, "Next student shown": moves}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--students", type=int, default=1000)
    parser.add_argument("--marks", type=int, default=30)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as driver:
        out = Path(scratch, "out")
        demo = [sys.executable, "-m", "grader", "demo", "-o", str(out)]
        subprocess.run(demo, check=True, stdout=subprocess.DEVNULL)
        folder = OutputFolder.open(out)
        grow(folder, options.students)
        browser = driver.chromium.launch(
            executable_path=shutil.which("chromium"), args=NO_BACKGROUND_TRAFFIC
        )
        page = browser.new_page()
        with serving(out) as address:
            start = time.perf_counter()
            page.goto(address)
            overview = 1000 * (time.perf_counter() - start)
            timings = mark(page, min(options.marks, options.students - 1))
        start = time.perf_counter()
        page.goto(folder.index_path.as_uri())
        opened = 1000 * (time.perf_counter() - start)
    print(f"{options.students} students, {len(timings['Saved'])} marks")
    for name, times in timings.items():
        print(f"{name}: median {statistics.median(times):.0f} ms, slowest {max(times):.0f} ms")
    print(f"Overview opened: {overview:.0f} ms")
    print(f"Dashboard opened: {opened:.0f} ms")


if __name__ == "__main__":
    main()
