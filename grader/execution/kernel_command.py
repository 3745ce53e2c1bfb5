"""The command that starts the runtime in a course's Python, and the setup that it is given."""

import contextlib
import importlib.util
import json
import os
import re
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

from grader.assignment.cache import cache_folder
from grader.definitions import FAMILIES, METRICS, TASKS
from grader.execution.environment import Environment
from grader.execution.launchers import Command
from grader.execution.protections import sandbox_exec
from grader.execution.variables import home_variables, kernel_variables

PACKAGE = Path(__file__).resolve().parent.parent
RUNTIME = PACKAGE / "runtime"
LATE_IMPORT = "A library that was taken to be unused was imported."
"""The note that a kernel then leaves."""


def probe_setup() -> dict[str, Any]:
    """What the metrics and families ask the probe to watch, as plain data."""
    metrics: dict[str, list[str]] = {}
    cluster_metrics: dict[str, list[str]] = {}
    for metric in METRICS.values():
        of_clusters = all(TASKS[task].finds_clusters for task in metric.tasks)
        for function in metric.functions:
            path = function if "." in function else f"sklearn.metrics.{function}"
            (cluster_metrics if of_clusters else metrics).setdefault(path, []).append(metric.name)
    packages = {
        re.split("[.:]", estimator.path)[0]
        for family in FAMILIES.values()
        for estimator in (*family.par.values(), *family.default.values())
    }
    return {
        "metrics": metrics,
        "cluster_metrics": cluster_metrics,
        "estimator_packages": sorted(packages),
    }


def kernel_command(
    environment: Environment,
    scratch: Path,
    *,
    sandboxed: bool,
    probe: bool,
    private: Sequence[Path],
    other_user: bool = False,
    unused: Collection[str] = (),
) -> Command:
    """Write the setup into `scratch`. No notebook may read the `private` folders."""
    python, home = environment.python, scratch / "home"
    (home / "tmp").mkdir(parents=True, exist_ok=True)
    # matplotlib's list of fonts is slow to make, and holds nothing of any student's.
    fonts = cache_folder() / "matplotlib" / environment.fingerprint
    with contextlib.suppress(OSError):
        fonts.mkdir(parents=True, exist_ok=True)
    wrapper = sandbox_exec() if sandboxed else None
    confines_itself = sandboxed and not wrapper
    bindings = ["pyseccomp"] if other_user else ["landlockpy", "pyseccomp"]
    setup = {
        "scratch": str(scratch),
        "probe": probe_setup() if probe else None,
        "speedups": os.environ.get("GRADER_NO_SPEEDUPS", "") in ("", "0"),
        "unused": sorted(unused),
        "late_import": LATE_IMPORT,
        "sandbox": confines_itself,
        "landlock": not other_user,
        "sandbox_exec": wrapper,
        "bindings": {name: _file_of(name) for name in bindings if confines_itself},
        "readable": [str(RUNTIME), str(fonts), *map(str, environment.readable)],
        "private": [str(path) for path in (*private, PACKAGE, scratch)],
    }
    file = scratch / "setup.json"
    file.write_text(json.dumps(setup), encoding="utf-8")
    variables = kernel_variables(python) | home_variables(home) | {"MPLCONFIGDIR": str(fonts)}
    variables |= dict(environment.variables)
    return Command([str(python), str(RUNTIME / "launch.py"), str(file)], variables, scratch)


def _file_of(module: str) -> str | None:
    spec = importlib.util.find_spec(module)
    return spec.origin if spec else None
