"""Taking a download into the register: who is new, whose work is replaced, and who is kept."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

from grader.assignment.rubric import Rubric
from grader.enrolment.student_ids import Enrolment
from grader.grading.reuse import submission_digest
from grader.intake.files import File
from grader.intake.names import listed
from grader.intake.reading import Unreadable
from grader.intake.submission import Identity, Submission
from grader.lms.roster import kind_of
from grader.lms.systems import system_of
from grader.results.folder import OutputFolder
from grader.results.register import Entry, details_of, evidence_terms

_ABSENT = "Not in this download, and kept (--prune removes them): {}."
_REMOVED = "Removed, as they are not in this download: {}. Their rows in marks.csv are kept."
_OLDER = "This download holds an older attempt (--prune takes it), so the newer one was kept: {}."
_EMPTY = "This download holds no notebook for them, so their earlier work was kept: {}."
_REVERTED = "An older attempt has replaced a newer one: {}."
_REPLACED = "Work in this download has replaced their earlier work: {}."
_PUNCTUAL = "No longer late, by this download or roster: {}."
_OLD_ROSTER = (
    "Lateness comes from a Moodle worksheet that is older than the work of {}. "
    "Give a new one with --roster."
)


class Admission:
    """One download's changes to the register. Files are copied at once; the caller saves it."""

    def __init__(self, folder: OutputFolder, source: Path, rubric: Rubric, *, prune: bool) -> None:
        self.register = folder.register()
        self.entries = self.register.students
        self.kept = {id: each.submission() for id, each in self.entries.items() if not each.removed}
        """The work that stood before. Intake brings it up to date with the roster."""
        self._folder = folder
        self._source = source.resolve()
        self._terms = evidence_terms(rubric)
        self._prune = prune
        self._notices: dict[str, list[str]] = defaultdict(list)

    @property
    def known(self) -> list[Identity]:
        return [entry.identity for entry in self.entries.values()]

    @property
    def warnings(self) -> list[str]:
        return [notice.format(listed(names)) for notice, names in self._notices.items()]

    def admit(
        self, found: Enrolment, is_marked: Callable[[str], bool], *, old_roster: bool
    ) -> Iterator[Submission]:
        """The whole class, each with the work that stands, read from the folder's own copies."""
        away = dict(self.kept)
        for submission in found.submissions:
            student = submission.student
            before = self.entries[student] if student in away else None
            away.pop(student, None)
            entry = self.entries[student] = self._choose(submission, before)
            is_new = entry.digest and entry.digest != (before.digest if before else "")
            if old_roster and is_new and system_of(submission.lms).lateness_in_roster:
                self._notices[_OLD_ROSTER].append(student)
            yield self._with_files(entry)
        for student in away:
            entry = self.entries[student] = self._kept_entry(student)
            has_work = entry.submission().status != "missing"
            if self._prune or (student in found.replaced and not (has_work or is_marked(student))):
                self.entries[student] = Entry(identity=entry.identity, removed=True)
                if self._prune:
                    self._notices[_REMOVED].append(student)
            else:
                if has_work:
                    self._notices[_ABSENT].append(student)
                yield self._with_files(entry)

    def _choose(self, new: Submission, before: Entry | None) -> Entry:
        entry = self._copy(new)
        if before is None:
            return entry
        old = before.submission()
        if old.status == "missing":
            return self._kept_entry(new.student) if new.roster_only and old.lms else entry
        notice = self._notices
        if new.status == "missing":
            if self._prune:
                notice[_REMOVED].append(new.student)
                return entry
            notice[_ABSENT if new.roster_only else _EMPTY].append(new.student)
            return self._kept_entry(new.student)

        order = _order(new, old)
        changed = entry.digest != before.digest
        is_back = changed and not order and entry.digest in before.superseded
        # Only the instructor can have put earlier work back into the very same folder.
        is_older = order < 0 or (is_back and self._source != before.source)
        if is_older and not self._prune:
            notice[_OLDER].append(new.student)
            return self._kept_entry(new.student)
        if is_older or is_back:
            notice[_REVERTED].append(new.student)
            new.flags.append(("earlier-attempt", "This work has replaced a newer attempt."))
        elif changed:
            notice[_REPLACED].append(new.student)
        elif not order:
            entry.source = before.source or entry.source
            if "file" in map(kind_of, new.identity.keys):
                # A plain file's name says nothing of when it was handed in.
                new.late, new.days_late = new.late or old.late, new.days_late or old.days_late
                new.submitted_at = new.submitted_at or old.submitted_at
        if old.late and not new.late:
            notice[_PUNCTUAL].append(new.student)
        earlier = dict.fromkeys([*before.superseded, before.digest])
        entry.superseded = [digest for digest in earlier if digest not in ("", entry.digest)]
        entry.details = details_of(new)
        return entry

    def _kept_entry(self, student: str) -> Entry:
        kept = self.kept[student]
        update = {"details": details_of(kept), "identity": kept.identity}
        return self.entries[student].model_copy(update=update)

    def _copy(self, submission: Submission) -> Entry:
        entry = Entry(identity=submission.identity, source=self._source, evidence_for=self._terms)
        if submission.status == "ready":
            try:
                content, files = submission.load()
            except Unreadable as error:
                submission.status, submission.problem = "unreadable", str(error)
            else:
                entry.digest = submission_digest(content, files)
                entry.notebook = submission.notebook_name or "", self._keep(content)
                entry.files = {path: self._keep(file) for path, file in files.items()}
        if submission.notebook_name and not entry.notebook:
            entry.notebook = submission.notebook_name, ""
        entry.details = details_of(submission)
        return entry

    def _keep(self, content: bytes) -> str:
        """Copy a file under its digest, so that data which everyone hands in is kept once."""
        name = hashlib.sha256(content).hexdigest()[:32]
        self._folder.write(self._folder.copies / name, content)
        return name

    def _with_files(self, entry: Entry) -> Submission:
        submission, copies = entry.submission(), self._folder.copies
        if entry.notebook:
            submission.notebook = File((entry.notebook[0],), 0, copies / entry.notebook[1])
        submission.files = {
            path: File(tuple(path.split("/")), 0, copies / name)
            for path, name in entry.files.items()
        }
        return submission


def _order(new: Submission, old: Submission) -> int:
    """1 if the LMS shows `new` to be the later attempt, -1 if the earlier, else 0."""
    if new.submitted_at and old.submitted_at:
        first, second = new.submitted_at.timestamp(), old.submitted_at.timestamp()
    else:
        first, second = (system_of(s.lms).attempt_number(s.lms_id or "") for s in (new, old))
    return (first > second) - (first < second) if first and second else 0
