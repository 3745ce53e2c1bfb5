"""How a batch grows with the class: time, and the memory of the grader's own process.

    python benchmarks/scaling.py [--sizes 30 300] [--distinct N] [--jobs N] [--data FILE]

Each class is a typical answer to Assignment 2 with different seeds. It is graded by the real
command, graded again unchanged, and rescored after a change of points. With `--distinct`, the
rest are exact copies, which share a stored run: that spares the first run its kernels, and leaves
the same facts to read, points to give and reports to write for each student.
"""

import argparse
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from measuring import GRADER, Measured, expect_scores, measure
from typical import write_class

from grader.assignment.catalog import builtin_course


def steps(
    scratch: Path, size: int, distinct: int | None, *options: object
) -> Iterator[tuple[str, Measured]]:
    """Leaves the graded class in `scratch / "out"`."""
    folder, out, rubric = (scratch / name for name in ("class", "out", "insurance.yaml"))
    write_class(folder, size, distinct)
    shutil.copy(builtin_course() / "rubrics" / "insurance.yaml", rubric)
    for step in ("first run", "unchanged", "rescored"):
        if step == "rescored":
            text = rubric.read_text(encoding="utf-8")
            rubric.write_text(text.replace("points: 5", "points: 6", 1), encoding="utf-8")
        measured = measure(*GRADER, "grade", folder, "-a", rubric, "-o", out, *options)
        expect_scores(out, size, 101 if step == "rescored" else 100)
        yield step, measured


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--sizes", type=int, nargs="+", default=[30, 300])
    parser.add_argument("--distinct", type=int, help="how many seeds; default: one a student")
    parser.add_argument("--jobs")
    parser.add_argument("--data", default="practice")
    arguments = parser.parse_args()
    options = ["--data", arguments.data, *(["-j", arguments.jobs] if arguments.jobs else [])]
    print(f"{'class':>6}  {'step':<10} {'seconds':>8} {'each':>8} {'own CPU':>8} {'peak MB':>8}")
    for size in arguments.sizes:
        with tempfile.TemporaryDirectory() as scratch:
            for step, took in steps(Path(scratch), size, arguments.distinct, *options):
                print(
                    f"{size:>6}  {step:<10} {took.seconds:>8.1f} {took.seconds / size:>8.3f} "
                    f"{took.cpu:>8.1f} {took.megabytes:>8.0f}"
                )


if __name__ == "__main__":
    main()
