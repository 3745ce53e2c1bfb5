"""The readers of pandas, numpy and seaborn, given the assignment's data for a missing file."""

from __future__ import annotations

import functools
import io
from typing import Any

from .. import journal
from ..patching import Function, redirect, replace, when_imported
from .paths import as_text, resolver

# Each reader of pandas, with its name for the path.
READERS = {
    "read_csv": "filepath_or_buffer",
    "read_table": "filepath_or_buffer",
    "read_excel": "io",
    "read_parquet": "path",
    "read_feather": "path",
}
# These describe the student's copy of the data. Ours is plain comma-separated UTF-8.
FORMAT_OPTIONS = {"sep", "delimiter", "delim_whitespace", "decimal", "encoding", "compression"}
# What still applies when a spreadsheet's place is taken by a CSV file.
TABLE_OPTIONS = {"header", "names", "index_col", "dtype", "nrows", "na_values"}


def install() -> None:
    when_imported("pandas", _patch_pandas)
    when_imported("numpy", _patch_numpy)
    when_imported("seaborn", lambda seaborn: replace(seaborn, "load_dataset", _load_dataset))


def given_table(what: str) -> Any:
    """The assignment's data as a data frame, in place of a download."""
    import pandas as pd

    if not resolver.data:
        raise FileNotFoundError(f"{what} needs the internet, which a graded notebook cannot use.")
    journal.note(f"{what} was given the assignment's data.")
    return pd.read_csv(io.BytesIO(resolver.data_bytes()))


def _patch_pandas(pandas: Any) -> None:
    read_csv = pandas.read_csv

    def read(name: str, original: Function, /, *args: Any, **kwargs: Any) -> Any:
        if not args and READERS[name] in kwargs:
            args = (kwargs.pop(READERS[name]),)
        if not args:
            return original(**kwargs)
        source = resolver.to_read(args[0], table=True)
        text = as_text(source)
        if text is None or not resolver.is_given(str(resolver.inside(text))):
            return original(source, *args[1:], **kwargs)
        kept = set(kwargs) - FORMAT_OPTIONS if name in ("read_csv", "read_table") else TABLE_OPTIONS
        return read_csv(source, **{key: kwargs[key] for key in kwargs if key in kept})

    for name in READERS:
        replace(pandas, name, functools.partial(read, name))
        _keep_picklable(pandas, name)


def _patch_numpy(numpy: Any) -> None:
    for name in ("loadtxt", "genfromtxt"):
        redirect(numpy, name, functools.partial(resolver.to_read, table=True), "fname")
    redirect(numpy, "savetxt", resolver.to_write, "fname")


def _keep_picklable(package: Any, name: str) -> None:
    """Make a wrapper's module and name, by which it pickles, lead back to it."""
    if function := getattr(package, name, None):
        function.__module__ = package.__name__


def _load_dataset(original: Function, name: str, *args: Any, **kwargs: Any) -> Any:
    if name != "iris":
        return given_table(f"seaborn.load_dataset({name!r})")
    # Notebooks count on seaborn's own headers, and scikit-learn ships the same flowers.
    from sklearn.datasets import load_iris

    iris = load_iris(as_frame=True)
    table = iris.data.rename(columns=lambda column: "_".join(column.split()[:2]))
    return table.assign(species=iris.target_names[iris.target].tolist())
