"""The similar pairs of a batch: found once for a class, and then kept while it is unchanged."""

import logging
from collections.abc import Iterator, Mapping, Sequence

from grader.grading.loaded_assignment import LoadedAssignment
from grader.grading.plan import PlannedSubmission
from grader.intake.notebook import Cell
from grader.intake.reading import Unreadable, read_notebook
from grader.reports.pairs import SimilarPair
from grader.results.folder import Manifest, OutputFolder
from grader.similarity import find_similar


def find_pairs(
    class_plan: Sequence[PlannedSubmission],
    loaded: LoadedAssignment,
    folder: OutputFolder,
    manifest: Manifest,
    last: Manifest | None,
) -> list[SimilarPair]:
    """Find the pairs. A fault here costs no marks: it becomes a warning in `manifest`."""
    if last and last.finished and last.pairs_key == manifest.pairs_key:
        return [SimilarPair.model_validate(pair) for pair in last.pairs]
    try:
        return find_similar(_Code(class_plan, folder), loaded.starter, loaded.reference)
    except Exception as error:
        logging.getLogger("grader").debug("Fault while comparing submissions", exc_info=True)
        manifest.warnings.append(f"The submissions could not be compared for shared code: {error}")
        manifest.pairs_key = ""
        return []


class _Code(Mapping[str, list[Cell]]):
    """Each student's cells, read when asked for, so that a class is never all in memory."""

    def __init__(self, class_plan: Sequence[PlannedSubmission], folder: OutputFolder) -> None:
        self._plan = {
            planned.submission.student: planned for planned in class_plan if planned.digest
        }
        self._folder = folder

    def __getitem__(self, student: str) -> list[Cell]:
        planned = self._plan[student]
        submission = planned.submission
        try:
            if planned.evidence_for is not None:
                cells = self._folder.cells(student)
            else:
                cells = read_notebook(submission.load()[0], submission.notebook_name or "").cells
        except Unreadable:
            return []
        return [cell.model_copy(update={"outputs": []}) for cell in cells]

    def __iter__(self) -> Iterator[str]:
        return iter(sorted(self._plan))

    def __len__(self) -> int:
        return len(self._plan)
