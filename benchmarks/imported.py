"""Grade a source's submissions with its own tool and, once imported, with us. Compare and time.

    python benchmarks/imported.py points SOURCE [SUBMISSIONS]
    python benchmarks/imported.py speed SOURCE SUBMISSIONS [--count 32] [--sample 32] [--repeats 1]

SOURCE is what `grader import` takes. SUBMISSIONS has one folder for each student.

`points` compares the points of every tested question, for the submissions and for the blank and
the solved copy that the tool makes. `speed` times a class of `--count`, made of copies of the
submissions, on one core. Ours is the whole `grader grade` command, start-up, sandbox and reports
included. Theirs is without its start-up, and without Docker; with `--sample` it grades only that
many, and its time is scaled up, with whatever it spends only once.

nbgrader and otter-grader have no sandbox, so they run in bubblewrap: with no network, and none of
your files or variables. Needs Linux and `bwrap`.
"""

import argparse
import itertools
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from measuring import GRADER, compile_bytecode, measure
from peers import peer_python, spread
from uv import find_uv_bin

from grader.assignment.cache import cache_folder
from grader.execution.variables import ONE_THREAD
from grader.importing import nbgrader, otter_master
from grader.importing.importer import read_draft

NAME = "imported"
ROUNDING = 0.00501
"""Our points have two decimals."""
SCRIPT = Path(__file__).with_name("imported_peers.py").absolute()


class Graded(NamedTuple):
    seconds: float
    points: dict[str, dict[str, float]]
    """Each student's, by question."""
    reasons: dict[str, str]
    """Why the tool failed a test, by student and question."""


def sandbox(python: Path, work: Path) -> Iterator[object]:
    """The start of a command that can read the system and the tool, and write only in `work`."""
    yield from ("bwrap", "--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL")
    yield from ("--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp", "--clearenv")
    system = ("/usr", "/bin", "/lib", "/lib64", "/etc/hosts", "/etc/passwd", "/etc/fonts")
    for path in (*system, python.resolve().parents[1], sys.base_prefix, python.parents[1], SCRIPT):
        yield from ("--ro-bind-try", path, path)
    yield from ("--bind", work, work, "--chdir", work)
    variables = {"HOME": work, "PATH": f"{python.parent}:/usr/bin:/bin", "LANG": "C.UTF-8"}
    for name, value in (variables | dict.fromkeys(ONE_THREAD, 1)).items():
        yield from ("--setenv", name, value)


class Comparison:
    def __init__(self, source: Path, python: Path, scratch: Path) -> None:
        self.source, self.python, self.scratch = source, python, scratch
        self.draft = read_draft(source, NAME)
        first = self.draft.sources[0]
        self.tool = "nbgrader" if nbgrader.fits(first) else "otter"
        self.is_master = otter_master.fits(first)
        print(measure(*GRADER, "import", source, NAME, cwd=scratch).output)

    def ours(self, submissions: Path) -> Graded:
        out = Path(tempfile.mkdtemp(dir=self.scratch), "out")
        command = (*GRADER, "grade", submissions, "-a", NAME, "-o", out, "-j", 1)
        seconds = measure(*command, cwd=self.scratch).seconds
        results = [json.loads(path.read_bytes()) for path in out.rglob("result.json")]
        if {result["status"] for result in results} != {"graded"}:
            sys.exit(f"Not all were graded: {[result['message'] for result in results]}")
        points = {
            result["student"].lower(): {each["id"]: each["points"] for each in result["criteria"]}
            for result in results
        }
        return Graded(seconds, points, {})

    def theirs(self, students: list[Path], work: Path, *, samples: bool = False) -> Graded:
        """Grade in a new folder, whose `class` then has all who were graded."""
        shutil.copytree(self.draft.sources[0].path.parent, work / "source" / NAME)
        (work / "class").mkdir()
        for student in students:
            shutil.copytree(student, work / "class" / student.name)
        task = {
            "tool": "otter_master" if self.is_master else self.tool,
            "notebooks": [each.path.name for each in self.draft.sources],
            "files": list(self.draft.files),
            "samples": samples,
        }
        measure(*sandbox(self.python, work), self.python, SCRIPT, json.dumps(task))
        return Graded(*json.loads((work / "answer.json").read_bytes()))

    def compare(self, students: list[Path]) -> None:
        """Print each difference in points."""
        work = self.scratch / "compared"
        _, theirs, reasons = self.theirs(students, work, samples=True)
        ours = self.ours(work / "class").points
        tested = [each for each in self.draft.questions() if each[2].visible or each[2].hidden]
        differences = 0
        for student, points in sorted(theirs.items()):
            own = ours[student.lower()]
            for id, source, question in tested:
                key = f"{source.path.stem}/" * (self.tool == "nbgrader") + question.name
                if key not in points or abs(points[key] - own[id]) > ROUNDING:
                    differences += 1
                    print(f"  {student}, {id}: {self.tool} {points.get(key)}, ours {own[id]}")
                    print(f"    {reasons.get(f'{student} {key}', '')}")
            total = sum(own[id] for id, _, _ in tested)
            print(f"{student}: {self.tool} {sum(points.values()):.2f}, ours {total:.2f}")
        print(f"{differences} of {len(theirs) * len(tested)} marks differ.")

    def time(self, students: list[Path], count: int, sample: int, repeats: int) -> None:
        folder = self.scratch / "class"
        for number, student in zip(range(count), itertools.cycle(students)):
            shutil.copytree(student, folder / f"sample-{number:03}")
            # Identical work could be run just once.
            for path in (folder / f"sample-{number:03}").glob("*.ipynb"):
                path.write_bytes(path.read_bytes() + b" " * number)
        few, rounds = sorted(folder.iterdir())[:sample], []
        for repeat in range(repeats):
            ours, theirs = self.ours(folder), self.theirs(few, self.scratch / f"timed-{repeat}")
            rounds.append((ours.seconds, theirs.seconds * count / len(few)))
        print(f"A class of {count} on one core, in seconds: median (least to most) of {repeats}")
        print(f"  grader    {spread([ours for ours, _ in rounds])}")
        scaled = f", scaled up from {len(few)}" if len(few) < count else ""
        print(f"  {self.tool:<10}{spread([theirs for _, theirs in rounds])}{scaled}")
        print(f"  times ours: {spread([theirs / ours for ours, theirs in rounds])}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("measure", choices=("points", "speed"))
    parser.add_argument("source", type=Path)
    parser.add_argument("submissions", type=Path, nargs="?")
    parser.add_argument("--count", type=int, default=32, help="submissions in the timed class")
    parser.add_argument("--sample", type=int, default=32, help="how many of them the tool grades")
    parser.add_argument("--repeats", type=int, default=1)
    parser.add_argument("--environment", type=Path, default=cache_folder() / "peers")
    parser.add_argument(
        "--packages", nargs="+", help="for the tool, such as 'numpy<2'; give another --environment"
    )
    options = parser.parse_args()
    students = sorted(options.submissions.glob("*/")) if options.submissions else []
    if options.measure == "speed" and not students:
        parser.error("speed needs SUBMISSIONS, with one folder for each student")
    python = peer_python(options.environment)
    if options.packages:
        install = (find_uv_bin(), "--quiet", "pip", "install", "--compile-bytecode", "-p", python)
        subprocess.run([*install, *options.packages], check=True)
    with tempfile.TemporaryDirectory() as scratch:
        comparison = Comparison(options.source.absolute(), python, Path(scratch))
        if options.measure == "points":
            comparison.compare(students)
        else:
            compile_bytecode()
            os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:1])
            comparison.time(students, options.count, options.sample, options.repeats)


if __name__ == "__main__":
    main()
