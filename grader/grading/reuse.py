"""The keys under which work is stored. A key is a digest of all that the work depends on."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from functools import cache, cached_property
from importlib.metadata import version
from pathlib import Path

from grader.definitions import installed_plugins
from grader.environments.executor import switched_off
from grader.execution.code_only import code_only
from grader.execution.environment import Environment
from grader.execution.job import Job, Suite
from grader.execution.kernel_command import probe_setup
from grader.grading.loaded_assignment import LoadedAssignment
from grader.grading.template import LoadedTemplate
from grader.intake.submission import Submission

_PACKAGE = Path(__file__).parent.parent
_RUNNING_CODE = ("intake", "execution", "runtime", "environments", "evidence/errors")
_FILES = ("notebook", "files", "identity")
_JUDGING_LIBRARIES = ("numpy", "pandas", "scikit-learn")


def digest(*parts: str | bytes) -> str:
    total = hashlib.sha256()
    for part in parts:
        data = part.encode("utf-8", "surrogatepass") if isinstance(part, str) else part
        total.update(len(data).to_bytes(8))
        total.update(data)
    return total.hexdigest()[:32]


def submission_digest(notebook: bytes, files: Mapping[str, bytes]) -> str:
    return digest(notebook, *(part for name in sorted(files) for part in (name, files[name])))


@cache
def code_digest(*packages: str) -> str:
    """A digest of the code and data files of these packages, or of all.

    A version number would miss a local edit. The demo and the built-in course are no packages.
    """
    names = packages or sorted(file.parent.name for file in _PACKAGE.glob("*/__init__.py"))
    files = [path for name in names for path in (_PACKAGE / name).rglob("[!.]*.*")]
    files += _PACKAGE.glob("*.py")
    # Sorted as text, so that every system gives the same order.
    wanted = sorted((path for path in files if path.suffix != ".pyc"), key=Path.as_posix)
    return digest(*(path.read_bytes() for path in wanted))


def _suite_digest(suite: Suite | None) -> str:
    if suite is None:
        return ""
    libraries = (version(name) for name in ("pytest", *_JUDGING_LIBRARIES))  # The tests' own.
    return digest(submission_digest(repr(suite.selections).encode(), suite.files), *libraries)


def _template_digest(template: LoadedTemplate | None) -> str:
    if template is None:
        return ""
    code = (_PACKAGE / "grading" / "template.py").read_bytes()
    return submission_digest(template.description.encode() + code, template.side_files)


class Keys:
    """The keys of one batch. Each digests the one before: a job, its run, the run's view."""

    def __init__(self, loaded: LoadedAssignment, environment: Environment) -> None:
        self._loaded = loaded
        self._conditions = digest(
            environment.fingerprint,
            loaded.limits.model_dump_json(),
            f"{loaded.options.sandbox_policy} {loaded.options.fork}",
            json.dumps([not (loaded.options.python or switched_off()), loaded.rubric.packages]),
            json.dumps(loaded.rubric.written_files),
            code_digest(*_RUNNING_CODE),
            json.dumps(probe_setup(), sort_keys=True),
            _suite_digest(loaded.suite),
            _template_digest(loaded.template),
        )

    def job(self, submission: str, notebook_name: str) -> str:
        """A run's key less the data, so that we know of work to do before the data is loaded."""
        return digest(self._conditions, submission, notebook_name)

    def run(self, job: str) -> str:
        return f"{job}-{self._data}"

    def code(self, job: Job) -> str:
        """The key of what a job runs, which its text and saved outputs do not touch."""
        from grader.environments.empty_column import signs_of_authors_copy

        signs, job = signs_of_authors_copy(job), code_only(job)
        cells = job.notebook.model_dump_json(include={"cells"})
        code = submission_digest(f"{cells} {job.placement} {job.libraries}".encode(), job.files)
        return digest(self._conditions, self._data, code, repr(signs))

    def is_on_this_data(self, run: str) -> bool:
        return run == self.run(run.partition("-")[0])

    def view(self, run: str) -> str:
        """The key of a run's facts and HTML, which points and margins do not touch."""
        return digest(run, self._judging)

    def record(self, view: str, submission: Submission) -> str:
        """The key of a student's automatic result. Empty with plug-ins, whose code may change."""
        if installed_plugins():
            return ""
        handed_in = {name: value for name, value in vars(submission).items() if name not in _FILES}
        return digest(view, self._marking, repr(handed_in))

    def pairs(self, submissions: Mapping[str, str]) -> str:
        reference = [cell.source for cell in self._loaded.reference or []]
        return digest(json.dumps([submissions, reference], sort_keys=True), self._judging)

    @staticmethod
    def jobs_among(entries: Iterable[str]) -> set[str]:
        return {entry.partition("-")[0] for entry in entries}

    @cached_property
    def _data(self) -> str:
        dataset = self._loaded.dataset
        return digest(*dataset.files, dataset.digest)[:16] if dataset else "none"

    @cached_property
    def _marking(self) -> str:
        loaded = self._loaded
        practice = bool(loaded.dataset and loaded.dataset.practice)
        return submission_digest(f"{loaded.rubric!r} {practice}".encode(), loaded.files)

    @cached_property
    def _judging(self) -> str:
        return digest(
            json.dumps(self._loaded.given),
            self._loaded.rubric.model_dump_json(include={"task", "data"}),
            code_digest(),
            *map(str, installed_plugins()),
            *(version(library) for library in _JUDGING_LIBRARIES),
        )
