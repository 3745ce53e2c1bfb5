"""The criteria of a released folder as pytest's tests. The notebook runs once for them all."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import pytest

from grader.assignment.catalog import find_assignment
from grader.errors import GraderError, InputError
from grader.grading.checker import Checker
from grader.grading.pipeline import Examined
from grader.releases.kit import choose, submission_in
from grader.releases.plain_text import advice, why_no_score
from grader.reports import feedback
from grader.reports.text import one_line, points


class RubricFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        try:
            self._choice = choose(self.path.parent, None, None, None)
            rubric = find_assignment(self._choice.assignment).rubric
        except InputError as error:
            raise self.CollectError(str(error)) from error
        for criterion in rubric.criteria:
            yield CriterionItem.from_parent(self, name=criterion.id, title=criterion.title)

    @cached_property
    def examined(self) -> Examined | str:
        """The notebook's marks, or why there are none."""
        choice = self._choice
        try:
            checker = Checker(choice.assignment, data=choice.data)
            found = checker.examine_only(submission_in(choice.folder, checker.assignment))
        except (InputError, GraderError) as error:
            return one_line(str(error))
        return why_no_score(found.result) if found.result.score is None else found


class CriterionItem(pytest.Item):
    def __init__(self, *, title: str, **options: Any) -> None:
        super().__init__(**options)
        self._title = title

    def runtest(self) -> None:
        assert isinstance(self.parent, RubricFile)
        examined = self.parent.examined
        if isinstance(examined, str):
            pytest.fail(examined, pytrace=False)
        criterion = next(each for each in examined.result.criteria if each.id == self.name)
        earned, most = points(criterion.points), points(criterion.max_points)
        self.user_properties += [("points", earned), ("max_points", most)]
        text = f"{earned} of {most} points. {advice(criterion, examined.first_lines)}"
        if feedback.lost(criterion):
            pytest.fail(text, pytrace=False)
        if criterion.points < criterion.max_points:  # A bonus, or the instructor's to mark.
            pytest.skip(text)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self._title
