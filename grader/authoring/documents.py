"""The text of a new assignment: its rubric, its handout and its starter."""

import json
from pathlib import Path
from typing import Any

import jinja2
import nbformat
import yaml

from grader.assignment.criteria import Criterion
from grader.assignment.dataset import Dataset
from grader.assignment.families import NEEDS_SCALING
from grader.assignment.rubric import Rubric
from grader.authoring.drafting import Draft
from grader.authoring.pipelines import NEEDS_SCALED_TARGET
from grader.authoring.schema import FILE_NAME
from grader.authoring.wording import asked
from grader.results.result import tidy

STEPS = {
    "Load the data": ("missing_values", "class_balance"),
    "Explore": ("exploration", "plots"),
    "Prepare": ("encoding", "split", "scaling", "leakage"),
    "Fit the models": ("model", "sweep", "elbow", "cluster_count"),
    "Evaluate": ("metrics",),
    "Discuss": ("discussion", "explanation"),
}


def rubric_text(draft: Draft) -> str:
    criteria = [
        {
            "comment": f"{type(criterion).__doc__}\n{draft.comments.get(criterion.id, '')}",
            "entry": criterion.model_dump(exclude_unset=True),
        }
        for criterion in draft.rubric.criteria
    ]
    return _render("rubric.yaml", rubric=draft.rubric, criteria=criteria, schema=FILE_NAME)


def handout_text(rubric: Rubric, dataset: Dataset) -> str:
    families = {getattr(criterion, "family", None) for criterion in rubric.criteria}
    return _render(
        "handout.md",
        rubric=rubric,
        dataset=dataset,
        steps=_steps(rubric),
        criteria=[(criterion, _asked(criterion, rubric)) for criterion in rubric.criteria],
        checks={criterion.check for criterion in rubric.criteria},
        scale_features=bool(families & set(NEEDS_SCALING)),
        scale_target=rubric.task == "regression" and bool(families & set(NEEDS_SCALED_TARGET)),
    )


def starter_text(rubric: Rubric) -> str:
    """Made from the rubric alone, so that nothing of the solution can slip in."""
    opening = "The handout (`README.md`) describes the data and lists the points."
    cells = [("markdown", f"# {rubric.title}\n\n{opening} Add as many cells as you like.")]
    for number, (heading, text) in enumerate(_steps(rubric).items(), 1):
        cells.append(("markdown", f"## {number}. {heading}\n\n{text}"))
        cells += [] if heading == "Discuss" else [("code", "# Your code here")]
    code: dict[str, Any] = {"outputs": [], "execution_count": None}
    notebook = {
        "cells": [
            {"cell_type": kind, "id": f"cell-{number}", "metadata": {}, "source": source}
            | (code if kind == "code" else {})
            for number, (kind, source) in enumerate(cells, 1)
        ],
        "metadata": {
            "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"}
        },
        "nbformat": nbformat.current_nbformat,
        "nbformat_minor": 5,
    }
    return json.dumps(notebook, indent=1, ensure_ascii=False) + "\n"


def _asked(criterion: Criterion, rubric: Rubric) -> str:
    return asked(criterion, clustering=rubric.task == "clustering")


def _steps(rubric: Rubric) -> dict[str, str]:
    steps: dict[str, list[str]] = {heading: [] for heading in STEPS}
    steps["Load the data"] += [f"Read `{rubric.data.file}`."] if rubric.data else []
    for criterion in rubric.criteria:
        heading = next((h for h, checks in STEPS.items() if criterion.check in checks), None)
        if heading:
            steps["Evaluate" if criterion.id == "pca" else heading].append(
                _asked(criterion, rubric)
            )
    return {heading: " ".join(parts) for heading, parts in steps.items() if parts}


def _yaml(value: object) -> str:
    """Any value on one line, quoted only where YAML needs it."""
    value = tidy(value) if isinstance(value, float) else value
    text = yaml.safe_dump([value], default_flow_style=True, allow_unicode=True, width=10**6)
    return json.dumps(value) if "\n" in text.strip() else text.strip()[1:-1]


def _render(name: str, **values: Any) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(yaml=_yaml, points=tidy)
    return environment.get_template(f"{name}.jinja").render(values)
