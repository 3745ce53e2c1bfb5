"""nbgrader's and otter-grader's side of `imported.py`, which runs this in their environment.

The working folder has `source/imported/` and `class/STUDENT/`, and gets `answer.json`.
"""

import json
import os
import shutil
import subprocess
import sys
import time
import zipfile
from pathlib import Path

NAME = "imported"
ROOT = Path.cwd()
SOURCE = ROOT / "source" / NAME
REASONS = {}


def students(task, **copies):
    """The class's folders. For a comparison, the tool's own copies are handed in too."""
    for name, folder in copies.items() if task["samples"] else ():
        (ROOT / "class" / f"sample-{name}").mkdir()
        for notebook in task["notebooks"]:
            shutil.copy(folder / notebook, ROOT / "class" / f"sample-{name}")
    return sorted((ROOT / "class").iterdir())


def nbgrader(task):
    """What `nbgrader autograde` and `nbgrader generate_feedback` do."""
    from nbgrader.api import Gradebook
    from nbgrader.converters import Autograde, GenerateAssignment, GenerateFeedback
    from nbgrader.coursedir import CourseDirectory

    course = CourseDirectory(root=str(ROOT), assignment_id=NAME, course_id="course")
    GenerateAssignment(coursedir=course).start()
    for student in students(task, blank=ROOT / "release" / NAME, solved=SOURCE):
        shutil.copytree(student, ROOT / "submitted" / student.name / NAME)
    start = time.perf_counter()
    Autograde(coursedir=course).start()
    GenerateFeedback(coursedir=course).start()
    seconds = time.perf_counter() - start
    for path in ROOT.glob(f"autograded/*/{NAME}/*.ipynb"):
        for cell in json.loads(path.read_bytes())["cells"]:
            name = cell["metadata"].get("nbgrader", {}).get("grade_id")
            faults = (
                f"{out['ename']}: {out['evalue']}" if "ename" in out else "".join(out["text"])
                for out in cell.get("outputs", [])
                if "ename" in out or out.get("name") == "stderr"
            )
            REASONS[f"{path.parts[-3]} {path.stem}/{name}"] = " | ".join(map(gist, faults))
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
    blank, solved = ROOT / "dist" / "student", ROOT / "dist" / "autograder"
    return otter_grades(next(solved.glob("*.zip")), students(task, blank=blank, solved=solved))


def otter(task):
    os.chdir(SOURCE)
    for path in Path("tests").glob("*.py"):  # otter 7 refuses the files of older versions.
        if "OK_FORMAT" not in (text := path.read_text()):
            path.write_text(f"OK_FORMAT = True\n{text}")
    files = [name for name in task["files"] if not name.startswith("tests/")]
    otter_command("generate", "-o", ROOT / "autograder.zip", *files)
    return otter_grades(ROOT / "autograder.zip", students(task, blank=SOURCE))


def otter_command(*arguments):
    subprocess.run([sys.executable, "-m", "otter", *map(str, arguments)], check=True)


def otter_grades(autograder, folders):
    """`otter run`, without a new process for each student."""
    from otter.api import grade_submission

    with zipfile.ZipFile(autograder) as bundle:
        has_config = "otter_config.json" in bundle.namelist()
        wants_zips = has_config and json.loads(bundle.read("otter_config.json")).get("zips")
    start, points = time.perf_counter(), {}
    for student in folders:
        work = str(next(student.glob("*.ipynb")))
        if wants_zips:  # otter unpacks the outer one, and then looks for the inner.
            shutil.make_archive(str(ROOT / "zipped" / "work"), "zip", student)
            work = shutil.make_archive(str(ROOT / "work"), "zip", ROOT / "zipped")
        graded = grade_submission(work, str(autograder), quiet=True)
        if not graded.results:
            sys.exit(f"otter could not grade {student.name}: {graded.summary()}")
        points[student.name] = {name: each.score for name, each in graded.results.items()}
        for name, each in graded.results.items():
            failures = (case.message for case in each.test_case_results if not case.passed)
            REASONS[f"{student.name} {name}"] = " | ".join(map(gist, failures))
    return time.perf_counter() - start, points


def gist(message):
    """The end of a failure's report, which says what happened."""
    return " ".join(str(message).split())[-70:]


if __name__ == "__main__":
    task = json.loads(sys.argv[1])
    tool = {each.__name__: each for each in (nbgrader, otter, otter_master)}[task["tool"]]
    seconds, points = tool(task)
    (ROOT / "answer.json").write_text(json.dumps([seconds, points, REASONS]))
