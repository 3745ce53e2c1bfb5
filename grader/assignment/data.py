"""Finding an assignment's data and making a `Dataset` of it."""

import hashlib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from grader.assignment.analysis_table import tables_among, typed, with_dates
from grader.assignment.catalog import Assignment, builtin_course
from grader.assignment.data_cleaning import clean, is_unnamed, require_numbers
from grader.assignment.data_sources import as_published, obtain
from grader.assignment.dataset import Dataset
from grader.assignment.dates import as_times
from grader.assignment.restoring import Layout, for_notebooks, published
from grader.assignment.rubric import DataFile, DataSpec
from grader.assignment.table import Table, heading_key, read_file, read_rows
from grader.definitions import task_named
from grader.errors import InputError

MIN_ROWS = 10


def load_dataset(assignment: Assignment, data: str | Path | None = None) -> Dataset | None:
    """Find the data: at `data`, in the assignment's folder, in the cache, or by download.

    Simulated data is used only when `data` is "practice" or the path of that file.
    """
    spec, task = assignment.rubric.data, assignment.rubric.task
    if spec is None:
        if data is not None:
            raise InputError(f"{assignment.rubric.name} uses no data, so leave out --data.")
        return None
    simulated = _practice_file(assignment, spec)
    folders, layout, practice = [assignment.folder], None, False
    if data is None or (str(data) == "practice" and spec.from_sklearn and not spec.practice):
        ways = f"Pass the file with --data FILE, or save it as {assignment.folder / spec.file}."
        if spec.practice:
            ways += " To try things out on simulated data, use --data practice."
        content, name = _find(spec, folders, ways), spec.file
    elif str(data) == "practice":
        if simulated is None:
            raise InputError(f"{assignment.rubric.name} has no practice data. Use --data FILE.")
        content, name, practice = read_file(simulated), str(simulated), True
    else:
        path = Path(data).expanduser()
        path = path / spec.file if path.is_dir() else path
        content, name, folders = read_file(path), str(path), [path.parent, *folders]
        if spec.sha256 and (original := published(content, spec.sha256)):
            content = original
        else:
            layout = _layout(assignment, spec)
            if simulated is not None:
                practice = bool(as_published(content, _sha256(read_file(simulated))))
    others = {
        entry.file: _find(entry, folders, f"Save it as {folders[0] / entry.file}.")
        for entry in spec.files
    }
    return make_dataset(content, name, spec, task, layout=layout, practice=practice, others=others)


def make_dataset(
    saved: bytes,
    name: str,
    spec: DataSpec,
    task: str | None,
    *,
    layout: Layout | None = None,
    practice: bool = False,
    others: Mapping[str, bytes] | None = None,
) -> Dataset:
    """Read a file as it was saved. `others` are the assignment's other files, by name."""
    expected = layout.rows if layout else None
    named = expected.header if expected else _named_columns(spec)
    rows = clean(read_rows(saved, name, named), expected)
    position = None if spec.target is None else _position(rows, spec.target, "target")
    if position is not None and task_named(task).has_numeric_target:
        require_numbers(rows, position)
    if expected:
        _require_columns(rows, expected, spec)
    if len(rows.rows) < MIN_ROWS:
        raise InputError(f"{name} has too few rows to mark on: {len(rows.rows)} of {MIN_ROWS}.")
    table, time = typed(rows), None
    target = None if position is None else str(table.columns[position])
    if target is not None and table[target].nunique() < 2:
        raise InputError(f"{name}: the target, {target}, has fewer than two different values.")
    if spec.time is not None:
        time = str(table.columns[_position(rows, spec.time, "time")])
        table[time] = as_times(table[time], spec.day_first, name, rows.lines)
    table = with_dates(table, but=target)
    ignored = {heading_key(heading) for heading in spec.ignore}
    features = tuple(
        column
        for column in table.columns
        if column != target
        and heading_key(column) not in ignored
        and not is_unnamed(column)
        and table[column].notna().any()
    )
    if not features and time is None:
        raise InputError(f"{name} has no column to use as a feature.")
    is_known = practice or (spec.sha256 == _sha256(saved))
    content = saved if is_known else for_notebooks(saved, rows, spec.sha256, layout)
    others = others or {}
    digest = _sha256(content)
    for other in sorted(others):
        digest = _sha256(repr((digest, other, _sha256(others[other]))).encode())
    tables = dict(tables_among(others))
    return Dataset(
        spec.file, content, digest, table, target, features, practice, time, others, tables
    )


def _sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _named_columns(spec: DataSpec) -> list[str]:
    return [spec.target or "", spec.time or "", *spec.ignore]


def _position(rows: Table, column: str, key: str) -> int:
    position = rows.header.index(column) if column in rows.header else rows.column(column)
    if position is None:
        raise InputError(
            f"{rows.name} has no column {column!r}, the rubric's {key}. "
            f"Its header is: {', '.join(rows.header)!r:.300}."
        )
    return position


def _require_columns(rows: Table, layout: Table, spec: DataSpec) -> None:
    """Refuse data that lacks one of the assignment's features: correct notebooks would fail."""
    needed = [name for name in layout.header if not is_unnamed(name) and name not in spec.ignore]
    if absent := [name for name in needed if rows.column(name) is None]:
        raise InputError(
            f"{rows.name} lacks columns that the assignment's data has: {', '.join(absent):.300}. "
            "Rename or add them. If students were given this very file, make it the data of your "
            "own copy of the rubric, with no url, sha256, from_sklearn or practice."
        )


def _find(spec: DataFile, folders: list[Path], ways: str) -> bytes:
    """A file of the rubric's from one of the folders, the cache, or its source."""
    paths = [folder / spec.file for folder in folders if (folder / spec.file).is_file()]
    for path in paths:
        content = published(read_file(path), spec.sha256) if spec.sha256 else read_file(path)
        if content is not None:
            return content
    if paths:
        way = "pass it with --data" if isinstance(spec, DataSpec) else "take out its url and sha256"
        raise InputError(
            f"{paths[0]} does not have the rubric's checksum, so it is not the assignment's data "
            f"as published. To use it all the same, {way}."
        )
    try:
        obtained = obtain(spec)
    except InputError as error:
        raise InputError(f"The data, {spec.file}, is not here. {error} {ways}") from error
    if obtained is None:
        raise InputError(f"The data, {spec.file}, is not here. {ways}")
    return obtained


def _practice_file(assignment: Assignment, spec: DataSpec) -> Path | None:
    folders = (assignment.folder, builtin_course() / "assignments" / assignment.rubric.name)
    paths = [folder / spec.practice for folder in folders] if spec.practice else []
    return next((path for path in paths if path.is_file()), None)


def _layout(assignment: Assignment, spec: DataSpec) -> Layout | None:
    """The data as students got it or, failing that, the simulated data."""
    own, simulated = assignment.folder / spec.file, _practice_file(assignment, spec)
    content = as_published(read_file(own), spec.sha256) if own.is_file() else None
    with suppress(InputError):
        content = content or obtain(spec, download=simulated is None)
    if content is None and simulated:
        content = read_file(simulated)
    if content is None:
        return None
    return Layout(content, clean(read_rows(content, spec.file, _named_columns(spec))))
