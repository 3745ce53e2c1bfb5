"""One result as GitHub-flavoured Markdown, in which a student's text stays text."""

import html
import re
from collections.abc import Iterable, Iterator, Mapping

from grader.reports import feedback
from grader.reports.text import count, figure, one_line
from grader.results.result import CriterionResult, Result

_SIGNS = {"passed": "✓", "partial": "◐", "failed": "✗", "review": "?", "waiting": "…"}
_MAX_LISTED = 10


def render_markdown(result: Result, first_lines: Mapping[int, str]) -> str:
    result = feedback.as_told(result)
    name = _text(result.notebook or result.student)
    if result.score is None:
        heading, advice = feedback.UNGRADED.get(result.status, ("No score", ""))
        blocks = [f"# {heading}", f"**{name}** has no score. {_text(result.message)}", advice]
    else:
        blocks = [
            f"# Score: {feedback.score_of(result.score, result.max_score)}",
            f"**{name}**, marked for {_text(result.assignment)}.",
            *(f"> {notice}" for notice in feedback.notices(result)),
            _section("Fix these first", _fixes(result, first_lines)),
            _section("Errors", _errors(result, first_lines)),
            _section("Criteria", _criteria(result, first_lines)),
            _section("Models", _models(result)),
        ]
    blocks.append(_section("Notes", (f"- Note: {_text(note)}" for note in result.notes[:50])))
    return "\n\n".join(filter(None, blocks)) + "\n"


def _section(heading: str, lines: Iterable[str]) -> str:
    body = "\n".join(lines)
    return body and f"## {heading}\n\n{body}"


def _fixes(result: Result, first_lines: Mapping[int, str]) -> Iterator[str]:
    for number, criterion in enumerate(feedback.to_fix(result)[:3], 1):
        gain = count(feedback.lost(criterion), "point")
        yield f"{number}. **{_text(criterion.title)}** ({gain}). {_advice(criterion, first_lines)}"


def _errors(result: Result, first_lines: Mapping[int, str]) -> Iterator[str]:
    groups = feedback.error_groups(result)
    for group in groups[:_MAX_LISTED]:
        cause = group.cause
        parts = [f"- In {_cell(cause.cell, first_lines)}: {_code(cause.message)}"]
        parts.append(_text(cause.explanation))
        if group.followers:
            parts.append(f"It led to {count(len(group.followers), 'more error')}.")
        yield " ".join(filter(None, parts))
    if len(groups) > _MAX_LISTED:
        yield f"- And {count(len(groups) - _MAX_LISTED, 'more error')}."


def _criteria(result: Result, first_lines: Mapping[int, str]) -> Iterator[str]:
    yield "| Criterion | Result | Points | What was seen |\n|---|---|--:|---|"
    for criterion in result.criteria:
        status = feedback.status_of(criterion)
        remarks = (f"Remark: {_text(remark)}" for remark in criterion.remarks)
        yield _row(
            _text(criterion.title) + (" (bonus)" if criterion.bonus else ""),
            f"{_SIGNS[status]} {feedback.STATUS_WORDS[status]}",
            feedback.score_of(criterion.points, criterion.max_points),
            " ".join([_advice(criterion, first_lines), *remarks]),
        )


def _models(result: Result) -> Iterator[str]:
    models = feedback.models_of(result)
    if not models.best:
        return
    metric = models.metrics[0]
    yield _row("Best of each kind", "Cell", _text(feedback.metric_name(metric)), "Par")
    yield "|---|--:|--:|--:|"
    for model in models.best:
        name = f"{_text(feedback.family_name(model.family))} ({_code(model.estimator)})"
        scores = (figure(model.scores[metric]), figure(model.par.get(metric)))
        yield _row(name, str(model.cell), *scores)
    yield f"\n{feedback.PAR_NOTICE}"


def _advice(criterion: CriterionResult, first_lines: Mapping[int, str]) -> str:
    parts = [_text(criterion.message)]
    if criterion.status != "passed" and criterion.lines:
        parts += [
            f"Cell {at.cell}, line {at.line}: {_code(at.code)}." for at in criterion.lines[:2]
        ]
    elif criterion.status != "passed" and criterion.cells:
        parts.append(f"See {', '.join(_cell(n, first_lines) for n in criterion.cells[:3])}.")
    if criterion.status != "passed" and criterion.hint:
        parts.append(f"**Try:** {_text(criterion.hint)}")
    parts.append(_text(feedback.override_notice(criterion)))
    return " ".join(filter(None, parts))


def _cell(number: int, first_lines: Mapping[int, str]) -> str:
    line = _code(first_lines.get(number, ""))
    return f"cell {number} ({line})" if line else f"cell {number}"


def _row(*cells: str) -> str:
    return "| " + " | ".join(cells) + " |"


def _text(text: str) -> str:
    """Text as Markdown in which backticks mark code, and nothing else has any meaning."""
    parts = re.split(r"`+([^`]*[^`\s][^`]*)`(?!`)", one_line(text))
    return "".join(_code(part) if i % 2 else _escaped(part) for i, part in enumerate(parts))


def _code(text: str) -> str:
    line = one_line(text, 400)
    # Whether a code span can hold these depends on the renderer and on being in a table.
    return _escaped(line) if re.search(r"[`|<]|\]\(", line) or not line else f"`{line}`"


def _escaped(text: str) -> str:
    text = re.sub(r"[\\`*_\[\]|~$]|:(?=\S)|(?<=www)\.", r"\\\g<0>", text, flags=re.IGNORECASE)
    text = html.escape(text, quote=False)
    return re.sub(r"[@#](?=\w)", r"\g<0>&#8203;", text)  # GitHub links mentions and numbers.
