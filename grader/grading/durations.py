"""How long a notebook is likely to run, from its earlier run, its saved timings or its code."""

import ast
import contextlib
import json
import math
import re
from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Any

from pydantic import PositiveFloat, TypeAdapter, ValidationError

from grader.intake.notebook import Notebook
from grader.results.atomic import read_if_there
from grader.results.folder import OutputFolder

# Rough seconds on a small table. Only the order that they give matters.
CELL_SECONDS, FIT_SECONDS, SLOW_FIT_SECONDS = 0.02, 0.01, 0.2
_SLOW_MODEL = r"(?:Forest|Boost|ExtraTrees|XGB|LGBM|MLP)\w+\("
_CALLS = [
    (re.compile(r"\.optimize\(|while True|epochs"), 10),
    (re.compile(r"pairplot\(|scatter_matrix\(|MLP\w+\(|TSNE\(|(?:learning|validation)_curve\("), 3),
    (re.compile(r"SearchCV\(|cross_val\w*\(|permutation_importance\("), 0.6),
    (re.compile(_SLOW_MODEL), SLOW_FIT_SECONDS),
    (re.compile(r"plot\(|\.show\(|heatmap\("), 0.06),
]
FOLDS, RANDOM_CANDIDATES = 5, 10
MAX_CODE = 200_000
_GRID = re.compile(r"\{[^{}]{1,2000}\}")
_FITS = re.compile(r"totalling (\d{1,9}) fits")
_WALL_TIME = re.compile(r"Wall time: (?:(\d{1,3})h )?(?:(\d{1,3})min )?(\d{1,3}(?:\.\d+)?) ?s")
# The start and end of a cell, as JupyterLab and nbclient, an extension, and papermill save them.
_STAMPS = [
    ("execution", "iopub.execute_input", "shell.execute_reply"),
    ("ExecuteTime", "start_time", "end_time"),
    ("papermill", "start_time", "end_time"),
]
_FILE = "seconds.json"


def measured(folder: OutputFolder) -> dict[str, float]:
    """By student, the seconds that their last run into this folder took."""
    try:
        saved = read_if_there(folder.private / _FILE) or b"{}"
        return TypeAdapter(dict[str, PositiveFloat]).validate_json(saved)
    except ValidationError:
        return {}


def keep(folder: OutputFolder, seconds: Mapping[str, float], students: Iterable[str]) -> None:
    """Add these runs' seconds, and forget all but these students."""
    known = measured(folder) | dict(seconds)
    kept = {student: known[student] for student in students if student in known}
    folder.write(folder.private / _FILE, json.dumps(kept))


def guess(notebook: Notebook, content: bytes) -> float:
    """The seconds that a notebook will take, by what it says itself. `content` is its file."""
    cells = [cell for cell in notebook.cells if cell.kind == "code"]
    code = "\n".join(cell.source for cell in cells)[:MAX_CODE]
    printed = "\n".join(str(output.get("text", "")) for cell in cells for output in cell.outputs)
    fits = sum(map(int, _FITS.findall(printed))) or _searched_fits(code)
    by_code = (
        CELL_SECONDS * (1 + len(cells))
        + sum(seconds * len(call.findall(code)) for call, seconds in _CALLS)
        + fits * (SLOW_FIT_SECONDS if re.search(_SLOW_MODEL, code) else FIT_SECONDS)
    )
    timed = sum(
        3600 * int(hours or 0) + 60 * int(minutes or 0) + float(seconds)
        for hours, minutes, seconds in _WALL_TIME.findall(printed)
    )
    return float(max(by_code, timed, _saved_seconds(content)))


def _searched_fits(code: str) -> int:
    """The number of fits that the grids written in the code ask for."""
    if "GridSearchCV(" not in code:
        drawn = map(int, re.findall(r"\bn_iter *= *(\d{1,6})", code))
        return FOLDS * (sum(drawn) or RANDOM_CANDIDATES) if "SearchCV(" in code else 0
    candidates = 0
    for written in _GRID.findall(code):
        with contextlib.suppress(SyntaxError, ValueError, MemoryError, RecursionError):
            grid = ast.parse(written.replace("\\", ""), mode="eval").body
            if isinstance(grid, ast.Dict):
                sizes = [len(each.elts) for each in grid.values if isinstance(each, ast.List)]
                candidates += min(math.prod(sizes), 10**6)
    return FOLDS * candidates


def _saved_seconds(content: bytes) -> float:
    total = 0.0
    with contextlib.suppress(ValueError, LookupError, TypeError, AttributeError):
        for cell in json.loads(content)["cells"]:
            total += _cell_seconds(cell.get("metadata", {}))
    return total if math.isfinite(total) else 0.0


def _cell_seconds(metadata: Any) -> float:
    for name, *ends in _STAMPS:
        with contextlib.suppress(ValueError, LookupError, TypeError):
            start, end = (datetime.fromisoformat(metadata[name][each]) for each in ends)
            return max((end - start).total_seconds(), 0)
    return float(metadata.get("executionInfo", {}).get("elapsed", 0)) / 1000  # Colab's.
