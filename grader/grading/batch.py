"""Grading a class into an output folder."""

import contextlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from pathlib import Path

from grader.errors import InputError
from grader.grading.admitting import Admission
from grader.grading.kernels import Kernels, Place, Sandbox
from grader.grading.plan import Task, plan
from grader.grading.reuse import Keys
from grader.grading.setting import Setting
from grader.intake.collect import collect
from grader.intake.names import fold, listed
from grader.results.files import read_if_there
from grader.results.folder import Manifest, OutputFolder
from grader.results.overrides import MarkSheet
from grader.results.register import Entry
from grader.results.result import Result

Progress = Callable[[int, int], None]


@dataclass(frozen=True)
class GradedClass:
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
    setting: Setting,
    out: Path,
    *,
    jobs: int | None = None,
    roster: Path | None = None,
    prune: bool = False,
    sandbox: Sandbox = "required",
    fork: bool = True,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> GradedClass:
    if jobs is not None and jobs < 1:
        raise InputError(f"The number of jobs must be 1 or more, not {jobs}.")
    folder = OutputFolder(out)
    private = [source.absolute(), folder.path, setting.assignment.course]
    keys = Keys(setting, sandbox, fork)
    with (
        contextlib.closing(_place(scheduler, setting, sandbox, fork, private)) as place,
        folder.claim(),
    ):
        last = _last_manifest(folder, setting)
        admission = Admission(folder, source, setting.rubric, prune=prune)
        entries, old_roster = admission.entries, None if roster else folder.last_roster()
        sheet = MarkSheet(read_if_there(folder.marks_path), list(entries), setting.rubric)
        roster, exclude = roster or old_roster, _output_folders(source, folder)
        known, kept = admission.known, admission.kept.values()
        with collect(source, setting.assignment, roster, exclude, known, kept) as found:
            submissions = admission.admit(
                found, lambda student: bool(sheet.marks_of(student)), old_roster=bool(old_roster)
            )
            tasks = plan(submissions, keys, folder.store.entries(), place)
        without_files = _match_copies(tasks, entries)

        # The data and these imports take a while, which the parent spends warming up.
        setting.load()
        from grader.grading.line import Line
        from grader.grading.pairing import find_pairs
        from grader.grading.publish import Publisher

        templates = setting.assignment.course / "templates"
        students = sorted(entries, key=lambda student: (fold(student), student))
        manifest = Manifest(
            assignment=setting.rubric.name,
            students=[student for student in students if not entries[student].removed],
            former=[student for student in students if entries[student].removed],
            warnings=admission.warnings + without_files + found.warnings,
            templates=templates.absolute() if templates.is_dir() else None,
            pairs=last.pairs if last else [],
            pairs_key=keys.pairs({task.submission.student: task.digest for task in tasks}),
        )
        publisher = Publisher(folder, manifest, setting.rubric)
        folder.save_manifest(manifest)
        folder.save_register(admission.register)
        folder.save_rubric(setting.rubric)
        manifest.roster = folder.save_roster(roster)
        publisher.begin()
        folder.keep_only(manifest.students)

        line = Line(setting, keys, place, publisher)
        with _working(line.grade, tasks, jobs or place.jobs, place, progress):
            publisher.pages.compile()  # While the parent still warms up.
            pairs = find_pairs(tasks, setting, folder, manifest, last)
        publisher.finish(pairs)
        folder.store.keep_only(line.keys_in_use)
        warnings = [*place.warnings, *publisher.warnings]
        return GradedClass(folder, publisher.results, warnings, frozenset(line.ran))


def _match_copies(tasks: Sequence[Task], entries: Mapping[str, Entry]) -> list[str]:
    """Note the work of which the folder has no sound copy, and warn of it."""
    students = []
    for task in tasks:
        entry = entries[task.submission.student]
        if task.submission.status == "ready" and not (task.digest and task.digest == entry.digest):
            task.evidence_for = entry.evidence_for
            students.append(task.submission.student)
        task.digest = entry.digest
    warning = (
        f"The output folder has no copy of the work of {listed(sorted(students))}, so it cannot "
        "be run again, and changes to test files do not reach it. Grade their download once more."
    )
    return [warning] if students else []


def _place(
    scheduler: str | None, setting: Setting, sandbox: Sandbox, fork: bool, private: Sequence[Path]
) -> Place:
    if scheduler is None:
        return Kernels(setting.environment, sandbox, fork=fork, private=private)
    from grader.grading.cluster.client import Cluster

    return Cluster(scheduler, setting, sandbox, fork, private)


@contextlib.contextmanager
def _working(
    work: Callable[[Task], None],
    tasks: Sequence[Task],
    jobs: int,
    place: Place,
    progress: Progress | None,
) -> Iterator[None]:
    """Work through the tasks during the block, and wait for the rest at its end."""
    pool = ThreadPoolExecutor(jobs, thread_name_prefix="grader")
    try:
        if progress:
            progress(0, len(tasks))
        futures = [pool.submit(work, task) for task in tasks]
        yield
        for done, future in enumerate(as_completed(futures), start=1):
            future.result()
            if progress:
                progress(done, len(tasks))
    finally:
        # On Ctrl-C or a failed write: start nothing more, end what runs, let writes finish.
        pool.shutdown(wait=False, cancel_futures=True)
        place.close()
        pool.shutdown()


def _last_manifest(folder: OutputFolder, setting: Setting) -> Manifest | None:
    last = folder.last_manifest()
    if last and last.assignment != setting.rubric.name:
        raise InputError(
            f"{folder.path} holds the marks for {last.assignment!r}. Choose another output "
            f"folder for {setting.rubric.name!r}."
        )
    return last


def _output_folders(source: Path, folder: OutputFolder) -> list[Path]:
    """This output folder and any earlier ones among the submissions, which are not students."""
    beside = [marker.parent for marker in source.glob(f"*/{folder.private.name}")]
    return [folder.path, *(path for path in beside if OutputFolder(path).is_ours)]
