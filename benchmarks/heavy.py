"""Time heavy notebooks beside nbclient: a search and a large table in `check`, and a public class.

    python benchmarks/heavy.py [--data insurance.csv] [--public FOLDER] [--python PATH]

In the first cases nbclient is as a student has it: no sandbox, and joblib's own workers.
The public notebooks answer one assignment. Both sides run them in the sandbox, on the same
libraries, one for each core at once. Ours is the whole `grade` command into a new folder, so it
knows no earlier timings. A first, untimed `grade` computes par and finds the notebooks that end.
Needs Linux.
"""

import argparse
import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import nbformat
import psutil
from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import AsyncKernelManager
from measuring import GRADER, compile_bytecode, measure, plain_variables, write_data
from nbclient import NotebookClient
from timings import FOR_MANY_ROWS, NBCLIENT, many_rows
from typical import write_notebook

import grader
from grader.execution import cores
from grader.execution.environment import find_environment
from grader.execution.kernel_command import RUNTIME, kernel_command
from grader.execution.protections import missing_sandbox
from grader.execution.workspace import workspace
from grader.grading.loaded_assignment import LoadedAssignment
from grader.grading.options import Options
from grader.intake.reading import read_notebook

SEARCH = """\
from sklearn.model_selection import GridSearchCV
grid = {{"max_depth": [3, 5, 8, None], "min_samples_leaf": [1, 3, 5], "max_features": [0.6, 1.0]}}
search = GridSearchCV(RandomForestRegressor({trees}, random_state=0), grid, cv=5, n_jobs=-1)
forest = evaluate("Random forest", search)"""
# The grader skips most of these, and nbclient would wait for each to fail.
COMMAND = re.compile(r"^([ \t]*)(?:!|%pip|%conda).*", re.MULTILINE)


def beside_nbclient(what, notebook, data, repeats, *, cold=False):
    """Time `check` and nbclient in turn. With `cold`, each `check` has to compute par."""

    def check():
        if cold:
            shutil.rmtree(Path(os.environ["GRADER_CACHE"], "par"), ignore_errors=True)
        took = measure(
            *GRADER, "check", notebook, "-a", "insurance", "--data", data, "--format=json"
        )
        result = grader.Result.model_validate_json(took.output)
        if result.status != "graded" or result.errors:
            sys.exit(f"{what} did not run: {result.message or result.errors}")
        return took.seconds

    def nbclient():
        with tempfile.TemporaryDirectory() as folder:
            shutil.copy(data, Path(folder, "insurance.csv"))
            variables = plain_variables(sys.executable, folder)
            del variables["LOKY_MAX_CPU_COUNT"]  # So that n_jobs=-1 is every core.
            return measure(
                sys.executable, "-c", NBCLIENT, notebook, cwd=folder, env=variables
            ).seconds

    if not cold:
        check()
    pairs = [(check(), nbclient()) for _ in range(repeats)]
    ours, theirs = (statistics.median(side) for side in zip(*pairs, strict=True))
    ratios = sorted(their / our for our, their in pairs)
    print(
        f"{what}: check {ours:.1f} s, nbclient {theirs:.1f} s: "
        f"{statistics.median(ratios):.2f}x ({ratios[0]:.2f} to {ratios[-1]:.2f})",
        flush=True,
    )


def timed_with_idle(work):
    """The seconds that `work` takes, the share of them that our cores idle, and its result."""

    def idle():
        times = psutil.cpu_times(percpu=True)
        return statistics.mean(times[n].idle + times[n].iowait for n in os.sched_getaffinity(0))

    began, before = time.perf_counter(), idle()
    result = work()
    seconds = time.perf_counter() - began
    return seconds, (idle() - before) / seconds, result


class PublicClass:
    def __init__(self, scratch, options):
        if reason := missing_sandbox():
            sys.exit(f"Public notebooks run only in the sandbox. {reason}")
        self.scratch, self.options, self.folder = scratch, options, scratch / "class"
        self.environment = find_environment(options.python, None)
        self.loaded = LoadedAssignment(
            options.assignment, Options(data=options.data, cell_timeout=options.cell_timeout)
        )
        self.folder.mkdir()
        for path in sorted(options.public.glob(options.pattern))[: options.most]:
            notebook = nbformat.read(path, 4)
            for cell in notebook.cells:
                if cell.cell_type == "code":
                    cell.source = COMMAND.sub(r"\1pass", cell.source)
            (self.folder / path.name).write_text(json.dumps(notebook), encoding="utf-8")

    def grade(self):
        """Each student's result, from the whole command."""
        out, options = Path(tempfile.mkdtemp(dir=self.scratch), "out"), self.options
        measure(
            *(*GRADER, "grade", self.folder, "-a", options.assignment, "-o", out),
            *("--data", options.data, "--python", self.environment.python),
            *("--cell-timeout", options.cell_timeout),
        )
        files = out.glob("students/*/result.json")
        return [grader.Result.model_validate_json(file.read_bytes()) for file in files]

    def nbclient(self):
        """The number of cells that fail, with one notebook for each core at once."""
        scratch = Path(tempfile.mkdtemp(dir=self.scratch))
        command = kernel_command(self.environment, scratch, sandboxed=True, probe=False, private=[])
        with ThreadPoolExecutor(cores.usable()) as pool:
            paths = sorted(self.folder.iterdir())
            return sum(pool.map(lambda path: self._run(path, command), paths))

    def _run(self, path, command):
        job = self.loaded.job(read_notebook(path.read_bytes(), path.name), {})
        with workspace(command.scratch, job) as place:
            manager = AsyncKernelManager(
                transport="ipc",
                ip=place.connection["ip"],
                connection_file=str(place.home / "connection.json"),
            )
            python, _, setup = command.arguments
            kernel = Path(__file__).with_name("plain_kernel.py").absolute()
            arguments = [python, kernel, RUNTIME, setup, place.folder, "-f", "{connection_file}"]
            manager._kernel_spec = KernelSpec(argv=list(map(str, arguments)))
            notebook = nbformat.read(path, 4)
            client = NotebookClient(
                notebook,
                manager,
                allow_errors=True,
                timeout=int(10 * self.options.cell_timeout),
                shutdown_kernel="immediate",
            )
            client.execute(
                cleanup_kc=True,
                # joblib's workers cannot start in the sandbox, and each core has a notebook anyway.
                env=command.variables | {"JOBLIB_MULTIPROCESSING": "0"},
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
            )
        outputs = (cell.get("outputs", ()) for cell in notebook.cells)
        return sum(any(each.output_type == "error" for each in shown) for shown in outputs)

    def compare(self):
        stopped = [
            result.notebook
            for result in self.grade()
            if result.status != "graded" or any(e.kind != "exception" for e in result.errors)
        ]
        for name in stopped:
            (self.folder / name).unlink()
        ours, our_idle, results = timed_with_idle(self.grade)
        theirs, their_idle, failed = timed_with_idle(self.nbclient)
        our_failed = sum(len({error.cell for error in result.errors}) for result in results)
        print(
            f"{len(results)} public notebooks that end (left out: {', '.join(stopped) or 'none'})\n"
            f"  grade     {ours:6.1f} s, cores idle {our_idle:.1%}, {our_failed} cells fail\n"
            f"  nbclient  {theirs:6.1f} s, cores idle {their_idle:.1%}, {failed} cells fail\n"
            f"  {theirs / ours:.2f}x"
        )


def main():
    cases = ("search", "first", "rows", "public")
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--only", nargs="+", choices=cases, default=cases)
    parser.add_argument("--data", default="practice", help="the assignment's file, or practice")
    parser.add_argument("--repeats", type=int, default=3, help="of each `check`")
    parser.add_argument("--trees", type=int, default=100, help="in each of the search's 120 fits")
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument("--public", type=Path, help="a folder of public notebooks")
    parser.add_argument("--pattern", default="*.ipynb", help="which of them")
    parser.add_argument("--most", type=int, help="how many of them")
    parser.add_argument("--assignment", default="insurance", help="the one that they answer")
    parser.add_argument("--python", type=Path, help="their libraries; by default, the grader's")
    parser.add_argument("--cell-timeout", type=float, default=60, help="to count as ending")
    options = parser.parse_args()
    compile_bytecode()
    print(f"On {cores.usable()} cores", flush=True)
    with tempfile.TemporaryDirectory() as name:
        scratch, repeats = Path(name), options.repeats
        os.environ["GRADER_CACHE"] = str(scratch / "cache")
        if {"search", "first", "rows"} & set(options.only):
            data = write_data(scratch / "insurance.csv", options.data)
            typical = write_notebook(scratch / "typical" / "a.ipynb", 0)
            grader.check(typical, "insurance", data=data)  # A first start lists the fonts.
        if "search" in options.only:
            cell = SEARCH.format(trees=options.trees)
            notebook = write_notebook(scratch / "search" / "a.ipynb", 0, forest=cell)
            beside_nbclient("A search of 120 fits, n_jobs=-1", notebook, data, repeats)
        if "first" in options.only:
            beside_nbclient("A typical notebook, computing par", typical, data, repeats, cold=True)
        if "rows" in options.only:
            notebook = write_notebook(scratch / "rows" / "a.ipynb", 0, **FOR_MANY_ROWS)
            for near_copies, kind in ((False, "rows"), (True, "near copies, refitted")):
                many = many_rows(data, options.rows, scratch / "many.csv", near_copies=near_copies)
                what = f"{options.rows:,} {kind}"
                beside_nbclient(f"{what}, computing par", notebook, many, repeats, cold=True)
                beside_nbclient(what, notebook, many, repeats)
        if "public" in options.only and options.public:
            PublicClass(scratch, options).compare()


if __name__ == "__main__":
    main()
