"""Finding an assignment's data and making a `Dataset` of it."""

import hashlib
import io
from pathlib import Path

import pandas as pd

from grader.assignment.catalog import Assignment, builtin_course
from grader.assignment.data_cleaning import clean, is_unnamed, require_numbers
from grader.assignment.data_sources import matches, obtain
from grader.assignment.dataset import Dataset
from grader.assignment.rubric import DataSpec
from grader.assignment.table import Table, heading_key, read_file, read_rows, write_rows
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
    if data is None or (str(data) == "practice" and spec.from_sklearn and not spec.practice):
        return make_dataset(_own_data(assignment, spec), spec.file, spec, task)
    if str(data) == "practice":
        if simulated is None:
            raise InputError(f"{assignment.rubric.name} has no practice data. Use --data FILE.")
        return make_dataset(read_file(simulated), str(simulated), spec, task, practice=True)
    content = read_file(Path(data).expanduser())
    if spec.sha256 and matches(content, spec.sha256):
        return make_dataset(content, str(data), spec, task)
    layout = _layout(assignment, spec)
    practice = False
    if simulated is not None:
        practice = matches(content, hashlib.sha256(read_file(simulated)).hexdigest())
    return make_dataset(content, str(data), spec, task, layout=layout, practice=practice)


def make_dataset(
    saved: bytes,
    name: str,
    spec: DataSpec,
    task: str | None,
    *,
    layout: Table | None = None,
    practice: bool = False,
) -> Dataset:
    """Clean a file as it was saved. `layout` is a table like the one that students got."""
    rows = clean(read_rows(saved, name, layout.header if layout else _named_columns(spec)), layout)
    position = None if spec.target is None else _target_position(rows, spec.target, task)
    if layout:
        _require_columns(rows, layout, spec)
    if len(rows.rows) < MIN_ROWS:
        raise InputError(f"{name} has too few rows to mark on: {len(rows.rows)} of {MIN_ROWS}.")
    content = write_rows([rows.header, *rows.rows]).encode("utf-8")
    table = pd.read_csv(io.BytesIO(content), encoding="utf-8", low_memory=False)
    target = None if position is None else str(table.columns[position])
    if target is not None and table[target].nunique() < 2:
        raise InputError(f"{name}: the target, {target}, has fewer than two different values.")
    ignored = {heading_key(heading) for heading in spec.ignore}
    features = tuple(
        column
        for column in table.columns
        if column != target
        and heading_key(column) not in ignored
        and not is_unnamed(column)
        and table[column].notna().any()
    )
    if not features:
        raise InputError(f"{name} has no column to use as a feature.")
    digest = hashlib.sha256(content).hexdigest()
    return Dataset(spec.file, content, digest, table, target, features, practice)


def _named_columns(spec: DataSpec) -> list[str]:
    return [spec.target or "", *spec.ignore]


def _target_position(rows: Table, target: str, task: str | None) -> int:
    position = rows.header.index(target) if target in rows.header else rows.column(target)
    if position is None:
        raise InputError(
            f"{rows.name} has no column {target!r}, the rubric's target. "
            f"Its header is: {', '.join(rows.header)!r:.300}."
        )
    if task_named(task).has_numeric_target:
        require_numbers(rows, position)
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


def _own_data(assignment: Assignment, spec: DataSpec) -> bytes:
    path = assignment.folder / spec.file
    if path.is_file():
        content = read_file(path)
        if not matches(content, spec.sha256):
            raise InputError(
                f"{path} does not have the rubric's checksum, so it is not the assignment's data "
                "as published. To use it all the same, pass it with --data."
            )
        return content
    ways = f"Pass the file with --data FILE, or save it as {path}."
    if spec.practice:
        ways += " To try things out on simulated data, use --data practice."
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


def _layout(assignment: Assignment, spec: DataSpec) -> Table | None:
    """A copy of the data, real or simulated, that can be had without a download."""
    own = assignment.folder / spec.file
    path = own if own.is_file() else _practice_file(assignment, spec)
    content = read_file(path) if path else obtain(spec) if spec.from_sklearn else None
    if content is None:
        return None
    return clean(read_rows(content, str(path or spec.file), _named_columns(spec)))
