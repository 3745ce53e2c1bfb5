"""Time the grader beside nbgrader, otter-grader, bare nbclient and the notebooks' own work.

    python benchmarks/peers.py [--count 32] [--repeats 3] [--sample 6] [--only NAME ...]

The class is one typical answer to Assignment 2 with different seeds, saved without outputs. Ours
is the whole `grader grade` command, start-up, sandbox and reports included, into a new folder.
The others are timed without their start-up, and on all cores get a process for each core.

So that the run fits in about ten minutes, nbclient, nbgrader and otter take `--sample` of the
class in each repeat, in turn; set it to `--count` for all. They are installed once from PyPI, in
an environment of their own that has our versions of the data libraries. Needs Linux.
"""

import argparse
import itertools
import math
import os
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from importlib.metadata import version
from pathlib import Path

from measuring import GRADER, compile_bytecode, expect_scores, measure, race, write_data
from typical import write_class, write_notebook
from uv import find_uv_bin

from grader.assignment.cache import cache_folder

PEERS = ("nbclient", "nbgrader", "otter")
NAMES = ("grader", "limit", *PEERS)
PEER_PACKAGES = ("nbgrader==0.9.6", "otter-grader==7.0.0")
SHARED_PACKAGES = (
    *("numpy", "scipy", "pandas", "scikit-learn", "matplotlib", "seaborn"),
    *("ipython", "ipykernel", "nbclient"),
)


def peer_python(folder: Path) -> Path:
    packages = [*PEER_PACKAGES, *(f"{name}=={version(name)}" for name in SHARED_PACKAGES)]
    python, uv = folder.absolute() / "bin" / "python", [find_uv_bin(), "--quiet"]
    if not python.exists():
        print(f"Building the peers' environment in {folder}, once...", flush=True)
        subprocess.run([*uv, "venv", "--no-project", "-p", sys.executable, folder], check=True)
    install = ["pip", "install", "--compile-bytecode", "-p", python, *packages]
    subprocess.run([*uv, *install], check=True)
    print(", ".join(packages))
    return python


class Contest:
    def __init__(self, scratch: Path, options: argparse.Namespace) -> None:
        self.scratch, self.options = scratch, options
        self.notebooks = write_class(scratch / "class", options.count)
        self.data = write_data(scratch / "insurance.csv", options.data)
        self.peers = [name for name in PEERS if name in options.only]
        self.python = peer_python(options.environment) if self.peers else None
        self._turns = itertools.cycle(self.notebooks)

    def warm_up(self) -> None:
        """Fill everyone's caches, and see that the peers' checks can tell a wrong answer."""
        wrong = write_notebook(self.scratch / "wrong.ipynb", 0, svr='svr = evaluate("SVR", SVR())')
        for name in self.peers:
            _, marks = race(name, self.python, [wrong], self.data)
            if name != "nbclient" and [round(11 * share) for share in marks] != [10]:
                sys.exit(
                    f"{name} should fail one check of 11 for an untuned SVR, but gave {marks}."
                )
        if "grader" in self.options.only:
            cold = self.grade(self.new_folder(), jobs=1).seconds
            print(
                f"Our first run, on one core with an empty cache: {cold:.1f} s, "
                f"{cold / len(self.notebooks):.3f} s a notebook",
                flush=True,
            )

    def round(self, jobs: int) -> dict[str, float]:
        """Seconds a notebook for each, timed one straight after the other."""
        count, times = len(self.notebooks), {}
        if "grader" in self.options.only:
            out = self.new_folder()
            first = self.grade(out, jobs)
            times["grader"] = first.seconds / count
            times["  our own process's CPU"] = first.cpu / count
            times["  unchanged rerun"] = self.grade(out, jobs).seconds / count
        if "limit" in self.options.only:
            times["limit"] = (
                race("limit", sys.executable, self.notebooks, self.data, jobs)[0] / count
            )
        # The same number for each job, so that no core of theirs idles.
        size = min(count, jobs * math.ceil(self.options.sample / jobs))
        sample = list(itertools.islice(self._turns, size))
        for name in self.peers:
            seconds, marks = race(name, self.python, sample, self.data, jobs)
            if name != "nbclient" and marks != [1] * size:
                sys.exit(f"{name} should give full marks to all, but gave {marks}.")
            times[name] = seconds / size
        return times

    def grade(self, out: Path, jobs: int):
        measured = measure(
            *(*GRADER, "grade", self.scratch / "class", "-a", "insurance", "-o", out),
            *("--data", self.data, "-j", jobs),
            env=os.environ | {"GRADER_CACHE": str(self.scratch / "cache")},
            cwd=self.scratch,
        )
        expect_scores(out, len(self.notebooks), 100)
        return measured

    def new_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch), "out")


def spread(values: list[float], digits: int = 2) -> str:
    middle, low, high = statistics.median(values), min(values), max(values)
    return f"{middle:.{digits}f} ({low:.{digits}f} to {high:.{digits}f})"


def ratio(rounds: list[dict[str, float]], slower: str, faster: str) -> str:
    return spread([times[slower] / times[faster] for times in rounds])


def report(cores: int, rounds: list[dict[str, float]]) -> None:
    print(f"\n{cores} core{'s' * (cores > 1)}: median (least to most) of {len(rounds)}")
    print(f"{'':<26}{'seconds a notebook':<28}times ours")
    for name in rounds[0]:
        against = ratio(rounds, name, "grader") if "grader" in rounds[0] else ""
        print(f"{name:<26}{spread([times[name] for times in rounds], 3):<28}{against}")
    for label, slower, faster in (
        ("Ours over the limit", "grader", "limit"),
        ("nbclient over our unchanged rerun", "nbclient", "  unchanged rerun"),
    ):
        if {slower, faster} <= rounds[0].keys():
            print(f"{label}: {ratio(rounds, slower, faster)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--count", type=int, default=32, help="submissions in the class")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--sample", type=int, default=6, help="submissions a repeat for a peer")
    parser.add_argument("--only", nargs="+", choices=NAMES, default=NAMES)
    parser.add_argument("--cores", type=int, nargs="+", help="default: 1, and all")
    parser.add_argument("--data", default="practice", help="insurance.csv, or practice")
    parser.add_argument("--environment", type=Path, default=cache_folder() / "peers")
    options = parser.parse_args()
    cores = sorted(os.sched_getaffinity(0))
    widths = sorted({min(width, len(cores)) for width in options.cores or (1, len(cores))})
    compile_bytecode()
    rounds = defaultdict(list)
    with tempfile.TemporaryDirectory() as scratch:
        contest = Contest(Path(scratch), options)
        os.sched_setaffinity(0, cores[:1])  # Whatever we start inherits it.
        contest.warm_up()
        for repeat, width in itertools.product(range(options.repeats), widths):
            print(f"Repeat {repeat + 1} on {width} of {len(cores)} cores...", file=sys.stderr)
            os.sched_setaffinity(0, cores[:width])
            rounds[width].append(contest.round(width))
    for width in widths:
        report(width, rounds[width])
    if "grader" in options.only and len(widths) > 1:
        pairs = zip(rounds[widths[0]], rounds[widths[-1]], strict=True)
        gains = [few["grader"] / many["grader"] for few, many in pairs]
        print(f"\nOur rate on {widths[-1]} cores over that on {widths[0]}: {spread(gains)}")


if __name__ == "__main__":
    main()
