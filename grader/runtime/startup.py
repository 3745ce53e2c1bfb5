"""The order in which a kernel is made. Forked and ordinary kernels take the same steps."""

from __future__ import annotations

import gc
import json
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import figures, journal, libraries, parameters, shims

if TYPE_CHECKING:
    from .sandbox import Sandbox

Settings = dict[str, Any]


def run_kernel(setup: Settings, folder: Path) -> None:
    # Landlock binds one thread and its children, so it comes before any library starts a thread.
    job = _enter(folder, _plan_sandbox(setup))
    _serve(setup, job, _prepare(setup, rehearse=False))


def run_parent(setup: Settings) -> None:
    from . import forkserver

    sandbox = _plan_sandbox(setup)
    versions = _prepare(setup, rehearse=True)
    forkserver.serve(
        lambda folder: _serve(setup, _enter(folder, sandbox), versions), Path(setup["scratch"])
    )


def _plan_sandbox(setup: Settings) -> Sandbox | None:
    if not setup["sandbox"]:
        return None
    from .sandbox import Sandbox

    return Sandbox(setup["readable"], setup["private"])


def _prepare(setup: Settings, *, rehearse: bool) -> dict[str, str]:
    """Do all that is the same for every notebook. Returns the libraries' versions."""
    gc.disable()  # Imports make many objects and little garbage.
    libraries.load()
    from . import kernel  # noqa: F401

    if rehearse:
        from . import rehearsal

        rehearsal.run()
    figures.install()
    parameters.install()
    shims.install()
    if setup["probe"]:
        from . import probe

        probe.install()
    versions = libraries.versions()
    gc.freeze()  # The collector would otherwise touch, and so copy, every page of the parent.
    gc.enable()
    return versions


def _enter(folder: Path, sandbox: Sandbox | None) -> Settings:
    """Move into a notebook's folder and shut the door. Returns the job's settings."""
    job: Settings = json.loads((folder / "job.json").read_text(encoding="utf-8"))
    # Both records lie outside the notebook's reach, so deleting its files loses nothing.
    job["trace"] = (folder / "trace").open("ab")
    journal.start((folder / "journal").open("ab"))
    os.environ.update(job["variables"])
    os.chdir(job["work"])
    if sys.platform == "linux":
        from . import limits

        limits.restrain(job["file_bytes"])
    if sandbox:
        sandbox.apply(Path(job["home"]), Path(job["sockets"]))
    return job


def _serve(setup: Settings, job: Settings, versions: dict[str, str]) -> None:
    import tempfile

    from . import kernel, seeding

    tempfile.tempdir = os.environ["TMPDIR"]
    app = kernel.create(job["connection"])
    shims.enter(job)
    if setup["probe"]:
        from . import probe

        probe.start(job["trace"], job["trace_bytes"])
        app.kernel.probe = probe
    seeding.seed()
    if sys.platform == "linux":
        from . import limits

        limits.limit_memory(job["memory_bytes"])
    _announce({"ports": app.kernel._recorded_ports, "versions": versions})
    app.start()


def _announce(ready: Settings) -> None:
    """Tell the grader that the sockets are bound, then let go of every pipe to it."""
    os.write(1, b"\nready " + json.dumps(ready).encode() + b"\n")
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(nowhere, descriptor)
    os.close(nowhere)
