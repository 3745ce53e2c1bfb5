"""How a batch grows with the class: time, and the memory of the grader's own process.

    python benchmarks/scaling.py [--sizes 30 300] [--jobs N] [--data FILE]

Each class is the demo's notebooks, made distinct by their seeds. It is graded by the real
command, graded again unchanged, and rescored after a change of points.
"""

import argparse
import contextlib
import csv
import itertools
import json
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

import grader
from grader.assignment.catalog import builtin_course


def write_class(folder: Path, size: int) -> None:
    samples = sorted(Path(grader.__file__).with_name("demo").glob("*.ipynb"))
    folder.mkdir()
    for number, sample in zip(range(size), itertools.cycle(samples)):
        text = sample.read_text(encoding="utf-8")
        notebook = json.loads(re.sub(r"random_state=\d+", f"random_state={number}", text))
        notebook["metadata"]["sample"] = number
        (folder / f"sample-{number:04}.ipynb").write_text(json.dumps(notebook), encoding="utf-8")


def measure(command: list[str]) -> tuple[float, float]:
    """Seconds, and peak MB without the kernels."""
    start, peak = time.perf_counter(), 0
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        watched = psutil.Process(process.pid)
        while process.poll() is None:
            with contextlib.suppress(psutil.Error):
                peak = max(peak, watched.memory_info().rss)
            time.sleep(0.02)
    if process.returncode:
        sys.exit(f"grader exited with {process.returncode}")
    return time.perf_counter() - start, peak / 1e6


def check_gradebook(out: Path, size: int, max_score: str) -> None:
    with (out / "gradebook.csv").open(encoding="utf-8", newline="") as file:
        rows = [(row["status"], row["max_score"]) for row in csv.DictReader(file)]
    if rows != [("graded", max_score)] * size:
        sys.exit("Not every submission was graded, so the figures would mean nothing.")


def benchmark(size: int, options: list[str]) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder, out, rubric = (Path(scratch, name) for name in ("class", "out", "insurance.yaml"))
        write_class(folder, size)
        shutil.copy(builtin_course() / "rubrics" / "insurance.yaml", rubric)
        command = [sys.executable, "-m", "grader", "grade", str(folder)]
        command += ["-a", str(rubric), "-o", str(out), *options]
        for step in ("first run", "unchanged", "rescored"):
            if step == "rescored":
                text = rubric.read_text(encoding="utf-8")
                rubric.write_text(text.replace("points: 5", "points: 6", 1), encoding="utf-8")
            seconds, memory = measure(command)
            check_gradebook(out, size, "101" if step == "rescored" else "100")
            print(f"{size:>6}  {step:<10} {seconds:>8.1f} {seconds / size:>8.3f} {memory:>8.0f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--sizes", type=int, nargs="+", default=[30, 300])
    parser.add_argument("--jobs")
    parser.add_argument("--data", default="practice")
    arguments = parser.parse_args()
    options = ["--data", arguments.data, *(["-j", arguments.jobs] if arguments.jobs else [])]
    print(f"{'class':>6}  {'step':<10} {'seconds':>8} {'each':>8} {'peak MB':>8}")
    for size in arguments.sizes:
        benchmark(size, options)


if __name__ == "__main__":
    main()
