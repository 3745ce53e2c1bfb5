"""Row lineage: which rows of the assignment's data each matrix holds, and how it was made."""
