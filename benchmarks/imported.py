"""Grade a source's submissions with its own tool and, once imported, with us. Compare and time.

    python benchmarks/imported.py SOURCE SUBMISSIONS [--count 32] [--repeats 1]

SOURCE is what `grader import` takes. SUBMISSIONS has one folder for each student. The points of
every tested question are compared first; with `--count 0` that is all. Then a class of `--count`,
made of copies of the submissions, is timed on one core. Ours is the whole `grader grade` command,
start-up, sandbox and reports included. Theirs is without its start-up, and without Docker.

nbgrader and otter-grader have no sandbox. They run here without a network, but can read and write
your files: use only notebooks that you have read. Needs Linux and `unshare`.
"""

import argparse
import itertools
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from measuring import GRADER, compile_bytecode, measure, plain_variables
from peers import peer_python, spread
from uv import find_uv_bin

from grader.assignment.cache import cache_folder
from grader.importing import nbgrader, otter_master
from grader.importing.importer import read_draft

NAME = "imported"
ROUNDING = 0.00501
"""Our points have two decimals."""
OFFLINE = ("unshare", "--net", "--map-root-user")


class Comparison:
    def __init__(self, source: Path, python: Path, scratch: Path) -> None:
        self.source, self.python, self.scratch = source, python, scratch
        self.draft = read_draft(source, NAME)
        first = self.draft.sources[0]
        self.tool = "nbgrader" if nbgrader.fits(first) else "otter"
        self.is_master = otter_master.fits(first)
        print(measure(*GRADER, "import", source, NAME, cwd=scratch).output)

    def ours(self, submissions: Path) -> tuple[float, dict[str, dict[str, float]]]:
        """Seconds, and each student's points by criterion."""
        out = Path(tempfile.mkdtemp(dir=self.scratch), "out")
        command = (*GRADER, "grade", submissions, "-a", NAME, "-o", out, "-j", 1)
        seconds = measure(*command, cwd=self.scratch).seconds
        results = [json.loads(path.read_bytes()) for path in out.rglob("result.json")]
        if {result["status"] for result in results} != {"graded"}:
            sys.exit(f"Not all were graded: {[result['message'] for result in results]}")
        return seconds, {
            result["student"].lower(): {each["id"]: each["points"] for each in result["criteria"]}
            for result in results
        }

    def theirs(self, submissions: Path) -> tuple[float, dict[str, dict[str, float]]]:
        """Seconds, and each student's points by question, under the tool's own names."""
        work = Path(tempfile.mkdtemp(dir=self.scratch))
        shutil.copytree(self.draft.sources[0].path.parent, work / "source" / NAME)
        shutil.copytree(submissions, work / "class")
        task = {
            "tool": "otter_master" if self.is_master else self.tool,
            "notebooks": [each.path.name for each in self.draft.sources],
            "files": list(self.draft.files),
        }
        script = Path(__file__).with_name("imported_peers.py").absolute()
        variables = plain_variables(self.python, work) | {"HOME": str(work)}
        measure(*OFFLINE, self.python, script, json.dumps(task), cwd=work, env=variables)
        answer = json.loads((work / "answer.json").read_bytes())
        return answer["seconds"], answer["points"]

    def compare(self, submissions: Path) -> int:
        """Print each difference in points, and return how many there are."""
        ours, theirs = self.ours(submissions)[1], self.theirs(submissions)[1]
        tested = [each for each in self.draft.questions() if each[2].visible or each[2].hidden]
        differences = 0
        for student, points in sorted(theirs.items()):
            own = ours[student.lower()]
            for id, source, question in tested:
                key = f"{source.path.stem}/" * (self.tool == "nbgrader") + question.name
                if key not in points or abs(points[key] - own[id]) > ROUNDING:
                    differences += 1
                    print(f"  {student}, {id}: {self.tool} {points.get(key)}, ours {own[id]}")
            total = sum(own[id] for id, _, _ in tested)
            print(f"{student}: {self.tool} {sum(points.values()):.2f}, ours {total:.2f}")
        print(f"{differences} of {len(theirs) * len(tested)} marks differ.")
        return differences

    def time(self, submissions: Path, count: int, repeats: int) -> None:
        students = sorted(path for path in submissions.iterdir() if path.is_dir())
        folder = self.scratch / "class"
        for number, student in zip(range(count), itertools.cycle(students)):
            shutil.copytree(student, folder / f"sample-{number:03}")
            # Identical work could be run just once.
            for path in (folder / f"sample-{number:03}").glob("*.ipynb"):
                path.write_bytes(path.read_bytes() + b" " * number)
        rounds = [(self.ours(folder)[0], self.theirs(folder)[0]) for _ in range(repeats)]
        print(f"A class of {count} on one core, in seconds: median (least to most) of {repeats}")
        print(f"  grader    {spread([ours for ours, _ in rounds])}")
        print(f"  {self.tool:<10}{spread([theirs for _, theirs in rounds])}")
        print(f"  times ours: {spread([theirs / ours for ours, theirs in rounds])}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("source", type=Path)
    parser.add_argument("submissions", type=Path)
    parser.add_argument("--count", type=int, default=32, help="submissions in the timed class")
    parser.add_argument("--repeats", type=int, default=1)
    parser.add_argument("--environment", type=Path, default=cache_folder() / "peers")
    parser.add_argument(
        "--packages", nargs="+", help="for the tool, such as 'numpy<2'; give another --environment"
    )
    options = parser.parse_args()
    python, submissions = peer_python(options.environment), options.submissions.absolute()
    if options.packages:
        install = (find_uv_bin(), "--quiet", "pip", "install", "--compile-bytecode", "-p", python)
        subprocess.run([*install, *options.packages], check=True)
    with tempfile.TemporaryDirectory() as scratch:
        comparison = Comparison(options.source.absolute(), python, Path(scratch))
        comparison.compare(submissions)
        if options.count:
            compile_bytecode()
            os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:1])
            comparison.time(submissions, options.count, options.repeats)


if __name__ == "__main__":
    main()
