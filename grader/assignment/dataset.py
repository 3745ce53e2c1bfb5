"""An assignment's data, ready for marking."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from grader.definitions import ColumnKind, column_kind

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class Dataset:
    """The data files as students got them, and the tables that the grader reads from them."""

    file_name: str
    content: bytes
    """The bytes of the file that is analysed, as notebooks get them."""
    digest: str
    """A SHA-256 that changes with any of `files`. For one file, it is that of `content`."""
    table: "pd.DataFrame"
    """Every row and column, with a range index, plain numbers, dates, and text stripped."""
    target: str | None
    features: tuple[str, ...]
    practice: bool = False
    time: str | None = None
    """The column in whose order the rows are a series."""
    other_files: Mapping[str, bytes] = field(default_factory=dict)
    other_tables: Mapping[str, "pd.DataFrame"] = field(default_factory=dict)
    """Those of the other files that are tables, read like `table`."""

    @property
    def files(self) -> dict[str, bytes]:
        """All that notebooks get, by name. The file that is analysed comes first."""
        return {self.file_name: self.content, **self.other_files}

    @cached_property
    def kinds(self) -> Mapping[str, ColumnKind]:
        """The kind of each column of `table`."""
        return {str(name): column_kind(column) for name, column in self.table.items()}

    @cached_property
    def periods(self) -> NDArray[np.int64] | None:
        """For a series, each row's place in time, from 0. Rows of one moment share a place."""
        if self.time is None:
            return None
        return np.asarray(self.table[self.time].factorize(sort=True)[0], dtype=np.int64)
