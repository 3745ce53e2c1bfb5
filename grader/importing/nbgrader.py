"""Reads an nbgrader source notebook."""

import re
from dataclasses import replace

from grader.assignment.template import Case
from grader.importing.records import Question, SourceCell, SourceNotebook, title_from
from grader.intake.labels import mapping
from grader.intake.python_source import parse, without_comments

CODE_STUB = "# YOUR CODE HERE\nraise NotImplementedError()"
TEXT_STUB = "YOUR ANSWER HERE"
_AUTOTEST = re.compile(r"^[ \t]*#+[ \t]*(HASHED )?AUTOTEST\b", re.MULTILINE)


def fits(source: SourceNotebook) -> bool:
    return any(mapping(cell.metadata.get("nbgrader")).get("grade_id") for cell in source.cells)


def read(source: SourceNotebook) -> None:
    seen: set[str] = set()
    heading = ""
    for cell in source.cells:
        role = mapping(cell.metadata.get("nbgrader"))
        name = role.get("grade_id")
        if any(role.get(key) for key in ("grade", "solution", "task")) and name not in cell.labels:
            source.refuse("it is a graded or a solution cell, but has no usable id.", cell)
        if name in cell.labels:
            if name in seen:
                source.refuse(f"an earlier cell also has the id {name!r:.70}.", cell)
            seen.add(name)
        starter = _for_students(source, cell)
        source.starter.append(starter)
        source.reference.append(replace(starter, source=cell.source, attachments=cell.attachments))
        if cell.kind == "markdown" and not role.get("solution"):
            heading = "".join(re.findall(r"^#+ .*", starter.source, re.MULTILINE)[-1:]) or heading
        if role.get("grade") or role.get("task"):
            points = source.points(role.get("points"), f"{name!r:.70}")
            title = str(name)
            if re.fullmatch(r"cell-[0-9a-f]{16}", title):  # nbgrader made the id up.
                title = title_from(heading, title)
            question = Question(str(name), title, points, partial=False)
            source.questions.append(question)
            if cell.kind == "code" and not (role.get("solution") or role.get("task")):
                _add_tests(source, question, cell, starter.source)
    if any("checksum" in mapping(cell.metadata.get("nbgrader")) for cell in source.cells) and any(
        "# YOUR CODE HERE" in cell.source and "BEGIN SOLUTION" not in cell.source
        for cell in source.cells
    ):
        source.note("it looks like a released copy, which has no hidden tests or solutions.")


def _for_students(source: SourceNotebook, cell: SourceCell) -> SourceCell:
    role = dict(mapping(cell.metadata.get("nbgrader")))
    stub = CODE_STUB if cell.kind == "code" else TEXT_STUB
    text = _without(source, cell, "SOLUTION", stub)
    if role.get("solution") and text == cell.source:
        text = stub
    elif text != cell.source and not role.get("solution") and not role.get("grade"):
        role |= {"locked": False}  # Or the student's answer would be replaced.
    elif text != cell.source and not role.get("solution"):
        source.refuse("it is a test, but has a solution region.", cell)
    shown = _without(source, cell.saying(text), "HIDDEN TESTS")
    if shown != text and (not role.get("grade") or role.get("solution")):
        source.note(f"the hidden tests in cell {cell.number} were left out: it is not a test cell.")
    text = _without(source, cell.saying(shown), "MARK SCHEME")
    metadata = dict(cell.metadata)
    if role.get("grade_id"):
        metadata["nbgrader"] = {key: role[key] for key in role if key != "checksum"}
        is_locked = (role.get("locked") or role.get("grade")) and not role.get("solution")
        metadata |= {"deletable": False} | ({"editable": False} if is_locked else {})
    pictures = {name: data for name, data in cell.attachments.items() if name in text}
    return replace(cell, source=text, metadata=metadata, attachments=pictures)


def _without(source: SourceNotebook, cell: SourceCell, region: str, stub: str = "") -> str:
    """A cell's text with `stub` in place of each of its regions of one kind."""
    kept: list[str] = []
    for line, begins in source.outside(cell, region, f"BEGIN {region}", f"END {region}"):
        indent = line[: len(line) - len(line.lstrip())]
        kept += [indent + each for each in stub.splitlines()] if begins else [line]
    return "\n".join(kept)


def _add_tests(source: SourceNotebook, question: Question, cell: SourceCell, visible: str) -> None:
    if _AUTOTEST.search(cell.source):
        source.note(
            f"`{question.name}` has AUTOTEST lines, which do not carry over, so it is marked by "
            "hand. To keep its tests, import what `nbgrader generate_assignment "
            "--source_with_tests` writes."
        )
        return
    if not without_comments(cell.source).strip():
        source.note(f"`{question.name}` is a test cell with no test, so it is marked by hand.")
        return
    if without_comments(visible).strip():
        question.visible = [Case(style="cell", code=visible)]
    if without_comments(cell.source).split() == without_comments(visible).split():
        return
    # Hidden tests that end the cell can run by themselves, after the visible ones.
    lines = cell.source.split("\n")
    start = next(
        n for n, line in enumerate(lines) if "BEGIN HIDDEN" in line or "BEGIN MARK" in line
    )
    before, rest = "\n".join(lines[:start]), "\n".join(lines[start:])
    ends_cell = without_comments(before).split() == without_comments(visible).split()
    question.instead = not (ends_cell and parse(before) and parse(rest)) or "%%" in before
    question.hidden = [Case(style="cell", code=cell.source if question.instead else rest)]
