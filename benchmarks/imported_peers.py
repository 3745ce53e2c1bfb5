"""nbgrader's and otter-grader's side of `imported.py`, which runs this in their environment.

The working folder has `source/imported/` and `class/STUDENT/`, and gets `answer.json`.
"""

import fcntl
import json
import os
import shutil
import socket
import struct
import subprocess
import sys
import time
from pathlib import Path

NAME = "imported"
ROOT = Path.cwd()
SOURCE = ROOT / "source" / NAME
STUDENTS = sorted(path for path in (ROOT / "class").iterdir() if path.is_dir())


def nbgrader(task):
    """What `nbgrader autograde` and `nbgrader generate_feedback` do."""
    from nbgrader.api import Gradebook
    from nbgrader.converters import Autograde, GenerateAssignment, GenerateFeedback
    from nbgrader.coursedir import CourseDirectory

    for student in STUDENTS:
        shutil.copytree(student, ROOT / "submitted" / student.name / NAME)
    course = CourseDirectory(root=str(ROOT), assignment_id=NAME, course_id="course")
    GenerateAssignment(coursedir=course).start()
    start = time.perf_counter()
    Autograde(coursedir=course).start()
    GenerateFeedback(coursedir=course).start()
    seconds = time.perf_counter() - start
    with Gradebook(course.db_url) as book:
        return seconds, {
            handed_in.student.id: {
                f"{notebook.name}/{grade.name}": grade.auto_score
                for notebook in handed_in.notebooks
                for grade in notebook.grades
                if grade.auto_score is not None
            }
            for handed_in in book.assignment_submissions(NAME)
        }


def otter_master(task):
    os.chdir(SOURCE)
    options = ("--no-pdfs", "--no-run-tests")
    otter_command("assign", task["notebooks"][0], ROOT / "dist", *options)
    return otter_grades(next((ROOT / "dist" / "autograder").glob("*.zip")))


def otter(task):
    os.chdir(SOURCE)
    for path in Path("tests").glob("*.py"):  # otter 7 refuses the files of older versions.
        if "OK_FORMAT" not in (text := path.read_text()):
            path.write_text(f"OK_FORMAT = True\n{text}")
    files = [name for name in task["files"] if not name.startswith("tests/")]
    otter_command("generate", "-o", ROOT / "autograder.zip", *files)
    return otter_grades(ROOT / "autograder.zip")


def otter_command(*arguments):
    subprocess.run([sys.executable, "-m", "otter", *map(str, arguments)], check=True)


def otter_grades(autograder):
    """`otter run`, without a new process for each student."""
    from otter.api import grade_submission

    start, points = time.perf_counter(), {}
    for student in STUDENTS:
        graded = grade_submission(str(next(student.glob("*.ipynb"))), str(autograder), quiet=True)
        if not graded.results:
            sys.exit(f"otter could not grade {student.name}: {graded.summary()}")
        points[student.name] = {name: each.score for name, each in graded.results.items()}
    return time.perf_counter() - start, points


def raise_loopback():
    """A new network namespace starts with its loopback down, and kernels need it."""
    set_flags, up = 0x8914, 0x1
    with socket.socket() as handle:
        fcntl.ioctl(handle, set_flags, struct.pack("16sH14x", b"lo", up))


if __name__ == "__main__":
    task = json.loads(sys.argv[1])
    raise_loopback()
    tool = {each.__name__: each for each in (nbgrader, otter, otter_master)}[task["tool"]]
    seconds, points = tool(task)
    (ROOT / "answer.json").write_text(json.dumps({"seconds": seconds, "points": points}))
