"""nbclient, talking to a kernel that is not trusted: whatever arrives is checked and bounded."""

# mypy: allow-untyped-calls
import asyncio
import contextlib
import json
import logging
from queue import Empty
from typing import Any

import zmq.asyncio
from jupyter_client.asynchronous.client import AsyncKernelClient
from jupyter_client.channels import AsyncZMQSocketChannel
from jupyter_client.session import DELIM
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionComplete
from nbformat import NotebookNode, from_dict

from grader.execution import bounds
from grader.execution.outputs import Outputs
from grader.intake.notebook import Cell

QUEUED_MESSAGES = 8
ANSWER_PIECES = 8
"""As many as the largest answer needs."""
MALFORMED = (ValueError, LookupError, TypeError, AttributeError, AssertionError, RecursionError)

_log = logging.Logger(__name__, logging.CRITICAL)


class _Channel(AsyncZMQSocketChannel):
    async def get_msg(self, timeout: float | None = None) -> Any:  # type: ignore[override]
        while True:
            await asyncio.sleep(0)  # A flood of messages must not starve the watch on the limits.
            with contextlib.suppress(*MALFORMED):
                return await (self._recv() if timeout is None else super().get_msg(timeout))

    async def _recv(self, **kwargs: Any) -> Any:  # type: ignore[override]
        """Unpack a message. Its signature proves nothing, as the notebook has the key."""
        assert self.socket
        parts = await self.socket.recv_multipart(**kwargs)
        _, _, *packed = parts[parts.index(DELIM) :]
        header, parent, _, content = (
            {**json.loads(part.decode(errors="replace"))} for part in packed[:4]
        )
        kind = header["msg_type"]
        message = {"msg_type": kind, "header": header, "parent_header": parent, "content": content}
        return message | {"buffers": packed[4:]}


class Client(NotebookClient):
    def __init__(self, connection: dict[str, Any]) -> None:
        super().__init__(
            from_dict({"cells": [], "metadata": {}}),
            allow_errors=True,
            record_timing=False,
            skip_cells_with_tag="",
            iopub_timeout=120,
            on_cell_executed=self._keep_reply,
            log=_log,
        )
        self.reply: dict[str, Any] = {}
        self.answer = b""
        self.outputs = Outputs()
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

    async def ask(self, question: bytes, *, reseed: bool) -> None:
        """Put a test's question, and keep the answer unread: only pytest's process unpacks it."""
        await self.request("question_request", {"reseed": reseed}, question)

    async def request(self, kind: str, content: dict[str, Any], *buffers: bytes) -> None:
        session, shell = self._kernel.session, self._kernel.shell_channel
        request = session.msg(kind, content)
        session.send(shell.socket, request, buffers=list(buffers))
        while True:
            reply = await shell.get_msg()
            if reply["parent_header"].get("msg_id") == request["msg_id"]:
                self.answer = b"".join(reply["buffers"][:ANSWER_PIECES])
                return

    def close(self) -> None:
        self._context.destroy(linger=0)

    def process_message(self, msg: dict[str, Any], cell: NotebookNode, cell_index: int) -> None:
        """Keep an output. nbclient's own way has no bounds, and spends its time on a schema."""
        kind, content = msg["msg_type"], msg["content"]
        if kind == "status" and content.get("execution_state") == "idle":
            raise CellExecutionComplete
        with contextlib.suppress(*MALFORMED):
            self.outputs.add(cell_index, kind, content)

    def _keep_reply(self, execute_reply: dict[str, Any], **_: Any) -> None:
        self.reply = execute_reply["content"]

    async def _check_raise_for_error(self, *args: Any, **kwargs: Any) -> None:
        """Errors are in the journal."""

    async def _async_poll_kernel_alive(self) -> None:
        """The session watches the process itself, ten times as often."""
