"""What `grade` and `demo` show while they work, and when they end."""

import contextlib
import sys
from collections.abc import Iterable, Iterator

from grader.cli.progress_view import SECONDS_BETWEEN_LOG_LINES, cell_lines, every
from grader.grading.batch import GradedClass, Progress
from grader.reports.text import count, one_line

_WARNINGS_SHOWN = 20


@contextlib.contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar on a terminal; in a log, a line now and then."""
    try:
        with _bar() if sys.stderr.isatty() else _log_lines() as progress:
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
    from rich.console import Console, RenderableType
    from rich.text import Text

    class BarWithCells(progress.Progress):
        def get_renderables(self) -> Iterable[RenderableType]:
            yield from super().get_renderables()
            yield from (Text(f"  {line}", style="dim") for line in cell_lines())

    with BarWithCells(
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


@contextlib.contextmanager
def _log_lines() -> Iterator[Progress]:
    counts: dict[str, int] = {}
    last = ""

    def show() -> None:
        nonlocal last
        lines = ["Graded {done} of {total}".format(**counts), *cell_lines()] if counts else []
        if (text := "\n  ".join(lines)) != last:
            print(last := text, file=sys.stderr, flush=True)

    with every(SECONDS_BETWEEN_LOG_LINES, show):
        yield lambda done, total: counts.update(done=done, total=total)
