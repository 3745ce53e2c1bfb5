"""Jobs written as text, and short views of a run."""

from grader.assignment.rubric import Limits
from grader.execution.job import Job
from grader.intake.notebook import Cell, Notebook
from tests.notebooks import cells_of

DATA = b"age,charges\n19,100.5\n33,200.5\n45,300.5\n"


def job(text, files=None, data=DATA, **limits):
    """`text` is a notebook in the form of `cells_of`, or the exact sources of its code cells."""
    pairs = cells_of(text) if isinstance(text, str) else [("code", source) for source in text]
    cells = [
        Cell(number=number, kind=kind, source=source)
        for number, (kind, source) in enumerate(pairs, 1)
    ]
    notebook = Notebook(name="sample.ipynb", cells=cells)
    data_files = {"insurance.csv": data} if data else {}
    return Job(notebook, files or {}, data_files=data_files, limits=Limits(**limits))


def printed(run, number=None):
    return "".join(
        output["text"]
        for cell in run.cells
        for output in cell.outputs
        if output.get("name") == "stdout" and number in (None, cell.number)
    ).strip()


def errors(run):
    return [(error.cell, error.name or error.kind) for error in run.errors]


def pictures(run):
    return sum("image/png" in out.get("data", {}) for cell in run.cells for out in cell.outputs)
