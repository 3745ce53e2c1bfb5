"""One student's work: an explicit list of files."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from grader.intake import limits
from grader.intake.files import File, Reader
from grader.intake.identity import Identity
from grader.intake.reading import Unreadable


@dataclass(eq=False)
class Submission:
    """Holds names only, so that a class of thousands costs little. `load` reads the files."""

    student: str
    """Unique in the class, and safe as a folder's name on every platform."""
    name: str | None = None
    lms: str | None = None
    lms_id: str | None = None
    """What stands for the student in the download's names."""
    upload_name: str | None = None
    """What the student called the file that `lms_id` stands for."""
    late: bool = False
    days_late: int = 0
    """Days begun, where the LMS says how late the work is."""
    submitted_at: datetime | None = None
    status: Literal["ready", "missing", "unreadable"] = "ready"
    """A notebook that is ready may still turn out to be unreadable."""
    problem: str | None = None
    flags: list[tuple[str, str]] = field(default_factory=list)
    """Kind and message, for the instructor."""
    notebook: File | None = None
    files: dict[str, File] = field(default_factory=dict)
    """The other files, by POSIX path from the notebook's folder."""
    identity: Identity = field(default_factory=lambda: Identity(student=""))
    """What to remember of the student. Set for the submissions of a class."""
    roster_only: bool = False
    """On the roster, and not in this download. Work of theirs from an earlier one still stands."""

    @property
    def notebook_name(self) -> str | None:
        return self.notebook.name if self.notebook else None

    def load(self) -> tuple[bytes, dict[str, bytes]]:
        """The notebook and the other files. Raises `Unreadable`."""
        if self.status != "ready" or self.notebook is None:
            raise Unreadable(self.problem or "No notebook was handed in.")
        with Reader() as reader:
            content = reader.read(self.notebook, limits.NOTEBOOK_BYTES)
            return content, {path: reader.read(file) for path, file in self.files.items()}
