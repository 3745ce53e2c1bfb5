"""Former names."""

from grader.evidence.lineage.reference import DataTable, row_set, spaced
from grader.evidence.lineage.reference import DistinctValues as Values
from grader.evidence.lineage.reference import ReferenceTable as Table

__all__ = ["DataTable", "Table", "Values", "row_set", "spaced"]
