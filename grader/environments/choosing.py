"""Running a notebook on one library set after another, and keeping the run that gets furthest."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from grader.environments.installing import Unavailable
from grader.environments.library_sets import LibrarySet, likeliest_first
from grader.evidence.errors import explain_errors
from grader.evidence.errors.causes import UNKNOWN_CHANGE
from grader.evidence.errors.explaining import suspect_errors
from grader.evidence.errors.silent_changes import silent_changes
from grader.evidence.explained_error import ExplainedError
from grader.execution.run import CellError, Note, OtherRun, Run
from grader.intake.notebook import Notebook

_MOST_STOPPED_RUNS = 2
"""Each run that ends at a limit takes all the time that is allowed."""
_SETS_FOR_A_PACKAGE = 2
"""One that does not install beside the usual libraries may do so beside older ones."""
_MOST_NOTES = 8


@dataclass(frozen=True)
class _Attempt:
    """A run, with what it says about the libraries."""

    run: Run
    lines_missed: int
    suspects: list[tuple[CellError, str, int]]
    silent: list[Note]

    @property
    def shortfall(self) -> tuple[int, int]:
        return self.lines_missed, len(self.silent)

    @property
    def summary(self) -> OtherRun:
        run = self.run
        return OtherRun(libraries=run.libraries, versions=run.versions, errors=run.errors)


def furthest_run(notebook: Notebook, run_on: Callable[[str], Run]) -> Run:
    """Run a notebook on the usual libraries and, while others might do better, on those.

    `run_on` takes a set's name, or nothing for the usual libraries. Of runs that get as far, the
    earliest is kept. Only errors decide, never what the work would score.
    """
    first = run_on("")
    attempts, failures = [_attempt(notebook, first)], []
    tried: set[str] = set()
    best = attempts[0]
    while following := _next_set(notebook, best, attempts, tried):
        tried.add(following.name)
        try:
            attempts.append(_attempt(notebook, run_on(following.name)))
        except Unavailable as error:
            failures.append(str(error))
        best = min(attempts, key=lambda attempt: attempt.shortfall)
    packages = [each.run.not_installed for each in (best, *attempts) if each.run.not_installed]
    failures = packages + failures
    unsettled = _open_questions(best, attempts) or (best.run.not_installed and best.run.errors)
    return best.run.model_copy(
        update={
            "other_runs": [each.summary for each in attempts if each is not best],
            "not_installed": failures[0] if failures and unsettled else "",
            "to_modernise": _what_to_modernise(notebook, attempts[0], best),
        }
    )


def _attempt(notebook: Notebook, run: Run) -> _Attempt:
    suspects, silent = suspect_errors(run, notebook), silent_changes(notebook, run.versions)
    return _Attempt(run, lines_missed(notebook, run), suspects, silent)


def lines_missed(notebook: Notebook, run: Run) -> int:
    """How many lines of code errors kept from running."""
    if not run.errors:
        return 0
    lines = {c.number: c.source.splitlines() for c in notebook.cells if c.kind == "code"}
    missed = 0
    for error in run.errors:
        unread = error.name in ("SyntaxError", "IndentationError", "TabError")
        rest = lines.get(error.cell, [])[0 if unread else max((error.line or 1) - 1, 0) :]
        missed += 1 if error.continued else max(_code_lines(rest), 1)
    # After a crash or a limit, later cells may not have run. They then show nothing.
    if (last := run.errors[-1]).kind != "exception":
        later = [cell for cell in run.cells if cell.number > last.cell and cell.kind == "code"]
        if not any(cell.outputs for cell in later):
            missed += sum(_code_lines(lines[cell.number]) for cell in later)
    return missed


def _code_lines(lines: list[str]) -> int:
    return sum(line.strip()[:1] not in ("", "#") for line in lines)


def _open_questions(best: _Attempt, attempts: list[_Attempt]) -> list[str]:
    """The best run's faults that other libraries may still cure, in words."""
    places = [{error.place for error in each.run.errors} for each in attempts]
    seen = Counter(place for each in places for place in each)
    suspects = {error.place: (words, sets) for error, words, sets in best.suspects}
    found = [note.message for note in best.silent]
    if best.run.not_installed and best.run.errors and len(attempts) <= _SETS_FOR_A_PACKAGE:
        found.append(best.run.not_installed)
    found += [words for place, (words, sets) in suspects.items() if seen[place] <= sets]
    # What ran on other libraries fails here because of these.
    return found + [
        error.message
        for error in best.run.errors
        if error.place not in suspects
        and any(each.summary.got_through(error) for each in attempts if each is not best)
    ]


def _next_set(
    notebook: Notebook, best: _Attempt, attempts: list[_Attempt], tried: set[str]
) -> LibrarySet | None:
    stopped = sum(any(e.kind in ("timeout", "limit") for e in a.run.errors) for a in attempts)
    if stopped >= _MOST_STOPPED_RUNS or not (questions := _open_questions(best, attempts)):
        return None
    earlier = [words for _, words, _ in attempts[0].suspects]
    candidates = likeliest_first([*questions, *earlier], notebook)
    usual = attempts[0].run.versions
    return next((c for c in candidates if c.name not in tried and not c.is_like(usual)), None)


def _what_to_modernise(notebook: Notebook, first: _Attempt, best: _Attempt) -> list[Note]:
    """Notes on what the usual libraries did not run as the kept set did."""
    if best is first:
        return []
    # A line that follows another error may fail in another way on each set.
    still = {error.place[:2] for error in best.run.errors}
    pairs = zip(first.run.errors, explain_errors(first.run, notebook), strict=True)
    cured = [each for error, each in pairs if not (each.follows or error.place[:2] in still)]
    found = [Note(cell=each.cell, message=_advice(each)) for each in cured]
    found += [note for note in first.silent if note not in best.silent]
    name = best.run.libraries.library_set
    start = f"The usual libraries do not run this as written, so those of {name} were used"
    return [
        Note(cell=note.cell, message=f"{start}, at no cost to you. {note.message}")
        for note in {note.message: note for note in reversed(found)}.values()
    ][::-1][:_MOST_NOTES]


def _advice(error: ExplainedError) -> str:
    if error.environment and error.explanation != UNKNOWN_CHANGE:
        return error.explanation
    first_line = error.message.partition("\n")[0]
    return f"On the usual ones it stops with {first_line}"
