"""Files of predictions and of answers: a key and a value in each row."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation

import numpy as np
import pandas as pd

from grader.assignment.data_cleaning import clean, is_unnamed
from grader.assignment.dates import as_dates
from grader.assignment.scores import Floats
from grader.assignment.table import Table, heading_key, read_rows
from grader.definitions import Predictions
from grader.errors import InputError

_TWO_CLASSES = {"true": "1", "yes": "1", "false": "0", "no": "0"}


def spelling(value: str) -> str:
    """What stays the same when a value is written again: `892.0` is `892`, and `Yes` is `yes`."""
    if value.isdecimal() and len(value) < 25:  # As most keys are.
        return str(int(value))
    try:
        number = Decimal(value)
        return str(number.normalize() + 0) if abs(number.adjusted()) < 25 else value.casefold()
    except InvalidOperation:
        return value.casefold()


def key_spellings(values: Sequence[str]) -> list[str]:
    return [spelling(str(value)) for value in as_dates(pd.Series(values, dtype=object)).tolist()]


@dataclass(frozen=True)
class KeyedTable:
    """A table whose rows are found by their key. Its errors name the line and the cause."""

    table: Table
    key: int
    target: str
    rows: dict[str, int]
    """The row of each key, by its spelling."""

    @staticmethod
    def read(content: bytes, name: str, key: str, target: str) -> "KeyedTable":
        table = clean(read_rows(content, name, [key, target]))
        position = table.column(key)
        if position is None:
            raise InputError(f"{name} has no column {key!r}. Its header is: {_header(table)}.")
        rows: dict[str, int] = {}
        found = KeyedTable(table, position, target, rows)
        for row, spelt in enumerate(key_spellings(found._cells(position))):
            if spelt in rows:
                raise found._fault(row, position, f"as in line {table.lines[rows[spelt]]}")
            rows[spelt] = row
        return found

    def key_of(self, row: int) -> str:
        return self.table.rows[row][self.key]

    def values(self) -> list[str]:
        return self._cells(self._value_column())

    def numbers(self, position: int | None = None) -> Floats:
        position = self._value_column() if position is None else position
        cells = pd.Series(self._cells(position), dtype=object)
        numbers = np.asarray(pd.to_numeric(cells, errors="coerce"), dtype=float)
        if not np.isfinite(numbers).all():
            raise self._fault(int(np.isfinite(numbers).argmin()), position, "not a number")
        return numbers

    def classes(self, labels: Sequence[str]) -> Floats:
        """Each row's class, numbered by its place in `labels`."""
        position, numbers = self._value_column(), _numbering(labels)
        classes = np.array([numbers.get(class_key(v), math.nan) for v in self._cells(position)])
        if np.isnan(classes).any():
            known = f"not one of the classes: {', '.join(sorted(labels)):.200}"
            raise self._fault(int(np.isnan(classes).argmax()), position, known)
        return classes

    def class_scores(self, labels: Sequence[str]) -> Predictions:
        """The scores in a column for each class or, of two classes, in one for the positive."""
        numbers = _numbering(labels)
        named = {numbers.get(class_key(h)): k for k, h in enumerate(self.table.header)}
        if all(number in named for number in range(len(labels))):
            scores = np.column_stack([self.numbers(named[n]) for n in range(len(labels))])
        elif len(labels) == 2:
            headed = [number for number in (0, 1) if number in named]
            positive = headed[0] if headed else numbers.get("1", 1)
            given = self.numbers(named.get(positive))
            scores = np.column_stack([1 - given, given] if positive else [given, 1 - given])
        else:
            raise InputError(
                f"{self.table.name} needs a column of probabilities for each class: "
                f"{', '.join(sorted(labels)):.200}. Its header is: {_header(self.table)}."
            )
        return Predictions(scores.argmax(axis=1).astype(float), scores)

    def _value_column(self) -> int:
        header = self.table.header
        others = [k for k, name in enumerate(header) if k != self.key and not is_unnamed(name)]
        named = [k for k in others if heading_key(header[k]) == heading_key(self.target)]
        if not named and len(others) != 1:
            raise InputError(
                f"{self.table.name} has no column {self.target!r}. "
                f"Its header is: {_header(self.table)}."
            )
        return (named or others)[0]

    def _cells(self, position: int) -> list[str]:
        cells = [row[position] for row in self.table.rows]
        for row, cell in enumerate(cells):
            if cell.lower() in ("", "nan"):
                name, line = self.table.name, self.table.lines[row]
                raise InputError(
                    f"{name}, line {line}: {self.table.header[position]:.60} is missing."
                )
        return cells

    def _fault(self, row: int, position: int, problem: str) -> InputError:
        table = self.table
        return InputError(
            f"{table.name}, line {table.lines[row]}: {table.header[position]:.60} is "
            f"{table.rows[row][position]!r:.60}, {problem}."
        )


def class_key(label: str) -> str:
    """The spelling of a class, in which `True`, `yes` and `1` are one."""
    return _TWO_CLASSES.get(label.casefold()) or spelling(label)


def _numbering(labels: Sequence[str]) -> dict[str, int]:
    return {class_key(label): number for number, label in enumerate(labels)}


def _header(table: Table) -> str:
    return f"{', '.join(table.header)!r:.200}"
