"""From a data file's cleaned rows to the table that the grader analyses."""

import io
from collections.abc import Iterator, Mapping
from contextlib import suppress

import pandas as pd

from grader.assignment.data_cleaning import clean
from grader.assignment.dates import as_dates
from grader.assignment.table import Table, read_rows, write_rows
from grader.errors import InputError

TABLE_SUFFIXES = (".csv", ".tsv", ".data", ".txt")


def plain_file(rows: Table, delimiter: str = ",") -> bytes:
    if delimiter == ",":
        return rows.plain
    if b'"' not in rows.plain and delimiter.encode() not in rows.plain:  # Nothing needs quotes.
        return rows.plain.replace(b",", delimiter.encode())
    return write_rows([rows.header, *rows.rows], delimiter).encode("utf-8")


def typed(rows: Table) -> pd.DataFrame:
    """The rows with the numbers and gaps that pandas finds in them."""
    return pd.read_csv(io.BytesIO(plain_file(rows)), encoding="utf-8", low_memory=False)


def with_dates(table: pd.DataFrame, but: str | None = None) -> pd.DataFrame:
    """The table with its columns of dates read as such."""
    table = table.copy()
    words = table.select_dtypes(exclude=["number", "bool", "datetime"])
    for name in words.columns.difference([but or ""]):
        table[name] = as_dates(table[name])
    return table


def tables_among(files: Mapping[str, bytes]) -> Iterator[tuple[str, pd.DataFrame]]:
    """Those of the files that are tables. The others are only for notebooks to read."""
    for name, content in files.items():
        with suppress(InputError):
            if name.lower().endswith(TABLE_SUFFIXES):
                rows = clean(read_rows(content, name))
                if len(rows.header) > 1 or name.lower().endswith(".csv"):
                    yield name, with_dates(typed(rows))
