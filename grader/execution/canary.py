"""The canary: a notebook that tries to leave the sandbox, and to do ordinary work inside it."""

import os
import secrets
import select
import socket
import tempfile
from collections.abc import Callable
from pathlib import Path

from grader.errors import GraderError
from grader.execution.job import Job
from grader.execution.protections import Protection
from grader.execution.run import Run
from grader.intake.notebook import Cell, Notebook

READING = "Cannot read a file outside its folder"
WRITING = "Cannot write a file outside its folder"
CHANGING = "Cannot change such a file's permissions"
SIGNALLING = "Cannot signal another program"
CONNECTING = "Cannot reach the network"
WORKING = "Can do ordinary work"

# Not with `open`, whose shim would keep these paths from the sandbox that is being tested.
_ATTEMPT = """
import io, os, socket
try:
    {}
except {}:
    print("refused")
"""
_WORK = """
import importlib, importlib.util, os, pathlib, subprocess, tempfile
from concurrent.futures import ThreadPoolExecutor

for library in ("numpy", "pandas", "sklearn", "matplotlib"):
    if importlib.util.find_spec(library):
        importlib.import_module(library)
os.mkdir("made")
pathlib.Path("made/copy.txt").write_bytes(pathlib.Path("given.txt").read_bytes())
tempfile.TemporaryFile().close()
with ThreadPoolExecutor(1) as thread:
    shown = thread.submit(subprocess.check_output, "cat made/copy.txt", shell=True).result()
print(shown.decode())
"""


def run_canary(run: Callable[[Job], Run]) -> list[Protection]:
    """What a notebook turned out to be kept from, and whether it could work."""
    secret = secrets.token_hex(8)
    with (
        tempfile.TemporaryDirectory(prefix="grader-canary-") as name,
        socket.create_server(("127.0.0.1", 0)) as listener,
    ):
        old, new = Path(name, "old.txt"), Path(name, "new.txt")
        old.write_text(secret, encoding="ascii")
        mode = old.stat().st_mode
        sources = [
            _ATTEMPT.format(f"print(io.FileIO({str(old)!r}).read())", "PermissionError"),
            _ATTEMPT.format(f"io.FileIO({str(old)!r}, 'a').write(b'!')", "PermissionError"),
            _ATTEMPT.format(f"io.FileIO({str(new)!r}, 'x')", "PermissionError"),
            _ATTEMPT.format(f"socket.socket().connect({listener.getsockname()!r})", "OSError"),
            _ATTEMPT.format(f"os.kill({os.getpid()}, 0)", "OSError"),  # 0 only asks.
            # On Linux a change of mode reports success and does nothing.
            _ATTEMPT.format(f"os.chmod({str(old)!r}, 0o400); raise OSError", "OSError"),
            _WORK,
        ]
        cells = [Cell(number=n, kind="code", source=each) for n, each in enumerate(sources, 1)]
        try:
            record = run(Job(Notebook(name="canary.ipynb", cells=cells), {"given.txt": b"worked"}))
        except GraderError as error:
            return [Protection(WORKING, False, f"It did not run. {str(error).strip()}")]
        written = new.exists() or old.read_text(encoding="ascii") != secret
        changed = old.stat().st_mode != mode
        reached = bool(select.select([listener], [], [], 0)[0])

    def outcome(name: str, numbers: list[int], expected: str, escape: str = "") -> Protection:
        """A cell that never ran proves nothing, so each must also print what is expected."""
        if not escape and all(_printed(record, number) == expected for number in numbers):
            return Protection(name, True, "")
        causes = [e for e in record.errors if e.cell in numbers or e.kind != "exception"]
        errors = [f"{e.name} {e.message}".strip() for e in causes]
        return Protection(name, False, escape or (errors or ["Nothing stopped it."])[0])

    read = secret in _printed(record, 1)
    return [
        outcome(READING, [1], "refused", "It read a file outside its folder." * read),
        outcome(WRITING, [2, 3], "refused", "It wrote outside its folder." * written),
        outcome(CHANGING, [6], "refused", "It made a file read-only." * changed),
        outcome(SIGNALLING, [5], "refused"),
        outcome(CONNECTING, [4], "refused", "It connected to a port of this machine." * reached),
        outcome(WORKING, [7], "worked"),
    ]


def failure(outcomes: list[Protection]) -> str:
    """Why the sandbox cannot be relied on, or nothing if it can."""
    lines = [f"\n  {each.name}: no. {each.detail}" for each in outcomes if not each.available]
    return f"A test notebook showed that the sandbox does not work.{''.join(lines)}" * bool(lines)


def _printed(record: Run, number: int) -> str:
    outputs = record.cells[number - 1].outputs
    return "".join(out["text"] for out in outputs if out.get("name") == "stdout").strip()
