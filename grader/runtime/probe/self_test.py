"""The probe's test of itself in a kernel: each adapter's targets exist, and its examples record."""

from __future__ import annotations

import importlib
import importlib.util
import json
from collections.abc import Container
from typing import Any

from ..patching import Function, replace
from . import targets
from .adapter import Adapter, all_adapters
from .calls import quietly
from .recorder import recorder

DATA = """
import numpy
X = numpy.array([[row % 7, row * row % 11] for row in range(40)], dtype=float)
y, labels = X @ [2.0, 1.0] + numpy.arange(40) % 3, numpy.arange(40) % 2
"""

_recorded: set[str] = set()


def run(optional: Container[str] = (), *, required: bool = True) -> None:
    """Test the installed libraries, and print the reports as the last line of output.

    Optional ones may take seconds to import, and are tested only if their packages are named.
    """
    replace(recorder, "format", _collect)
    wanted = [a for a in all_adapters() if (a.package in optional if a.optional else required)]
    installed = [adapter for adapter in wanted if importlib.util.find_spec(adapter.package)]
    reports = [_test(adapter) for adapter in installed if adapter.examples or adapter.observers]
    print(f"\n{json.dumps(reports)}")


def _collect(original: Function, event: str, fields: dict[str, Any]) -> Any:
    _recorded.update([event, fields.get("kind", ""), *fields.get("names", ())])
    _recorded.update(fields.get("metrics", ()))
    return original(event, fields)


def _test(adapter: Adapter) -> dict[str, Any]:
    """One library's report. Code that raises is no problem: a notebook would show that error."""
    problems, untested = [], []
    namespace = {"__name__": "__main__"}
    try:
        importlib.import_module(adapter.package)
        problems += [f"{target} was not found" for target in _missing_targets(adapter)]
        exec(DATA + adapter.imports, namespace)
    except Exception as error:
        untested.append(f"it cannot be imported ({error!r:.200})")
    else:
        for code, expected in adapter.examples.items():
            _recorded.clear()
            try:
                exec(code, namespace)
                quietly(lambda: recorder.settle(cell_ends=True))
            except Exception as error:
                untested.append(f"`{code}` raises {error!r:.200}")
                continue
            if "fault" in _recorded or not _recorded.issuperset(expected.split()):
                problems.append(f"`{code}` was not recorded")
    name = ", ".join(map(" ".join, adapter.versions().items())) or adapter.package
    return {"library": name, "problems": problems, "untested": untested}


def _missing_targets(adapter: Adapter) -> list[str]:
    missing = []
    for name in adapter.observers:
        try:
            importlib.import_module(name)
        except ImportError as error:  # Only a dependency may be absent, as Jinja is for Styler.
            missing += [name] if f"{name}.".startswith(f"{error.name}.") else []
    return missing + targets.missing(adapter)
