"""What `grade` and `demo` show while they work, and when they end."""

import contextlib
import sys
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence

from grader.grading.batch import GradedClass, Progress
from grader.reports.text import count, one_line
from grader.results.result import Result

_NAMES_SHOWN = 5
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
    reused = sum(result.status == "graded" for result in graded.results) - graded.ran
    lines = [f"Reused the stored runs of {count(reused, 'notebook')}."] if reused > 0 else []
    lines += [f"Warning: {warning}" for warning in graded.warnings]
    lines += _missing_packages(graded.results)
    for line in lines:
        print(one_line(line))
    print(f"\nGradebook: {graded.folder.gradebook_path}\nOpen {graded.folder.index_path}")


def _missing_packages(results: Sequence[Result]) -> list[str]:
    users: dict[str, list[str]] = defaultdict(list)
    for result in results:
        for package in {error.package for error in result.errors if error.package}:
            users[package].append(result.student)
    lines = [
        f"Missing package: {package}, used by {_some(users[package])}." for package in sorted(users)
    ]
    if lines:
        lines.append(
            "Install those that you trust in the Python that runs the notebooks, and grade again."
        )
    return lines


def _some(students: Sequence[str]) -> str:
    more = len(students) - _NAMES_SHOWN
    return ", ".join(students[:_NAMES_SHOWN]) + (f" and {more} more" if more > 0 else "")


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
