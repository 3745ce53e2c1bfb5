"""The `sweep` check."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal

from pydantic import Field

from grader.assignment.criteria import FamilyName
from grader.assignment.rubric import Rubric
from grader.checks.base import MODELLING, Check, Context, DraftContext, Outcome, Proposal, Step
from grader.checks.model import unknown_setting
from grader.definitions import FAMILIES

# The sweeps that a draft asks for: family, setting, title, and the most values that it requires.
_DRAFTED = (
    ("kmeans", "n_clusters", "K-means for several K", 8),
    ("dbscan", "eps", "DBSCAN at several radii", 2),
)


class Sweep(Check):
    """A model of this family is fitted with enough different values of one setting."""

    check: Literal["sweep"]
    family: FamilyName
    setting: str = Field(description="By scikit-learn's name, such as n_clusters or eps.")
    at_least: int = Field(2, ge=2, description="How many different values.")

    tasks = MODELLING
    position, step = 110, Step.FIT

    def problems(self, rubric: Rubric) -> Iterator[str]:
        yield from (f"setting: {each}" for each in unknown_setting(self.family, self.setting))

    def judge(self, context: Context) -> Outcome:
        facts = context.facts
        name, setting = FAMILIES.label(self.family), f"`{self.setting}`"
        models = facts.evaluated(self.family)
        families = {model.family for model in models}
        values = {
            v for family in families for v in facts.tried.get(family, {}).get(self.setting, [])
        }
        cells = sorted({model.cell for model in models})[:3]
        if len(values) >= self.at_least:
            return Outcome(
                1, f"You tried the {name} with {len(values)} values of {setting}.", cells=cells
            )
        return Outcome(
            len(values) / self.at_least if len(values) > 1 else 0,
            f"We saw the {name} with {len(values)} of the {self.at_least} values of {setting} "
            "that are asked for. Only a comparison shows what the setting does.",
            f"Fit it in a loop over values of {setting}, and compare the results.",
            cells,
        )

    def describe(self, rubric: Rubric) -> str:
        name = FAMILIES.label(self.family)
        return f"Fit the {name} with at least {self.at_least} values of `{self.setting}`."

    @classmethod
    def draft(cls, solution: DraftContext) -> Iterator[Proposal]:
        for family, setting, title, most in _DRAFTED:
            tried = len(solution.facts.tried.get(family, {}).get(setting, []))
            if family in solution.families and tried > 1:
                # A range that is off by one, or a coarser grid, makes the same point.
                enough = min(max(2, tried * 4 // 5), most)
                parameters = {"family": family, "setting": setting, "at_least": enough}
                yield Proposal(f"sweep-{family}", title, 5, parameters)
