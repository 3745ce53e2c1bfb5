"""IPython's shell, changed to record errors by line and never to wait for a person."""

# mypy: allow-untyped-calls
from __future__ import annotations

import ast
import contextlib
import errno
import mmap
import sys
import traceback
from collections.abc import Iterator
from types import FrameType
from typing import Any

from ipykernel.zmqshell import ZMQInteractiveShell
from IPython.core.error import UsageError

from . import journal, tracebacks
from .import_guards import guard_imports
from .probe.observers.programs import note_command
from .probe.vectors import watch_metric_functions
from .shims import commands

RESERVE_BYTES = 32 * 2**20


class Shell(ZMQInteractiveShell):
    payload_manager: Any
    banner = ""
    """IPython's has a tip, which each greeting would draw from the notebook's random numbers."""
    _source: tuple[str, ...] = ()
    _failed = False
    _line_offset = 0
    _reserve: mmap.mmap | None = None

    def begin_cell(self, source: str) -> None:
        self._source = tuple(source.split("\n"))
        self._failed = False

    def hold_reserve(self) -> None:
        """Set aside memory with which to report that the notebook has used all the rest."""
        self._reserve = mmap.mmap(-1, RESERVE_BYTES, access=mmap.ACCESS_COPY)

    # Line numbers stay those of the cell as the student wrote it.

    def transform_cell(self, raw_cell: str) -> str:
        blank_lines = raw_cell[: len(raw_cell) - len(raw_cell.lstrip())].count("\n")
        return "\n" * blank_lines + str(super().transform_cell(raw_cell))

    def transform_ast(self, node: Any) -> Any:
        node = super().transform_ast(node)
        if isinstance(node, ast.Module):
            node.body = guard_imports(node.body)
            watch_metric_functions(node.body)
        return ast.increment_lineno(node, self._line_offset) if self._line_offset else node

    def run_cell_magic(self, magic_name: str, line: str, cell: str) -> Any:
        if magic_name in ("bash", "sh"):
            note_command(cell)
        with self._counting_from(sys._getframe(1).f_lineno):
            return super().run_cell_magic(magic_name, line, cell)

    def run_line_magic(self, magic_name: str, line: str, _stack_depth: int = 1) -> Any:
        with self._counting_from(sys._getframe(_stack_depth).f_lineno - 1):
            return super().run_line_magic(magic_name, line, _stack_depth + 1)

    @contextlib.contextmanager
    def _counting_from(self, line: int) -> Iterator[None]:
        """A magic such as `%%time` compiles its code apart, from line 1."""
        outer, self._line_offset = self._line_offset, line
        try:
            yield
        finally:
            self._line_offset = outer

    # An error is recorded where it is shown and again where the cell ends, since a notebook can
    # replace the first and a magic can swallow the second.

    async def run_cell_async(self, *args: Any, **kwargs: Any) -> Any:
        result = await super().run_cell_async(*args, **kwargs)
        if result.error_before_exec is not None:
            self._report(result.error_before_exec)
        return result

    async def run_code(self, code_obj: Any, result: Any = None, **kwargs: Any) -> Any:
        tracebacks.cells[code_obj.co_filename] = (journal.cell, self._source)
        try:
            return await super().run_code(code_obj, result, **kwargs)
        finally:
            if result is not None and result.error_in_exec is not None:
                self._report(result.error_in_exec)

    def showtraceback(self, exc_tuple: Any = None, *args: Any, **kwargs: Any) -> None:
        error = exc_tuple[1] if exc_tuple else sys.exc_info()[1]
        if error is not None:
            self._report(error)

    def showsyntaxerror(self, *args: Any, **kwargs: Any) -> None:
        self.showtraceback()

    def showindentationerror(self) -> None:
        self.showtraceback()

    def show_usage_error(self, exc: UsageError) -> None:
        self._report(exc)

    def import_failed(self) -> None:
        error = sys.exc_info()[1]
        assert error is not None
        self._report(error, continued=True)

    def _format_exception_for_storage(self, *args: Any, **kwargs: Any) -> dict[str, Any]:
        return {}  # IPython's coloured traceback takes longer than most cells.

    def _report(self, error: BaseException, *, continued: bool = False) -> None:
        if isinstance(error, MemoryError):
            self._reserve = None
        if self._failed:
            return
        self._failed = not continued
        kind, name = "exception", type(error).__name__
        if name.endswith("IncompleteInputError"):  # Python 3.13's name for an unclosed bracket.
            name = "SyntaxError"
        if isinstance(error, MemoryError):
            kind, name = "memory", "MemoryError"
        elif isinstance(error, OSError) and error.errno == errno.EFBIG:
            kind = "limit"
        message = journal.message_of(error)
        line = self._line_of(error)
        in_library = tracebacks.in_library(error)
        journal.error(kind, name, message, line, continued=continued, in_library=in_library)
        shown = [*tracebacks.inner_lines(error), f"{name}: {message}"]
        if line and line <= len(self._source):
            shown.insert(0, f"Line {line}: {self._source[line - 1].strip()[:200]}")
        self.kernel.show_error(name, message, shown)

    def _line_of(self, error: BaseException) -> int | None:
        """The line of the cell's own statement, however deep in a function the error arose."""
        lines = [
            line for frame, line in traceback.walk_tb(error.__traceback__) if self._is_cell(frame)
        ]
        if lines:
            return lines[-1]
        return error.lineno if isinstance(error, SyntaxError) else None

    def _is_cell(self, frame: FrameType) -> bool:
        code = frame.f_code
        return (
            frame.f_globals is self.user_global_ns
            and code.co_name.startswith(("<module>", "<cell line"))
            and code.co_filename != "<string>"
        )

    # Nothing waits, opens or leaves.

    def ask_exit(self) -> None:
        """Only say so: the grader ends the kernel, at a moment that does not depend on timing."""
        self.payload_manager.write_payload({"source": "ask_exit"})

    def enable_gui(self, gui: Any = None) -> None:
        pass

    def enable_matplotlib(self, gui: Any = None) -> Any:
        return super().enable_matplotlib("inline")

    def system(self, cmd: str) -> None:
        self.user_ns["_exit_code"] = commands.run(self.var_expand(cmd, depth=1))

    def _tee(self, channel: str) -> Any:
        return contextlib.nullcontext()  # IPython would keep a copy of all that is printed.
