"""The record of running one notebook."""

from typing import Literal

from pydantic import BaseModel, Field

from grader.intake.notebook import Cell

ErrorKind = Literal["exception", "timeout", "memory", "died", "limit"]


class CellError(BaseModel):
    """What ended a cell early."""

    cell: int
    kind: ErrorKind
    name: str = ""
    """The exception's class, such as `NameError`."""
    message: str
    line: int | None = None
    """The line of the cell, from 1, whose statement failed."""
    continued: bool = False
    """A failed import, after which the rest of the cell still ran."""
    in_library: bool = False
    """Raised inside an installed package, not by the student's own line."""

    @property
    def place(self) -> tuple[int, int | None, str]:
        """What the same error has in common on different libraries, whose words differ."""
        return self.cell, self.line, self.name


class Note(BaseModel):
    """Something harmless that was done for the notebook, such as redirecting a path."""

    cell: int
    message: str


class Verdict(BaseModel):
    """How one of the instructor's tests ended."""

    test: str
    """pytest's id for it."""
    outcome: Literal["passed", "failed", "skipped", "fault"]
    """A `fault` is the test's own, such as a missing fixture."""
    message: str = ""
    hint: str = ""
    """The assertion's message."""
    detail: str = ""
    """What may give away a hidden test's values."""
    exception: str = ""
    """The built-in class of what the notebook raised; `NameError` for a name that it lacks."""
    names: list[str] = []
    """The notebook's functions and variables that the test asked for."""
    cell: int | None = None
    """Where it ran, if among the cells."""
    earned: float | None = Field(None, ge=0, allow_inf_nan=False)
    """The number in which a test cell ended, which is its partial credit."""


class Libraries(BaseModel, frozen=True):
    """What a notebook runs on: a library set, and the packages that are added to it."""

    library_set: str = ""
    """Empty for the environment that grading starts from."""
    packages: tuple[str, ...] = ()
    """By the names under which they are imported."""


class OtherRun(BaseModel):
    """A run of the same notebook on other libraries, which got no further."""

    libraries: Libraries
    versions: dict[str, str]
    errors: list[CellError]

    def got_through(self, error: CellError) -> bool:
        """Whether this run reached the statement at which another had this error, and ran it."""
        for own in self.errors:
            if own.cell <= error.cell and own.kind != "exception":
                return False
            if own.cell == error.cell and (own.line or 0) <= (error.line or 0):
                return False
        return error.kind == "exception"


class Run(BaseModel):
    cells: list[Cell]
    """Every cell of the notebook, with the outputs of this run."""
    errors: list[CellError] = []
    notes: list[Note] = []
    verdicts: list[Verdict] = []
    versions: dict[str, str] = {}
    """Python's and the main libraries', by distribution name."""
    written: dict[str, str | None] = {}
    """The files that the job asked for, by name: bytes as Latin-1 text, None if too large."""
    libraries: Libraries = Libraries()
    other_runs: list[OtherRun] = []
    to_modernise: list[Note] = []
    """What the usual libraries did not run as these did."""
    not_installed: str = ""
    """The libraries that might have done better but could not be installed, and why."""
    sandboxed: bool = False
    trace: bytes = b""
    """What the probe wrote. Untrusted, and cut off where the kernel died."""
