"""From an instructor's re-saved copy of the data back to the file that students got."""

import io
from contextlib import suppress
from dataclasses import dataclass

import pandas as pd

from grader.assignment.analysis_table import plain_file, typed, with_dates
from grader.assignment.data_cleaning import clean
from grader.assignment.data_sources import as_published
from grader.assignment.table import Table, read_rows
from grader.errors import InputError


@dataclass(frozen=True)
class Layout:
    """A file, real or simulated, that is written like the one that students got."""

    content: bytes
    rows: Table
    """Its cleaned rows."""


def published(saved: bytes, sha256: str) -> bytes | None:
    """The file with this checksum, if `saved` is that file or its rows can be written as it."""
    if found := as_published(saved, sha256):
        return found
    with suppress(InputError):
        rows = read_rows(saved, "")
        cleaned = clean(rows)
        is_same = (cleaned.header, cleaned.rows) == (rows.header, rows.rows)
        for table in (rows,) if is_same else (rows, cleaned):
            for delimiter in ",;\t":
                written = plain_file(table, delimiter)
                for form in {written, written.decode("utf-8").encode("windows-1252", "replace")}:
                    if found := as_published(form, sha256):
                        return found
    return None


def for_notebooks(saved: bytes, rows: Table, sha256: str | None, layout: Layout | None) -> bytes:
    """What notebooks get for a copy that is not the published file. `rows` are its cleaned rows.

    It is changed only where something says that students' file was written in another way.
    """
    if layout is None:
        # Spreadsheets change the separator and the decimal mark. Most published files have commas.
        changed = sha256 and read_rows(saved, rows.name, rows.header).delimiter != ","
        return plain_file(rows) if changed else saved
    if rows.header == layout.rows.header and len(rows.rows) == len(layout.rows.rows):
        ours, theirs = with_dates(typed(rows)), with_dates(typed(layout.rows))
        if ours.equals(theirs):
            return layout.content
    if sha256 and (original := as_published(plain_file(rows), sha256)):
        return original
    if _is_plain(layout.content, layout.rows):
        return saved if _is_plain(saved, rows) else plain_file(rows)
    # Students' code copes with the layout's oddities, and may well count on them.
    copy, model = (read_rows(file, rows.name, rows.header) for file in (saved, layout.content))
    if (copy.header, copy.delimiter) == (model.header, model.delimiter):
        return saved
    return plain_file(rows, model.delimiter)


def _is_plain(content: bytes, rows: Table) -> bool:
    """Whether `pandas.read_csv`, with no option, reads the file as the grader does."""
    if content.replace(b"\r\n", b"\n") == rows.plain:
        return True
    try:
        return bool(pd.read_csv(io.BytesIO(content), low_memory=False).equals(typed(rows)))
    except ValueError:
        return False
