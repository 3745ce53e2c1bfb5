"""nbclient, talking to a kernel that is not trusted: whatever arrives is checked and bounded."""

import asyncio
import contextlib
import json
import logging
from queue import Empty
from typing import Any

import zmq.asyncio
from jupyter_client.asynchronous.client import AsyncKernelClient
from jupyter_client.channels import AsyncZMQSocketChannel
from nbclient import NotebookClient
from nbclient.client import CellExecutionComplete
from nbformat import NotebookNode, ValidationError, from_dict

from grader.execution import bounds
from grader.intake.notebook import Cell

QUEUED_MESSAGES = 8
MAX_PICTURE = 2 * bounds.MB
MAX_TEXT = 100_000
OUTPUT_OVERHEAD = 100
PICTURES = ("image/png", "image/jpeg", "image/gif", "image/svg+xml")
SHOWN = (*PICTURES, "text/html", "text/markdown", "text/latex", "text/plain")
LEFT_OUT = "[More output is left out: this notebook shows too much to keep.]\n"
MALFORMED = (ValueError, LookupError, TypeError, AttributeError, AssertionError, RecursionError)

_log = logging.Logger(__name__)
_log.addHandler(logging.NullHandler())


class _Channel(AsyncZMQSocketChannel):
    async def get_msg(self, timeout: float | None = None) -> dict[str, Any]:
        while True:
            await asyncio.sleep(0)  # A flood of messages must not starve the watch on the limits.
            with contextlib.suppress(*MALFORMED):
                return await super().get_msg(timeout)


class Client(NotebookClient):
    def __init__(self, connection: dict[str, Any]) -> None:
        super().__init__(
            from_dict({"cells": [], "metadata": {}}),
            allow_errors=True,
            record_timing=False,
            store_widget_state=False,
            skip_cells_with_tag="",
            iopub_timeout=120,
            on_cell_executed=self._keep_reply,
            log=_log,
        )
        self.comm_open_handlers = {}  # With no widget to catch it, output stays in its cell.
        self.reply: dict[str, Any] = {}
        self._room = {"text": bounds.TEXT_BYTES, "display": bounds.DISPLAY_BYTES}
        self._context = zmq.asyncio.Context()
        self._context.setsockopt(zmq.MAXMSGSIZE, bounds.MESSAGE_BYTES)
        self._context.setsockopt(zmq.RCVHWM, QUEUED_MESSAGES)
        self.kc = self._kernel = AsyncKernelClient(
            context=self._context,
            shell_channel_class=_Channel,
            iopub_channel_class=_Channel,
            log=_log,
        )
        self._kernel.load_connection_info(connection)  # type: ignore[arg-type]
        self._kernel.allow_stdin = False

    async def greet(self) -> None:
        """Return once output gets through: until then, what the kernel publishes is lost."""
        shell, iopub = self._kernel.shell_channel, self._kernel.iopub_channel
        while True:
            self._kernel.kernel_info()
            await shell.get_msg()
            with contextlib.suppress(Empty):
                await iopub.get_msg(timeout=0.02)
                return

    def add_cells(self, cells: list[Cell]) -> None:
        self.nb.cells = [
            from_dict(
                {"cell_type": cell.kind, "source": cell.source, "metadata": {}, "outputs": []}
            )
            for cell in cells
        ]

    async def run_cell(self, index: int, number: int) -> None:
        self._kernel.session.metadata = {"cell": number}
        self.reply = {}
        await self.async_execute_cell(self.nb.cells[index], index)

    def outputs(self, index: int) -> list[dict[str, Any]]:
        plain: list[dict[str, Any]] = json.loads(json.dumps(self.nb.cells[index].outputs))
        return plain

    def close(self) -> None:
        self._context.destroy(linger=0)

    def process_message(self, msg: dict[str, Any], cell: NotebookNode, cell_index: int) -> None:
        try:
            kind, content = msg["msg_type"], msg["content"]
            if kind in ("display_data", "update_display_data", "execute_result"):
                content.update(data=self._shown(content["data"]), metadata={})
            elif kind in ("stream", "error") and not self._take("text", json.dumps(content)):
                msg.update(msg_type="stream", content={"name": "stderr", "text": LEFT_OUT})
                msg["header"]["msg_type"] = "stream"
            super().process_message(msg, cell, cell_index)
            _join_last(cell.outputs)
        except CellExecutionComplete:
            raise
        except (*MALFORMED, ValidationError):
            pass

    def _shown(self, data: dict[str, Any]) -> dict[str, str]:
        """The forms of one display that a report can show, and that there is room for."""
        kept = {}
        for kind in SHOWN:
            value = data.get(kind)
            if not isinstance(value, str):
                continue
            if kind == "text/plain" and len(value) > MAX_TEXT:
                end = MAX_TEXT // 4
                value = f"{value[:end]}\n[... left out ...]\n{value[-end:]}"
            most = MAX_PICTURE if kind in PICTURES else MAX_TEXT
            if len(value) <= most and self._take("display", value):
                kept[kind] = value
        return kept or {"text/plain": LEFT_OUT}

    def _take(self, budget: str, text: str) -> bool:
        size = len(text) + OUTPUT_OVERHEAD
        if size > self._room[budget]:
            return False
        self._room[budget] -= size
        return True

    def _keep_reply(self, execute_reply: dict[str, Any], **_: Any) -> None:
        self.reply = execute_reply["content"]

    async def _async_poll_kernel_alive(self) -> None:
        """The session watches the process itself, ten times as often."""


def _join_last(outputs: list[NotebookNode]) -> None:
    """Printing arrives in pieces that depend on timing. Joined, it is the same on every run."""
    if len(outputs) < 2:
        return
    before, last = outputs[-2:]
    if before == last and LEFT_OUT in (last.get("text"), last.get("data", {}).get("text/plain")):
        outputs.pop()
    elif before.output_type == last.output_type == "stream" and before.name == last.name:
        text = outputs.pop().text
        if not (text == LEFT_OUT and before.text.endswith(LEFT_OUT)):
            before.text += text
