"""The labels that nbgrader and otter-grader put in a cell's metadata."""

from typing import Any

from grader.intake.notebook import Cell

IGNORED = "otter_ignore"
"""The label of a cell that is not to be run."""


def labelled(cell: Cell, raw: Any) -> Cell:
    """A cell with the labels in its JSON."""
    metadata = mapping(raw.get("metadata"))
    nbgrader, otter = mapping(metadata.get("nbgrader")), mapping(metadata.get("otter"))
    labels = [nbgrader.get("grade_id"), *_items(otter.get("tests"))]
    if otter.get("ignore") or IGNORED in _items(metadata.get("tags")):
        labels.append(IGNORED)
    kept = tuple(label for label in labels if isinstance(label, str) and label.isprintable())
    if not kept:
        return cell
    locked = (nbgrader.get("locked") or nbgrader.get("grade")) and not nbgrader.get("solution")
    return cell.model_copy(update={"labels": kept[:200], "locked": bool(locked)})


def mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _items(value: object) -> list[Any]:
    return value if isinstance(value, list) else []
