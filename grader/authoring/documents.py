"""The text of a new assignment: its rubric, its handout and its starter."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jinja2
import yaml

from grader.assignment.dataset import Dataset
from grader.assignment.rubric import Rubric
from grader.authoring.drafting import Draft
from grader.authoring.questions import questions_of, wording
from grader.authoring.schema import FILE_NAME
from grader.authoring.solution import Solution
from grader.checks.base import Step, checks_of
from grader.definitions import task_named
from grader.intake.notebook import notebook_json
from grader.results.result import tidy

_EMPTY_CELL = ("code", "# Your code here")


def rubric_text(draft: Draft) -> str:
    criteria = [
        {
            "comment": f"{_summary(criterion)}\n{draft.comments[criterion.id]}",
            "entry": criterion.model_dump(exclude_unset=True),
        }
        for criterion in draft.rubric.criteria
    ]
    return _render("rubric.yaml", rubric=draft.rubric, criteria=criteria, schema=FILE_NAME)


def handout_text(rubric: Rubric, dataset: Dataset | None) -> str:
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


def starter_text(rubric: Rubric, solution: Solution) -> str:
    """The starter notebook. Of the solution it has only questions and functions' signatures."""
    opening = "The handout (`README.md`) describes the work and lists the points."
    cells = [("markdown", f"# {rubric.title}\n\n{opening} Add as many cells as you like.")]
    for number, (heading, text) in enumerate(_steps(rubric).items(), 1):
        # With no task, numbers belong to the questions.
        cells.append(
            ("markdown", f"## {f'{number}. ' if _has_task(rubric) else ''}{heading}\n\n{text}")
        )
        cells += [] if heading is Step.DISCUSS else [_EMPTY_CELL]
    parts = [(each.cell, [("code", each.stub)]) for each in solution.functions]
    for question in questions_of(solution.facts):
        asked = [("markdown", wording(question, solution.facts.cells))]
        has_stub = any(each.cell in question.cells for each in solution.functions)
        parts.append((question.cells.start - 1, asked if has_stub else [*asked, _EMPTY_CELL]))
    parts.sort(key=lambda part: part[0])
    return notebook_text([*cells, *(cell for _, part in parts for cell in part)])


def notebook_text(cells: Sequence[tuple[str, str]]) -> str:
    """A notebook file with these cells, each a kind and a source."""
    return notebook_json({"cell_type": kind, "source": source} for kind, source in cells)


def _has_task(rubric: Rubric) -> bool:
    return "task" in rubric.model_fields_set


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
    value = int(value) if isinstance(value, float) and value.is_integer() else value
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
        values, rubric=rubric, task=task_named(rubric.task), has_task=_has_task(rubric)
    )
