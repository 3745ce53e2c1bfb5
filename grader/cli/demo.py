"""`grader demo`: a small sample class."""

import sys
from pathlib import Path

from grader.cli import arguments
from grader.errors import InputError

_PACKAGE = Path(__file__).parent.parent


def demo(out: arguments.Out = Path("grader-demo")) -> None:
    """Grade a small sample class, offline."""
    from grader.assignment.catalog import builtin_course
    from grader.cli.batch_view import progress_bar, show_class
    from grader.grading.batch import grade_class
    from grader.grading.options import Options

    if not (_PACKAGE / "demo").is_dir():
        raise InputError("This copy of the grader came with an assignment, and has no demo.")
    with progress_bar() as progress:
        graded = grade_class(
            _PACKAGE / "demo",
            builtin_course() / "rubrics" / "insurance.yaml",
            out,
            # With a Python named, the sample that fails is not retried on downloaded libraries.
            Options(data="practice", python=sys.executable),
            progress=progress,
        )
    show_class(graded)
