"""`grader import`: reads a source, tries its solutions, and writes all of it or nothing."""

import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from grader.assignment.rubric import Rubric
from grader.authoring import schema
from grader.authoring.writing import require_free, require_name, write_all
from grader.errors import InputError
from grader.grading.checker import Checker
from grader.grading.options import Options
from grader.grading.pipeline import Examined
from grader.importing import nbgrader, otter_distributed, otter_master
from grader.importing.documents import Draft, course_files
from grader.importing.hiding import move_outside
from grader.importing.records import SourceNotebook, read_source
from grader.importing.side_files import note_missing_packages, packages, side_files
from grader.intake.collect import single
from grader.intake.files import is_litter

READERS = (otter_master, nbgrader, otter_distributed)


@dataclass(frozen=True)
class Imported:
    rubric: Rubric
    files: list[Path]
    notes: list[str]


def import_assignment(
    source: Path, name: str, *, course: Path = Path(), python: Path | None = None
) -> Imported:
    require_name(name)
    require_free([course / "rubrics" / f"{name}.yaml"])
    draft = read_draft(source, name)
    require_free([course / path for path in course_files(draft)[1]])
    notes = [note for each in draft.sources for note in each.notes]
    if draft.has_solutions:
        notes += _try_reference(draft, python)
    else:
        notes.append("The source has no solutions, so there is no reference and no test was tried.")
    notes += _readable(draft)
    rubric, contents = course_files(draft)
    files = {course / path: content for path, content in contents.items()}
    if not (schema_path := course / "rubrics" / schema.FILE_NAME).exists():
        files = {schema_path: schema.schema_text().encode()} | files
    write_all(files)
    return Imported(rubric, sorted(files), list(dict.fromkeys(notes)))


def read_draft(source: Path, name: str) -> Draft:
    """All that can be known of a source without running it."""
    is_folder = source.is_dir()
    paths = sorted(source.glob("*.ipynb")) if is_folder else [source]
    notebooks = [read_source(path) for path in paths if not (is_folder and is_litter(path.name))]
    readers = [next((each for each in READERS if each.fits(found)), None) for found in notebooks]
    if not any(readers):
        raise InputError(_nothing_to_import(source))
    sources: list[SourceNotebook] = []
    for notebook, reader in zip(notebooks, readers, strict=True):
        if reader:
            try:
                reader.read(notebook)
            except RecursionError:
                notebook.refuse("its code is nested too deeply to be read.")
            sources.append(notebook)
    if not any(question.points for each in sources for question in each.questions):
        raise InputError(f"{source} has no question that is worth any points.")
    # nbgrader hands out all of source/ASSIGNMENT. otter hands out what the notebook lists.
    in_course = is_folder or source.absolute().parent.parent.name == "source"
    files = side_files(sources, whole_folder=in_course and nbgrader in readers)
    if len({each.before_each_cell for each in sources}) > 1:
        sources[0].note("its seed is used for all the notebooks.")
    required = packages(sources)
    own_modules = [path.partition("/")[0].removesuffix(".py") for each in files for path in each]
    for each in sources:
        note_missing_packages(each, [*required, *own_modules])
    return Draft(name, sources, *files, required)


def _nothing_to_import(source: Path) -> str:
    if not source.is_dir():
        return f"{source} has no nbgrader cells, and no otter-grader questions or tests."
    below = (path for pattern in ("*/*.ipynb", "*/*/*.ipynb") for path in source.glob(pattern))
    folders = sorted({str(path.parent) for path in below if not is_litter(path.parent.name)})
    advice = f" Give one assignment's folder, such as {folders[0]}." if folders else ""
    return f"{source} holds no notebook written for nbgrader or otter-grader.{advice}"


def _try_reference(draft: Draft, python: Path | None) -> Iterator[str]:
    """Keep outside the kernel each hidden test that the solutions pass there. Yields notes."""
    for source in draft.sources:
        move_outside(source)
    try:
        examined = _graded(draft, python)
    except InputError as error:
        _move_inside(draft, keep=set())
        yield f"The solutions could not be run. {error}"
        return
    verdicts = examined.facts.verdicts if examined.facts else ()
    if _move_inside(draft, keep={v.test for v in verdicts if v.outcome == "passed"}):
        examined = _graded(draft, python)
    result = examined.result
    if result.status != "graded":
        yield f"The solutions could not be run. {result.message}"
    for failure in [each for each in result.errors if each.follows is None][:3]:
        lacks_package = failure.message.startswith("ModuleNotFoundError")
        advice = ". List its package under `packages` in the rubric." if lacks_package else ""
        yield f"Cell {failure.cell} of the reference fails: {failure.message}{advice}"
    for each in result.criteria:
        if not each.manual and each.status != "passed":
            loss = f"earns {each.points:g} of {each.max_points:g}"
            yield f"The reference {loss} for `{each.id}`. {each.message}"


def _graded(draft: Draft, python: Path | None) -> Examined:
    with tempfile.TemporaryDirectory(prefix="grader-import-") as scratch:
        course = Path(scratch)
        write_all({course / path: content for path, content in course_files(draft)[1].items()})
        options = Options(python=python, require_sandbox=True)
        with Checker(course / "rubrics" / f"{draft.name}.yaml", options) as checker:
            return checker.examine(single(course / "reference" / f"{draft.name}.ipynb"))


def _move_inside(draft: Draft, keep: set[str]) -> bool:
    """Move back each test but those named. Says whether there was any."""
    moved = False
    for id, _, question in draft.questions():
        for number, case in enumerate(question.hidden):
            if case.outside and f"{draft.name}/{id}.hidden.yaml::{number}" not in keep:
                question.hidden[number] = case.model_copy(update={"outside": False, "imports": ""})
                moved = True
    return moved


def _readable(draft: Draft) -> Iterator[str]:
    """Says which hidden tests and files a notebook could read."""
    inside, outside = [], []
    for id, _, question in draft.questions():
        count = sum(not case.outside for case in question.hidden)
        if count:
            some = f" ({count} of {len(question.hidden)})" if count < len(question.hidden) else ""
            inside.append(f"`{id}`{some}")
        elif question.hidden:
            outside.append(f"`{id}`")
    if inside:
        yield (
            "These hidden tests must run among the cells, so a notebook that sets out to could "
            f"read them while it is graded: {', '.join(inside)}."
        )
    if outside:
        yield f"No notebook can read the hidden tests of {', '.join(outside)}."
    if draft.hidden_files:
        yield f"Not released, but a notebook can read them: {', '.join(draft.hidden_files)}."
