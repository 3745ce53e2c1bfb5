"""What `grade` and `demo` show while they work, and when they end."""

import contextlib
import sys
import time
from collections.abc import Iterator

from grader.grading.batch import GradedClass, Progress
from grader.reports.text import count, one_line

_WARNINGS_SHOWN = 20
_SECONDS_BETWEEN_LOG_LINES = 10


@contextlib.contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar on a terminal; in a log, a line now and then."""
    try:
        with _bar() if sys.stderr.isatty() else contextlib.nullcontext(_log_lines()) as progress:
            yield progress
    except KeyboardInterrupt:
        print("Stopped. Finished work is kept: run the same command to go on.", file=sys.stderr)
        raise


def show_class(graded: GradedClass) -> None:
    from rich.console import Console

    from grader.reports.terminal import print_class

    print_class(graded.results, Console())
    if any(error.package for result in graded.results for error in result.errors):
        print("Install those that you trust in the notebooks' Python, and grade again.")
    for warning in graded.warnings[:_WARNINGS_SHOWN]:
        print(f"Warning: {one_line(warning)}")
    if (more := len(graded.warnings) - _WARNINGS_SHOWN) > 0:
        print(f"{count(more, 'more warning')} in index.html.")
    if graded.reused:
        print(f"Reused {count(graded.reused, 'stored run')}.")
    print(f"\nGradebook: {graded.folder.gradebook_path}\nOpen {graded.folder.index_path}")


@contextlib.contextmanager
def _bar() -> Iterator[Progress]:
    from rich import progress
    from rich.console import Console

    with progress.Progress(
        "Grading",
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
        refresh_per_second=4,
    ) as bar:
        task = bar.add_task("", total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def _log_lines() -> Progress:
    last = time.monotonic()

    def show(done: int, total: int) -> None:
        nonlocal last
        if time.monotonic() - last > _SECONDS_BETWEEN_LOG_LINES:
            last = time.monotonic()
            print(f"Graded {done} of {total}", file=sys.stderr, flush=True)

    return show
