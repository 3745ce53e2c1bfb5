"""Shell commands: those that install, download or call the grader are skipped; others run."""

from __future__ import annotations

import io
import os
import re
import shlex
import shutil
import subprocess
import sys
import threading
from typing import Any

from .. import journal
from ..patching import Function, replace

INSTALLERS = ("pip", "conda", "mamba", "micromamba", "uv")
COMMAND_START = r"(?:^|[;&|\n])\s*(?:sudo\s+)?(?:\S*[/\\])?"
INSTALL = re.compile(
    COMMAND_START + r"(?:(?:\S+\s+-m|uv)\s+)?(?:pip[\d.]*|conda|mamba|micromamba|apt|apt-get|brew)"
    r"(?:\.exe)?\s+(?:-\S+\s+)*(?:install|uninstall|update|upgrade)\b"
)
DOWNLOAD = re.compile(
    COMMAND_START + r"(?:(?:wget|curl|gdown|kaggle|git\s+clone)\s"
    r"|(?:\S+\s+-m\s+)?(?:spacy\s+download|nltk\.downloader|textblob\.download_corpora)\b)"
)
DOT = re.compile(COMMAND_START + r"dot\s")
SELF_CHECK = re.compile(COMMAND_START + r"(?:\S+\s+-m\s+)?grader(?:\.exe)?\s+check\b")
MAX_COMMAND = 1000
LINGER_SECONDS = 2


def install() -> None:
    replace(subprocess.Popen, "__init__", _popen)
    replace(os, "system", lambda original, command: 0 if _skip(command) else original(command))


def replace_installers(shell: Any) -> None:
    for name in INSTALLERS:
        shell.register_magic_function(
            lambda line, name=name: _note_install(f"%{name} {line}"), magic_name=name
        )


def run(command: str) -> int:
    """Run `!command`. IPython would use a terminal, which the sandbox lacks, and poll it."""
    if command.rstrip().endswith("&"):
        raise OSError("Background processes not supported.")
    if _skip(command):
        return 0
    if sys.platform == "linux":  # As for any child: see `limits.restrain`.
        command = f"exec nice sh -c {shlex.quote(command)}"
    process = subprocess.Popen(
        command, shell=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    )
    echo = threading.Thread(target=_echo, args=(process.stdout, sys.stdout), daemon=True)
    echo.start()
    try:
        return process.wait()
    finally:
        process.kill()
        echo.join(LINGER_SECONDS)  # A process that it left running may hold the pipe open.


def _echo(pipe: Any, stream: Any) -> None:
    with io.TextIOWrapper(pipe, encoding="utf-8", errors="replace") as text:
        while chunk := text.readline(2**16):
            stream.write(chunk)


def _popen(original: Function, process: Any, args: Any, *rest: Any, **kwargs: Any) -> None:
    command = " ".join(map(str, args)) if isinstance(args, (list, tuple)) else args
    if _skip(command):
        args, kwargs["shell"] = "exit 0", True
    original(process, args, *rest, **kwargs)


def _skip(command: Any) -> bool:
    # Python's own path may hold spaces, and differs between machines.
    command = str(command).replace(sys.executable, "python")[:MAX_COMMAND]
    if INSTALL.search(command):
        _note_install(command)
    elif DOWNLOAD.search(command):
        journal.note(f"`{command}` was skipped: a notebook downloads nothing while it is graded.")
    elif not (SELF_CHECK.search(command) or (DOT.search(command) and lacks_graphviz())):
        return False
    return True


def lacks_graphviz() -> bool:
    """Whether a diagram must be left blank. No mark depends on one, so that is only noted."""
    if shutil.which("dot"):
        return False
    journal.note("Graphviz is not installed here, so its diagram is blank.")
    return True


def _note_install(command: str) -> None:
    journal.note(f"`{command}` was skipped: notebooks run with the course's packages.")
