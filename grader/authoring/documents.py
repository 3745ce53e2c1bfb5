"""The text of a new assignment: its rubric, its handout and its starter."""

import json
from pathlib import Path
from typing import Any

import jinja2
import nbformat
import yaml

from grader.assignment.dataset import Dataset
from grader.assignment.rubric import Rubric
from grader.authoring.drafting import Draft
from grader.authoring.schema import FILE_NAME
from grader.checks.base import Step, checks_of
from grader.definitions import TASKS
from grader.results.result import tidy


def rubric_text(draft: Draft) -> str:
    criteria = [
        {
            "comment": f"{_summary(criterion)}\n{draft.comments[criterion.id]}",
            "entry": criterion.model_dump(exclude_unset=True),
        }
        for criterion in draft.rubric.criteria
    ]
    return _render("rubric.yaml", rubric=draft.rubric, criteria=criteria, schema=FILE_NAME)


def handout_text(rubric: Rubric, dataset: Dataset) -> str:
    checks = checks_of(rubric)
    return _render(
        "handout.md",
        rubric=rubric,
        dataset=dataset,
        steps=_steps(rubric),
        criteria=[(check, check.describe(rubric)) for check in checks],
        # The notes on results come before those on the way to them.
        notes=dict.fromkeys(filter(None, (c.handout_note(rubric) for c in reversed(checks)))),
    )


def starter_text(rubric: Rubric) -> str:
    """The starter notebook. It is made from the rubric, so none of the solution slips in."""
    opening = "The handout (`README.md`) describes the data and lists the points."
    cells = [("markdown", f"# {rubric.title}\n\n{opening} Add as many cells as you like.")]
    for number, (heading, text) in enumerate(_steps(rubric).items(), 1):
        cells.append(("markdown", f"## {number}. {heading}\n\n{text}"))
        cells += [] if heading is Step.DISCUSS else [("code", "# Your code here")]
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


def _summary(check: object) -> str:
    return (type(check).__doc__ or "").strip().partition("\n")[0]


def _steps(rubric: Rubric) -> dict[Step, str]:
    steps: dict[Step, list[str]] = {heading: [] for heading in Step}
    steps[Step.LOAD] += [f"Read `{rubric.data.file}`."] if rubric.data else []
    for check in checks_of(rubric):
        if heading := check.handout_step(rubric):
            steps[heading].append(check.describe(rubric))
    return {heading: " ".join(parts) for heading, parts in steps.items() if parts}


def _yaml(value: object) -> str:
    """Any value on one line, quoted only where YAML needs it."""
    value = tidy(value) if isinstance(value, float) else value
    text = yaml.safe_dump([value], default_flow_style=True, allow_unicode=True, width=10**6)
    return json.dumps(value) if "\n" in text.strip() else text.strip()[1:-1]


def _render(name: str, rubric: Rubric, **values: Any) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(yaml=_yaml, points=tidy)
    return environment.get_template(f"{name}.jinja").render(
        values, rubric=rubric, task=TASKS[rubric.task]
    )
