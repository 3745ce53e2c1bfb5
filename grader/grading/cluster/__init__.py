"""Running notebooks on a Dask cluster. Marking and reports stay on the instructor's machine."""
