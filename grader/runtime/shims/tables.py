"""The readers of pandas, polars, numpy and seaborn, given the data for a missing file."""

from __future__ import annotations

import contextlib
import functools
import io
import re
import zipfile
from pathlib import Path
from typing import Any

from .. import journal
from ..patching import Function, called_by_student, redirect, replace, when_imported
from .names import TABLES, as_text, name_of, words_of
from .paths import content_of, resolver
from .web import offline

# Each reader of pandas, with its name for the path.
READERS = {
    "read_csv": "filepath_or_buffer",
    "read_table": "filepath_or_buffer",
    "read_excel": "io",
    "read_parquet": "path",
    "read_feather": "path",
}
# These may describe the student's own copy of the data, saved in another way.
FORMAT_OPTIONS = {"sep", "delimiter", "delim_whitespace", "decimal", "encoding", "compression"}
OTHER_FORMAT = (ValueError, OSError, zipfile.BadZipFile)
# What still applies when a spreadsheet's place is taken by a CSV file.
TABLE_OPTIONS = {"header", "names", "index_col", "dtype", "nrows", "na_values"}
# A heading of each of seaborn's data sets that courses also hand out as a file.
SEABORN_HEADINGS = {
    "tips": "total_bill",
    "titanic": "embark_town",
    "penguins": "bill_length_mm",
    "diamonds": "carat",
    "mpg": "model_year",
    "taxis": "pickup_borough",
}


def install() -> None:
    when_imported("pandas", _patch_pandas)
    when_imported("numpy", _patch_numpy)
    when_imported("polars", _patch_polars)
    when_imported("seaborn", lambda seaborn: replace(seaborn, "load_dataset", _load_dataset))


def _patch_pandas(pandas: Any) -> None:
    read_csv = pandas.read_csv

    def read(name: str, original: Function, /, *args: Any, **kwargs: Any) -> Any:
        if not args and READERS[name] in kwargs:
            args = (kwargs.pop(READERS[name]),)
        if not args:
            return original(**kwargs)
        source = resolver.to_read(args[0], table=True)
        text = as_text(source)
        file = resolver.inside(text) if text and resolver.active else None
        if file is None or not resolver.is_given(file) or not file.name.lower().endswith(TABLES):
            return original(source, *args[1:], **kwargs)
        if name not in ("read_csv", "read_table"):
            options = {key: kwargs[key] for key in kwargs if key in TABLE_OPTIONS}
            return _read_as_saved(read_csv, file, options)
        own_copy = as_text(args[0]) != text or name_of(text or "") != file.name.lower()
        if not (own_copy or name == "read_table" or FORMAT_OPTIONS & kwargs.keys()):
            return original(source, *args[1:], **kwargs)
        with contextlib.suppress(*OTHER_FORMAT):
            table = original(source, *args[1:], **kwargs)
            if {"usecols", "index_col", "names"} & kwargs.keys() or _has_columns(table):
                return table
        options = {key: kwargs[key] for key in kwargs if key not in FORMAT_OPTIONS}
        return _read_as_saved(read_csv, file, options)

    for name in READERS:
        replace(pandas, name, functools.partial(read, name))
        _keep_picklable(pandas, name)


def _has_columns(table: Any) -> bool:
    """Whether the separator was right. A reader of chunks is taken on trust."""
    return getattr(table, "ndim", 1) == 1 or bool(table.shape[1] > 1)


def _read_as_saved(read_csv: Function, file: Path, options: dict[str, Any]) -> Any:
    """Read one of the assignment's files with its own separator and encoding."""
    text = content_of(file).decode("utf-8-sig", errors="replace")
    separator = max(",;\t|", key=text.partition("\n")[0].count)
    return read_csv(io.StringIO(text), sep=separator, **options)


def _patch_polars(polars: Any) -> None:
    for name in ("read_csv", "scan_csv"):
        redirect(polars, name, functools.partial(resolver.to_read, table=True), "source")
    redirect(polars.DataFrame, "write_csv", resolver.to_write, "file", 1)


def _patch_numpy(numpy: Any) -> None:
    for name in ("loadtxt", "genfromtxt"):
        redirect(numpy, name, functools.partial(resolver.to_read, table=True), "fname")
    redirect(numpy, "savetxt", resolver.to_write, "fname")


def _keep_picklable(package: Any, name: str) -> None:
    """Make a wrapper's module and name, by which it pickles, lead back to it."""
    if function := getattr(package, name, None):
        function.__module__ = package.__name__


def _load_dataset(original: Function, name: str, *args: Any, **kwargs: Any) -> Any:
    if not resolver.active or not called_by_student():
        return original(name, *args, **kwargs)
    if name != "iris":
        return _given_as_seaborns(name)
    # Notebooks count on seaborn's own headers, and scikit-learn ships the same flowers.
    from sklearn.datasets import load_iris

    iris = load_iris(as_frame=True)
    table = iris.data.rename(columns=lambda column: "_".join(column.split()[:2]))
    return table.assign(species=iris.target_names[iris.target].tolist())


def _given_as_seaborns(name: str) -> Any:
    """The assignment's data, if it is the data set that seaborn has under this name."""
    import pandas as pd

    data, call = resolver.data, f"seaborn.load_dataset({name!r})"
    if data is None:
        raise offline(call)
    if name in SEABORN_HEADINGS:
        is_same = SEABORN_HEADINGS[name] in re.findall(r"\w+", resolver.top())
    else:
        is_same = words_of(name) == words_of(data.name)
    if not is_same:
        raise offline(call)
    journal.note(f"{call} was given the assignment's data.")
    return pd.read_csv(io.BytesIO(content_of(data)))
