"""What is read from a source, whichever tool it was written for."""

import json
import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NoReturn

from grader.assignment.template import Case
from grader.errors import InputError, reading
from grader.intake import limits
from grader.intake.labels import mapping
from grader.intake.reading import Unreadable, read_notebook

MAX_POINTS = 10_000


@dataclass(frozen=True)
class SourceCell:
    """A cell with all that a starter or a reference keeps of it."""

    kind: str
    source: str
    metadata: dict[str, Any] = field(default_factory=dict)
    attachments: dict[str, Any] = field(default_factory=dict)
    number: int = 0
    shown: str | None = None
    """What it printed or gave, as saved. None if it was never run."""
    labels: tuple[str, ...] = ()

    def saying(self, source: str) -> "SourceCell":
        return replace(self, source=source)


def code_of(cells: Iterable[SourceCell]) -> str:
    return "\n".join(cell.source for cell in cells if cell.kind == "code")


@dataclass
class Question:
    """What becomes one criterion. Without tests, it is marked by hand."""

    name: str
    title: str
    points: float
    visible: list[Case] = field(default_factory=list)
    hidden: list[Case] = field(default_factory=list)
    instead: bool = False
    """The hidden tests hold the visible ones too."""
    partial: bool = True


@dataclass
class SourceNotebook:
    """One notebook of a source. A reader for its tool fills in all after `metadata`."""

    path: Path
    cells: list[SourceCell]
    metadata: dict[str, Any]
    starter: list[SourceCell] = field(default_factory=list)
    reference: list[SourceCell] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)
    starter_metadata: dict[str, Any] = field(default_factory=dict)
    files: list[str] = field(default_factory=list)
    """The side files that it lists, from its folder."""
    hidden_files: list[str] = field(default_factory=list)
    kept_back: list[str] = field(default_factory=list)
    """The files beside it that hold hidden tests."""
    requirements: list[str] | str | None = None
    before_each_cell: str = ""
    notes: list[str] = field(default_factory=list)

    def note(self, message: str) -> None:
        self.notes.append(f"{self.path.name}: {message}")

    def refuse(self, message: str, cell: SourceCell | None = None) -> NoReturn:
        place = f", cell {cell.number}" if cell else ""
        raise InputError(f"{self.path}{place}: {message}")

    def outside(
        self, cell: SourceCell, region: str, begins: str, ends: str
    ) -> Iterator[tuple[str, bool]]:
        """A cell's lines outside a kind of region, and those that begin one, with whether it does.

        `begins` and `ends` are patterns for the lines that mark a region.
        """
        inside = False
        for line in cell.source.split("\n"):
            if re.search(begins, line):
                if inside:
                    self.refuse(f"BEGIN {region} comes twice with no END {region} between.", cell)
                inside = True
                yield line, True
            elif re.search(ends, line):
                if not inside:
                    self.refuse(f"END {region} has no BEGIN {region} before it.", cell)
                inside = False
            elif not inside:
                yield line, False
        if inside:
            self.refuse(f"BEGIN {region} has no END {region}.", cell)

    def points(self, value: object, of: str) -> float:
        """A number of points, which nbgrader may have stored as text."""
        try:
            points = float(value)  # type: ignore[arg-type]
        except (TypeError, ValueError, OverflowError):
            points = math.nan
        if isinstance(value, bool) or not 0 <= points <= MAX_POINTS:
            self.refuse(f"the points of {of} are {value!r:.40}, not from 0 to {MAX_POINTS:,}.")
        return points


def read_source(path: Path) -> SourceNotebook:
    with reading(), path.open("rb") as file:
        content = file.read(limits.NOTEBOOK_BYTES + 1)
    try:
        notebook = read_notebook(content, str(path))
    except Unreadable as error:  # Its later sentences are advice to a student.
        raise InputError(f"{re.split(r'[.] (?=[A-Z])', str(error))[0].rstrip('.')}.") from None
    document = json.loads(content, strict=False)
    if not isinstance(document.get("cells"), list):
        raise InputError(f"{path} is in an old notebook format. Open it in Jupyter and save it.")
    cells = []
    for cell, raw in zip(notebook.cells, document["cells"], strict=True):
        texts = (
            out.get("data", {}).get("text/plain") or out.get("text", "")
            for out in cell.outputs
            if out.get("name") != "stderr"
        )
        shown = "".join(texts) if cell.outputs or raw.get("execution_count") else None
        extras = mapping(raw.get("metadata")), mapping(raw.get("attachments"))
        cells.append(SourceCell(cell.kind, cell.source, *extras, cell.number, shown, cell.labels))
    source = SourceNotebook(path, cells, mapping(document.get("metadata")))
    language = mapping(source.metadata.get("kernelspec")).get("language", "python")
    if not str(language).lower().startswith("python"):
        source.refuse(f"its language is {language!s:.40}. Only Python notebooks can be graded.")
    return source


def title_from(text: str, otherwise: str) -> str:
    """The first words of a heading, a question or a docstring, without their markup."""
    for line in re.sub(r"<[^<>]*>", "", text[:5000]).splitlines():
        words = " ".join(re.sub(r"^[\s#>_-]+|[*`|]|\"\"\"", "", line).split())
        if any(map(str.isalnum, words)) and words.isprintable():
            return words if len(words) <= 70 else f"{words[:67].rpartition(' ')[0]}..."
    return otherwise
