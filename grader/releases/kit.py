"""A released folder as a student has it: where its rubric is, and which notebook is the work."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, Field, ValidationError

from grader.assignment.catalog import Assignment, find_assignment
from grader.errors import InputError
from grader.intake.attempts import assemble
from grader.intake.choosing import Chooser
from grader.intake.files import stem, walk
from grader.intake.names import safe_id
from grader.intake.submission import Submission, Upload

KIT = ".grader"
"""Hidden, so that intake takes nothing in it for a student's work."""
PACKAGE = Path(__file__).resolve().parents[1]
RELEASED_COPY = "released-copy.txt"
"""A file that only a kit's copy of the package holds. Without it, no kit's rubric is trusted."""
_NOT_RELEASED = (
    "This is not an assignment's folder. Change to the one that you were given, with its hidden "
    f"{KIT} folder, or name both the notebook and the assignment: grader check NOTEBOOK -a NAME"
)


class KitManifest(BaseModel):
    """A kit's `release.json`."""

    format: Literal[1] = 1
    assignment: str = Field(pattern=r"^[\w-]+$")
    data: Literal["practice"] | None = None
    python: str
    """The instructor's version, for machines whose own Python is too old."""


@dataclass(frozen=True)
class Kit:
    """The part of a release that marks: the package, with a course of one assignment beside it."""

    folder: Path
    manifest: KitManifest

    @classmethod
    def open(cls, folder: Path) -> Self:
        file = folder / "release.json"
        try:
            return cls(folder, KitManifest.model_validate_json(file.read_bytes()))
        except (OSError, ValidationError) as error:
            raise InputError(
                f"{file} is damaged, or from a newer grader. Get the assignment's folder again, "
                "and in it run: python -m pip install -r requirements.txt"
            ) from error

    @property
    def rubric(self) -> Path:
        return self.folder / "rubrics" / f"{self.manifest.assignment}.yaml"


@dataclass(frozen=True)
class Chosen:
    """The assignment and data that `check` marks by, and the released folder if it is in one."""

    assignment: str | Path
    data: str | None
    released: Path | None

    @property
    def folder(self) -> Path:
        """Where the notebook is looked for, if none is named."""
        if self.released is None:
            raise InputError(_NOT_RELEASED)
        return self.released


def choose(start: Path, assignment: str | None, data: str | None, python: Path | None) -> Chosen:
    """The assignment that was asked for, or else that of the released folder around `start`."""
    folder = next((each for each in (start, *start.parents) if _is_released(each)), None)
    # An instructor's grader never prefers a student's copy of a rubric.
    instructors = not (PACKAGE / RELEASED_COPY).is_file()
    if assignment and (instructors or folder is None):
        return Chosen(assignment, data, folder)
    if folder is None:
        raise InputError(_NOT_RELEASED)
    kit = Kit.open(folder / KIT)
    if assignment and assignment != kit.manifest.assignment:
        return Chosen(assignment, data, folder)
    if instructors and python is None and _installs_packages(find_assignment(kit.rubric)):
        raise InputError(
            "This folder's own rubric would install packages, and a student may have changed it. "
            "Name your assignment with -a, or install the folder's requirements.txt elsewhere."
        )
    return Chosen(kit.rubric, data or kit.manifest.data, folder)


def _installs_packages(assignment: Assignment) -> bool:
    return bool(assignment.requirements or assignment.rubric.packages)


def _is_released(folder: Path) -> bool:
    return (folder / KIT / "release.json").is_file()


def submission_in(folder: Path, assignment: Assignment) -> Submission:
    """The work in a folder, chosen as `grade` chooses it in a student's clone."""
    student = safe_id(folder.name)
    upload = Upload(student, student, list(walk(folder)))
    submission = assemble(student, [upload], Chooser(assignment))
    if submission.notebook:
        submission.student = safe_id(stem(submission.notebook.name))
    return submission
