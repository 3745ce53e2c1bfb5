"""What the grader is compared with. `measuring.race` runs this file, in any Python that has them.

    python contenders.py CONTENDER DATA NOTEBOOK...

Each contender is a generator. It gets ready, does the timed work, and then gives each notebook's
share of the marks, so that neither its imports nor its set-up count against it.
"""

import contextlib
import io
import json
import logging
import os
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat

# The nearest that asserts on a template's variables come to the `insurance` rubric.
CHECKS = {
    "gaps": "missing.index.equals(df.columns) and not df.isna().any().any()",
    "exploration": "correlations.shape == (9, 9) and np.allclose(np.diag(correlations), 1)",
    "plots": "len(scatter.collections) > 0 and len(box.lines) > 0",
    "encoding": "X.select_dtypes('number').shape[1] == X.shape[1] == 8",
    "split": "len(X_train) > len(X_test) and not set(X_train.index) & set(X_test.index)",
    "scaling": "np.allclose(scaler.mean_, X_train.mean()) and abs(X_train_scaled.std() - 1) < 0.01",
    "linear": "linear.score(X_test_scaled, y_test) > 0.5",
    "tree": "tree.score(X_test_scaled, y_test) > 0.3",
    "forest": "forest.score(X_test_scaled, y_test) > 0.6",
    "svr": "svr.score(X_test_scaled, y_test) > 0.4",
    "metrics": "[sorted(row) for row in results.values()] == [['MAE', 'R2', 'RMSE']] * 4",
}


def read(path):
    return nbformat.read(path, as_version=4)


def limit(notebooks, data):
    """The notebook's own code in a warm process, each figure drawn as the inline backend does."""
    import matplotlib

    matplotlib.use("agg")
    import matplotlib.pyplot as plt
    from IPython.core.pylabtools import print_figure

    def show():
        for number in plt.get_fignums():
            print_figure(plt.figure(number), "png")
        plt.close("all")

    def run(path):
        names = {}
        for cell in json.loads(path.read_bytes())["cells"]:
            if cell["cell_type"] == "code":
                exec(cell["source"], names)
                show()

    plt.show = show
    run(notebooks[0])
    yield
    for path in notebooks:
        run(path)
    yield
    yield None


def nbclient(notebooks, data):
    """Only runs each notebook, on a new kernel. Any error in a cell is raised."""
    from nbclient import NotebookClient

    yield
    for path in notebooks:
        NotebookClient(read(path)).execute()
    yield
    yield None


def nbgrader(notebooks, data):
    """What `nbgrader autograde` and `nbgrader generate_feedback` do, for all students at once."""
    from nbgrader.api import Gradebook
    from nbgrader.converters import Autograde, GenerateAssignment, GenerateFeedback
    from nbgrader.coursedir import CourseDirectory

    logging.basicConfig(level=logging.ERROR)
    course = CourseDirectory(root=str(Path.cwd()), assignment_id="ps")
    source = Path("source/ps")
    source.mkdir(parents=True)
    shutil.copy(data, source)
    nbformat.write(_template(read(notebooks[0])), source / "answer.ipynb")
    GenerateAssignment(coursedir=course).start()
    students = [f"student{number}" for number in range(len(notebooks))]
    for student, path in zip(students, notebooks, strict=True):
        filled = read("release/ps/answer.ipynb")
        for blank, answer in zip(filled.cells, read(path).cells, strict=False):
            blank.source = answer.source
        folder = Path("submitted", student, "ps")
        folder.mkdir(parents=True)
        nbformat.write(filled, folder / "answer.ipynb")
    yield
    Autograde(coursedir=course).start()
    GenerateFeedback(coursedir=course).start()
    yield
    if len(list(Path("feedback").glob("*/ps/answer.html"))) != len(students):
        sys.exit("nbgrader did not write feedback for every student.")
    with Gradebook(course.db_url) as gradebook:
        found = [gradebook.find_submission("ps", student) for student in students]
        shares = [each.score / each.max_score for each in found]
    yield shares


def _template(notebook):
    def role(name, *, test):
        flags = {"grade": test, "locked": test, "solution": not test, "task": False}
        return {"grade_id": name, "schema_version": 3, **flags, **({"points": 1} if test else {})}

    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.metadata["nbgrader"] = role(cell.id, test=False)
    for name, check in CHECKS.items():
        metadata = {"nbgrader": role(f"test-{name}", test=True)}
        notebook.cells.append(nbformat.v4.new_code_cell(f"assert {check}", metadata=metadata))
    return notebook


def otter(notebooks, data):
    """`otter generate`, then `grade_submission`: `otter run` without a new process each time."""
    from otter.api import grade_submission

    Path("tests").mkdir()
    for name, check in CHECKS.items():
        Path("tests", f"{name}.py").write_text(
            "from otter.test_files import test_case\n"
            f"OK_FORMAT = False\nname = {name!r}\n"
            f"@test_case(points=1)\ndef test(env):\n    assert eval({check!r}, env)\n",
            encoding="utf-8",
        )
    subprocess.run([sys.executable, "-m", "otter", "generate", data.name], check=True)
    copies = []
    for number, path in enumerate(notebooks):
        notebook = read(path)
        start = nbformat.v4.new_code_cell("import otter\ngrader = otter.Notebook()")
        notebook.cells.insert(0, start)
        copies.append(f"student{number}.ipynb")
        nbformat.write(notebook, copies[-1])
    yield
    results = [grade_submission(copy, "autograder.zip", quiet=True) for copy in copies]
    yield
    yield [result.total / len(CHECKS) for result in results]


def main():
    name, data, *notebooks = sys.argv[1:]
    contender = {each.__name__: each for each in (limit, nbclient, nbgrader, otter)}[name]
    # Standard output is kept for our answers: kernels inherit it, and may print.
    answers = io.FileIO(os.dup(1), "w")
    os.dup2(2, 1)
    steps = contender(list(map(Path, notebooks)), Path(shutil.copy(data, "insurance.csv")))
    with answers, contextlib.closing(steps):
        for answer in steps:
            answers.write(json.dumps(answer).encode() + b"\n")
            sys.stdin.readline()


if __name__ == "__main__":
    main()
