"""What a student waits for: a cold `check`, pytest, and `--watch` after each kind of edit.

    python benchmarks/checking.py [--only typical search] [--runs 5] [--data FILE]

The notebook is checked in a released folder, by the real commands: a typical one, and the same
with a search of 120 forests. Bare nbclient runs it as a command too, and may use every core.
A recheck is timed from the save to the score on the screen.
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from measuring import GRADER, compile_bytecode, measure, plain_variables
from typical import CELLS, write_notebook

from grader.releases.destinations import release

NBCLIENT = (
    "import nbclient, nbformat; nbclient.NotebookClient(nbformat.read('answer.ipynb', 4)).execute()"
)
COMMANDS = {
    "bare nbclient": [sys.executable, "-c", NBCLIENT],
    "grader check": [*GRADER, "check", "--fail-under", "100"],
    "pytest": [sys.executable, "-m", "pytest", "-q"],
}
SEARCH = """\
from sklearn.model_selection import GridSearchCV
grid = {"max_depth": [3, 4, 5, 6, 8, None], "min_samples_leaf": [1, 3, 5, 10]}
search = GridSearchCV(RandomForestRegressor(random_state=SEED), grid, cv=5, n_jobs=-1)
forest = evaluate("Random forest", search)"""
NOTEBOOKS = {"typical": {}, "search": {"forest": SEARCH}}
"""The cells that differ from the typical notebook's."""
EDITS = {
    "edit of the first cell": "import seaborn as sns",
    "edit below the forest": CELLS["svr"].rpartition(" ")[2],
    "edit of Markdown": "## Discussion",
}
"""The text after which each edit adds a comment."""


def rechecks(notebook: Path, edits: list[str], runs: int) -> dict[str, list[float]]:
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "encoding": "utf-8"}
    times = defaultdict(list)
    with subprocess.Popen([*GRADER, "check", "--watch"], cwd=notebook.parent, **pipes) as process:
        scores = (line for line in process.stdout if line.startswith("answer.ipynb:"))
        try:
            next(scores)
            for edit in (edit for edit in edits for _ in range(runs)):
                time.sleep(0.5)  # Nobody saves again the moment that the score appears.
                text = notebook.read_text("utf-8").replace(EDITS[edit], f"{EDITS[edit]} #", 1)
                start = time.perf_counter()
                notebook.write_text(text, "utf-8")
                if "100 / 100" not in (line := next(scores)):
                    sys.exit(f"The notebook lost marks: {line}")
                times[f"--watch, {edit}"].append(time.perf_counter() - start)
            return times
        finally:
            process.terminate()


def race(name: str, folder: Path, runs: int) -> None:
    notebook = write_notebook(folder / "answer.ipynb", 0, **NOTEBOOKS[name])
    variables = plain_variables(sys.executable, folder.parent)
    variables.pop("LOKY_MAX_CPU_COUNT", None)
    # First, so that it fills the caches. A search takes too long to repeat many times.
    is_long = name == "search"
    watched = rechecks(notebook, list(EDITS)[is_long:], runs)
    times = defaultdict(list)
    for _ in range(1 if is_long else runs):
        for what, command in list(COMMANDS.items())[: 2 if is_long else None]:
            times[what].append(measure(*command, cwd=folder, env=variables).seconds)
    bare = statistics.median(times["bare nbclient"])
    print(f"{name:<34} {'median s':>9} {'least':>7} {'most':>7} {'times faster':>13}")
    for what, found in (times | watched).items():
        middle, spread = statistics.median(found), f"{min(found):>7.2f} {max(found):>7.2f}"
        print(f"  {what:<32} {middle:>9.2f} {spread} {bare / middle:>13.1f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--only", nargs="+", choices=NOTEBOOKS, default=NOTEBOOKS)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--data", default="practice")
    arguments = parser.parse_args()
    compile_bytecode()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "homework")
        release("insurance", "student", folder, arguments.data)
        for name in arguments.only:
            race(name, folder, arguments.runs)


if __name__ == "__main__":
    main()
