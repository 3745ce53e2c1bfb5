"""The register: everyone whom the folder has ever known, and the work that stands for each."""

from pathlib import Path
from typing import Any, get_type_hints

from pydantic import BaseModel, TypeAdapter

from grader.assignment.rubric import Rubric
from grader.intake.submission import Identity, Submission
from grader.lms.systems import identity_of
from grader.results.result import Result

_ADAPTERS: dict[str, TypeAdapter[Any]] = {
    name: TypeAdapter(kind)
    for name, kind in get_type_hints(Submission).items()
    if name not in ("notebook", "files", "identity", "roster_only")
}


class Entry(BaseModel):
    """One student in the register: who they are, and the work that stands for them."""

    identity: Identity
    details: dict[str, Any] = {}
    """The `Submission` without its files: when it came, and what intake noticed."""
    digest: str = ""
    """Of the files; empty if there were none to read."""
    notebook: tuple[str, str] | None = None
    """Its name, and the name of our copy."""
    files: dict[str, str] = {}
    """The names of our copies, by path from the notebook's folder."""
    source: Path | None = None
    """The download that the work came in."""
    superseded: list[str] = []
    """The digests of the student's earlier work."""
    removed: bool = False
    evidence_for: str = ""
    """What of the rubric the stored evidence depends on. See `evidence_terms`."""

    def submission(self) -> Submission:
        """The stored submission, without its files."""
        details = {
            name: adapter.validate_python(self.details[name])
            for name, adapter in _ADAPTERS.items()
            if name in self.details
        }
        details["student"] = self.identity.student
        return Submission(**details, identity=self.identity)


class Register(BaseModel):
    students: dict[str, Entry] = {}


def details_of(submission: Submission) -> dict[str, Any]:
    return {
        name: adapter.dump_python(getattr(submission, name), mode="json")
        for name, adapter in _ADAPTERS.items()
    }


def evidence_terms(rubric: Rubric) -> str:
    """The parts of a rubric that cannot change without another look at the notebooks."""
    terms = rubric.model_dump_json(include={"task", "data"}, exclude_defaults=True)
    return terms + repr(rubric.test_names)


def entry_from(result: Result, digest: str, rubric: Rubric | None) -> Entry:
    """The entry that a result gives, in a folder that was graded without a register."""
    submission = Submission(
        result.student,
        name=result.name,
        lms=result.lms,
        lms_id=result.lms_id,
        late=result.late,
        submitted_at=result.submitted_at,
    )
    if result.status in ("missing", "unreadable"):
        submission.status = "missing" if result.status == "missing" else "unreadable"
        submission.problem = result.message
    # Grading raises the other kinds again.
    from_intake = ("several-notebooks", "earlier-attempt", "files-left-out", "roster")
    submission.flags = [(f.kind, f.message) for f in result.flags if f.kind in from_intake]
    return Entry(
        identity=identity_of(result.student, result.lms, result.lms_id, result.name),
        details=details_of(submission),
        digest=digest,
        evidence_for=evidence_terms(rubric) if rubric else "",
    )
