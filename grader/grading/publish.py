"""Applying `marks.csv` and writing what people read. No notebook is run."""

import contextlib
import shlex
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path

from grader.assignment.rubric import Rubric
from grader.definitions import installed_plugins
from grader.errors import InputError
from grader.grading.class_files import ClassFiles
from grader.grading.reuse import code_digest
from grader.grading.up_to_date import UpToDate
from grader.marks.adjustments import earlier_marks
from grader.marks.csv_file import FLAG, SETTLED, Mark, blank_file
from grader.marks.history import Loss, MarkChange, MarkKey
from grader.marks.tracking import KEEP, Edit, Keep
from grader.reports.leaderboard import leaderboards
from grader.reports.pages import Pages
from grader.reports.pairs import SimilarPair
from grader.results.folder import Manifest, OutputFolder, Record
from grader.results.result import Result


def publish(out: str | Path | OutputFolder) -> "Publisher":
    """Bring a graded folder up to date with its `marks.csv`, and return its class."""
    folder = out if isinstance(out, OutputFolder) else OutputFolder(out)
    publisher = Publisher(folder, folder.manifest(), folder.rubric())
    publisher.refresh()
    publisher.write_index()
    return publisher


class Publisher:
    """A graded class, held in memory so that one mark can be saved at once. See `publish`.

    Every public method but `add` and `keep` holds the folder's lock, against other threads as
    well as other processes, and raises `InputError` while the folder is being graded.
    """

    def __init__(self, folder: OutputFolder, manifest: Manifest, rubric: Rubric) -> None:
        self.folder = folder
        self._files = ClassFiles(folder, manifest, rubric)
        self._stamp: tuple[int, int] | None = None
        self._added: dict[str, tuple[str, list[str]]] = {}

    @property
    def manifest(self) -> Manifest:
        return self._files.manifest

    @property
    def rubric(self) -> Rubric:
        return self._files.rubric

    @property
    def pages(self) -> Pages:
        return self._files.pages

    @property
    def pairs(self) -> list[SimilarPair]:
        return self._files.pairs

    @property
    def results(self) -> list[Result]:
        files = self._files
        return [files.results[student] for student in files.manifest.students]

    @property
    def grading(self) -> str:
        """Differs after each `grade`."""
        return str(self._stamp)

    def naming_partners(self, result: Result) -> Result:
        return self._files.naming_partners(result)

    def earlier_marks(self, student: str) -> list[str]:
        return earlier_marks(self.folder.record(student), self._files.marks.given(student))

    def result(self, student: str) -> Result:
        if (result := self._files.results.get(student)) is None:
            raise InputError(f"There is no student {student!r} in this class.")
        return result

    @property
    def problems(self) -> list[str]:
        """The rows of `marks.csv` that are not applied, each with the reason."""
        return self._files.marks.file.problems()

    @property
    def losses(self) -> list[Loss]:
        """What a saved `marks.csv` took away, until it is restored or the loss is accepted."""
        return self._files.marks.losses

    @property
    def warnings(self) -> list[str]:
        losses = [f"{loss} {self._remedy}" for loss in self.losses[:1]]
        losses += map(str, self.losses[1:])
        outdated = [
            f"marks.csv settles an earlier {flag.kind} flag of {result.student}, not the present "
            "one. Change that row's comment, or use the review page, to settle it."
            for result in self.results
            for flag in result.doubtful
            if FLAG + flag.kind in self._files.marks.file.marks_of(result.student)
        ]
        return losses + self.manifest.warnings + self.problems + outdated

    def refuse_dropped(self) -> None:
        """Stop marks from going out while some that were given no longer count."""
        if dropped := [str(loss) for loss in self.losses if loss.dropped]:
            more = [f"And {len(dropped) - 20} more."] if len(dropped) > 20 else []
            raise InputError("\n".join([*dropped[:20], *more, self._remedy]))

    def mark(self, student: str, criterion: str) -> Mark:
        """The instructor's mark as it stands: no points and no comment if there is none."""
        return self._files.marks.mark((student, criterion))

    def history(self, student: str, criterion: str | None = None) -> list[MarkChange]:
        """Every change to a student's marks, or to one of them, oldest first."""
        return self._files.marks.history.of(student, criterion)

    def refresh(self) -> bool:
        """Follow a regrade or an edit of `marks.csv`, and say whether there was one.

        Reports and the gradebook are rewritten; the index waits for `write_index`.
        """
        with self.folder.lock(), self._changing():
            regraded = self._stamp != self._manifest_stamp()
            if regraded:
                self._reload()
            changed = self._files.marks.follow()
            if regraded or changed is not None:
                self._files.republish(changed or ())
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
            self.save_marks({(student, criterion): Edit(points, comment, seen)})
            return self.result(student)

    def save_marks(self, edits: Mapping[MarkKey, Edit]) -> None:
        """Save several marks as `save_mark` does: all of them or, if one is refused, none."""
        with self.folder.lock():
            self.refresh()
            students = [self.result(student).student for student, _ in edits]
            marks = {key: self._files.marks.edited(key, edit) for key, edit in edits.items()}
            with self._changing():
                self._files.marks.save(marks, edits)
                self._files.republish(dict.fromkeys(students))

    def settle_flag(
        self, student: str, kind: str, settled: bool = True, comment: str = ""
    ) -> Result:
        """Settle a student's flags of one kind, or open them again.

        Work with no score is settled by its status, and stays without one.
        """
        with self.folder.lock():
            self.refresh()
            result = self.result(student)
            unscored = [result.status] if result.score is None else []
            if kind not in [*unscored, *(flag.kind for flag in result.flags)]:
                raise InputError(f"{student} has no flag of the kind {kind!r}.")
            note = (comment.strip() or SETTLED) if settled else ""
            return self.save_mark(student, FLAG + kind, None, note)

    def restore(self, keys: Collection[MarkKey] | None = None) -> list[Loss]:
        """Put lost marks back: all, or those of these students and criteria."""
        return self._end_losses(keys, restore=True)

    def accept(self, keys: Collection[MarkKey] | None = None) -> list[Loss]:
        """Let `marks.csv` stand as it is. What it lost stays in the history."""
        return self._end_losses(keys, restore=False)

    def write_index(self) -> None:
        # Rendered before the lock is taken: a large class would hold up the next mark.
        results = list(map(self.naming_partners, self.results))
        boards = leaderboards(results, self.rubric)
        page = self.pages.index(results, self.warnings, self.pairs, boards)
        with self.folder.lock():
            if self._stamp == self._manifest_stamp():
                self.folder.write(self.folder.index_path, page)

    def begin(self) -> None:
        """Start a batch. Marks that we have not yet seen were given for the earlier work."""
        self._files.marks.follow(always=True)
        self._up_to_date = UpToDate(self.folder)

    def keep(self, student: str, sources: str) -> list[str] | None:
        """Take a student as they stand, if their record has the same `sources` and all is sound.

        Returns their keys in the store. For the threads of a batch, which holds the lock.
        """
        result = self._up_to_date.result(student, sources + self._files.sources(student))
        if result is None:
            return None
        self._files.hold(result)
        return self._up_to_date.keys(student)

    def add(self, record: Record, sources: str = "") -> None:
        """Take a newly graded submission. Without `sources`, the next batch grades it again."""
        self.folder.save_record(record)
        self._files.publish(record, rewrite=True)
        if sources:
            self._added[record.result.student] = sources, record.keys

    def finish(self, pairs: Sequence[SimilarPair]) -> None:
        """End a batch in which every student has been added."""
        with self.folder.lock():
            before = self._files.similar
            self.manifest.pairs = [pair.model_dump(mode="json") for pair in pairs]
            self._files.read_pairs()
            for student in self.manifest.students:
                if (student in before) != (student in self._files.similar):
                    self._files.publish(self.folder.record(student))
            self._files.republish(self._files.marks.follow(always=True) or ())
            if not self.folder.marks_path.exists():
                self.folder.write(self.folder.marks_path, blank_file())
            self._stamp = self._manifest_stamp()
            for student, (sources, keys) in self._added.items():
                self._up_to_date.note(student, sources + self._files.sources(student), keys)
            shown = [self._files.class_sources, self.warnings, self.manifest.pairs]
            sources = f"{code_digest()} {shown} {self._up_to_date.of_class(self.results)}"
            if installed_plugins() or not self._up_to_date.has_index(sources):
                self.write_index()
            self._up_to_date.save(sources)
            self.manifest.finished = True
            self.folder.save_manifest(self.manifest)

    @property
    def _remedy(self) -> str:
        out = shlex.quote(str(self.folder.path))
        return (
            f"`grader marks {out} --restore` puts back what was lost, and `--accept` "
            "lets marks.csv stand. The review page offers both."
        )

    def _end_losses(self, keys: Collection[MarkKey] | None, *, restore: bool) -> list[Loss]:
        with self.folder.lock():
            self.refresh()
            losses = [loss for loss in self.losses if keys is None or loss.key in keys]
            with self._changing():
                self._files.marks.end_losses(losses, restore=restore)
                self._files.republish({loss.student for loss in losses})
            return losses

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
        fresh = ClassFiles(self.folder, self.folder.manifest(), self.folder.rubric())
        fresh.marks.follow(always=True)
        for student in fresh.manifest.students:
            fresh.publish(self.folder.record(student))
        # Only when it is complete, since other threads read it without the lock.
        self._files, self._stamp = fresh, self._manifest_stamp()
