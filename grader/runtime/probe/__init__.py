"""Records a notebook's calls to pandas, scikit-learn and the plotting libraries."""

from collections.abc import Callable
from typing import Any, BinaryIO


def install() -> Callable[[], None]:
    """Patch the libraries that are loaded, and the others when they are. Returns the undo."""
    return lambda: None


def start(stream: BinaryIO, max_bytes: int) -> None:
    """Begin to record, writing at most `max_bytes`."""


def begin_cell(number: int) -> None:
    """Attribute what follows to this cell."""


def end_cell(namespace: dict[str, Any]) -> None:
    """Record what the cell left in the notebook's variables."""
