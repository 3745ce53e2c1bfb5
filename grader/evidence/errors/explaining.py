"""A run's errors in order, each with its cause or the earlier error that it follows."""

import re
from collections import defaultdict
from typing import Any

from grader.assignment.dataset import Dataset
from grader.evidence.errors.causes import cause_of
from grader.evidence.errors.consequences import Consequences
from grader.evidence.errors.dataflow import Dataflow
from grader.evidence.errors.failure import Cause, Failure, first_quoted, version_numbers
from grader.evidence.errors.statements import (
    MAX_SOURCE,
    Statement,
    calls_in,
    names_bound,
    statements_of,
)
from grader.evidence.explained_error import ExplainedError
from grader.evidence.text import output_text
from grader.execution.run import CellError, Run
from grader.intake.notebook import Cell, Notebook

# These bound the time that matching patterns takes.
_MAX_MESSAGE, _MAX_STATEMENT, _MAX_CALLS = 1000, 5000, 10


def explain_errors(
    run: Run, notebook: Notebook, dataset: Dataset | None = None
) -> list[ExplainedError]:
    """Each error of a run, with its cause."""
    return _Walk(run, notebook, dataset).explain() if run.errors else []


def suspect_errors(run: Run, notebook: Notebook) -> list[tuple[CellError, str, int]]:
    """The errors that other libraries might cure, each in words and with its `Cause.sets`."""
    if not run.errors:
        return []
    walk = _Walk(run, notebook, None)
    walk.explain()
    return walk.suspects


class _Walk:
    """A pass through the notebook in the run's order, noting what was done and what was missed."""

    def __init__(self, run: Run, notebook: Notebook, dataset: Dataset | None) -> None:
        self.run = run
        self.saved = {cell.number: cell for cell in notebook.cells if cell.kind == "code"}
        self.has_outputs = any(cell.outputs for cell in self.saved.values())
        self.statements = {n: statements_of(cell.source) for n, cell in self.saved.items()}
        self.defined = {n for cell in self.statements.values() for s in cell for n in s.binds}
        self.last_seen_working = {
            name: number
            for number, cell in self.saved.items()
            if cell.outputs and not _errors_in(cell.outputs)
            for statement in self.statements[number]
            for name in statement.reads
        }
        self.extra_column = _extra_column(run, notebook, dataset) if dataset else ""
        self.functions: dict[str, Statement] = {}
        self.refusals: dict[tuple[str, str], int] = {}
        self.consequences, self.dataflow = Consequences(), Dataflow()
        self.code = "\n".join(cell.source for cell in self.saved.values())[:MAX_SOURCE]
        self.texts = [cell for cell in notebook.cells if cell.kind != "code"]
        self.made_in_text: dict[int, set[str]] = {}
        self.python = version_numbers(notebook.python)
        self.explained: list[ExplainedError] = []
        self.suspects: list[tuple[CellError, str, int]] = []

    def explain(self) -> list[ExplainedError]:
        errors: defaultdict[int, list[CellError]] = defaultdict(list)
        for error in self.run.errors:
            errors[error.cell].append(error)
        for number in sorted(self.saved.keys() | errors.keys()):
            cell = self.saved.get(number) or Cell(number=number, kind="code", source="")
            self._cell(cell, errors[number])
        return self.explained

    def _cell(self, cell: Cell, errors: list[CellError]) -> None:
        statements = self.statements.get(cell.number, [])
        done = 0
        for error in errors:
            unread = error.name in ("SyntaxError", "IndentationError", "TabError")
            line = 0 if unread else error.line or 0
            while done < len(statements) and statements[done].last_line < line:
                self._ran(statements[done])
                done += 1
            failed = statements[done : done + 1] if error.line else statements[done:]
            missed = statements[done : done + 1] if error.continued else statements[done:]
            blame = self._explain(cell, error, failed, missed)
            done += len(missed)
            for statement in missed:
                self.consequences.missed(statement, blame)
        for statement in statements[done:]:
            self._ran(statement)

    def _ran(self, statement: Statement) -> None:
        if statement.defines:
            self.functions |= dict.fromkeys(statement.binds, statement)
        reads = _reads(self._with_calls([statement]))
        self.consequences.ran(statement, reads)
        self.dataflow.ran(statement, reads)

    def _with_calls(self, statements: list[Statement]) -> list[Statement]:
        called = sorted({name for s in statements for name in s.reads if name in self.functions})
        return statements + [self.functions[name] for name in called[:_MAX_CALLS]]

    def _explain(
        self, cell: Cell, error: CellError, failed: list[Statement], missed: list[Statement]
    ) -> int:
        """Record the error; return the index of the error to blame for what it leaves undone."""
        involved = self._with_calls(failed)
        failure = self._failure(cell, error, involved)
        blame = self.consequences.blame_for(failure, _reads(involved))
        first = None if blame is None else self.explained[blame]
        # What failed for the student too cannot follow from a fault of this machine.
        if blame is not None and first and not (first.environment and failure.failed_for_student):
            found = Cause(f"This follows from the error in cell {first.cell}.", first.environment)
        else:
            found, blame = cause_of(failure, self.defined), len(self.explained)
            if found.sets:
                self.suspects.append((error, f"{failure.text}\n{found.explanation}", found.sets))
            if failure.text_cell:
                blame = self.refusals.setdefault(("text cell", str(failure.text_cell)), blame)
            elif error.name in ("ValueError", "NameError"):
                # One flaw in the data, or one missing import, stops each model with the same words.
                key = (found.explanation, failure.text.partition("\n")[0])
                blame = self.refusals.setdefault(key, blame)
        self.explained.append(
            ExplainedError(
                cell=error.cell,
                kind=error.kind,
                message=failure.text,
                line=error.line,
                follows=self.explained[blame].cell if blame < len(self.explained) else None,
                stopped=calls_in(self._with_calls(missed)),
                explanation=found.explanation,
                environment=found.environment,
                package=found.package,
            )
        )
        return blame

    def _text_cell_making(self, error: CellError) -> int | None:
        name = first_quoted(error.message[:_MAX_MESSAGE]) if error.name == "NameError" else ""
        for cell in reversed(self.texts if name else ()):
            if cell.number < error.cell and name in cell.source:
                if cell.number not in self.made_in_text:
                    self.made_in_text[cell.number] = names_bound(cell.source)
                if name in self.made_in_text[cell.number]:
                    return cell.number
        return None

    def _failure(self, cell: Cell, error: CellError, involved: list[Statement]) -> Failure:
        text = error.message.strip()
        if error.kind == "exception" and error.name and not text.startswith(f"{error.name}:"):
            text = f"{error.name}: {text}" if text else error.name
        if len(text) > _MAX_MESSAGE:
            text = f"{text[: _MAX_MESSAGE // 2]} … {text[-_MAX_MESSAGE // 2 :]}"
        theirs = _errors_in(cell.outputs)
        # A cell with no output worked if it was run, as an error would have been saved, or if a
        # later cell showed something made from its names.
        quiet = cell.was_run and self.has_outputs
        names = (name for statement in involved for name in statement.binds)
        used = any(self.last_seen_working.get(name, 0) > cell.number for name in names)
        inputs = self.dataflow.behind(_reads(involved)) + involved
        others = self.run.other_runs
        return Failure(
            error=error,
            text=text,
            statement="\n".join(statement.text for statement in involved)[:_MAX_STATEMENT],
            inputs="\n".join(statement.text for statement in inputs)[-MAX_SOURCE:],
            code=self.code,
            versions=self.run.versions,
            in_library=error.in_library,
            failed_for_student=any(_is_same(error, output) for output in theirs),
            extra_column=self.extra_column,
            worked_for_student=not theirs and (bool(cell.outputs) or quiet or used),
            also_on=tuple(o.versions for o in others if error.place in {e.place for e in o.errors}),
            ran_elsewhere=any(other.got_through(error) for other in others),
            python=self.python,
            text_cell=self._text_cell_making(error),
        )


def _reads(statements: list[Statement]) -> set[str]:
    return {name for statement in statements for name in statement.reads}


def _extra_column(run: Run, notebook: Notebook, dataset: Dataset) -> str:
    """A column with gaps that cells show in this run, but never showed to the student."""
    saved = {cell.number: output_text(cell) for cell in notebook.cells if cell.outputs}
    theirs = "\n".join(saved.values())
    ours = "\n".join(output_text(cell) for cell in run.cells if saved.get(cell.number))
    for name in map(str, dataset.table.columns[dataset.table.isna().any()]):
        if name not in theirs and re.search(rf"(?<!\w){re.escape(name)}(?!\w)", ours):
            return name
    return ""


def _errors_in(outputs: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return [output for output in outputs if output.get("output_type") == "error"]


def _is_same(error: CellError, saved: dict[str, Any]) -> bool:
    subject = first_quoted(str(saved.get("evalue", ""))[:_MAX_MESSAGE])
    ours = first_quoted(error.message[:_MAX_MESSAGE])
    return saved.get("ename") == error.name and (subject == ours or not (subject and ours))
