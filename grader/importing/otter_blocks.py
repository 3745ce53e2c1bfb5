"""Finds the cells that open and close the blocks of an otter-grader master notebook."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import yaml

from grader.importing.records import SourceCell, SourceNotebook

ANSWER_HERE = "_Type your answer here._"
_MARKER = re.compile(
    r"\s*#\s+(?:(BEGIN|END)\s+(QUESTION|PROMPT|SOLUTION|TESTS)|ASSIGNMENT\s+CONFIG)", re.IGNORECASE
)
_FENCED = re.compile(r"^ *```otter *\n(.*?)^ *``` *$", re.MULTILINE | re.DOTALL)
_OLD_FENCED = re.compile(
    r"^ *``` *\n\s*BEGIN (QUESTION|ASSIGNMENT) *\n(.*?)^ *``` *$", re.MULTILINE | re.DOTALL
)
_OLD_TEST = re.compile(
    r"""\s*(#+ *(HIDDEN +)?TEST *#* *(\n|$)|["']{3} *# *BEGIN TEST CONFIG)""", re.IGNORECASE
)
ANSWER_TEXT = re.compile(r"\s*(<strong>|\*\*)SOLUTION", re.IGNORECASE)
_IGNORED = re.compile(r"#+ *ignore\b", re.IGNORECASE)


@dataclass(frozen=True)
class Marker:
    """A cell that is `BEGIN` or `END` of a block, or else the assignment's `CONFIG`."""

    edge: str
    block: str
    cell: SourceCell


def with_markers(cells: list[SourceCell]) -> Iterator[SourceCell | Marker]:
    is_old = any(cell.kind == "markdown" and _OLD_FENCED.search(cell.source) for cell in cells)
    for cell in _from_old_format(cells) if is_old else _unfenced(cells):
        if found := _MARKER.match(cell.source) if cell.kind == "raw" else None:
            yield Marker((found[1] or "CONFIG").upper(), (found[2] or "").upper(), cell)
        elif not _IGNORED.match(cell.source):
            yield cell


def settings(source: SourceNotebook, text: str, cell: SourceCell) -> dict[str, Any]:
    try:
        if any(isinstance(event, yaml.AliasEvent) for event in yaml.parse(text, yaml.SafeLoader)):
            source.refuse("its settings use a YAML alias. Write the value out.", cell)
        found = yaml.safe_load(text) or {}
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        source.refuse(
            f"its settings are not valid YAML: {' '.join(str(error).split())[:200]}", cell
        )
    if not isinstance(found, dict):
        source.refuse("its settings are not lines of `key: value`.", cell)
    return found


def _unfenced(cells: list[SourceCell]) -> Iterator[SourceCell]:
    """The cells, with a raw one for each ```otter fence, which editors without raw cells use."""
    for cell in cells:
        parts = _FENCED.split(cell.source) if cell.kind == "markdown" else [cell.source]
        for position, part in enumerate(parts):
            if len(parts) == 1 or part.strip():
                yield replace(cell, kind="raw" if position % 2 else cell.kind, source=part)


def _from_old_format(cells: list[SourceCell]) -> Iterator[SourceCell]:
    """Before version 4, a question was its text, then one answer cell, then its tests."""
    state = ""

    def raw(*texts: str) -> Iterator[SourceCell]:
        return (SourceCell("raw", f"# {text}", number=cell.number) for text in texts)

    for cell in [*cells, SourceCell("raw", "# IGNORE")]:
        fence = _OLD_FENCED.search(cell.source) if cell.kind == "markdown" else None
        is_test = cell.kind == "code" and _OLD_TEST.match(cell.source)
        is_answer = cell.kind == "markdown" and ANSWER_TEXT.match(cell.source)
        if state and is_test:
            yield from (*raw("BEGIN TESTS"), cell, *raw("END TESTS"))
            state = "answered"
        elif state and not fence and (is_answer or (state == "asked" and cell.kind != "raw")):
            block = "SOLUTION" if is_answer or cell.kind == "code" else "PROMPT"
            yield from (*raw(f"BEGIN {block}"), cell, *raw(f"END {block}"))
            state = "answered"
        else:
            yield from raw("END QUESTION") if state else ()
            state = "asked" if fence and fence[1] == "QUESTION" else ""
            if fence:
                yield from raw(f"{'BEGIN QUESTION' if state else 'ASSIGNMENT CONFIG'}\n{fence[2]}")
            if not is_answer:
                yield cell.saying(_OLD_FENCED.sub("", cell.source).strip()) if fence else cell
