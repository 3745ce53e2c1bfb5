"""Shows which cell a long notebook is in, and for how long."""

import contextlib
import sys
import threading
from collections.abc import Callable, Iterator

from grader.execution import progress
from grader.reports.text import one_line

SECONDS_BETWEEN_LOG_LINES = 10
_SECONDS_BETWEEN_REDRAWS = 0.25
_MOST_SHOWN = 8


def cell_lines() -> list[str]:
    """A line for each of the notebooks that have run longest."""
    return [one_line(str(cell)) for cell in progress.long_running()[:_MOST_SHOWN]]


@contextlib.contextmanager
def every(seconds: float, show: Callable[[], None]) -> Iterator[None]:
    """Call `show` at this interval during the block, in another thread."""
    ended = threading.Event()

    def repeat() -> None:
        while not ended.wait(seconds):
            show()

    thread = threading.Thread(target=repeat, name="progress", daemon=True)
    thread.start()
    try:
        yield
    finally:
        ended.set()
        thread.join()


@contextlib.contextmanager
def showing_cell() -> Iterator[None]:
    """Follow the notebook that the block runs: in place on a terminal, else now and then."""
    width = 0

    def draw(line: str) -> None:
        nonlocal width
        if line or width:
            print(f"\r{line:<{width}}\r", end="", file=sys.stderr, flush=True)
            width = len(line)

    def log() -> None:
        for line in cell_lines():
            print(line, file=sys.stderr, flush=True)

    redrawn = every(_SECONDS_BETWEEN_REDRAWS, lambda: draw("".join(cell_lines())))
    try:
        with (
            progress.notebook(),
            redrawn if sys.stderr.isatty() else every(SECONDS_BETWEEN_LOG_LINES, log),
        ):
            yield
    finally:
        draw("")
