"""Puts the instructor's cells, files and tests into a submission for an imported assignment."""

import contextlib
import difflib
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from grader.assignment.catalog import Assignment, template_files
from grader.assignment.template import NEXT_NOTEBOOK, RESET, Template
from grader.checks.cell_tests import CellTests
from grader.checks.manual import Manual
from grader.errors import reading
from grader.execution.job import Job, Selection, Suite
from grader.execution.placement import OUTSIDE_FILE, PlacedCase, PlacedTests, Placement
from grader.intake.labels import IGNORED
from grader.intake.notebook import Cell, Notebook
from grader.intake.python_source import without_comments
from grader.intake.reading import Unreadable, read_notebook

_CHECK = re.compile(
    r"""\w\.check\(\s*(?:question\s*=\s*)?["'](?:[^"'\n]*/)?([^"'\n]+?)(?:\.py)?["']"""
)
_OUTSIDE_MODULE = "from grader.execution.pytest_bridge.worker.cases import outside_test\n"

_COMPARED = 2000
_QUESTION_CELLS = 4


class LoadedTemplate:
    """An imported assignment's starter, side files and tests."""

    def __init__(
        self,
        assignment: Assignment,
        template: Template,
        starter: list[Cell],
        files: Mapping[str, bytes],
    ) -> None:
        self._template = template
        self._names = template.notebooks or [""]
        self._starters = _split(starter, self._names[0])
        with reading():
            paths = template_files(assignment, template)
            self.side_files = {name: path.read_bytes() for name, path in paths.items()}
        self._questions: list[tuple[str, str, tuple[PlacedCase, ...]]] = []
        """Each with its notebook and its place."""
        self._outside: list[PlacedCase] = []
        self._by_hand = [each.cell for each in assignment.rubric.criteria_of(Manual) if each.cell]
        for criterion in assignment.rubric.criteria_of(CellTests):
            cases = criterion.cases(files)
            placed = [PlacedCase(*each[:3], criterion.seconds) for each in cases]
            for index, each in enumerate(placed):
                if each.case.outside:
                    pytest_id = f"{OUTSIDE_FILE}::test_{len(self._outside)}"
                    placed[index] = replace(each, pytest_id=pytest_id)
                    self._outside.append(placed[index])
            file = cases[0].file
            self._questions.append((file.notebook or self._names[0], file.place, tuple(placed)))

    @property
    def description(self) -> str:
        """All that it does to a run, apart from the side files."""
        return repr((self._template, self._starters, self._questions, self._by_hand))

    def with_own_tests(self, suite: Suite | None) -> Suite | None:
        """The rubric's pytest tests, and one for each case that runs outside the kernel."""
        if not self._outside:
            return suite
        module = _OUTSIDE_MODULE + "".join(
            f"test_{number} = outside_test({c.style!r}, {c.code!r}, {c.imports!r})\n"
            for number, c in enumerate(each.case for each in self._outside)
        )
        selections = tuple(Selection(each.pytest_id, each.seconds) for each in self._outside)
        suite = suite or Suite({}, ())
        return Suite({**suite.files, OUTSIDE_FILE: module.encode()}, suite.selections + selections)

    def restore(self, notebook: Notebook, files: Mapping[str, bytes]) -> Notebook:
        """The student's notebooks as one, with the instructor's copy of each locked cell."""
        cells: list[Cell] = []
        for name, own in self._parts(notebook, files).items():
            if len(self._names) > 1 and (cells or name != self._names[0]):
                labels = (NEXT_NOTEBOOK + name,)
                cells.append(Cell(number=0, kind="code", source=start_of(name), labels=labels))
            starter = self._starters.get(name, [])
            part = list(_restored(own, starter))
            for label in self._by_hand:
                for at in _answer_to(label, part, starter):
                    part[at] = part[at].model_copy(update={"labels": (*part[at].labels, label)})
            cells += part
        numbered = [cell.model_copy(update={"number": n}) for n, cell in enumerate(cells, 1)]
        return notebook.model_copy(update={"cells": numbered})

    def complete(self, job: Job) -> Job:
        """A restored notebook's job, with the side files and the tests."""
        parts = _split(job.notebook.cells, self._names[0])
        tests = [
            PlacedTests(*_place(label, parts[name], self._starters.get(name, [])), cases)
            for name, label, cases in self._questions
            if parts.get(name)
        ]
        placement = Placement(tuple(tests), self._template.before_each_cell)
        return replace(job, files={**job.files, **self.side_files}, placement=placement)

    def _parts(self, notebook: Notebook, files: Mapping[str, bytes]) -> dict[str, list[Cell]]:
        """The cells that were handed in for each of the template's notebooks."""
        if len(self._names) == 1:
            return {self._names[0]: notebook.cells}
        joined = _split(notebook.cells, self._names[0])
        if len(joined) > 1:
            return joined
        handed_in = [notebook]
        for path in sorted(name for name in files if name.lower().endswith(".ipynb")):
            with contextlib.suppress(Unreadable):
                handed_in.append(read_notebook(files[path], PurePosixPath(path).name))
        fits = [
            (self._fit(each, name), name, index)
            for name in self._names
            for index, each in enumerate(handed_in)
        ]
        chosen: dict[str, int] = {}
        for fit, name, index in sorted(fits, key=lambda each: each[0], reverse=True):
            if any(fit) and name not in chosen and index not in chosen.values():
                chosen[name] = index
        chosen = chosen or {self._names[0]: 0}
        return {name: handed_in[chosen[name]].cells for name in self._names if name in chosen}

    def _fit(self, notebook: Notebook, name: str) -> tuple[bool, int]:
        """Whether a notebook has this name, and how many cells are this notebook's alone."""

        def marks(cells: Sequence[Cell]) -> set[str]:
            return {mark for cell in cells for mark in (*cell.labels, cell.source.strip())}

        others = [
            cell for other, cells in self._starters.items() if other != name for cell in cells
        ]
        own = marks(self._starters.get(name, [])) - marks(others)
        return notebook.name.casefold() == name.casefold(), len(own & marks(notebook.cells))


def start_of(name: str) -> str:
    """The cell at which one of several joined notebooks starts."""
    return f"# {name} starts here, with no variables from the cells above.\n{RESET}"


def _split(cells: Sequence[Cell], first: str) -> dict[str, list[Cell]]:
    parts: dict[str, list[Cell]] = {first: []}
    current = parts[first]
    for cell in cells:
        found = re.match(r"# (.+) starts here", cell.source)
        if found and cell.source.strip() == start_of(found[1]):
            current = parts.setdefault(found[1], [])
        else:
            current.append(cell)
    return parts


def _restored(own: Sequence[Cell], starter: Sequence[Cell]) -> Iterator[Cell]:
    copies: dict[int, Cell] = {}
    for original in starter:
        if original.locked and (found := _counterpart(original, own, copies)):
            copies[found.number] = original
    for cell in own:
        if original := copies.get(cell.number):  # type: ignore[assignment]
            yield original
        else:
            kind = "raw" if IGNORED in cell.labels else cell.kind
            yield cell.model_copy(update={"locked": False, "kind": kind})


def _counterpart(original: Cell, own: Sequence[Cell], taken: Mapping[int, Cell]) -> Cell | None:
    """The student's cell that began as this one. A pasted copy keeps the label too."""
    free = [cell for cell in own if cell.number not in taken]
    labelled = [cell for cell in free if set(cell.labels) & set(original.labels)]
    if len(labelled) == 1:
        return labelled[0]
    text = original.source.strip()
    same = [cell for cell in free if text and not cell.labels and cell.source.strip() == text]

    def likeness(cell: Cell) -> float:
        return difflib.SequenceMatcher(
            None, text[:_COMPARED], cell.source[:_COMPARED]
        ).quick_ratio()

    return max(labelled or same, key=likeness, default=None)


def _answer_to(label: str, cells: Sequence[Cell], starter: Sequence[Cell]) -> range:
    """Where a manual question is, by its wording: otter-grader's own copy has no label for it."""
    own = [at for at, cell in enumerate(starter) if label in cell.labels]
    if not own or any(label in cell.labels for cell in cells):
        return range(0)
    for asked in range(own[0], max(own[0] - _QUESTION_CELLS, -1), -1):
        text = starter[asked].source.strip()[:_COMPARED]
        found = [at for at, cell in enumerate(cells) if text in cell.source]
        if starter[asked].kind == "markdown" and len(found) == 1 and "your answer" not in text[:30]:
            return range(found[0], min(found[0] + own[-1] - asked + 1, len(cells)))
    return range(0)


def _anchors(cell: Cell) -> set[str]:
    called = _CHECK.findall(without_comments(cell.source)) if ".check(" in cell.source else []
    return {*cell.labels, *(called if cell.kind == "code" else ())}


def _place(label: str, cells: Sequence[Cell], starter: Sequence[Cell]) -> tuple[int, bool]:
    """The cell after which a question's tests run, and whether they stand for that cell."""
    marked = [cell for cell in cells if label in _anchors(cell)]
    if locked := [cell for cell in marked if cell.locked and label in cell.labels]:
        return locked[0].number, True
    is_test_cell = any(cell.locked and label in cell.labels for cell in starter)
    if marked and not is_test_cell:
        return marked[-1].number, False
    # Its cell is gone, so it runs before what followed it in the starter, or else at the end.
    at = max((n for n, cell in enumerate(starter) if label in _anchors(cell)), default=len(starter))
    earlier = {cell.source.strip() for cell in starter[:at]}
    for following in starter[at + 1 :]:
        anchors, text = _anchors(following), following.source.strip()
        for cell in cells[1:]:
            if anchors & _anchors(cell) or (
                text not in earlier and text == cell.source.strip() != ""
            ):
                return cell.number - 1, False
    return cells[-1].number, False
