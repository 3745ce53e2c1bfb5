"""A small course whose criteria are pytest tests."""

import re
import textwrap

import yaml


def write_course(folder, files, criteria, **rubric):
    """`criteria` gives each id its tests, or else any keys of a criterion. Returns the rubric."""
    for name, text in files.items():
        path = folder / "rubrics" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else textwrap.dedent(text).encode())
    entries = [
        {"id": key, "title": key, "points": 10, "check": "pytest"}
        | (value if isinstance(value, dict) else {"tests": value})
        for key, value in criteria.items()
    ]
    document = {"format": 1, "name": "hw", "title": "hw", "task": "functions", "criteria": entries}
    path = folder / "rubrics" / "hw.yaml"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(yaml.safe_dump(document | rubric), encoding="utf-8")
    return path


def one_each(tests, **keys):
    """A criterion for each test function of `test_hw.py`, under the function's name."""
    names = re.findall(r"def test_(\w+)", tests)
    return {name: {"tests": f"test_hw.py::test_{name}", **keys} for name in names}


def by_id(result):
    return {criterion.id: criterion for criterion in result.criteria}


def passed(result):
    return {criterion.id for criterion in result.criteria if criterion.status == "passed"}
