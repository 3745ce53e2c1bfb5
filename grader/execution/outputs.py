"""A notebook's outputs in nbformat's shape, checked and bounded as they arrive."""

import json
from collections import defaultdict
from typing import Any

from grader.execution import bounds

MAX_PICTURE = 2 * bounds.MB
MAX_TEXT = 100_000
MAX_HTML = 300_000
OVERHEAD = 100
"""What an output costs besides its text, so that empty ones are bounded too."""
PICTURES = ("image/png", "image/jpeg", "image/gif", "image/svg+xml")
CHARTS = ("application/vnd.plotly.v1+json", "application/vnd.vegalite.v5+json")
"""Interactive charts, which are kept as JSON text."""
SHOWN = (*PICTURES, *CHARTS, "text/html", "text/markdown", "text/latex", "text/plain")
LEFT_OUT = "[More output is left out: this notebook shows too much to keep.]\n"
_MOST = dict.fromkeys((*PICTURES, *CHARTS), MAX_PICTURE) | {"text/html": MAX_HTML}

Output = dict[str, Any]


class Outputs:
    def __init__(self) -> None:
        self._cells: defaultdict[int, list[Output]] = defaultdict(list)
        # Apart, so that many pictures never crowd out a printed conclusion.
        self._room = {"text": bounds.TEXT_BYTES, "display": bounds.DISPLAY_BYTES}
        self._updatable: dict[str, Output] = {}
        self._clear_next: set[int] = set()

    def of(self, cell: int) -> list[Output]:
        return self._cells[cell]

    def add(self, cell: int, kind: str, content: dict[str, Any]) -> None:
        """Act on one message of the kernel's. Raises what indexing raises if it is malformed."""
        if kind == "stream":
            name, text = "stdout" if content["name"] == "stdout" else "stderr", content["text"]
            self._print(cell, name, _clean(text))
        elif kind == "error":
            name, value = _clean(content["ename"]), _clean(content["evalue"])
            lines = _clean("\n".join(content["traceback"]))
            if self._take("text", name + value + lines):
                error = {"ename": name, "evalue": value, "traceback": lines.split("\n")}
                self._append(cell, {"output_type": kind, **error})
        elif kind in ("display_data", "execute_result", "update_display_data"):
            self._display(cell, kind, content)
        elif kind == "clear_output" and content.get("wait"):
            self._clear_next.add(cell)
        elif kind == "clear_output":
            self._cells[cell].clear()

    def _print(self, cell: int, name: str, text: str) -> None:
        outputs = self._cells[cell]
        # Printing arrives in pieces that depend on timing. Joined, it is the same on every run.
        joins = outputs and outputs[-1].get("name") == name and cell not in self._clear_next
        if not self._take("text", text, overhead=0 if joins else OVERHEAD):
            self._leave_out(cell)
        elif joins:
            outputs[-1]["text"] += text
        else:
            self._append(cell, {"output_type": "stream", "name": name, "text": text})

    def _display(self, cell: int, kind: str, content: dict[str, Any]) -> None:
        data = self._shown(content["data"])
        handle = (content.get("transient") or {}).get("display_id")
        if not data:
            if content["data"].keys() & SHOWN:
                self._leave_out(cell)
        elif kind == "update_display_data":
            self._updatable[str(handle)]["data"] = data
        else:
            output: Output = {"output_type": kind, "data": data, "metadata": {}}
            if kind == "execute_result":
                output["execution_count"] = None
            if isinstance(handle, str) and len(handle) <= OVERHEAD:
                self._updatable[handle] = output
            self._append(cell, output)

    def _shown(self, data: dict[str, Any]) -> dict[str, str]:
        """The forms of one display that a report can show, and that there is room for."""
        kept = {}
        for kind in SHOWN:
            value = data.get(kind)
            if kind in CHARTS and isinstance(value, dict):
                value = json.dumps(value)
            if not isinstance(value, str):
                continue
            if kind == "text/plain" and len(value) > MAX_TEXT:
                end = MAX_TEXT // 4
                value = f"{value[:end]}\n[... left out ...]\n{value[-end:]}"
            most = _MOST.get(kind, MAX_TEXT)
            if len(value) <= most and self._take("display", value):
                kept[kind] = _clean(value)
        return kept

    def _leave_out(self, cell: int) -> None:
        outputs = self._cells[cell]
        if not (outputs and outputs[-1].get("text", "").endswith(LEFT_OUT)):
            outputs.append({"output_type": "stream", "name": "stderr", "text": LEFT_OUT})

    def _append(self, cell: int, output: Output) -> None:
        if cell in self._clear_next:
            self._clear_next.remove(cell)
            self._cells[cell].clear()
        self._cells[cell].append(output)

    def _take(self, budget: str, text: str, overhead: int = OVERHEAD) -> bool:
        size = len(text) + overhead
        if size > self._room[budget]:
            return False
        self._room[budget] -= size
        return True


def _clean(text: str) -> str:
    """The text without halves of surrogate pairs, which JSON can carry and no file can."""
    return text.encode(errors="replace").decode()
