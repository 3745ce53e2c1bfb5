"""Running a notebook on the libraries that its author had: library sets and added packages."""
