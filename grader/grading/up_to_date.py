"""Which files a batch can leave as the last one wrote them."""

import contextlib
import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from pydantic import ValidationError

from grader.grading.reuse import digest
from grader.results.folder import OutputFolder, Published
from grader.results.result import Result


class UpToDate:
    """Notes a digest of what each page was made from, and of its files' sizes and times.

    Reading every report would take longer than all the rest of an unchanged batch.
    """

    def __init__(self, folder: OutputFolder) -> None:
        self._folder = folder
        self._last, self._now = folder.published(), Published()
        self._ended = folder.published_at()

    def result(self, student: str, sources: str) -> Result | None:
        """The student's published result, if its sources and all their files are as they were."""
        with contextlib.suppress(KeyError, OSError, ValidationError):
            noted, keys = self._last.students[student]
            if self._holds(noted, sources, self._paths(student, keys)):
                result = Result.model_validate_json(self._folder.result_path(student).read_bytes())
                self._now.students[student] = noted, keys
                return result
        return None

    def keys(self, student: str) -> list[str]:
        """What the store holds for a student whose result is up to date."""
        return self._now.students[student][1]

    def note(self, student: str, sources: str, keys: list[str]) -> None:
        """Call it when a student's files have been written."""
        with contextlib.suppress(OSError):
            files = map(os.stat, self._paths(student, keys))
            self._now.students[student] = _digest(sources, files), keys

    def of_class(self, results: Iterable[Result]) -> str:
        """What stands for these results among the sources of the index."""
        noted = self._now.students
        return repr([noted.get(each.student) or each.model_dump_json() for each in results])

    def has_index(self, sources: str) -> bool:
        with contextlib.suppress(OSError):
            return self._holds(self._last.index, sources, [self._folder.index_path])
        return False

    def save(self, index_sources: str) -> None:
        self._now.index = _digest(index_sources, [self._folder.index_path.stat()])
        self._now.students = dict(sorted(self._now.students.items()))
        self._folder.save_published(self._now)

    def _paths(self, student: str, keys: Sequence[str]) -> list[Path]:
        folder = self._folder
        own = folder.record_path(student), folder.result_path(student), folder.report_path(student)
        return [*own, *map(folder.store.file, keys)]

    def _holds(self, noted: str, sources: str, paths: Iterable[Path]) -> bool:
        files = list(map(os.stat, paths))
        # A program can put back a file's time of writing, but not its time of change.
        is_untouched = all(file.st_ctime_ns <= self._ended for file in files)
        return is_untouched and noted == _digest(sources, files)


def _digest(sources: str, files: Iterable[os.stat_result]) -> str:
    return digest(sources, repr([(file.st_size, file.st_mtime_ns) for file in files]))
