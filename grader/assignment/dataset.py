"""An assignment's data, ready for marking."""

from dataclasses import dataclass

import pandas as pd


@dataclass(frozen=True, eq=False)
class Dataset:
    """A data file's bytes, and the table that the grader analyses."""

    file_name: str
    content: bytes
    """What a notebook reads: a plain comma-separated UTF-8 file."""
    digest: str
    """SHA-256 of `content`."""
    table: pd.DataFrame
    """`content` as `pandas.read_csv` gives it: every row and column, with a range index."""
    target: str | None
    features: tuple[str, ...]
    practice: bool = False
