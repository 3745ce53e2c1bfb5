"""`marks.csv`: the instructor's own marks and comments, from the review page or a spreadsheet."""

import codecs
import copy
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple, Self

from grader.assignment.rubric import Rubric
from grader.assignment.table import Table, read_rows, write_rows
from grader.errors import InputError
from grader.intake.names import unpadded
from grader.lms.spreadsheet import guarded, plain
from grader.results.result import tidy

NAME = "marks.csv"
COLUMNS = ("student", "criterion", "points", "comment")
LATE_PENALTY = "late_penalty"
"""In place of a criterion: the points to take off for lateness. 0 excuses it."""
FLAG = "flag:"
"""With a flag's kind, in place of a criterion: the row settles that flag."""
SETTLED = "settled"
MAX_COMMENT = 10_000

_NUMBER = re.compile(r"\+?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?")
_FLAG = re.compile(r"flag\s*:\s*([a-z-]{1,40})")


class Mark(NamedTuple):
    """What the instructor gave one student for one criterion."""

    points: float | None
    """None leaves the automatic points."""
    comment: str


NO_MARK = Mark(None, "")


class _Row(NamedTuple):
    cells: list[str]
    key: tuple[str, str] | None = None
    """The student and criterion, where both are known."""
    mark: Mark | None = None
    problem: str = ""


class MarksFile:
    """The parsed file. Rows that cannot be applied, and added columns, are kept as they are."""

    def __init__(self, content: bytes | None, students: Sequence[str], rubric: Rubric) -> None:
        self.content = content
        """The file as it is on disk; None if there is none."""
        self._students = set(students)
        self._spellings: dict[str, list[str]] = defaultdict(list)
        for student in students:
            self._spellings[_spelling(student)].append(student)
        self._ids = {each.id.lower(): each.id for each in rubric.criteria}
        self._ids[LATE_PENALTY] = LATE_PENALTY
        self._most = {each.id: each.points for each in rubric.criteria}
        self._most[LATE_PENALTY] = sum(self._most.values())

        self._table = _read(content)
        self._columns = [at for name in COLUMNS if (at := self._table.column(name)) is not None]
        self._hold([self._parse(cells) for cells in self._table.rows], _row_numbers(self._table))

    def _hold(self, rows: list[_Row], numbers: Iterable[int]) -> None:
        self._rows = list(zip(numbers, rows, strict=True))
        self._marks: dict[str, dict[str, Mark]] = {}
        for row in rows:
            if row.key and row.mark:
                self._marks.setdefault(row.key[0], {})[row.key[1]] = row.mark
        self.unusable = {row.key for row in rows if row.key and row.problem}
        """The students and criteria that have a row with impossible points."""

    def marks_of(self, student: str) -> Mapping[str, Mark]:
        return self._marks.get(student, {})

    def problems(self) -> list[str]:
        """A line for each row that is not applied."""
        last = {row.key: number for number, row in self._rows if row.mark}
        lines = []
        for number, row in self._rows:
            problem = row.problem
            if row.key and row.mark:
                student, criterion = row.key
                if row.mark != self._marks[student][criterion]:
                    problem = f"row {last[row.key]} marks {criterion} for {student} again"
            if problem:
                lines.append(f"{NAME}, row {number}: {problem}. The row is kept but not applied.")
        return lines

    def has(self, criterion: str) -> bool:
        """Whether a row can name this."""
        return criterion in self._most or criterion.startswith(FLAG)

    def check(self, criterion: str, mark: Mark) -> None:
        """Refuse a mark that could not be applied."""
        points, comment = mark
        if not self.has(criterion):
            raise InputError(f"The rubric has no criterion {criterion!r}.")
        most = self._most.get(criterion, 0)
        if points is not None and not 0 <= points <= most:
            raise InputError(f"Points for {criterion} go from 0 to {tidy(most)}.")
        if len(comment) > MAX_COMMENT:
            raise InputError(f"A comment can have at most {MAX_COMMENT:,} characters.")

    def with_marks(self, marks: Mapping[tuple[str, str], Mark]) -> Self:
        """The file with these marks in place of any others, and its `content` to be written."""
        rows = [row for _, row in self._rows]
        old = {row.key: row.cells for row in rows if row.key in marks}
        new: dict[tuple[str, str] | None, _Row] = {}
        for (student, criterion), (points, comment) in marks.items():
            cells = list(old.get((student, criterion), [""] * len(self._table.header)))
            values = guarded(student), criterion, self._written(points), guarded(storable(comment))
            for at, value in zip(self._columns, values, strict=True):
                cells[at] = value
            row = self._parse(cells)
            reopens_flag = criterion.startswith(FLAG) and not comment
            # A row with no mark stays for the instructor's own columns.
            if (row.mark or sum(map(bool, cells)) > 2) and not reopens_flag:
                new[student, criterion] = row
        rows = [new.pop(row.key, row) for row in rows if row.key not in marks or row.key in new]
        rows += new.values()
        edited = copy.copy(self)
        edited._hold(rows, range(2, len(rows) + 2))
        text = write_rows([self._table.header, *(row.cells for row in rows)], self._table.delimiter)
        # A spreadsheet that wrote the mark needs it to read accents again.
        marked = (self.content or b"").startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE))
        edited.content = text.encode("utf-8-sig" if marked else "utf-8")
        return edited

    def _parse(self, cells: list[str]) -> _Row:
        name, id, written, comment = (plain(cells[at]) for at in self._columns)
        matches = [name] if name in self._students else self._spellings.get(_spelling(name), [])
        if len(matches) != 1:
            return _Row(cells, problem=f"there is no student {name[:80]!r} in this class")
        criterion = self._ids.get(id.lower())
        if flag := _FLAG.fullmatch(id.lower()):
            key = matches[0], FLAG + flag[1]
            if written.lower() not in ("", SETTLED):
                return _Row(cells, key, problem="a row that settles a flag takes no points")
            return _Row(cells, key, Mark(None, comment or SETTLED))
        if criterion is None:
            return _Row(cells, problem=f"the rubric has no criterion {id[:80]!r}")
        key = matches[0], criterion
        if not written:
            return _Row(cells, key, Mark(None, comment) if comment else None)
        most = self._most[criterion]
        number = unicodedata.normalize("NFKC", written)
        if _NUMBER.fullmatch(number) and (points := float(number.replace(",", "."))) <= most:
            return _Row(cells, key, Mark(round(points, 2), comment))
        problem = f"points for {criterion} go from 0 to {tidy(most)}, not {written[:80]!r}"
        return _Row(cells, key, problem=problem)

    def _written(self, points: float | None) -> str:
        text = "" if points is None else str(tidy(points))
        # A spreadsheet that separates with semicolons would take 4.5 for the 4th of May.
        return text.replace(".", ",") if self._table.delimiter == ";" else text


def blank_file() -> bytes:
    return write_rows([COLUMNS]).encode("utf-8")


def _read(content: bytes | None) -> Table:
    if not (content or b"").removeprefix(codecs.BOM_UTF8).strip():
        content = None
    table = read_rows(content or blank_file(), NAME, COLUMNS)
    if absent := [name for name in COLUMNS[:3] if table.column(name) is None]:
        raise InputError(
            f"{NAME} has no column {absent[0]!r}. Its first row must be {','.join(COLUMNS)}."
        )
    if table.column("comment") is None:
        if (at := table.column("comments")) is not None:
            table.header[at] = "comment"
        else:
            table.header.append("comment")
            for cells in table.rows:
                cells.append("")
    return table


def _row_numbers(table: Table) -> Iterator[int]:
    """As a spreadsheet counts: a comment of several lines is one row."""
    breaks = 0
    for line, cells in zip(table.lines, table.rows, strict=True):
        yield line - breaks
        breaks += "".join(cells).count("\n")


def _spelling(student: str) -> str:
    """What survives retyping, and a spreadsheet's dropping of an id's leading zeros."""
    return unpadded(unicodedata.normalize("NFKC", student).casefold())


def storable(comment: str) -> str:
    """The comment as it will be read back from the file."""
    text = re.sub("[\x00-\x08\x0b-\x1f\ud800-\udfff]", "", re.sub(r"\r\n?", "\n", comment))
    return text.strip()
