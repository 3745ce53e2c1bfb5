"""Notes the work that a notebook hands to other programs, where the probe cannot follow."""

from __future__ import annotations

import re

from ..calls import Call, Observation
from ..recorder import recorder

MAX_COMMAND, MAX_SHOWN = 4000, 100
_START = r"""(?:^|[\s;&|('"/\\])"""
_PYTHON = r"i?python[\d.]*(?:\.exe)?['\"]?"
# Modules that install, fetch or convert, and so fit no model.
_TOOLS = r"pip|uv|ensurepip|venv|ipykernel|nltk|spacy|textblob|grader|otter|jupyter|nbconvert"
RUNS_CODE = re.compile(
    "|".join(
        [
            rf"{_START}{_PYTHON}\s+(?:-[a-bd-ln-zA-Z]+\s+)*(?:[^-\s]|-\s|-m\s*(?!\s|(?:{_TOOLS})\b))",
            rf"{_START}{_PYTHON}\s+-c\s[\s\S]*(?:fit|train|predict)",
            rf"^(?:\S*/)?{_PYTHON}$",  # It reads its code from a pipe, as for `%%python`.
            rf"{_START}(?:papermill|Rscript|torchrun|jupyter[\s-]+(?:execute|run))\s",
            r"nbconvert\s.*--execute",
            r"""(?:^|[;&|'"\n])\s*(?:(?:ba)?sh\s+|\./)\S+\.(?:sh|py)\b""",
        ]
    )
)
# The folder of the Python that a command starts with. Its names may hold spaces.
_FOLDER_OF_PYTHON = re.compile(
    rf"""^["']?(?:\S*|(?:[A-Za-z]:)?[/\\][^;&|\n]*?)[/\\](?={_PYTHON}(?:\s|$))"""
)
# Where a command only mentions Python.
_MENTIONS = re.compile(r"\b(?:which|where|echo|grep|install|whereis|ls|show)\s[^;&|\n]*")


def note_command(command: object) -> None:
    """Flag a command that runs code of the notebook's own, such as `python train.py`."""
    words = command if isinstance(command, (list, tuple)) else [command]
    text = re.sub(r"^exec nice sh -c '(.*)'$", r"\1", " ".join(map(str, words)), flags=re.DOTALL)
    if RUNS_CODE.search(_MENTIONS.sub("", text[:MAX_COMMAND]).strip()):
        shown = _FOLDER_OF_PYTHON.sub("", text.strip())[:MAX_SHOWN]
        recorder.missed(f"`{shown}` ran as another program")


def command(call: Call) -> Observation:
    """The observer of `os.system`, and of what starts a `subprocess.Popen`'s program."""
    yield
    note_command(call.args[1] if len(call.args) > 1 else call.at(0))


def fresh_worker(call: Call) -> Observation:
    """The observer of starting a worker that is no fork, and so has no probe."""
    yield
    recorder.missed("a worker process was started afresh, not forked")
