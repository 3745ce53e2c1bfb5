"""From a data file as it was saved to plain rows."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from itertools import chain

from grader.assignment.table import Table, heading_key
from grader.errors import InputError

_GAPS = frozenset({"", "na", "n/a", "nan", "null", "none", "#n/a", "<na>"})
_GAPS_AMONG_NUMBERS = _GAPS | {"?", "-", "--", ".", "\N{EN DASH}", "\N{EM DASH}", "missing"}
_SPACES = " '\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{RIGHT SINGLE QUOTATION MARK}"
_THOUSANDS = {".": "," + _SPACES, ",": "." + _SPACES}
_PLAIN = re.compile(r"[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?")
_WRITTEN = {
    mark: re.compile(
        rf"[-+\N{{MINUS SIGN}}]?(?=[{mark}]?[0-9])([0-9]*|[1-9][0-9]{{0,2}}([{groups}][0-9]{{3}})+)"
        rf"([{mark}][0-9]*)?([eE][-+]?[0-9]+)?"
    )
    for mark, groups in _THOUSANDS.items()
}
_MARKS = f",{_SPACES}\N{MINUS SIGN}"
_MARKED = re.compile(rf"[{_MARKS}][0-9]")
_TWO_POINTS = re.compile(r"\.[0-9]{3}\.")
_TOTAL = re.compile(r"(grand |sub)?(totals?|sum|average|mean)\W*", re.IGNORECASE)


@dataclass(frozen=True)
class _Column:
    name: str
    values: list[str]

    def present(self, gaps: frozenset[str] = _GAPS) -> set[str]:
        return {value for value in set(self.values) if value.lower() not in gaps}

    def has_marked_numbers(self) -> bool:
        """Whether any value may be a number with a decimal comma or with marks for thousands."""
        text = "\n".join(self.values)
        is_marked = any(mark in text for mark in _MARKS) and _MARKED.search(text)
        return bool(is_marked or _TWO_POINTS.search(text))

    def is_numeric(self) -> bool:
        present = self.present()
        return bool(present) and all(map(_PLAIN.fullmatch, present))


def is_unnamed(heading: str) -> bool:
    return re.fullmatch(r"(unnamed: \d+)?", heading.lower()) is not None


def clean(table: Table, layout: Table | None = None) -> Table:
    """Make numbers plain and, given a table with the expected `layout`, follow its spelling."""
    table = _without_units(_without_footer(table))
    if table.cut_at in table.lines:
        raise InputError(f"{table.name}, line {table.cut_at}: the file is cut off in mid-row.")
    named = Counter(heading for heading in table.header if heading)
    if twice := [heading for heading, count in named.items() if count > 1]:
        raise InputError(f"{table.name} has two columns named {twice[0]!r}.")
    if not table.rows:
        raise InputError(f"{table.name} has a header but no rows.")
    columns = original = _columns(table)
    if any(column.has_marked_numbers() for column in columns):
        columns = _plain_numbers(columns, table)
    if layout is not None:
        columns = _in_layout(columns, _columns(layout), table)
    if columns == original:
        return replace(table, delimiter=",")
    rows = list(map(list, zip(*(column.values for column in columns), strict=True)))
    return replace(table, header=[column.name for column in columns], rows=rows, delimiter=",")


def require_numbers(table: Table, position: int) -> None:
    _require_numbers(_Column(table.header[position], [row[position] for row in table.rows]), table)


def _columns(table: Table) -> list[_Column]:
    cells, width = list(chain.from_iterable(table.rows)), len(table.header)
    return [_Column(name, cells[place::width]) for place, name in enumerate(table.header)]


def _without_footer(table: Table) -> Table:
    """Drop totals and notes under a table whose first column they plainly do not belong to."""
    end = len(table.rows)
    while end > max(1, len(table.rows) - 10) and len(table.header) > 1:
        first, *rest = table.rows[end - 1]
        is_note = not any(rest) and not _PLAIN.fullmatch(first)
        if len(rest) == 1 and not (is_note and len(first.split()) > 4):
            break  # beside one other column, this may as well be a row with a gap
        # "Mean" may also be a song, but then its row is full and the column holds names.
        is_total = _TOTAL.fullmatch(first) and (not all(rest) or _PLAIN.fullmatch(table.rows[0][0]))
        if not (is_note or is_total):
            break
        if any(row[0] == first for row in table.rows[: end - 1]):
            break
        end -= 1
    return replace(table, rows=table.rows[:end], lines=table.lines[:end])


def _without_units(table: Table) -> Table:
    """Drop a second heading, such as units: a first row with no number above rows of them."""

    def numbers(row: list[str]) -> int:
        return sum(bool(_WRITTEN["."].fullmatch(v) or _WRITTEN[","].fullmatch(v)) for v in row)

    below = table.rows[1:50]
    if below and not numbers(table.rows[0]) and all(numbers(row) > 1 for row in below):
        return replace(table, rows=table.rows[1:], lines=table.lines[1:])
    return table


def _plain_numbers(columns: list[_Column], table: Table) -> list[_Column]:
    """Rewrite `1.234,5` and `1,234.5`. Other columns say which of the two `1,234` is."""
    present = [column.present(_GAPS_AMONG_NUMBERS) for column in columns]
    fits = [
        [mark for mark, number in _WRITTEN.items() if all(map(number.fullmatch, values))]
        for values in present
    ]
    used = {marks[0] for marks in fits if len(marks) == 1}
    cleaned = []
    for column, values, marks in zip(columns, present, fits, strict=True):
        if len(marks) == 2:
            with_comma = next((v for v in column.values if v in values and "," in v), None)
            if with_comma and len(used) != 1:
                line = table.lines[column.values.index(with_comma)]
                raise InputError(
                    f"{table.name}, line {line}: in {with_comma!r} ({column.name}) the comma may "
                    "mark decimals or thousands. Save the numbers with a decimal point only."
                )
            marks = [","] if used == {","} else ["."]
        if marks and (marks == [","] or not all(map(_PLAIN.fullmatch, values))):
            swaps = dict.fromkeys(_THOUSANDS[marks[0]], "") | {marks[0]: ".", "\N{MINUS SIGN}": "-"}
            swap = str.maketrans(swaps)
            plain = [value.translate(swap) if value in values else value for value in column.values]
            column = _Column(column.name, plain)
        cleaned.append(column)
    return cleaned


def _in_layout(columns: list[_Column], layout: list[_Column], table: Table) -> list[_Column]:
    """The columns with the layout's names, order and spelling, which notebooks count on."""
    keys = ["" if is_unnamed(column.name) else heading_key(column.name) for column in layout]
    expected = dict(zip(keys, layout, strict=True))
    known: dict[str, _Column] = {}
    extra: list[_Column] = []
    for position, column in enumerate(columns):
        key = heading_key(column.name)
        if key and key in expected:
            if key in known:
                raise InputError(f"{table.name} has two columns named {expected[key].name!r}.")
            known[key] = _spelt_like(column, expected[key], table)
        elif _is_index(column, position):
            if not keys[0]:
                known[""] = _Column(layout[0].name, column.values)
        elif column.present() or not is_unnamed(column.name):
            extra.append(column)
    if len(known) * 2 < len(layout):
        return columns  # another data set altogether
    ordered = []
    for key, column in zip(keys, layout, strict=True):
        if not key and not column.present():
            ordered.append(_Column(column.name, [""] * len(table.rows)))
        elif key in known:
            ordered.append(known[key])
    # The last column stays last: `iloc[:, -1]` is a usual way to take the target.
    return ordered[:-1] + extra + ordered[-1:]


def _is_index(column: _Column, position: int) -> bool:
    values = column.values
    if is_unnamed(column.name) or heading_key(column.name) == "index":
        return all(map(str.isdigit, values)) and len(set(values)) == len(values)
    counts = ([str(start + n) for n in range(len(values))] for start in (0, 1))
    return position == 0 and values in counts


def _spelt_like(column: _Column, layout: _Column, table: Table) -> _Column:
    if layout.is_numeric():
        gaps = {v: "" for v in set(column.values) if v.lower() in _GAPS_AMONG_NUMBERS}
        column = _Column(layout.name, list(map(gaps.get, column.values, column.values)))
        _require_numbers(column, table)
        return column
    words = layout.present()
    spelling = {word.casefold(): word for word in words}
    if len(spelling) < len(words) or len(words) > 50:  # case matters, or this is free text
        spelling = {}
    spelt = {value: spelling.get(value.casefold(), value) for value in set(column.values)}
    return _Column(layout.name, list(map(spelt.__getitem__, column.values)))


def _require_numbers(column: _Column, table: Table) -> None:
    for value in dict.fromkeys(column.values):
        if not _PLAIN.fullmatch(value) and value.lower() not in _GAPS:
            line = table.lines[column.values.index(value)]
            raise InputError(
                f"{table.name}, line {line}: {column.name} is {value!r:.60}, not a number. "
                "Write plain numbers, with no unit and one decimal mark, and leave gaps empty."
            )
