"""Which cell each running notebook is in. Sessions note it, and views ask from any thread."""

import contextlib
import threading
import time
from collections.abc import Iterator, Sequence
from contextvars import ContextVar
from dataclasses import dataclass

LONG_SECONDS = 2
"""A notebook that has run for this long is worth showing."""


@dataclass(frozen=True)
class RunningCell:
    """A cell that is running now."""

    name: str
    """Whose notebook it is, in a batch."""
    number: int
    cells: int
    """How many the notebook has."""
    began: float
    notebook_began: float

    def __str__(self) -> str:
        minutes, seconds = divmod(int(time.monotonic() - self.began), 60)
        spent = f"{minutes} min {seconds} s" if minutes else f"{seconds} s"
        place = f"cell {self.number} of {self.cells}, for {spent}"
        return f"{self.name}: {place}" if self.name else f"Running {place}"


_notebook: ContextVar[tuple[str, float] | None] = ContextVar("notebook", default=None)
_numbering: ContextVar[tuple[Sequence[int], int] | None] = ContextVar("numbering", default=None)
_running: dict[int, RunningCell] = {}


@contextlib.contextmanager
def notebook(name: str = "") -> Iterator[None]:
    """Show the cells that this thread runs during the block, under this name."""
    token = _notebook.set((name, time.monotonic()))
    try:
        yield
    finally:
        _notebook.reset(token)


@contextlib.contextmanager
def numbered(numbers: Sequence[int], cells: int) -> Iterator[None]:
    """The block runs only these cells of a notebook, numbered from 1. Show their own numbers."""
    token = _numbering.set((numbers, cells))
    try:
        yield
    finally:
        _numbering.reset(token)


@contextlib.contextmanager
def cell(number: int, cells: int) -> Iterator[None]:
    """Note that this thread runs this cell during the block."""
    thread = threading.get_ident()
    if (shown := _numbering.get()) and number <= len(shown[0]):
        number, cells = shown[0][number - 1], shown[1]
    if current := _notebook.get():
        _running[thread] = RunningCell(current[0], number, cells, time.monotonic(), current[1])
    try:
        yield
    finally:
        _running.pop(thread, None)


def long_running() -> list[RunningCell]:
    """The present cell of each notebook that has run for long, the longest first."""
    before = time.monotonic() - LONG_SECONDS
    found = [each for each in _running.copy().values() if each.notebook_began <= before]
    return sorted(found, key=lambda each: each.notebook_began)
