"""Compare each notebook's mark under default settings with its mark on every library set.

    python benchmarks/library_sets.py FOLDER LABELS OUT [--course DIR] [--data-folder DIR]

FOLDER and LABELS are as for `corpus.py`. A notebook with full marks is not run again. Every run is
kept in OUT, so the script can be stopped and started, and a new way of choosing is measured without
running anything twice. Empty OUT after any other change.
"""

import argparse
import contextlib
import hashlib
import math
import os
import pickle
import sys
from dataclasses import dataclass
from pathlib import Path

import psutil
from corpus import data_for, labelled_groups, report, share

import grader
from grader.environments.executor import ChoosingExecutor
from grader.environments.installing import Unavailable
from grader.environments.library_sets import library_sets
from grader.execution.environment import find_environment
from grader.execution.executor import EMPTY_JOB, LocalExecutor
from grader.grading.loaded_assignment import LoadedAssignment
from grader.grading.options import Options
from grader.grading.pipeline import Cache, examine
from grader.intake.collect import single
from grader.results.result import Result


def cpu_of_children():
    total = sum(os.times()[2:4])
    for child in psutil.Process().children(recursive=True):
        with contextlib.suppress(psutil.NoSuchProcess):
            total += sum(child.cpu_times()[:4])
    return total


class StoringExecutor(LocalExecutor):
    """Keeps each run in a folder, and adds a notebook's runs with their CPU seconds to `log`."""

    def __init__(self, environment, folder, log):
        super().__init__(environment, "required")
        self.folder, self.log = folder / environment.fingerprint, log

    def run(self, job):
        parts = job.notebook.model_dump_json(), job.files, job.data_files, job.wanted_files
        file = self.folder / hashlib.sha256(ascii(parts).encode()).hexdigest()[:32]
        if not file.exists():
            super().run(EMPTY_JOB)  # So that the server's start is not counted.
            before = cpu_of_children()
            run = super().run(job)
            self.folder.mkdir(parents=True, exist_ok=True)
            file.with_suffix(".part").write_bytes(pickle.dumps((run, cpu_of_children() - before)))
            file.with_suffix(".part").replace(file)
        run, seconds = pickle.loads(file.read_bytes())
        if job.libraries is None:  # Not a refit.
            self.log.append((run.versions, seconds))
        return run


class OnOneSet(Cache):
    def __init__(self, executor, name):
        self.executor, self.name = executor, name

    def run(self, job, execute):
        return self.executor.run_on(job, self.name)


@dataclass
class Graded:
    """A notebook's result under default settings, and what that took."""

    label: dict
    loaded: LoadedAssignment
    result: Result
    runs: int
    seconds: float
    kept_seconds: float


def grade(label, loaded, executor, cache, options):
    submission = single(options.folder / f"{label['id']}.ipynb")
    return examine(submission, loaded, executor, cache).result


def by_default(executor, log, options):
    for name, labels in labelled_groups(options).items():
        loaded = LoadedAssignment(name, Options(data=data_for(name, options)))
        for label in labels:
            log.clear()
            result = grade(label, loaded, executor, Cache(), options)
            kept = [seconds for versions, seconds in log if versions == result.versions][-1]
            each = Graded(label, loaded, result, len(log), sum(s for _, s in log), kept)
            print(
                f"{label['id']}: {result.score:g} on {result.libraries or 'usual'}, "
                f"{len(result.errors)} errors, {each.runs} runs, {each.seconds:.0f} s",
                flush=True,
            )
            yield each


def compare(graded, executor, options):
    short = [each for each in graded if each.result.score < each.result.max_score]
    slow = [each.label["id"] for each in short if each.kept_seconds > options.slowest]
    compared = [each for each in short if each.label["id"] not in slow]
    lower = {}
    for name in ("", *sorted(library_sets())):  # Set by set, as each has a server to start.
        for each in compared:
            score = grade(
                each.label, each.loaded, executor, OnOneSet(executor, name), options
            ).score
            difference = score - each.result.score
            print(f"{each.label['id']} on {name or 'usual'}: {difference:+g}", flush=True)
            if difference > 0:
                lower[each.label["id"]] = max(difference, lower.get(each.label["id"], 0))
    print("Full marks:", share(len(graded) - len(short), len(graded)))
    print("Too slow to compare:", ", ".join(slow) or "none")
    print("Lower than on the best set:", share(len(lower), len(compared)))
    for name, difference in lower.items():
        print(f"  {name} by {difference:g}")


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )

    def path(text):
        return Path(text).resolve()

    parser.add_argument("folder", type=path)
    parser.add_argument("labels", type=path)
    parser.add_argument("out", type=path)
    parser.add_argument("--course", type=path, default=".", help="holds the rubrics")
    parser.add_argument("--data-folder", type=path, help="holds the assignments' data files")
    parser.add_argument("--facts", action="store_true", help="also print what corpus.py does")
    parser.add_argument(
        "--slowest",
        type=float,
        default=math.inf,
        metavar="SECONDS",
        help="compare no notebook that takes longer",
    )
    options, log = parser.parse_args(), []
    executor = ChoosingExecutor(
        find_environment(None, None), lambda each: StoringExecutor(each, options.out, log), {}
    )
    with contextlib.chdir(options.course), contextlib.closing(executor):
        graded = list(by_default(executor, log, options))
        if options.facts:
            report([(each.label, each.result) for each in graded])
        seconds, kept = sum(g.seconds for g in graded), sum(g.kept_seconds for g in graded)
        print(
            f"{sum(each.runs for each in graded)} runs for {len(graded)} notebooks: "
            f"{seconds:.0f} s of CPU, of which {kept:.0f} for the runs that were kept"
        )
        compare(graded, executor, options)


if __name__ == "__main__":
    try:
        main()
    except (grader.InputError, Unavailable) as error:
        sys.exit(str(error))
