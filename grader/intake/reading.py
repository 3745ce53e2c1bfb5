"""Reading a notebook, whichever editor saved it, or saying why that cannot be done.

Only what marking needs is taken, so ids, metadata and keys that the schema forbids do no harm.
"""

import json
import re
from typing import Any

from grader.intake import limits
from grader.intake.labels import labelled
from grader.intake.notebook import Cell, Notebook

_SAVE_AGAIN = "In Jupyter or Colab choose File > Download > .ipynb, and hand in that file."
_LOOKALIKES = [
    (
        r"\Aversion https://git-lfs",
        "is a Git LFS pointer, not the notebook itself. "
        "Run `git lfs pull`, or commit the notebook without LFS.",
    ),
    (r"\A%PDF", f"is a PDF, not a notebook. {_SAVE_AGAIN}"),
    (r"\APK\x03\x04", f"is a zip archive or an Office document, not a notebook. {_SAVE_AGAIN}"),
    (r"\A\{\\rtf", f"is a rich-text document, not a notebook. {_SAVE_AGAIN}"),
    (
        r"^<{7} ",
        "has merge-conflict markers (<<<<<<<) in it. "
        "Resolve the conflict, check that the notebook opens, and hand it in again.",
    ),
    (r"\A<[!?a-zA-Z]", f"is a web page (HTML), not a notebook. {_SAVE_AGAIN}"),
    (r"\A(?!\{)(?s:.*?)^(import|from) \w", f"is a Python script, not a notebook. {_SAVE_AGAIN}"),
]
_FORMAT_3_TYPES = {
    "text": "text/plain",
    "html": "text/html",
    "png": "image/png",
    "jpeg": "image/jpeg",
    "svg": "image/svg+xml",
    "latex": "text/latex",
}
_HALF_CHARACTER = re.compile("[\ud800-\udfff]")


class Unreadable(Exception):
    """A submission that cannot be graded. The message gives the cause and how to fix it."""


def read_notebook(content: bytes, name: str) -> Notebook:
    document = _parse(content, name)
    raw = _raw_cells(document)
    if raw is None:
        raise Unreadable(f"{name} is JSON but not a notebook: it has no cells. {_SAVE_AGAIN}")
    if len(raw) > limits.CELLS:
        raise Unreadable(f"{name} has {len(raw):,} cells; the limit is {limits.CELLS:,}.")
    cells = [labelled(_cell(cell, number, name), cell) for number, cell in enumerate(raw, 1)]
    if sum(len(cell.source) for cell in cells if cell.kind == "code") > limits.SOURCE_CHARACTERS:
        raise Unreadable(
            f"{name} has more code than the limit of {limits.SOURCE_CHARACTERS:,} characters. "
            "Read data from a file instead of pasting it into a cell."
        )
    return Notebook(name=_text(name), cells=cells, python=_python_version(document))


def _python_version(document: object) -> str:
    match document:
        case {"metadata": {"language_info": {"version": str(version)}}}:
            return _text(version[:40])
    return ""


def _parse(content: bytes, name: str) -> object:
    smaller = "Clear its outputs, save it and hand it in again."
    if len(content) > limits.NOTEBOOK_BYTES:
        limit = limits.NOTEBOOK_BYTES // limits.MB
        raise Unreadable(f"{name} is larger than the limit of {limit} MB. {smaller}")
    # Counted before parsing, because a parsed value takes many times the room of its text.
    if sum(map(content.count, (b",", b"[", b"{"))) > limits.NOTEBOOK_VALUES:
        raise Unreadable(
            f"{name} holds more than the limit of {limits.NOTEBOOK_VALUES:,} values. {smaller}"
        )
    too_deep = f"{name} is nested deeper than the limit of {limits.NOTEBOOK_DEPTH} levels."
    try:
        document = json.loads(content, strict=False)
    except RecursionError:
        raise Unreadable(f"{too_deep} {smaller}") from None
    except ValueError as error:
        raise Unreadable(f"{name} {_diagnose(content, error)}") from None
    level = [document]
    for _ in range(limits.NOTEBOOK_DEPTH):
        level = [
            child
            for parent in level
            if isinstance(parent, dict | list)
            for child in (parent.values() if isinstance(parent, dict) else parent)
            if isinstance(child, dict | list)
        ]
        if not level:
            return document
    raise Unreadable(f"{too_deep} {smaller}")


def _diagnose(content: bytes, error: ValueError) -> str:
    text = content.decode(json.detect_encoding(content), errors="replace").strip("\0 \t\r\n")
    if not text:
        return "is empty. Save the notebook, check that it opens, and hand it in again."
    for pattern, cause in _LOOKALIKES:
        if re.search(pattern, text, re.MULTILINE):
            return cause
    if not text.startswith("{"):
        return f"is not a notebook file. {_SAVE_AGAIN}"
    if isinstance(error, json.JSONDecodeError):
        at_end = len(error.doc[error.pos :].strip("\0 \t\r\n")) < len("false")
        if error.msg != "Extra data" and (at_end or error.msg.startswith("Unterminated")):
            return "is cut off: its end is missing. Save or download it again, and hand that in."
        return f"is damaged at line {error.lineno}: it is not valid JSON. {_SAVE_AGAIN}"
    if isinstance(error, UnicodeDecodeError):
        if error.end >= len(error.object):
            return "is cut off: its end is missing. Save or download it again, and hand that in."
        return f"is not in UTF-8; a text editor may have saved it. {_SAVE_AGAIN}"
    return f"is damaged: it is not valid JSON. {_SAVE_AGAIN}"


def _raw_cells(document: object) -> list[Any] | None:
    match document:
        case {"cells": list(cells)}:
            return cells
        case {"worksheets": list(sheets)}:  # formats 2 and 3
            found = [sheet.get("cells") for sheet in sheets if isinstance(sheet, dict)]
            return [cell for cells in found if isinstance(cells, list) for cell in cells]
    return None


def _cell(raw: object, number: int, name: str) -> Cell:
    if not isinstance(raw, dict):
        raise Unreadable(f"{name} is damaged: cell {number} is not a cell. {_SAVE_AGAIN}")
    source = _text(raw.get("source", raw.get("input"))).replace("\r\n", "\n")
    match raw.get("cell_type", "code"):
        case "code":
            saved = raw.get("outputs")
            outputs = [*filter(None, map(_output, saved if isinstance(saved, list) else []))]
            was_run = bool(raw.get("execution_count") or raw.get("prompt_number"))
            return Cell(number=number, kind="code", source=source, outputs=outputs, was_run=was_run)
        case "markdown" | "html":
            pictures = _attachments(raw.get("attachments"))
            return Cell(number=number, kind="markdown", source=source, attachments=pictures)
        case "heading":
            return Cell(number=number, kind="markdown", source=f"# {source}")
    return Cell(number=number, kind="raw", source=source)


def _attachments(raw: object) -> dict[str, str]:
    return {
        _text(name): f"data:{_text(kind)};base64,{''.join(_text(content).split())}"
        for name, forms in (raw.items() if isinstance(raw, dict) else ())
        for kind, content in (forms.items() if isinstance(forms, dict) else ())
        if kind.startswith("image/")
    }


def _output(raw: object) -> dict[str, Any] | None:
    if not isinstance(raw, dict):
        return None
    match kind := raw.get("output_type"):
        case "stream":
            stream = "stderr" if raw.get("name", raw.get("stream")) == "stderr" else "stdout"
            return {"output_type": "stream", "name": stream, "text": _text(raw.get("text"))}
        case "error" | "pyerr":
            lines = raw.get("traceback")
            return {
                "output_type": "error",
                "ename": _text(raw.get("ename")),
                "evalue": _text(raw.get("evalue")),
                "traceback": [_text(line) for line in lines] if isinstance(lines, list) else [],
            }
        case "display_data" | "execute_result" | "pyout":
            data = raw.get("data")
            if not isinstance(data, dict):
                data = {mime: raw[key] for key, mime in _FORMAT_3_TYPES.items() if key in raw}
            # JSON payloads (widgets, plotly) are large, and nothing reads the saved ones.
            texts = {_text(mime): _text(data[mime]) for mime in data if not mime.endswith("json")}
            output: dict[str, Any] = {"output_type": "display_data", "data": texts, "metadata": {}}
            if kind != "display_data":
                output |= {"output_type": "execute_result", "execution_count": None}
            return output
    return None


def _text(value: object) -> str:
    """Text that can be written as UTF-8, from a string or a list of lines."""
    if isinstance(value, list):
        value = "".join(line for line in value if isinstance(line, str))
    if not isinstance(value, str):
        return ""
    return value if value.isascii() else _HALF_CHARACTER.sub("\N{REPLACEMENT CHARACTER}", value)
