"""The questions of a solution, and their wording for the starter."""

import re
from collections.abc import Sequence
from itertools import takewhile

from grader.checks.answers.drafting import SolvedQuestion, solved_questions
from grader.evidence.facts import Facts, RunCell

_ASKED = re.compile(r"^\W*(?:q(?:uestion)?|problem|exercise)\W*\d|\?", re.IGNORECASE)
_ANSWERED = re.compile(r"\b(?:answer|ans|solution|result)\b[*_ ]*(?:[:=]|is\b|$)", re.IGNORECASE)


def questions_of(facts: Facts) -> list[SolvedQuestion]:
    """The questions. Beside models, a heading such as "2. Fit" is only a step."""
    has_models = bool(facts.evaluated())
    return [q for q in solved_questions(facts) if not has_models or _ASKED.search(q.title)]


def wording(question: SolvedQuestion, cells: Sequence[RunCell]) -> str:
    """The question's Markdown up to its first code or "Answer:". What follows may give it away."""
    part = [cell for cell in cells if cell.number in question.cells]
    if part[0].kind == "code":
        return f"## {question.title}"
    first_code = next((at for at, cell in enumerate(part) if cell.kind == "code"), 1)
    lines = "\n\n".join(cell.source for cell in part[:first_code]).splitlines()
    # The heading's cell may begin with the answer to the question before.
    title = _letters(question.title)[:40]
    starts = (at for at, line in enumerate(lines) if _letters(line)[:40] and _opens(line, title))
    start = next(starts, None)
    if start is None:
        return f"## {question.title}"
    asked = takewhile(lambda line: not _ANSWERED.match(line.lstrip("#*_> ")), lines[start + 1 :])
    return "\n".join([lines[start], *asked]).strip()


def _opens(line: str, title: str) -> bool:
    return title.startswith(_letters(line)[:40])


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text)
