"""Runs an imported assignment's hidden test outside the kernel, on copies of what it names."""

import builtins
from typing import Any

import pytest

from grader.assignment.case_code import free_names, tree_of
from grader.execution.pytest_bridge.worker.proxies import NotebookFailure, NotebookStopped, NotPlain
from grader.execution.pytest_bridge.worker.shared import from_runtime

_cases = from_runtime("cases")


def run_outside(notebook: Any, style: str, code: str, imports: str) -> None:
    names: dict[str, Any] = {}
    exec(imports, names)
    try:
        for name in sorted(free_names(style, tree_of(style, code)) - names.keys()):
            # A notebook's own `sum` or `len` is used, as it would be among the cells.
            if name in notebook or not (hasattr(builtins, name) or style == "function"):
                names[name] = notebook[name]
        verdict = _cases.run_case(style, code, names)
    except NotebookStopped:
        raise
    except NotebookFailure as failure:
        # `...` is what a starter holds in place of an answer.
        if "Its class is ellipsis." in failure.args:
            pytest.fail("")
        pytest.skip("A value of the notebook's is not plain data, or is too large.")
    if NotPlain.__name__ in verdict.get("detail", ""):
        pytest.skip("The test could not pass a value to the notebook.")
    if verdict["outcome"] != "passed":
        pytest.fail("")
