"""The former name of `LoadedAssignment`, until its users have moved."""

from pathlib import Path
from typing import Unpack

from grader.execution.environment import find_environment
from grader.grading.loaded_assignment import LoadedAssignment
from grader.grading.options import Keywords, Options


class Setting(LoadedAssignment):
    def __init__(self, name: str | Path, **keywords: Unpack[Keywords]) -> None:
        super().__init__(name, Options(**keywords))
        self.environment = find_environment(None, self.assignment.requirements)
