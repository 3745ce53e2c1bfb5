"""In a released folder, pytest shows one test for each criterion.

pytest loads this in every project, so it imports the rest of the grader only in such a folder.
"""

from pathlib import Path

import pytest


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if file_path.name != "rubric.yaml" or not (file_path.parent / ".grader/release.json").is_file():
        return None
    from grader.releases.pytest_items import RubricFile

    return RubricFile.from_parent(parent, path=file_path)
