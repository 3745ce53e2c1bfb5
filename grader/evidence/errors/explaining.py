"""A run's errors in order, each with its cause or the earlier error that it follows."""

from collections import defaultdict
from typing import Any, Literal

from pydantic import BaseModel

from grader.evidence.errors.causes import cause_of
from grader.evidence.errors.damage import Damage
from grader.evidence.errors.failure import Failure, first_quoted
from grader.evidence.errors.statements import MAX_SOURCE, Statement, statements_of
from grader.evidence.prose.sentences import shown_text
from grader.execution.run import CellError, Run
from grader.intake.notebook import Cell, Notebook

_MAX_MESSAGE = 1000


class ExplainedError(BaseModel):
    cell: int
    kind: Literal["exception", "timeout", "memory", "died", "limit"]
    message: str
    explanation: str = ""
    environment: bool = False
    """Caused by the grading machine, directly or through the error that it follows."""
    package: str | None = None
    follows: int | None = None
    """The cell of the first cause."""


def explain_errors(run: Run, notebook: Notebook) -> list[ExplainedError]:
    return _Walk(run, notebook).explain() if run.errors else []


class _Walk:
    """Goes through the notebook as the run did, noting what was done and what was missed."""

    def __init__(self, run: Run, notebook: Notebook) -> None:
        self.run = run
        self.saved = {cell.number: cell for cell in notebook.cells if cell.kind == "code"}
        self.statements = {n: statements_of(cell.source) for n, cell in self.saved.items()}
        self.outputs = {cell.number: cell.outputs for cell in run.cells}
        self.defined = {n for cell in self.statements.values() for s in cell for n in s.binds}
        self.last_seen_working = {
            name: number
            for number, cell in self.saved.items()
            if cell.outputs and not _errors_in(cell.outputs)
            for statement in self.statements[number]
            for name in statement.reads
        }
        self.extra_column = (
            _shows_unnamed(run.cells)
            and not _shows_unnamed(notebook.cells)
            and any(cell.outputs for cell in notebook.cells)
        )
        self.functions: dict[str, Statement] = {}
        self.refusals: dict[tuple[str, str], int] = {}
        self.damage = Damage()
        self.code = ""
        self.explained: list[ExplainedError] = []

    def explain(self) -> list[ExplainedError]:
        errors: defaultdict[int, list[CellError]] = defaultdict(list)
        for error in self.run.errors:
            errors[error.cell].append(error)
        for number in sorted(self.saved.keys() | errors.keys()):
            cell = self.saved.get(number) or Cell(number=number, kind="code", source="")
            self.code = f"{self.code}\n{cell.source}"[-MAX_SOURCE:]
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
            blame = self._explain(cell, error, failed)
            missed = statements[done : done + 1] if error.continued else statements[done:]
            done += len(missed)
            for statement in missed:
                self.damage.missed(statement, blame)
        for statement in statements[done:]:
            self._ran(statement)

    def _ran(self, statement: Statement) -> None:
        if statement.defines:
            self.functions |= dict.fromkeys(statement.binds, statement)
        self.damage.ran(statement, set().union(*(s.reads for s in self._with_calls([statement]))))

    def _with_calls(self, statements: list[Statement]) -> list[Statement]:
        called = sorted({name for s in statements for name in s.reads if name in self.functions})
        return statements + [self.functions[name] for name in called[:10]]

    def _explain(self, cell: Cell, error: CellError, failed: list[Statement]) -> int:
        """Record the error; return the index of the error to blame for what it leaves undone."""
        involved = self._with_calls(failed)
        failure = self._failure(cell, error, involved)
        explained = ExplainedError(cell=error.cell, kind=error.kind, message=failure.text)
        reads = set().union(*(s.reads for s in involved))
        blame = self.damage.blame_for(failure, reads)
        first = None if blame is None else self.explained[blame]
        self.explained.append(explained)
        # What failed for the student too cannot be the echo of a fault of this machine.
        if blame is not None and first and not (first.environment and failure.failed_for_student):
            explained.follows, explained.environment = first.cell, first.environment
            explained.explanation = f"This follows from the error in cell {first.cell}."
            return blame
        cause = cause_of(failure, self.defined)
        explained.explanation, explained.environment, explained.package = cause
        blame = len(self.explained) - 1
        if error.name == "ValueError":
            # One flaw in the data stops each model in turn, with the same words.
            key = (cause.explanation, failure.text.partition("\n")[0])
            blame = self.refusals.setdefault(key, blame)
            if self.explained[blame] is not explained:
                explained.follows = self.explained[blame].cell
        return blame

    def _failure(self, cell: Cell, error: CellError, involved: list[Statement]) -> Failure:
        text = error.message.strip()
        if error.kind == "exception" and error.name and not text.startswith(f"{error.name}:"):
            text = f"{error.name}: {text}" if text else error.name
        if len(text) > _MAX_MESSAGE:
            text = f"{text[: _MAX_MESSAGE // 2]} … {text[-_MAX_MESSAGE // 2 :]}"
        theirs = _errors_in(cell.outputs)
        ours = _errors_in(self.outputs.get(cell.number, []))
        # A cell with no output worked if a later cell showed something made from its names.
        names = (name for statement in involved for name in statement.binds)
        used = any(self.last_seen_working.get(name, 0) > cell.number for name in names)
        return Failure(
            error=error,
            text=text,
            statement="\n".join(statement.text for statement in involved)[:5000],
            code=self.code,
            versions=self.run.versions,
            in_library=any("-packages" in str(output.get("traceback")) for output in ours),
            failed_for_student=any(_is_same(error, output) for output in theirs),
            extra_column=self.extra_column,
            worked_for_student=not theirs and (bool(cell.outputs) or used),
        )


def _shows_unnamed(cells: list[Cell]) -> bool:
    return any("Unnamed: " in shown_text(cell) for cell in cells)


def _errors_in(outputs: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return [output for output in outputs if output.get("output_type") == "error"]


def _is_same(error: CellError, saved: dict[str, Any]) -> bool:
    subject = first_quoted(str(saved.get("evalue", ""))[:_MAX_MESSAGE])
    ours = first_quoted(error.message[:_MAX_MESSAGE])
    return saved.get("ename") == error.name and (subject == ours or not (subject and ours))
