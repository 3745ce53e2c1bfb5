"""Checking notebooks one at a time, on one warm parent, with nothing stored."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Self

from grader.grading.kernels import Kernels, run_job
from grader.grading.outcomes import conclude, identify
from grader.grading.setting import Setting
from grader.intake.collect import single
from grader.intake.notebook import Cell
from grader.intake.reading import read_notebook
from grader.intake.submission import Submission
from grader.results.result import Result

if TYPE_CHECKING:
    from grader.evidence.facts import Facts


@dataclass(frozen=True)
class Examined:
    result: Result
    cells: list[Cell]
    """With the outputs of this run; empty if the notebook did not run."""
    facts: "Facts | None" = None

    @property
    def first_lines(self) -> dict[int, str]:
        return {cell.number: cell.first_line for cell in self.cells}


class Checker:
    """Checks any number of notebooks against one assignment, from any number of threads.

        with Checker("insurance", data="practice") as checker:
            results = [checker.check(path) for path in notebooks]

    The options are those of `grader.check`.
    """

    def __init__(
        self,
        assignment: str | Path,
        *,
        data: str | Path | None = None,
        python: str | Path | None = None,
        cell_timeout: float | None = None,
        memory: int | None = None,
        sandbox: bool = True,
        fork: bool = True,
    ) -> None:
        self.setting = Setting(
            assignment, data=data, python=python, cell_timeout=cell_timeout, memory=memory
        )
        self._kernels = Kernels(
            self.setting.environment,
            "if-available" if sandbox else "off",
            fork=fork,
            private=[self.setting.assignment.course],
        )

    def __enter__(self) -> Self:
        try:
            self._kernels.start()
            self.setting.load()
            # Slow to import, so done while the parent warms up.
            import grader.grading.marking  # noqa: F401
        except BaseException:
            self._kernels.close()
            raise
        return self

    def __exit__(self, *exception: object) -> None:
        self._kernels.close()

    def check(self, notebook: str | Path) -> Result:
        return self.examine(single(Path(notebook))).result

    def examine(self, submission: Submission) -> Examined:
        """The result together with the notebook as it ran, from which reports are made."""
        return conclude(
            submission,
            self.setting.rubric,
            lambda: self._attempt(submission),
            lambda result: Examined(result, []),
        )

    def _attempt(self, submission: Submission) -> Examined:
        from grader.grading import marking

        setting = self.setting
        content, files = submission.load()
        notebook = read_notebook(content, submission.notebook_name or "")
        run = run_job(setting.job(notebook, files), self._kernels)
        facts = marking.gather(notebook, run, setting.rubric, setting.dataset, setting.given)
        result = marking.mark(facts, setting.rubric, submission.student, notebook.name)
        return Examined(identify(result, submission), run.cells, facts)
