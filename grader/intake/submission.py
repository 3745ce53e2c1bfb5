"""One student's work: who they are, what they uploaded, and the files that are graded."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from pydantic import BaseModel

from grader.intake import limits
from grader.intake.files import File, Reader
from grader.intake.reading import Unreadable


class Identity(BaseModel):
    """Who a student id stands for: one student, or one group that hands in together."""

    student: str
    name: str | None = None
    lms: str | None = None
    lms_id: str | None = None
    login: str | None = None
    upload_name: str | None = None
    """What they called the file that `lms_id` stands for. Canvas hands feedback back under it."""
    keys: list[str] = []
    """What downloads have called them, as `KIND:VALUE`: `canvas:102`, `file:ada.ipynb`."""
    roster_key: str | None = None
    """The `Person.key` of their row on the roster."""


@dataclass
class Upload:
    """Files that one student handed in at one time."""

    key: str
    """The same for all of a student's uploads, and for nobody else's."""
    label: str
    """What the student's id is made from."""
    files: list[File]
    name: str | None = None
    lms: str | None = None
    lms_id: str | None = None
    submitted_at: datetime | None = None
    late: bool = False
    order: int = 0
    """Within one attempt, higher is newer."""
    login: str | None = None
    """A username that the download gives beside the LMS's id."""
    is_id_guessed: bool = False
    """`lms_id` was cut out of a longer name, by comparison with the rest of the download."""
    alias: str | None = None
    """A second key for the student, as `KIND:VALUE`, that holds even where `lms_id` is guessed."""


@dataclass(eq=False)
class Submission:
    """The work that is graded, as a list of files: a class of thousands then costs little."""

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

    def drop_flags(self, *kinds: str) -> None:
        self.flags = [flag for flag in self.flags if flag[0] not in kinds]

    def load(self) -> tuple[bytes, dict[str, bytes]]:
        """The notebook and the other files. Raises `Unreadable`."""
        if self.status != "ready" or self.notebook is None:
            raise Unreadable(self.problem or "No notebook was handed in.")
        with Reader() as reader:
            content = reader.read(self.notebook, limits.NOTEBOOK_BYTES)
            return content, {path: reader.read(file) for path, file in self.files.items()}
