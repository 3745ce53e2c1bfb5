"""The order in which a kernel is made. Forked and ordinary kernels take the same steps."""

from __future__ import annotations

import contextlib
import gc
import importlib
import json
import os
import platform
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any, Dict

from . import integrity, journal, parallel, seeding, shims
from .parallel import workers
from .patching import when_imported
from .probe import targets
from .probe.adapter import all_adapters
from .probe.recorder import recorder

if TYPE_CHECKING:
    from .sandbox import Sandbox

Json = Dict[str, Any]


def run_kernel(setup: Json, folder: Path) -> None:
    # Landlock binds one thread and its children, so it comes before any library starts a thread.
    job = _enter(folder, _plan_sandbox(setup))
    _serve(setup, job, _prepare(setup, forking=False))


def run_fork_server(setup: Json) -> None:
    from . import forkserver

    sandbox = _plan_sandbox(setup)
    versions = _prepare(setup, forking=True)
    forkserver.serve(
        lambda folder: _serve(setup, _enter(folder, sandbox), versions), Path(setup["scratch"])
    )


def _plan_sandbox(setup: Json) -> Sandbox | None:
    if not setup["sandbox"]:
        return None
    from .sandbox import Sandbox

    return Sandbox(setup["readable"], setup["private"], setup["landlock"])


def _prepare(setup: Json, *, forking: bool) -> dict[str, str]:
    """Do all that is the same for every notebook. Returns the libraries' versions."""
    gc.disable()  # Imports make many objects and little garbage.
    versions = {"python": platform.python_version()}
    if setup["speedups"]:
        from . import speedups

        speedups.before_imports()
    when_imported("matplotlib", _bridge_to_ipython)
    for adapter in all_adapters():
        versions.update(adapter.versions())
        for name in () if adapter.package in setup["unused"] else adapter.preload:
            # A missing or broken library shows as an error where the notebook imports it.
            with contextlib.suppress(Exception):
                importlib.import_module(name)
    if setup["speedups"]:
        speedups.install(forking=forking)
    from . import kernel  # noqa: F401

    shims.install()
    parallel.install()
    if setup["probe"]:
        targets.install(**setup["probe"])
    gc.freeze()  # The collector would otherwise touch, and so copy, every page of the fork server.
    gc.enable()
    return {**versions, "ipykernel": sys.modules["ipykernel"].__version__}


def _bridge_to_ipython(matplotlib: Any) -> None:
    """Let an old matplotlib, which a course may pin, work with the new IPython beside it."""
    from IPython.core import pylabtools

    if not hasattr(matplotlib.RcParams, "_get"):
        matplotlib.RcParams._get = dict.__getitem__
    if getattr(matplotlib, "__version_info__", ()) < (3, 9):
        vars(pylabtools).setdefault("backend2gui", {})


def _enter(folder: Path, sandbox: Sandbox | None) -> Json:
    """Move into a notebook's folder and confine the process to it. Returns the job's settings."""
    job: Json = json.loads((folder / "job.json").read_text(encoding="utf-8"))
    # Both records lie outside the notebook's reach, so deleting its files loses nothing.
    job["trace"] = (folder / "trace").open("ab")
    journal.start((folder / "journal").open("ab"))
    job["cores"] = os.open(folder / "cores", os.O_RDONLY | os.O_CREAT, 0o600)
    os.environ.update(job["variables"])
    os.chdir(job["work"])
    if sys.platform == "linux":
        from . import limits

        limits.restrain(job["file_bytes"])
    if sandbox:
        sandbox.apply(Path(job["home"]), Path(job["sockets"]))
    return job


def _serve(setup: Json, job: Json, versions: dict[str, str]) -> None:
    import tempfile

    from . import kernel

    tempfile.tempdir = os.environ["TMPDIR"]
    app = kernel.create(job["connection"])
    shims.enter(job)
    if setup["probe"]:
        recorder.start(job["trace"], job["trace_bytes"])
        integrity.start(recorder)
    seeding.seed()
    for name in setup["unused"]:
        when_imported(name, lambda _: journal.note(setup["late_import"]))
    if sys.platform == "linux":
        from . import limits

        limits.limit_memory(job["memory_bytes"])
        if setup["speedups"]:
            workers.allow(job["cores"])
    _announce({"ports": app.kernel._recorded_ports, "versions": versions})
    app.start()


def _announce(ready: Json) -> None:
    """Tell the grader that the sockets are bound, then let go of every pipe to it."""
    os.write(1, b"\nready " + json.dumps(ready).encode() + b"\n")
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(nowhere, descriptor)
    os.close(nowhere)
