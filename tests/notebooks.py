"""Small notebooks for tests, written as text."""

import json
import re
import textwrap
from pathlib import Path


def cells_of(text):
    """Split text at lines of `# %%` (code) and `# %% md` (Markdown) into (kind, source) pairs."""
    parts = re.split(r"^# %%( md)?\n", "# %%\n" + textwrap.dedent(text), flags=re.MULTILINE)
    pairs = zip(parts[1::2], parts[2::2], strict=True)
    return [("markdown" if md else "code", body.strip()) for md, body in pairs if body.strip()]


def write_notebook(path, text):
    cells = [
        {"cell_type": kind, "id": f"cell-{i}", "metadata": {}, "source": source}
        | ({"outputs": [], "execution_count": None} if kind == "code" else {})
        for i, (kind, source) in enumerate(cells_of(text))
    ]
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    notebook = {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 5}
    path.write_text(json.dumps(notebook), encoding="utf-8")
    return path
