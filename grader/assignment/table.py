"""The one reader of CSV files as people save them: data, marks and rosters."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import islice
from pathlib import Path

from grader.errors import InputError

MAX_BYTES = 200_000_000
_SAMPLE_ROWS = 60
_NOT_TEXT = {
    b"PK\x03\x04": "an Excel workbook or a zip file",
    b"\xd0\xcf\x11\xe0": "an Excel workbook",
    b"\x1f\x8b": "a compressed file",
    b"%PDF": "a PDF",
    b"PAR1": "a Parquet file",
    b"<!doctype": "a web page",
    b"<html": "a web page",
    b"version https://git-lfs": "a Git LFS pointer",
}

Row = tuple[int, list[str]]


@dataclass(frozen=True)
class Table:
    """The text cells of a CSV file, under its header."""

    name: str
    header: list[str]
    rows: list[list[str]]
    """Each as long as the header, with no space around a cell. Empty rows are left out."""
    lines: list[int]
    """The line of the file on which each row starts, for messages."""
    delimiter: str = ","
    cut_at: int | None = None
    """The last line, if it stops short of the last column and has no line end."""

    @cached_property
    def plain(self) -> bytes:
        """The table as a file with commas, in UTF-8."""
        return write_rows([self.header, *self.rows]).encode("utf-8")

    def column(self, *names: str) -> int | None:
        """The position of the first of these names that the header has, however it is spelt."""
        keys = list(map(heading_key, self.header))
        return next((keys.index(key) for key in map(heading_key, names) if key in keys), None)


@lru_cache(maxsize=4096)
def heading_key(heading: str) -> str:
    """What stays the same when a heading is retyped: `Max Score` is `max_score`."""
    return re.sub(r"[\s_.\-\ufeff]+", "", unicodedata.normalize("NFKC", heading).casefold())


def read_file(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path} is too large: the limit is {MAX_BYTES // 10**6} MB.")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error


def read_rows(content: bytes, name: str, expect: Collection[str] = ()) -> Table:
    """Read a table. `expect` names some of its columns, which finds a header below a title."""
    text = _text(content, name)
    wanted = {heading_key(heading) for heading in expect} - {""}
    fits = {delimiter: _find_header(text, delimiter, wanted) for delimiter in ",;\t|"}
    delimiter = max(fits, key=lambda candidate: fits[candidate][0])
    found = list(islice(_records(text, delimiter, name), fits[delimiter][1], None))
    if not found:
        raise InputError(f"{name} is empty.")
    (_, header), *body = found
    # Files that were joined end to end repeat their header.
    body = [record for record in body if record[1] != header]
    if body and all(
        len(row) == len(header) + 1 and row[0].isdigit() and row[-1] for _, row in body
    ):
        numbers = [int(row[0][:18]) for _, row in body if row[0].isascii()]
        if len(body) > 2 and numbers == list(range(1, len(body) + 1)):
            header = ["", *header]  # R gives its row numbers no heading
    is_cut = body and any(header[len(body[-1][1]) :]) and not text.endswith(("\n", "\r"))
    for line, row in body:
        if len(row) == len(header):
            continue
        if any(row[len(header) :]):
            raise InputError(
                f"{name}, line {line}: {len(row)} values under {len(header)} headings. "
                f"Put quotes around any value that contains {delimiter!r}."
            )
        row[len(header) :] = []
        row += [""] * (len(header) - len(row))
    rows, lines = [row for _, row in body], [line for line, _ in body]
    return Table(name, header, rows, lines, delimiter, lines[-1] if is_cut else None)


def write_rows(rows: Iterable[Sequence[object]], delimiter: str = ",") -> str:
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator="\n").writerows(rows)
    return text.getvalue()


def _text(content: bytes, name: str) -> str:
    from bs4.dammit import UnicodeDammit

    start = content[:200].lstrip().lower()
    for mark, kind in _NOT_TEXT.items():
        if start.startswith(mark.lower()):
            raise InputError(f"{name} is {kind}, not a CSV file. Save the table as CSV.")
    text = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    if "\0" in text:
        raise InputError(f"{name} is not plain text. Save the table as CSV in UTF-8.")
    return text.rstrip("\x1a")


def _records(text: str, delimiter: str, name: str | None = None) -> Iterator[Row]:
    """The rows that are not empty. Without a file `name`, a fault ends them silently."""
    lines = io.StringIO(text, newline=None)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    line = 1
    while True:
        try:
            row = list(map(str.strip, next(reader)))
        except StopIteration:
            return
        except csv.Error as error:
            if name is None:
                return
            if "expected after" not in str(error):
                raise InputError(
                    f"{name}, line {line}: a quote is never closed, or a value is far too long."
                ) from error
            raise InputError(
                f"{name}, line {line}: text follows a closing quote. "
                'Inside a quoted value, write a quote twice ("").'
            ) from error
        if any(row):
            yield line, row
        line = reader.line_num + 1


def _find_header(text: str, delimiter: str, wanted: set[str]) -> tuple[tuple[int, ...], int]:
    """How well this delimiter fits the top of the file, and which row is then the header."""
    rows = [row for _, row in islice(_records(text[:1_000_000], delimiter), _SAMPLE_ROWS)]
    if not rows:
        return (0,), 0
    hits = [len(wanted.intersection(map(heading_key, row))) for row in rows]
    filled = [sum(map(bool, row)) for row in rows]
    usual = max(Counter(filled).items(), key=lambda pair: (pair[1], pair[0]))[0]
    # A title or a note above the table fills few cells, and may well name one column.
    wide = [count >= usual or (count > 2 and count * 2 > usual) for count in filled]
    first = max(range(len(rows)), key=lambda at: (hits[at], wide[at], -at))
    agreeing = sum(filled[first] <= len(row) <= len(rows[first]) + 1 for row in rows[first:])
    return (hits[first], filled[first] > 1, agreeing, filled[first]), first
