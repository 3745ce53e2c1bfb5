"""The `predictions` check: a file that the notebook writes, scored against hidden answers."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Literal, Self

from pydantic import Field

from grader.assignment.criteria import InstructorFile, ScoreMetricName
from grader.assignment.rubric import FileName, Rubric
from grader.assignment.table import heading_key
from grader.checks.base import SUPERVISED, Check, Context, Outcome, Step
from grader.definitions import METRICS
from grader.errors import InputError
from grader.execution import bounds

if TYPE_CHECKING:
    from grader.assignment.dataset import Dataset
    from grader.evidence.facts import Facts

NEARLY_PERFECT = 0.98
"""After a held-out accuracy or R² this high, getting every hidden row right is no surprise."""
_HINT = (
    "Prepare the new rows exactly as you did the training rows, keep each prediction with its own "
    "row, and undo any change of the target's scale. Then improve the model on held-out rows."
)


class PredictionsFile(Check):
    """The notebook writes its predictions to a file, and they score well on hidden answers."""

    check: Literal["predictions"]
    file: FileName = Field(description="The CSV file that the notebook must write.")
    key: str = Field(min_length=1, description="The column that says which row is which.")
    metric: ScoreMetricName
    answers: InstructorFile | None = Field(
        description="The key and the true target, from the rubric's folder. With null, as in a "
        "release, only the file's shape is checked."
    )
    at_least: float | None = Field(None, description="The lowest score that earns the points.")
    at_most: float | None = Field(None, description="The largest error that earns the points.")

    tasks = SUPERVISED
    position, step = 135, Step.EVALUATE
    about_real_data = True

    def problems(self, rubric: Rubric) -> Iterator[str]:
        needed, other = "at_least", "at_most"
        if not METRICS[self.metric].higher_is_better:
            needed, other = other, needed
        if getattr(self, needed) is None or getattr(self, other) is not None:
            yield f"{needed}: {self.metric} needs it, and no {other}"
        if rubric.data and heading_key(self.key) == heading_key(rubric.data.target or ""):
            yield "key: this is the target; name the column that identifies a row"

    def needed_files(self) -> Sequence[str]:
        return [self.answers] if self.answers else []

    def written_files(self) -> Sequence[str]:
        return [self.file]

    def for_students(self) -> Self:
        return self.model_copy(update={"answers": None})

    def check_files(self, files: Mapping[str, bytes], dataset: Dataset | None) -> None:
        from grader.assignment.hidden_answers import check_answers

        if self.answers and dataset:
            is_number = "regression" in METRICS[self.metric].tasks
            check_answers(files[self.answers], self.answers, self.key, dataset, is_number)

    def judge(self, context: Context) -> Outcome:
        facts, wanted = context.facts, self.file.lower()
        hint = f"Write {self.file} {self._shape(context.rubric)}, under a header."
        if wanted in facts.written.files:
            try:
                return self._judge_file(wanted, context)
            except InputError as error:
                return Outcome(0, f"{error} So it cannot be scored.", hint, _cells(facts, wanted))
        # The latest table of the right shape stands in, whatever it scores.
        asked_for = set(map(str.lower, context.rubric.written_files))
        for name in (name for name in facts.written.files if name not in asked_for):
            with suppress(InputError):
                outcome = self._judge_file(name, context)
                remark = f"Your file is called {name}. Call it {self.file}, as the handout asks."
                return replace(outcome, remarks=[remark])
        cells = _cells(facts, wanted)
        failed = [error.cell for error in facts.errors if error.cell in cells]
        cause = f"Cell {failed[0]} failed." if failed else "A copy that you hand in does not count."
        return Outcome(0, f"This run did not write {self.file}. {cause}", hint, cells)

    def describe(self, rubric: Rubric) -> str:
        return (
            f"Write `{self.file}` {self._shape(rubric)}. On answers that you do not have, its "
            f"{METRICS.label(self.metric)} must be {self._bar()}."
        )

    def _judge_file(self, name: str, context: Context) -> Outcome:
        """What a written file earns. One that cannot be scored raises an `InputError`."""
        from grader.assignment.hidden_answers import Expected, score_file

        facts, metric, data = context.facts, METRICS[self.metric], context.rubric.data
        text, cells = facts.written.files[name], _cells(facts, name)
        if text is None:
            raise InputError(f"{name} is larger than {bounds.WRITTEN_BYTES // bounds.MB} MB.")
        expected = Expected(
            key=self.key,
            target=data.target or "" if data else "",
            labels=facts.written.labels,
            given_keys=facts.written.keys.get(heading_key(self.key), ()),
            answers=context.files[self.answers] if self.answers else None,
        )
        scored = score_file(text.encode("latin-1"), name, expected, metric)
        if scored is None:
            message = (
                f"{name} has the right shape, which is all that can be checked here. For the "
                f"points, its {metric.label} on your instructor's answers must be {self._bar()}."
            )
            return Outcome(1, message, cells=cells)
        bar = self.at_least if metric.higher_is_better else self.at_most
        passed = metric.merit(scored.score - (bar or 0)) >= -1e-12
        message = (
            f"On the hidden answers, the {metric.label} of {name} is {scored.score:,.6g}. "
            f"The points need {self._bar()}."
        )
        if not passed:
            return Outcome(0, message, _HINT, cells, value=scored.score)
        has_model = bool(facts.models or facts.other_data)
        if scored.is_perfect and not _did_as_well(facts):
            message += " Every row is right, which was not seen of your models elsewhere, so your"
            return Outcome(
                int(has_model), f"{message} instructor will look.", "", cells, review=True
            )
        if not has_model:
            message += " No model was seen to make the predictions, so your instructor will look."
        return Outcome(1, message, cells=cells, review=not has_model, value=scored.score)

    def _shape(self, rubric: Rubric) -> str:
        target = rubric.data.target if rubric.data else ""
        what = "probability" if METRICS[self.metric].needs == "scores" else "value"
        return (
            f"with one row for each `{self.key}` to predict, and its predicted {what} as `{target}`"
        )

    def _bar(self) -> str:
        if self.at_least is not None:
            return f"at least {self.at_least:,g}"
        return f"at most {self.at_most:,g}"


def _cells(facts: Facts, name: str) -> list[int]:
    """The last cell that names the file."""
    return [cell.number for cell in facts.cells if name in cell.code.lower()][-1:]


def _did_as_well(facts: Facts) -> bool:
    """Whether a model was all but perfect on held-out rows too."""
    return any(
        max(scored.scores.get("accuracy", 0), scored.scores.get("r2", 0)) >= NEARLY_PERFECT
        for model in facts.evaluated()
        for evaluation in model.evaluations
        for scored in (evaluation.score_sets if evaluation.held_out else ())
    )
