"""A cell's outputs as plain text."""

import html
import re
from collections.abc import Iterable, Mapping
from itertools import groupby
from typing import Any

from grader.intake.notebook import Cell

MAX_OUTPUT = 100_000
"""Characters that are read from each end of a cell's output."""

_TAG = re.compile(r"<style[^<>]*>[^<]*|<[^<>]*>")

Output = Mapping[str, Any]


def output_text(cell: Cell, *, stderr: bool = False) -> str:
    """What a cell printed or displayed. Warnings and logs come with `stderr`, tracebacks never."""
    outputs = (output for output in cell.outputs if stderr or output.get("name") != "stderr")
    text = "\n".join(_plain(output).removesuffix("\n") for output in joined_streams(outputs))
    return text if len(text) <= 2 * MAX_OUTPUT else f"{text[:MAX_OUTPUT]}\n{text[-MAX_OUTPUT:]}"


def joined_streams(outputs: Iterable[Output]) -> list[Output]:
    """The outputs with printed text in blocks, where the kernel sent it in pieces by timing."""
    joined: list[Output] = []
    for stream, group in groupby(outputs, _stream_name):
        if stream:
            text = "".join(str(output.get("text", "")) for output in group)
            joined.append({"output_type": "stream", "name": stream, "text": text})
        else:
            joined.extend(group)
    return joined


def _stream_name(output: Output) -> str | None:
    return str(output.get("name")) if output.get("output_type") == "stream" else None


def _plain(output: Output) -> str:
    data = output.get("data")
    if not isinstance(data, dict):
        return str(output.get("text", ""))
    text = str(data.get("text/markdown") or data.get("text/plain") or "")
    if text.startswith("<") and "text/latex" in data:
        return str(data["text/latex"]).replace("{,}", ",")
    if text.startswith("<") and "text/html" in data:  # A Styler, or HTML of the student's own.
        rows = str(data["text/html"])[:MAX_OUTPUT].replace("\n", " ").replace("</tr>", "\n")
        return html.unescape(_TAG.sub(" ", rows))
    return text
