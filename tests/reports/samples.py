"""Results, notebooks and graded folders to show, made with no kernel."""

from grader.assignment.rubric import Rubric
from grader.execution.run import Run
from grader.grading.publish import Publisher
from grader.intake.notebook import Cell
from grader.reports.notebook_html import render_notebook
from grader.reports.pages import Pages
from grader.results.folder import Manifest, OutputFolder, Record
from grader.results.result import CriterionResult, Observed, ObservedModel, Result
from tests.notebooks import cells_of

PIXEL = (
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAE"
    "hQGAhKmMIQAAAABJRU5ErkJggg=="
)


def cells(text):
    return [Cell(number=n, kind=k, source=s) for n, (k, s) in enumerate(cells_of(text), 1)]


def shown(data):
    """One code cell whose output has these representations."""
    output = {"output_type": "display_data", "data": data}
    return [Cell(number=1, kind="code", source="x", outputs=[output])]


CELLS = cells("""
    table = load()
    # %%
    scaled = scale(table)
    # %% md
    The forest wins because it bends.
    """)
CELLS[0].outputs = [{"output_type": "display_data", "data": {"image/png": PIXEL}}]
FIRST_LINES = {cell.number: cell.first_line for cell in CELLS}


def criterion(id, points, most, **fields):
    status = "passed" if points == most else "partial" if points else "failed"
    usual = {"title": id.title(), "status": status, "message": f"Seen for {id}."}
    return CriterionResult(id=id, points=points, max_points=most, **usual | fields)


def model(family, score, par=0.85, **fields):
    usual = {"estimator": "SVR", "cell": 2, "scaled": True, "train_rows": 800, "test_rows": 200}
    return ObservedModel(family=family, scores={"r2": score}, par={"r2": par}, **usual | fields)


def result(student="ada", criteria=None, **fields):
    criteria = criteria or [
        criterion("runs", 5, 5),
        criterion("leakage", 5, 10, hint="Split first.", cells=[2]),
        criterion("essay", 0, 5, manual=True, status="review", cells=[3]),
    ]
    usual = {
        "notebook": f"{student}.ipynb",
        "status": "graded",
        "score": sum(each.points for each in criteria),
        "max_score": sum(each.max_points for each in criteria if not each.bonus),
        "observed": Observed(models=[model("svm", 0.812), model("linear", 0.74, 0.75)]),
    }
    return Result(student=student, assignment="sample", criteria=criteria, **usual | fields)


def ungraded(student, status, message="The file is a web page."):
    fields = {"assignment": "sample", "notebook": None, "max_score": 20, "message": message}
    return Result(student=student, status=status, **fields)


def report(of, notebook=CELLS, templates=None):
    lines = {cell.number: cell.first_line for cell in notebook}
    return Pages("Sample", templates).student(of, render_notebook(notebook), lines)


def graded_folder(path, results, notebook=CELLS, pairs=()):
    """An output folder as `grade` leaves it, for results with the first one's criteria."""
    entries = [
        {"id": c.id, "title": c.title, "points": c.max_points}
        | {"check": "manual" if c.manual else "runs"}
        for c in results[0].criteria
    ]
    rubric = Rubric(format=1, name="sample", title="Sample", task="functions", criteria=entries)
    manifest = Manifest(assignment="sample", students=[each.student for each in results])
    with OutputFolder(path).claim() as folder:
        folder.save_manifest(manifest)
        folder.save_rubric(rubric)
        folder.store.put_run("run", Run(cells=notebook))
        lines = {cell.number: cell.first_line for cell in notebook}
        folder.store.put_view("view", {}, render_notebook(notebook), lines)
        publisher = Publisher(folder, manifest, rubric)
        publisher.begin()
        for each in results:
            keys = {"run": "run", "view": "view"} if each.status == "graded" else {}
            publisher.add(Record(result=each, **keys))
        publisher.finish(pairs)
    return folder
