"""A table of timings for every way to use the grader, each beside its natural baseline.

    python benchmarks/timings.py [--only CASE ...] [--sizes small large] [--scale 1]

Each figure is one run, of the whole command unless the row says otherwise, with par already in the
cache. `--scale 0.01` shrinks the large inputs, to try the script. The last cases run other
scripts in this folder. `checking.py` times `--watch`, and `scaling.py` the commands on a class.
"""

import argparse
import os
import shutil
import sys
import tempfile
import textwrap
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import courses
import numpy as np
import pandas as pd
from measuring import GRADER, compile_bytecode, measure, plain_variables, race, scores, write_data
from typical import write_notebook

import grader
from grader.assignment.catalog import find_assignment
from grader.execution.environment import find_environment
from grader.execution.executor import LocalExecutor
from grader.grading.loaded_assignment import LoadedAssignment
from grader.grading.options import Options
from grader.intake.reading import read_notebook

SEARCH = """\
from sklearn.model_selection import GridSearchCV
grid = {{"max_depth": [2, 3, 4, 5], "min_samples_leaf": list(range(1, {leaves} + 1))}}
tree = evaluate("Decision tree", GridSearchCV(DecisionTreeRegressor(random_state=0), grid, cv=5))"""
FIGURES = """\
for number in range({count}):
    rows = df.sample(200, random_state=number)
    plt.scatter(rows["age"], rows["charges"])
    plt.show()"""
# On this many rows a kernel SVR takes many minutes, and a whole forest would hide our share.
FOR_MANY_ROWS = {
    "forest": 'forest = evaluate("Random forest", '
    "RandomForestRegressor(20, min_samples_leaf=5, random_state=0))",
    "svr": "from sklearn.svm import LinearSVR\n"
    'svr = evaluate("SVR", LinearSVR(C=10, loss="squared_epsilon_insensitive", dual=False))',
}
NBCLIENT = "import sys, nbclient, nbformat; nbclient.execute(nbformat.read(sys.argv[1], 4))"


def row(what: str, seconds: float, baseline: str, its_seconds: float, note: str = "") -> None:
    figures = f"{seconds:>8.2f}  {baseline:<30}{its_seconds:>8.2f}{seconds / its_seconds:>8.2f}"
    print(f"{what:<46}{figures}  {note}".rstrip(), flush=True)


def many_rows(data: Path, count: int, path: Path, *, near_copies: bool = False) -> Path:
    """Rows drawn from the insurance data, with noise.

    Each takes its charges from another row of a like age and weight who smokes alike. With
    `near_copies` it keeps its own, which a forest then learns by heart and so looks suspect.
    """
    table = pd.read_csv(data).sample(count, replace=True, random_state=0, ignore_index=True)
    random = np.random.default_rng(0)
    if not near_copies:
        alike = table.groupby([table.smoker, table.age // 4, table.bmi > 30])
        table["charges"] = alike.charges.transform(random.permutation)
    noise = random.normal(1, 0.03, (count, 2))
    table[["bmi", "charges"]] = (table[["bmi", "charges"]] * noise).round(3)
    table.to_csv(path, index=False)
    return path


def timed(work, *arguments, **options):
    start = time.perf_counter()
    result = work(*arguments, **options)
    return time.perf_counter() - start, result


class Cases:
    """Each public method is a case."""

    def __init__(self, scratch: Path, options: argparse.Namespace) -> None:
        self._scratch, self._options = scratch, options
        self._data = write_data(scratch / "insurance.csv", options.data)
        self._typical = write_notebook(scratch / "typical.ipynb", 0)
        self._check(self._typical, self._data)

    def startup(self) -> None:
        python = measure(sys.executable, "-c", "pass").seconds
        for command in ("--help", "list", "doctor"):
            row(f"grader {command}", measure(*GRADER, command).seconds, "starting Python", python)

    def check(self) -> None:
        self._beside_nbclient("a typical notebook", self._typical, self._data)

    def search(self) -> None:
        leaves = self._scaled(100)
        notebook = write_notebook(self._scratch / "s.ipynb", 0, tree=SEARCH.format(leaves=leaves))
        self._beside_nbclient(f"a search of {20 * leaves:,} fits", notebook, self._data)

    def figures(self) -> None:
        count = self._scaled(200)
        notebook = write_notebook(self._scratch / "f.ipynb", 0, more=FIGURES.format(count=count))
        self._beside_nbclient(f"{count} more figures", notebook, self._data)

    def rows(self) -> None:
        count = self._scaled(100_000)
        notebook = write_notebook(self._scratch / "rows" / "r.ipynb", 0, **FOR_MANY_ROWS)
        # Not beside the notebook, where it would count as the student's own copy.
        data = many_rows(self._data, count, self._scratch / "many.csv")
        first = self._check(notebook, data)
        baseline = self._beside_nbclient(f"{count:,} rows", notebook, data)
        row("  the first time, computing par", first[0], "nbclient", baseline, first[1])

    def api(self) -> None:
        own_work = race("limit", sys.executable, [self._typical], self._data)[0]
        seconds, result = timed(grader.check, self._typical, "insurance", data=self._data)
        row("grader.check()", seconds, "nbclient", self._nbclient(), f"scores {result.score}")
        with grader.Checker("insurance", data=self._data) as checker:
            checker.check(self._typical)
            seconds, result = timed(checker.check, self._typical)
        row("Checker.check(), warm", seconds, "its own work", own_work, f"scores {result.score}")
        folder, count = self._scratch / "api", 4
        notebooks = [write_notebook(folder / f"{seed}.ipynb", seed) for seed in range(count)]
        out = self._scratch / "api-out"
        seconds, _ = timed(grader.grade, folder, "insurance", out, data=self._data, jobs=1)
        baseline = race("nbclient", sys.executable, notebooks, self._data)[0]
        row(f"grader.grade(): {count} notebooks, one job", seconds, "nbclient", baseline)

    def demo(self) -> None:
        out = self._scratch / "demo"
        seconds = measure(*GRADER, "demo", "-o", out).seconds
        note = f"for {len(scores(out))} notebooks"
        row("grader demo", seconds, "nbclient, one notebook", self._nbclient(), note)

    def questions(self) -> None:
        self._course(courses.questions, "questions", 5, 100)

    def predictions(self) -> None:
        self._course(courses.predictions, "rows", 1000, 100_000)

    def text(self) -> None:
        self._course(courses.text, "texts", 500, 20_000)

    def series(self) -> None:
        self._course(courses.series, "periods", 300, 50_000)

    def imported(self) -> None:
        self._course(courses.imported, "questions", 5, 100)

    def public(self) -> None:
        """Strangers' code runs only in the sandbox, so bare nbclient cannot be the baseline."""
        options = self._options
        if not options.public:
            print("Public notebooks: none given (--public).")
            return
        paths = sorted(options.public.glob(options.pattern))[: self._scaled(options.most)]
        folder, out, jobs = self._scratch / "public", self._scratch / "public-out", os.cpu_count()
        folder.mkdir()
        for path in paths:
            shutil.copy(path, folder)
        took = measure(
            *GRADER, "grade", folder, "-a", "insurance", "-o", out, "--data", self._data, "-j", jobs
        )
        loaded = LoadedAssignment("insurance", Options(data=self._data))
        environment = find_environment(None, None)
        notebooks = [read_notebook(path.read_bytes(), path.name) for path in paths]
        work = [loaded.job(notebook, {}) for notebook in notebooks]
        start = time.perf_counter()
        with (
            LocalExecutor(environment, "required", probe=False) as executor,
            ThreadPoolExecutor(jobs) as pool,
        ):
            list(pool.map(executor.run, work))
        baseline, note = time.perf_counter() - start, f"{sum(map(bool, scores(out)))} graded"
        what = f"grader grade: {len(paths)} public notebooks"
        row(what, took.seconds, "only running them, no probe", baseline, note)

    def release(self) -> None:
        python = measure(sys.executable, "-c", "pass").seconds
        for target in ("student", "actions", "classroom50", "gradescope"):
            options = ("--for", target, "-o", self._scratch / target, "--data", self._data)
            seconds = measure(*GRADER, "release", "insurance", *options).seconds
            row(f"grader release --for {target}", seconds, "starting Python", python)

    def validate(self) -> None:
        seconds = measure(*GRADER, "validate", "insurance", "--data", self._data).seconds
        reference = find_assignment("insurance").reference
        row("grader validate", seconds, "nbclient, on the reference", self._nbclient(reference))

    def review(self) -> None:
        for students in (max(self._scaled(30), 3), max(self._scaled(1000), 3)):
            self._script("review.py", "--students", students, "--marks", 15)

    def similarity(self) -> None:
        self._script("similarity.py", "--students", max(self._scaled(1000), 10))

    def authoring(self) -> None:
        rows = max(self._scaled(10_000), 300)
        self._script("authoring.py", "--task", "regression", "--new-rows", rows, "--par-rows", 0)

    def _course(self, write, unit: str, small: int, large: int) -> None:
        """Make an assignment of a solution, with nothing of it cached, and check that solution."""
        sizes = {"small": small, "large": max(self._scaled(large), small + 1)}
        for size in map(sizes.get, self._options.sizes):
            folder = Path(tempfile.mkdtemp(dir=self._scratch))
            command, what = write(folder, size), f"{write.__name__}, {size:,} {unit}"
            made = measure(*GRADER, *command, cwd=folder)
            check = ("check", "reference/timed.ipynb", "-a", "timed", "--format", "json")
            checked = measure(*GRADER, *check, cwd=folder)
            result = grader.Result.model_validate_json(checked.output)
            if lost := [c.id for c in result.criteria if c.points < c.max_points and not c.manual]:
                sys.exit(f"The solution of {what} lost points for {', '.join(lost)}.")
            bare = (sys.executable, "-c", NBCLIENT, "solution.ipynb")
            variables = plain_variables(sys.executable, folder)
            baseline = measure(*bare, cwd=folder, env=variables).seconds
            for name, took in ((command[0], made), ("check", checked)):
                note = f"{took.cpu:.1f} s of own CPU, {took.megabytes:.0f} MB"
                row(f"grader {name}: {what}", took.seconds, "nbclient", baseline, note)

    def _scaled(self, size: int) -> int:
        return max(round(size * self._options.scale), 1)

    def _check(self, notebook: Path, data: Path) -> tuple[float, str]:
        options = ("-a", "insurance", "--data", data, "--format", "json")
        took = measure(*GRADER, "check", notebook, *options)
        result = grader.Result.model_validate_json(took.output)
        if result.status != "graded" or result.errors:
            sys.exit(f"{notebook.name} did not run: {result.message or result.errors}")
        return took.seconds, f"scores {result.score}, {took.megabytes:.0f} MB"

    def _nbclient(self, notebook: Path | None = None, data: Path | None = None) -> float:
        with tempfile.TemporaryDirectory() as folder:
            shutil.copy(data or self._data, Path(folder, "insurance.csv"))
            command = (sys.executable, "-c", NBCLIENT, notebook or self._typical)
            return measure(
                *command, cwd=folder, env=plain_variables(sys.executable, folder)
            ).seconds

    def _beside_nbclient(self, what: str, notebook: Path, data: Path) -> float:
        (seconds, note), baseline = self._check(notebook, data), self._nbclient(notebook, data)
        row(f"grader check: {what}", seconds, "nbclient", baseline, note)
        return baseline

    def _script(self, name: str, *options: object) -> None:
        said = measure(sys.executable, Path(__file__).with_name(name), *options).output
        print(f"\n{name}\n{textwrap.indent(said, '  ')}", end="", flush=True)


def main() -> None:
    names = [name for name in vars(Cases) if not name.startswith("_")]
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--only", nargs="+", choices=names, default=names)
    parser.add_argument("--data", default="practice", help="insurance.csv, or practice")
    parser.add_argument("--public", type=Path, help="public notebooks on the insurance data")
    parser.add_argument("--pattern", default="*.ipynb", help="which of them")
    parser.add_argument("--most", type=int, default=12, help="how many of them")
    sizes = ["small", "large"]
    parser.add_argument("--sizes", nargs="+", choices=sizes, default=sizes, help="of each course")
    parser.add_argument("--scale", type=float, default=1)
    options = parser.parse_args()
    compile_bytecode()
    failed = []
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["GRADER_CACHE"] = str(Path(scratch, "cache"))
        cases = Cases(Path(scratch), options)
        print(f"{'':<46}{'seconds':>8}  {'baseline':<30}{'seconds':>8}{'ratio':>8}")
        for name in options.only:
            try:
                getattr(cases, name)()
            except SystemExit as failure:
                print(f"{name} failed: {failure}", flush=True)
                failed.append(name)
    if failed:
        sys.exit(f"Failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
