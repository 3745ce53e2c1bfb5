"""Reads a notebook that otter-grader handed out, with tests in its metadata or in `tests/`."""

import re
from collections.abc import Iterator
from dataclasses import replace

from grader.importing.otter_blocks import ANSWER_HERE, ANSWER_TEXT, settings
from grader.importing.otter_solutions import without_solutions
from grader.importing.otter_tests import OtterTests, question_name, question_of, read_tests
from grader.importing.records import Question, SourceCell, SourceNotebook, code_of, title_from
from grader.intake import limits
from grader.intake.labels import mapping

_OLD_QUESTION = re.compile(r"<!--\s*BEGIN QUESTION *\n(.*?)-->", re.DOTALL)
_MANUAL = "<!-- BEGIN QUESTION -->"
_CHECK = re.compile(r"""\bgrader\.check\(\s*["']([^"'\n]+)["']""")


def fits(source: SourceNotebook) -> bool:
    code = code_of(source.cells)
    return "otter" in source.metadata or bool(re.search(r"\b(import|from) otter\b", code))


def read(source: SourceNotebook) -> None:
    source.reference = list(source.cells)
    for cell in source.cells:
        if cell.kind == "code":
            source.starter.append(cell.saying(without_solutions(source, cell)))
        elif "otter_assign_solution_cell" in str(cell.metadata) or ANSWER_TEXT.match(cell.source):
            source.starter.append(SourceCell("markdown", ANSWER_HERE))
        else:
            source.starter.append(cell)
    found = {tests.name: tests for tests in _tests(source)}
    for position, cell in enumerate(source.cells):
        if cell.kind == "markdown":
            _add_manual(source, position, found)
        checked = _CHECK.findall(cell.source) if cell.kind == "code" else []
        for name in checked:
            name = name.rpartition("/")[2].removesuffix(".py")
            if tests := found.pop(name, None):
                source.questions.append(question_of(source, tests, name))
            elif all(name != question.name for question in source.questions):
                source.note(f"it checks `{name}`, but no tests of that name were found.")
    source.questions += [question_of(source, tests, name) for name, tests in found.items()]
    if not any(question.visible or question.hidden for question in source.questions):
        source.refuse("it calls otter, but has no tests in its metadata or in a tests folder.")
    if not any(question.hidden for question in source.questions):
        source.note("it has no hidden tests. If there were any, import the master notebook.")


def _tests(source: SourceNotebook) -> Iterator[OtterTests]:
    """Every question's tests. Those with nothing hidden also stay with the starter."""
    own = mapping(source.metadata.get("otter"))
    visible: dict[str, object] = {}
    for name, entry in mapping(own.get("tests")).items():
        tests = read_tests(source, entry, f"the entry {name!r:.70} in its metadata")
        if tests and tests.cases:
            visible |= {} if any(case.hidden for case in tests.cases) else {name: entry}
            yield tests
    source.starter_metadata = {"otter": own | {"tests": visible}} if visible else {}
    named = re.search(r"""\btests?_dir *= *["']([\w./-]+)["']""", code_of(source.cells))
    for path in sorted((source.path.parent / (named[1] if named else "tests")).glob("*.py")):
        name = path.relative_to(source.path.parent).as_posix()
        try:
            with path.open(encoding="utf-8-sig") as file:
                tests = read_tests(source, file.read(limits.SOURCE_CHARACTERS), name)
        except (OSError, UnicodeError):
            source.refuse(f"{name} cannot be read as UTF-8 text.")
        if tests and tests.cases:
            is_hidden = any(case.hidden for case in tests.cases)
            (source.kept_back if is_hidden else source.files).append(name)
            yield tests
        elif tests:
            source.note(f"{name} holds no tests, so `{tests.name}` was left out.")


def _add_manual(source: SourceNotebook, position: int, tested: dict[str, OtterTests]) -> None:
    cell = source.cells[position]
    old = _OLD_QUESTION.search(cell.source)
    config = settings(source, old[1], cell) if old else {"manual": _MANUAL in cell.source}
    if not config.get("manual"):
        return
    name = question_name(source, config.get("name", f"cell-{cell.number}"), f"cell {cell.number}")
    if name in tested or any(name == question.name for question in source.questions):
        return
    stated = re.search(r"_Points:_ *([\d.]+)", cell.source)
    points = config.get("points", stated and stated[1])
    if points is None:
        source.note(f"`{name}` is marked by hand and states no points, so it has 0.")
    title = title_from(cell.source, name)
    source.questions.append(Question(name, title, source.points(points or 0, f"`{name}`")))
    place, asked = {"otter": {"tests": [name]}}, slice(position, position + 2)
    for cells in (source.starter, source.reference):  # The answer is in the next cell.
        cells[asked] = [replace(each, metadata=each.metadata | place) for each in cells[asked]]
