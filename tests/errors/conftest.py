import pytest

from grader.assignment.rubric import Limits
from grader.evidence.errors import explain_errors
from grader.execution.environment import find_environment
from grader.execution.executor import LocalExecutor
from grader.execution.job import Job
from grader.intake.notebook import Cell, Notebook


@pytest.fixture(scope="session")
def explain():
    """Run cells in a real kernel; `saved` maps a cell's number to the output saved with it."""
    with LocalExecutor(find_environment(None, None), "if-available", probe=False) as executor:

        def run(*sources, saved=None, limits=None):
            outputs = {number: [output] for number, output in (saved or {}).items()}
            cells = [
                Cell(number=i, kind="code", source=source, outputs=outputs.get(i, []))
                for i, source in enumerate(sources, 1)
            ]
            notebook = Notebook(name="work.ipynb", cells=cells)
            job = Job(notebook, {}, limits=limits or Limits())
            return explain_errors(executor.run(job), notebook)

        yield run
