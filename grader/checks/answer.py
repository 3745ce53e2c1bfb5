"""The `answer` check: a question with one right value."""

from __future__ import annotations

import base64
import contextlib
import hashlib
import json
import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Literal, Self

from pydantic import (
    Field,
    SerializationInfo,
    SerializerFunctionWrapHandler,
    model_serializer,
    model_validator,
)

from grader.assignment.rubric import Rubric
from grader.checks.base import Check, Context, DraftContext, Outcome, Proposal

if TYPE_CHECKING:
    from grader.checks.answers.lines import Outputs
    from grader.evidence.facts import Facts

MAX_ITEMS = 60
"""The most that a variable may hold and still be recorded."""

_HINT = (
    "Work it out in code under the question's heading, and show the result by itself. Then "
    "restart the kernel and run all cells."
)
_last_read: list[tuple[Facts, Outputs]] = []


class Answer(Check):
    """The notebook works out the right value, and shows it or leaves it in a variable."""

    check: Literal["answer"]
    value: Any = Field(
        None, description="A number, a text, a list, or a table: a mapping or a list of rows."
    )
    tolerance: float | None = Field(
        None, ge=0, description="How far off a number may be. Without it, half its last digit."
    )
    ordered: bool = Field(True, description="If false, a list may be in any order.")
    sealed: str | None = Field(None, description="Stands for `value` in a release.")

    position = 500
    equal_points = True

    def judge(self, context: Context) -> Outcome:
        from grader.checks.answers.questions import Question
        from grader.checks.answers.search import Search

        others = [each for each in context.rubric.criteria_of(Answer) if each.id != self.id]
        question = Question(self.id, self.title, [Question(o.id, o.title) for o in others])
        search = Search(_outputs_of(context.facts), question, self.tolerance, self.ordered)
        found = search.find(self._value())
        if found and found.sure:
            cell = found.line.cell
            return Outcome(1, f"Cell {cell} works out the right answer.", cells=[cell])
        if found:
            return Outcome(
                0,
                "We could not tell whether the notebook answers this question, so your "
                "instructor will look.",
                _HINT,
                [(search.last_shown or found.line).cell],
                review=True,
            )
        # A typed value gets the same words as a wrong one, or a guess could be confirmed.
        message = "The right answer was not seen among the values that this run worked out."
        causes = [error for error in context.facts.errors if error.follows is None]
        if causes:
            message += f" Cell {causes[0].cell} failed, which may be why."
        return Outcome(
            0,
            f"{message} A value that is typed in does not count.",
            _HINT,
            review=any(error.environment for error in causes),
        )

    def describe(self, rubric: Rubric) -> str:
        return "Work out the answer in code, and show it."

    def handout_note(self, rubric: Rubric) -> str:
        return (
            "Answer each question under its heading. Any variable name and any usual rounding "
            "will do, but a value that is typed in earns nothing."
        )

    @classmethod
    def draft(cls, solution: DraftContext) -> Iterator[Proposal]:
        from grader.checks.answers.drafting import solved_questions

        for question in solved_questions(solution.facts):
            try:
                is_small = _count_items(question.value, 2) <= MAX_ITEMS
            except ValueError:
                is_small = False
            if is_small and not question.is_plain:
                solution.notes.append(
                    f"`{question.id}` shows several values, and asks for {question.value!r:.70}. "
                    "Change its `value` if you mean another."
                )
            if is_small:
                comment = f"The value that the solution gives, from cell {question.cells[0]} on."
                yield Proposal(question.id, question.title, 5, {"value": question.value}, comment)

    def _value(self) -> Any:
        if self.sealed is None:
            return self.value
        with contextlib.suppress(ValueError):
            sealed = base64.b64decode(self.sealed)
            return json.loads(_scrambled(sealed[8:], sealed[:8]))
        raise ValueError("sealed: it is damaged; make the release again")

    @model_validator(mode="after")
    def _has_a_value(self) -> Self:
        if self.value is not None and self.sealed is not None:
            raise ValueError("give value or sealed, not both")
        if _count_items(self._value(), 2) > MAX_ITEMS:
            raise ValueError(f"value: it has more than {MAX_ITEMS} items; use a pytest test")
        return self

    @model_serializer(mode="wrap")
    def _sealed_in_a_release(self, dump: SerializerFunctionWrapHandler, info: SerializationInfo):  # type: ignore[no-untyped-def]
        entry = dump(self)
        if (info.context or {}).get("release") and self.sealed is None:
            del entry["value"]
            plain = json.dumps(self.value).encode()
            plain = plain.ljust(-(-len(plain) // 32) * 32)  # Its length says little.
            salt = hashlib.sha256(f"{self.id} {self.title}".encode()).digest()[:8]
            entry["sealed"] = base64.b64encode(salt + _scrambled(plain, salt)).decode()
        return entry


def _scrambled(content: bytes, salt: bytes) -> bytes:
    """Its own inverse. It keeps a value from being read, not from being worked back."""
    mask = hashlib.shake_256(salt).digest(len(content))
    return bytes(a ^ b for a, b in zip(content, mask, strict=True))


def _count_items(value: object, depth: int) -> int:
    if isinstance(value, list | dict) and value and depth:
        parts = value.values() if isinstance(value, dict) else value
        return sum(_count_items(part, depth - 1) for part in parts)
    is_number = isinstance(value, int | float) and abs(value) < 1e100 and math.isfinite(value)
    if is_number or (isinstance(value, str) and value.strip(" _")):
        return 1
    raise ValueError("value: give a number, a text, a list or a small table (quote a date)")


def _outputs_of(facts: Facts) -> Outputs:
    from grader.checks.answers.lines import Outputs

    for read, outputs in list(_last_read):
        if read is facts:
            return outputs
    outputs = Outputs(facts)
    _last_read[:] = [(facts, outputs)]
    return outputs
