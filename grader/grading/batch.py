"""Grading a class into an output folder."""

import contextlib
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from pathlib import Path

from grader.enrolment.collection import collect
from grader.errors import InputError
from grader.execution.executor import Executor
from grader.execution.progress import notebook
from grader.grading import durations
from grader.grading.admission import Admission
from grader.grading.loaded_assignment import LoadedAssignment
from grader.grading.options import Options
from grader.grading.pipeline import make_executor
from grader.grading.plan import PlannedSubmission, plan
from grader.grading.reuse import Keys
from grader.intake.names import fold, listed
from grader.marks.csv_file import MarksFile
from grader.results.atomic import read_if_there
from grader.results.folder import Manifest, OutputFolder
from grader.results.register import Entry
from grader.results.result import Result

Progress = Callable[[int, int], None]


@dataclass(frozen=True)
class GradedClass:
    """What one batch gave."""

    folder: OutputFolder
    results: list[Result]
    warnings: list[str]
    ran: frozenset[str]
    """The students whose notebooks were run. The others' stored runs were still good."""

    @property
    def reused(self) -> int:
        return sum(
            each.status == "graded" and each.student not in self.ran for each in self.results
        )


def grade_class(
    source: Path,
    assignment: str | Path,
    out: Path,
    options: Options,
    *,
    jobs: int | None = None,
    roster: Path | None = None,
    prune: bool = False,
    progress: Progress | None = None,
) -> GradedClass:
    """Take a download into the output folder, and grade what is new or out of date there."""
    if jobs is not None and jobs < 1:
        raise InputError(f"The number of jobs must be 1 or more, not {jobs}.")
    loaded, folder = LoadedAssignment(assignment, options), OutputFolder(out)
    private = [source.absolute(), folder.path, loaded.assignment.course]
    executor = make_executor(
        options, loaded.assignment.requirements, private, loaded.rubric.packages
    )
    with contextlib.closing(executor), folder.claim():
        keys = Keys(loaded, executor.environment)
        last = _last_manifest(folder, loaded)
        admission = Admission(folder, source, loaded.rubric, prune=prune)
        entries, old_roster = admission.entries, None if roster else folder.last_roster()
        sheet = MarksFile(read_if_there(folder.marks_path), list(entries), loaded.rubric)
        roster, exclude = roster or old_roster, _output_folders(source, folder)
        known, kept = admission.known, admission.kept.values()
        with collect(source, loaded.assignment, roster, exclude, known, kept) as found:
            submissions = admission.admit(
                found, lambda student: bool(sheet.marks_of(student)), old_roster=bool(old_roster)
            )
            class_plan = plan(
                submissions, keys, folder.store.entries(), executor, durations.measured(folder)
            )
        without_files = _match_copies(class_plan, entries)

        # The data and these imports take a while, in which the fork server starts.
        loaded.load(executor)
        from grader.grading.publish import Publisher
        from grader.grading.similar_pairs import find_pairs
        from grader.grading.student import StudentGrader

        templates = loaded.assignment.course / "templates"
        students = sorted(entries, key=lambda student: (fold(student), student))
        manifest = Manifest(
            assignment=loaded.rubric.name,
            students=[student for student in students if not entries[student].removed],
            former=[student for student in students if entries[student].removed],
            warnings=admission.warnings + without_files + found.warnings,
            templates=templates.absolute() if templates.is_dir() else None,
            pairs=last.pairs if last else [],
            pairs_key=keys.pairs(
                {planned.submission.student: planned.digest for planned in class_plan}
            ),
        )
        publisher = Publisher(folder, manifest, loaded.rubric)
        folder.save_manifest(manifest)
        folder.save_register(admission.register)
        folder.save_rubric(loaded.rubric)
        manifest.roster = folder.save_roster(roster)
        publisher.begin()
        folder.keep_only(manifest.students)

        student_grader = StudentGrader(loaded, keys, executor, publisher)
        with _in_background(
            student_grader.grade, class_plan, jobs or executor.capacity, executor, progress
        ) as seconds:
            if any(planned.cost for planned in class_plan):
                publisher.pages.compile()  # While the fork server is still starting.
            pairs = find_pairs(class_plan, loaded, folder, manifest, last)
        publisher.finish(pairs)
        durations.keep(folder, {s: seconds[s] for s in student_grader.ran}, manifest.students)
        folder.store.keep_only(student_grader.keys_in_use)
        warnings = [*executor.warnings, *publisher.warnings]
        return GradedClass(folder, publisher.results, warnings, frozenset(student_grader.ran))


def _match_copies(
    class_plan: Sequence[PlannedSubmission], entries: Mapping[str, Entry]
) -> list[str]:
    """Note the work of which the folder has no sound copy, and warn of it."""
    students = []
    for planned in class_plan:
        entry = entries[planned.submission.student]
        if planned.submission.status == "ready" and not (
            planned.digest and planned.digest == entry.digest
        ):
            planned.evidence_for = entry.evidence_for
            students.append(planned.submission.student)
        planned.digest = entry.digest
    warning = (
        f"The output folder has no copy of the work of {listed(sorted(students))}, so it cannot "
        "be run again, and changes to test files do not reach it. Grade their download once more."
    )
    return [warning] if students else []


@contextlib.contextmanager
def _in_background(
    work: Callable[[PlannedSubmission], None],
    class_plan: Sequence[PlannedSubmission],
    jobs: int,
    executor: Executor,
    progress: Progress | None,
) -> Iterator[Mapping[str, float]]:
    """Work through the submissions during the block, and wait for the rest at its end.

    By then, what it gives has the seconds that each student's took.
    """
    seconds: dict[str, float] = {}

    def shown(planned: PlannedSubmission) -> None:
        began, student = time.perf_counter(), planned.submission.student
        with notebook(student):
            work(planned)
        seconds[student] = time.perf_counter() - began

    # Threads help only to wait for kernels. At our own work they get in each other's way.
    to_run = sum(planned.cost > 0 for planned in class_plan)
    pool = ThreadPoolExecutor(min(jobs, to_run or 1), thread_name_prefix="grader")
    try:
        if progress:
            progress(0, len(class_plan))
        futures = [pool.submit(shown, planned) for planned in class_plan]
        yield seconds
        for done, future in enumerate(as_completed(futures), start=1):
            future.result()
            if progress:
                progress(done, len(class_plan))
    finally:
        # On Ctrl-C or a failed write: start nothing more, end what runs, let writes finish.
        pool.shutdown(wait=False, cancel_futures=True)
        executor.close()
        pool.shutdown()


def _last_manifest(folder: OutputFolder, loaded: LoadedAssignment) -> Manifest | None:
    last = folder.last_manifest()
    if last and last.assignment != loaded.rubric.name:
        raise InputError(
            f"{folder.path} holds the marks for {last.assignment!r}. Choose another output "
            f"folder for {loaded.rubric.name!r}."
        )
    return last


def _output_folders(source: Path, folder: OutputFolder) -> list[Path]:
    """This output folder and any earlier ones among the submissions, which are not students."""
    beside = [marker.parent for marker in source.glob(f"*/{folder.private.name}")]
    return [folder.path, *(path for path in beside if OutputFolder(path).is_ours)]
