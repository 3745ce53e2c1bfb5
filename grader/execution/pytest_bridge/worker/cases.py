"""Runs an imported assignment's hidden test outside the kernel, on copies of what it names."""

import builtins
from collections.abc import Callable
from typing import Any

import pytest

from grader.assignment.case_code import free_names, tree_of
from grader.execution.pytest_bridge.worker.proxies import NotebookFailure, NotebookStopped, NotPlain
from grader.execution.pytest_bridge.worker.shared import from_runtime

_cases = from_runtime("cases")


def outside_test(style: str, code: str, imports: str) -> Callable[[Any], None]:
    """The pytest test of one case. Its imports are made now, so a fault in them is no student's."""
    imported: dict[str, Any] = {}
    exec(imports, imported)
    wanted = sorted(free_names(style, tree_of(style, code)) - imported.keys())
    return lambda notebook: _run(notebook, style, code, dict(imported), wanted)


def _run(notebook: Any, style: str, code: str, names: dict[str, Any], wanted: list[str]) -> None:
    try:
        for name in wanted:
            # A notebook's own `sum` or `len` is used, as it would be among the cells.
            if not (hasattr(builtins, name) or style == "function") or name in notebook:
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
