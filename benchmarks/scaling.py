"""How the commands on a class grow with it: time, and the memory of the grader's own process.

    python benchmarks/scaling.py [--sizes 30 300] [--only STEP ...] [--distinct N] [--data FILE]

Each class is a typical answer to Assignment 2 with different seeds, graded by the real command.
With `--distinct`, the rest are exact copies, which share a stored run: that spares the first run
its kernels, and leaves the same facts to read, points to give and reports to write for each.
"""

import argparse
import shutil
import subprocess
import tempfile
import time
import urllib.request
from collections.abc import Collection, Iterator
from pathlib import Path

import psutil
from measuring import GRADER, Measured, compile_bytecode, expect_scores, measure
from typical import write_class

from grader.assignment.catalog import builtin_course

STEPS = {
    "unchanged": "`grade` again",
    "markdown": "`grade` after a tenth of the class has reworded its discussion",
    "marks": "`marks` after a comment for a tenth of the class",
    "review": "`review`, until its first page has come",
    "export": "`export --to csv`",
    "rescored": "`grade` after a change of points",
}


def steps(
    scratch: Path, size: int, distinct: int | None, only: Collection[str], *options: object
) -> Iterator[tuple[str, Measured]]:
    folder, out, rubric = (scratch / name for name in ("class", "out", "insurance.yaml"))
    notebooks = write_class(folder, size, distinct)
    shutil.copy(builtin_course() / "rubrics" / "insurance.yaml", rubric)

    def grade(score: int = 100) -> Measured:
        measured = measure(*GRADER, "grade", folder, "-a", rubric, "-o", out, *options)
        expect_scores(out, size, score)
        return measured

    yield "first run", grade()
    if "unchanged" in only:
        yield "unchanged", grade()
    if "markdown" in only:
        for notebook in notebooks[::10]:
            _replace(notebook, "## Discussion", "## What I found")
        yield "markdown", grade()
    if "marks" in only:
        rows = "".join(f"{each.parent.name},discussion,,Good.\n" for each in notebooks[::10])
        (out / "marks.csv").write_text(f"student,criterion,points,comment\n{rows}", "utf-8")
        yield "marks", measure(*GRADER, "marks", out)
    if "review" in only:
        yield "review", _first_page(out)
    if "export" in only:
        yield "export", measure(*GRADER, "export", out, "--to", "csv")
    if "rescored" in only:
        _replace(rubric, "points: 5", "points: 6")
        yield "rescored", grade(101)


def _replace(path: Path, old: str, new: str) -> None:
    path.write_text(path.read_text("utf-8").replace(old, new, 1), "utf-8")


def _first_page(out: Path) -> Measured:
    start, command = time.perf_counter(), [*GRADER, "review", str(out), "--no-browser"]
    with psutil.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as process:
        try:
            words = (word for line in process.stdout for word in line.split())
            address = next(word for word in words if word.startswith("http://127.0.0.1:"))
            urllib.request.build_opener(urllib.request.ProxyHandler({})).open(address).read()
            seconds, cpu = time.perf_counter() - start, sum(process.cpu_times()[:2])
            return Measured(seconds, cpu, process.memory_info().rss / 1e6, "")
        finally:
            process.terminate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--sizes", type=int, nargs="+", default=[30, 300])
    described = "; ".join(f"{name}: {what}" for name, what in STEPS.items())
    parser.add_argument("--only", nargs="+", choices=STEPS, default=STEPS, help=described)
    parser.add_argument("--distinct", type=int, help="how many seeds; default: one a student")
    parser.add_argument("--jobs")
    parser.add_argument("--data", default="practice")
    given = parser.parse_args()
    compile_bytecode()
    options = ["--data", given.data, *(["-j", given.jobs] if given.jobs else [])]
    print(f"{'class':>6}  {'step':<10} {'seconds':>8} {'each':>8} {'own CPU':>8} {'peak MB':>8}")
    for size in given.sizes:
        with tempfile.TemporaryDirectory() as scratch:
            for step, took in steps(Path(scratch), size, given.distinct, given.only, *options):
                print(
                    f"{size:>6}  {step:<10} {took.seconds:>8.1f} {took.seconds / size:>8.4f} "
                    f"{took.cpu:>8.1f} {took.megabytes:>8.0f}",
                    flush=True,
                )


if __name__ == "__main__":
    main()
