"""Starts pytest, in the folder of its tests, with the grader on standard input and output."""

import contextlib
import faulthandler
import gc
import importlib
import io
import os
import sys
from typing import NoReturn

from grader.execution import bounds
from grader.execution.pytest_bridge.channel import Channel
from grader.execution.pytest_bridge.worker.shared import from_runtime, seeding

UNUSED_PLUGINS = "cacheprovider faulthandler stepwise junitxml pastebin doctest unraisableexception"


def main() -> NoReturn:
    channel = _take_pipes()
    setup = channel.receive()
    faulthandler.dump_traceback_later(setup["wall_seconds"], exit=True)
    gc.disable()
    for name in setup["preload"]:
        importlib.import_module(name)
    import pytest

    from grader.execution.pytest_bridge.worker.plugin import BridgePlugin

    gc.freeze()
    gc.enable()
    seeding.seed()
    if sys.platform == "linux":
        from_runtime("limits").limit_memory(bounds.PYTEST_BYTES)
    arguments = [
        *("-c", setup["config"], "--rootdir=.", "--confcutdir=."),
        *("-s", "--tb=native", "--continue-on-collection-errors"),
        # `return a == b` in place of `assert a == b` would pass everyone.
        *("-W", "error::pytest.PytestReturnNotNoneWarning"),
        *(part for name in UNUSED_PLUGINS.split() for part in ("-p", f"no:{name}")),
        *(f"./{file}" for file in setup["files"]),
    ]
    plugin = BridgePlugin(channel, setup["data"], fork=setup["fork"])
    with contextlib.redirect_stderr(io.StringIO()) as said:
        pytest.main(arguments, plugins=[plugin])
    # pytest returns only if it never got as far as its tests, as with a broken conftest.py.
    problems = plugin.problems or [said.getvalue().strip()[-2000:] or "pytest stopped early."]
    with contextlib.suppress(OSError):
        channel.send("collected", tests=[], problems=problems)
    os._exit(1)


def _take_pipes() -> Channel:
    """Keep the pipes from whatever a test prints or reads."""
    channel = Channel(os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb"))
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1):
        os.dup2(nowhere, descriptor)
    return channel
