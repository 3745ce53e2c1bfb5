"""Applying `marks.csv` and writing what people read. No notebook is run."""

import contextlib
import html
import shlex
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path

from grader.assignment.rubric import Rubric
from grader.errors import InputError
from grader.reports.pages import Pages
from grader.reports.pairs import SimilarPair
from grader.results.files import read_if_there
from grader.results.folder import Manifest, OutputFolder, Record
from grader.results.gradebook import gradebook_header, gradebook_row
from grader.results.history import Change, Key, Loss
from grader.results.marks import KEEP, Keep, Marks
from grader.results.overrides import FLAG, SETTLED, Mark, blank_sheet
from grader.results.result import Flag, Result
from grader.results.settling import settle, subject
from grader.similarity import similar_flags

# A student's folder may be handed back, so only the index says with whom.
_SIMILAR = Flag(kind="similar", message="Shares code with other work. The class's index shows it.")


def publish(out: str | Path | OutputFolder) -> "Publisher":
    """Bring a graded folder up to date with its `marks.csv`, and return its class."""
    folder = out if isinstance(out, OutputFolder) else OutputFolder(out)
    publisher = Publisher(folder, folder.manifest(), folder.rubric())
    publisher.refresh()
    publisher.write_index()
    return publisher


class Publisher:
    """A graded class, held in memory so that one mark can be saved at once. See `publish`.

    Every public method but `add` holds the folder's lock, against other threads as well as other
    processes, and raises `InputError` while the folder is being graded.
    """

    def __init__(self, folder: OutputFolder, manifest: Manifest, rubric: Rubric) -> None:
        self.folder = folder
        self.manifest = manifest
        self.rubric = rubric
        templates = manifest.templates
        self.pages = Pages(rubric.title, templates if templates and templates.is_dir() else None)
        self._stamp: tuple[int, int] | None = None
        self._results: dict[str, Result] = {}
        self._gradebook_rows: dict[str, str] = {}
        self._marks = Marks(folder, manifest, rubric, self._subject)
        self._read_pairs()

    @property
    def results(self) -> list[Result]:
        return [self._results[student] for student in self.manifest.students]

    def result(self, student: str) -> Result:
        if student not in self._results:
            raise InputError(f"There is no student {student!r} in this class.")
        return self._results[student]

    @property
    def problems(self) -> list[str]:
        """The rows of `marks.csv` that are not applied, each with the reason."""
        return self._marks.sheet.problems()

    @property
    def losses(self) -> list[Loss]:
        """What a saved `marks.csv` took away, until it is restored or the loss is accepted."""
        return self._marks.losses

    @property
    def warnings(self) -> list[str]:
        losses = [f"{loss} {self._remedy}" for loss in self.losses[:1]]
        losses += map(str, self.losses[1:])
        outdated = [
            f"marks.csv settles an earlier {flag.kind} flag of {result.student}, not the present "
            "one. Change that row's comment, or use the review page, to settle it."
            for result in self.results
            for flag in result.doubtful
            if FLAG + flag.kind in self._marks.sheet.marks_of(result.student)
        ]
        return losses + self.manifest.warnings + self.problems + outdated

    def refuse_dropped(self) -> None:
        """Stop marks from going out while some that were given no longer count."""
        if dropped := [str(loss) for loss in self.losses if loss.dropped]:
            more = [f"And {len(dropped) - 20} more."] if len(dropped) > 20 else []
            raise InputError("\n".join([*dropped[:20], *more, self._remedy]))

    def mark(self, student: str, criterion: str) -> Mark:
        """The instructor's mark as it stands: no points and no comment if there is none."""
        return self._marks.mark((student, criterion))

    def history(self, student: str, criterion: str | None = None) -> list[Change]:
        """Every change to a student's marks, or to one of them, oldest first."""
        return self._marks.history.of(student, criterion)

    def refresh(self) -> bool:
        """Follow a regrade or an edit of `marks.csv`, and say whether there was one.

        Reports and the gradebook are rewritten; the index waits for `write_index`.
        """
        with self.folder.lock(), self._changing():
            regraded = self._stamp != self._manifest_stamp()
            if regraded:
                self._reload()
            changed = self._marks.follow()
            if regraded or changed is not None:
                self._republish(changed or ())
            return regraded or changed is not None

    def save_mark(
        self,
        student: str,
        criterion: str,
        points: float | Keep | None = KEEP,
        comment: str | Keep = KEEP,
        *,
        seen: Mark | None = None,
    ) -> Result:
        """Save the parts given of a mark, then the student's report and the gradebook.

        With no points the automatic mark stands; with no comment either, the row is removed.
        Raises `Conflict` if a part given is no longer as it was `seen`. Even an unchanged mark
        becomes one for the work that is there.
        """
        with self.folder.lock():
            self.refresh()
            self.result(student)
            key = student, criterion
            mark = self._marks.edited(key, points, comment, seen)
            with self._changing():
                self._marks.save(key, mark, points is not KEEP)
                self._republish([student])
            return self._results[student]

    def settle_flag(
        self, student: str, kind: str, settled: bool = True, comment: str = ""
    ) -> Result:
        """Settle a student's flags of one kind, or open them again."""
        with self.folder.lock():
            self.refresh()
            if all(flag.kind != kind for flag in self.result(student).flags):
                raise InputError(f"{student} has no flag of the kind {kind!r}.")
            note = (comment.strip() or SETTLED) if settled else ""
            return self.save_mark(student, FLAG + kind, None, note)

    def restore(self, keys: Collection[Key] | None = None) -> list[Loss]:
        """Put lost marks back: all, or those of these students and criteria."""
        return self._end_losses(keys, restore=True)

    def accept(self, keys: Collection[Key] | None = None) -> list[Loss]:
        """Let `marks.csv` stand as it is. What it lost stays in the history."""
        return self._end_losses(keys, restore=False)

    def write_index(self) -> None:
        # Rendered before the lock is taken: a large class would hold up the next mark.
        page = self.pages.index(
            [self._naming_partners(each) for each in self.results], self.warnings, self.pairs
        )
        with self.folder.lock():
            if self._stamp == self._manifest_stamp():
                self.folder.write(self.folder.index_path, page)

    def begin(self) -> None:
        """Start a batch. Marks that we have not yet seen were given for the earlier work."""
        self._marks.follow(always=True)

    def add(self, record: Record) -> None:
        """Take a newly graded submission. For the threads of a batch, which holds the lock."""
        self.folder.save_record(record)
        self._publish(record, rewrite=True)

    def finish(self, pairs: Sequence[SimilarPair]) -> None:
        """End a batch in which every student has been added."""
        with self.folder.lock():
            before = self._similar
            self.manifest.pairs = [pair.model_dump(mode="json") for pair in pairs]
            self._read_pairs()
            for student in self.manifest.students:
                if (student in before) != (student in self._similar):
                    self._publish(self.folder.record(student))
            self._republish(self._marks.follow(always=True) or ())
            if not self.folder.marks_path.exists():
                self.folder.write(self.folder.marks_path, blank_sheet())
            self._stamp = self._manifest_stamp()
            self.write_index()
            self.manifest.finished = True
            self.folder.save_manifest(self.manifest)

    @property
    def _remedy(self) -> str:
        out = shlex.quote(str(self.folder.path))
        return (
            f"`grader marks {out} --restore` puts back what was lost, and `--accept` "
            "lets marks.csv stand. The review page offers both."
        )

    def _end_losses(self, keys: Collection[Key] | None, *, restore: bool) -> list[Loss]:
        with self.folder.lock():
            self.refresh()
            losses = [loss for loss in self.losses if keys is None or loss.key in keys]
            with self._changing():
                (self._marks.restore if restore else self._marks.accept)(losses)
                self._republish({loss.student for loss in losses})
            return losses

    def _naming_partners(self, result: Result) -> Result:
        if result.student not in self._similar:
            return result
        (named, *_) = self._similar[result.student]
        flags = [
            flag.model_copy(update={"message": named.message}) if flag.kind == named.kind else flag
            for flag in result.flags
        ]
        return result.model_copy(update={"flags": flags})

    def _read_pairs(self) -> None:
        self.pairs = [SimilarPair.model_validate(pair) for pair in self.manifest.pairs]
        self._similar = similar_flags(self.pairs)

    def _manifest_stamp(self) -> tuple[int, int]:
        status = self.folder.manifest_path.stat()
        return status.st_mtime_ns, status.st_ino

    @contextlib.contextmanager
    def _changing(self) -> Iterator[None]:
        try:
            yield
        except BaseException:
            # Some files may now be behind `marks.csv`: go over them all next time.
            self._stamp = None
            raise

    def _reload(self) -> None:
        fresh = Publisher(self.folder, self.folder.manifest(), self.folder.rubric())
        fresh._marks.follow(always=True)
        for student in fresh.manifest.students:
            fresh._publish(self.folder.record(student))
        fresh._stamp = self._manifest_stamp()
        fresh._marks.subject = self._subject
        # In one step, since other threads read `results` without the lock.
        vars(self).update(vars(fresh))

    def _republish(self, students: Iterable[str]) -> None:
        for student in students:
            self._publish(self.folder.record(student))
        self._write_gradebook()

    def _settle(self, record: Record) -> Result:
        student = record.result.student
        similar = [_SIMILAR] if student in self._similar else []
        return settle(record, self._marks.given(student), self.rubric, similar)

    def _subject(self, key: Key) -> str | None:
        student, criterion = key
        record = self.folder.last_record(student)
        if record and criterion.startswith(FLAG):
            return subject(record, self._settle(record).flags, criterion.removeprefix(FLAG))
        return record.submission if record else None

    def _publish(self, record: Record, *, rewrite: bool = False) -> None:
        student = record.result.student
        result = self._settle(record)
        content = (result.model_dump_json(indent=2) + "\n").encode("utf-8")
        if rewrite or content != read_if_there(self.folder.result_path(student)):
            self.folder.write(self.folder.report_path(student), self._report(result, record))
            # Last, so that an up-to-date result.json vouches for the report beside it.
            self.folder.write(self.folder.result_path(student), content)
        self._results[student] = result
        self._gradebook_rows[student] = gradebook_row(result, self.rubric)

    def _report(self, result: Result, record: Record) -> str:
        page = self.folder.store.page(record.view) if record.view else None
        notebook, first_lines = page or ("", {})
        try:
            return self.pages.student(result, notebook, first_lines)
        except Exception as error:
            if result.status == "graded" or isinstance(error, InputError):
                raise
            # The fault that this page reports may be in the making of pages.
            return f'<!doctype html><meta charset="utf-8"><p>{html.escape(result.message)}</p>'

    def _write_gradebook(self) -> None:
        rows = "".join(self._gradebook_rows[student] for student in self.manifest.students)
        self.folder.write(self.folder.gradebook_path, gradebook_header(self.rubric) + rows)
