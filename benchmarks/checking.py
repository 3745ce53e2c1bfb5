"""What a student waits for: `grader --help`, a cold `check`, a `--watch` recheck and pytest.

    python benchmarks/checking.py [--runs 5] [--data FILE]

The typical notebook is checked in a released folder, by the real commands. Bare nbclient runs the
same notebook as a command too. The cold commands take turns, after one round that fills the caches.
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from measuring import GRADER, compile_bytecode, plain_variables
from typical import write_notebook

from grader.releases.destinations import release

NBCLIENT = (
    "import nbclient, nbformat; nbclient.NotebookClient(nbformat.read('answer.ipynb', 4)).execute()"
)
COMMANDS = {
    "bare nbclient": [sys.executable, "-c", NBCLIENT],
    "grader --help": [*GRADER, "--help"],
    "grader check": [*GRADER, "check", "--fail-under", "100"],
    "pytest": [sys.executable, "-m", "pytest", "-q"],
}


def timed(command: list[str], **options) -> float:
    start = time.perf_counter()
    done = subprocess.run(command, capture_output=True, encoding="utf-8", **options)
    if done.returncode:
        sys.exit(f"{command} exited with {done.returncode}:\n{done.stdout}{done.stderr}")
    return time.perf_counter() - start


def rechecks(folder: Path, runs: int) -> list[float]:
    """Seconds from a save, with a new seed each time, to the score on the screen."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "encoding": "utf-8"}
    with subprocess.Popen([*GRADER, "check", "--watch"], cwd=folder, **pipes) as process:
        scores = (line for line in process.stdout if line.startswith("answer.ipynb:"))
        try:
            next(scores)
            times = []
            for seed in range(1, runs + 1):
                time.sleep(0.5)  # Nobody saves again the moment that the score appears.
                start = time.perf_counter()
                write_notebook(folder / "answer.ipynb", seed)
                if " / 100" not in (line := next(scores)):
                    sys.exit(f"The notebook was not marked: {line}")
                times.append(time.perf_counter() - start)
            return times
        finally:
            process.terminate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--data", default="practice")
    arguments = parser.parse_args()
    compile_bytecode()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "homework")
        release("insurance", "student", folder, arguments.data)
        write_notebook(folder / "answer.ipynb", 0)
        options = {"cwd": folder, "env": plain_variables(sys.executable, scratch)}
        rounds = [
            {name: timed(command, **options) for name, command in COMMANDS.items()}
            for _ in range(arguments.runs + 1)
        ]
        times = {name: [each[name] for each in rounds[1:]] for name in COMMANDS}
        times["--watch recheck"] = rechecks(folder, arguments.runs)
    bare = statistics.median(times["bare nbclient"])
    print(f"{'':<16} {'median s':>9} {'least':>7} {'most':>7} {'x nbclient':>11}")
    for name, found in times.items():
        middle = statistics.median(found)
        spread = f"{min(found):>7.2f} {max(found):>7.2f}"
        print(f"{name:<16} {middle:>9.2f} {spread} {middle / bare:>11.2f}")


if __name__ == "__main__":
    main()
