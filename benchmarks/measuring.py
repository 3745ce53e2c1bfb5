"""Stopwatches that the benchmarks share. Each stops the benchmark if the timed work fails."""

import compileall
import contextlib
import csv
import json
import os
import subprocess
import sys
import sysconfig
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import psutil

import grader
from grader.assignment.catalog import find_assignment
from grader.assignment.data import load_dataset
from grader.execution.variables import ONE_THREAD

GRADER = (sys.executable, "-m", "grader")


class Measured(NamedTuple):
    seconds: float
    cpu: float
    """Seconds, of the command's own process: not of its kernels."""
    megabytes: float
    """At its peak, of that process too."""
    output: str


def measure(*command: object, **options) -> Measured:
    start, cpu, peak = time.perf_counter(), 0.0, 0
    with tempfile.TemporaryFile("w+", encoding="utf-8") as output:
        arguments = list(map(str, command))
        with psutil.Popen(arguments, stdout=output, stderr=subprocess.PIPE, **options) as process:
            while process.returncode is None:
                with contextlib.suppress(psutil.Error):
                    peak = max(peak, process.memory_info().rss)
                    cpu = sum(process.cpu_times()[:2])
                with contextlib.suppress(subprocess.TimeoutExpired):
                    errors = process.communicate(timeout=0.1)[1].decode(errors="replace")
        seconds = time.perf_counter() - start
        if process.returncode:
            sys.exit(f"{' '.join(arguments)} exited with {process.returncode}:\n{errors[-3000:]}")
        output.seek(0)
        return Measured(seconds, cpu, peak / 1e6, output.read())


def plain_variables(python: Path | str, scratch: Path | str) -> dict[str, str]:
    """For an ordinary kernel of this Python, whatever kernels and settings the user has."""
    return {
        **os.environ,
        **dict.fromkeys(ONE_THREAD, "1"),  # As in our kernels, where it saves time.
        **dict.fromkeys(("JUPYTER_DATA_DIR", "JUPYTER_CONFIG_DIR"), str(scratch)),
        "PATH": f"{Path(python).parent}{os.pathsep}{os.environ['PATH']}",
    }


def race(
    contender: str, python: Path | str, notebooks: Sequence[Path], data: Path, jobs: int = 1
) -> tuple[float, list[float]]:
    """Seconds for one of `contenders.py` in `jobs` processes, and the marks that it gave."""
    script = Path(__file__).with_name("contenders.py").absolute()
    with contextlib.ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        log = stack.enter_context((scratch / "log").open("a+", encoding="utf-8", errors="replace"))
        processes = [
            stack.enter_context(
                subprocess.Popen(
                    [python, script, contender, data, *notebooks[job::jobs]],
                    cwd=tempfile.mkdtemp(dir=scratch),
                    env=plain_variables(python, scratch),
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=log,
                    bufsize=0,
                )
            )
            for job in range(min(jobs, len(notebooks)))
        ]

        def answers() -> list:
            lines = [process.stdout.readline() for process in processes]
            if not all(lines):
                processes[lines.index(b"")].wait()
                log.seek(0)
                sys.exit(f"{contender} failed:\n{log.read()[-3000:]}")
            for process in processes:
                process.stdin.write(b"\n")
            return list(map(json.loads, lines))

        answers()
        start = time.perf_counter()
        answers()
        seconds = time.perf_counter() - start
        return seconds, [share for shares in answers() for share in shares or []]


def scores(out: Path) -> list[str]:
    with (out / "gradebook.csv").open(encoding="utf-8-sig", newline="") as file:
        return [row["score"] for row in csv.DictReader(file)]


def expect_scores(out: Path, count: int, score: int) -> None:
    if (found := scores(out)) != [str(score)] * count:
        sys.exit(f"All {count} should score {score}, but the scores are {sorted(set(found))}.")


def write_data(path: Path, data: str) -> Path:
    """The very file that the grader gives to a notebook."""
    path.write_bytes(load_dataset(find_assignment("insurance"), data).content)
    return path


def compile_bytecode() -> None:
    """As pip would have: a Python that may not write bytecode compiles at each start."""
    for folder in (Path(grader.__file__).parent, sysconfig.get_path("purelib")):
        compileall.compile_dir(folder, quiet=2)
