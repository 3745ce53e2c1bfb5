"""Keeps what a cell sends small at its source. The grader bounds it again on arrival."""

# mypy: allow-untyped-calls
from __future__ import annotations

import os
from typing import Any, ClassVar

from ipykernel.iostream import OutStream
from jupyter_client.session import Session

END_CHARS = 20_000
"""How much of each end of a cell's printing is kept."""
MAX_DISPLAYS = 1000
MAX_MESSAGE_BYTES = 4 * 2**20
DISPLAYS = {"display_data", "update_display_data", "clear_output", "comm_open", "comm_msg"}
BUSY = {"execution_state": "busy"}


class BoundedStream(OutStream):
    """Sends the start of what a cell prints as it comes, and holds back only the last of it."""

    _room = END_CHARS
    _tail = ""
    _skipped = 0
    _last_written: ClassVar[OutStream | None] = None

    def write(self, string: str) -> int:
        if not isinstance(string, str):
            raise TypeError(f"write() argument must be str, not {type(string).__name__}")
        if not self._is_master_process():  # A forked child must not touch the kernel's sockets.
            return len(string)
        taken = min(len(string), self._room)
        if taken:
            self._room -= taken
            self._send(string[:taken])
        if taken < len(string):
            self._skipped += len(string) - taken
            self._tail = (self._tail + string[max(taken, len(string) - END_CHARS) :])[-END_CHARS:]
        return len(string)

    def end_cell(self) -> None:
        if left_out := self._skipped - len(self._tail):
            self._send(f"\n[... {left_out:,} characters left out ...]\n")
        if self._tail:
            self._send(self._tail)
        self._room, self._tail, self._skipped = END_CHARS, "", 0

    def flush(self) -> None:
        if self._flush_pending and self._is_master_process():  # Each flush waits for a thread.
            super().flush()

    def fileno(self) -> int:
        return 1 if self.name == "stdout" else 2

    def close(self) -> None:
        """The kernel needs its streams, whatever the notebook does."""

    def _send(self, text: str) -> None:
        # Each stream has its own timer, which would decide their order.
        last, BoundedStream._last_written = BoundedStream._last_written, self
        if last is not None and last is not self:
            last.flush()
        super().write(text.encode(errors="replace").decode())


class BoundedSession(Session):
    """Drops displays past a cell's share, and shrinks any message that the grader would refuse."""

    displays = 0

    def send(self, stream: Any, msg_or_type: Any, *args: Any, **kwargs: Any) -> Any:
        kind = msg_or_type if isinstance(msg_or_type, str) else msg_or_type["header"]["msg_type"]
        if kind == "execute_input" or (kind == "status" and BUSY in args):
            return None  # Two of a cell's five messages, which only a front end reads.
        if kind == "status" and (kwargs.get("parent") or {}).get("msg_type") == "question_request":
            return None  # Its reply says all.
        if kind in DISPLAYS:
            self.displays += 1
            if self.displays > MAX_DISPLAYS or os.getpid() != self.pid:
                return None
            kwargs.pop("buffers", None)
        return super().send(stream, msg_or_type, *args, **kwargs)

    def serialize(self, msg: dict[str, Any], ident: Any = None) -> list[bytes]:
        parts = super().serialize(msg, ident)
        if len(parts[-1]) <= MAX_MESSAGE_BYTES:
            return parts
        kept = ("status", "execution_count", "comm_id")
        content = {key: msg["content"][key] for key in kept if key in msg["content"]}
        content.update(data={"text/plain": "[This output is too large to keep.]"}, metadata={})
        return super().serialize({**msg, "content": content}, ident)
