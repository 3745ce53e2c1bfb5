"""The template of an imported assignment, and the files of the tests that run among its cells."""

from typing import Literal

import yaml
from pydantic import (
    Field,
    SerializationInfo,
    SerializerFunctionWrapHandler,
    ValidationError,
    model_serializer,
)

from grader.assignment.criteria import Entry, InstructorFile, Points
from grader.errors import InputError

NEXT_NOTEBOOK = "notebook:"
"""Begins the label of the cell at which one of several joined notebooks starts."""
RESET = "%reset -f"


class Template(Entry):
    """Students fill in the starter. Its locked cells replace theirs."""

    notebooks: list[str] = Field(
        [], description="The names of the notebooks that are handed in, in their order."
    )
    files: list[InstructorFile] = Field(
        [], description="Put beside every notebook, from the assignment's folder."
    )
    hidden_files: list[InstructorFile] = Field(
        [], description="The same, but from NAME/files beside the rubric, and not released."
    )
    before_each_cell: str = Field("", description="Code to run then, such as setting a seed.")

    @model_serializer(mode="wrap")
    def _as_released(self, dump: SerializerFunctionWrapHandler, info: SerializationInfo):  # type: ignore[no-untyped-def]
        entry = dump(self)
        if (context := info.context or {}).get("release") and not context.get("hidden"):
            entry.pop("hidden_files", None)
        return entry


class Case(Entry):
    """One test."""

    style: Literal["cell", "doctest", "function"]
    """A `function` is called with the notebook's variables that its parameters name."""
    code: str
    points: Points = 1
    hint: str = ""
    outside: bool = False
    """It runs in the tests' own process, where no notebook can read it."""
    imports: str = ""
    """What it needs there in place of the notebook's own imports."""


class CaseFile(Entry):
    """The visible or the hidden tests of one question."""

    place: str
    """The label of the cell at which they run."""
    notebook: str = ""
    instead: bool = False
    """These hidden tests hold the visible ones too, which are then not run."""
    cases: list[Case] = Field(min_length=1)


def read_cases(content: bytes, name: str) -> CaseFile:
    try:
        loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
        return CaseFile.model_validate(yaml.load(content, loader))
    except ValidationError as error:
        first = error.errors()[0]
        cause = ": ".join([*map(str, first["loc"]), first["msg"]])
    except yaml.YAMLError as error:
        cause = " ".join(str(error).split())
    raise InputError(f"The tests in {name} cannot be read: {cause}.")
