"""`grader new`: a whole assignment from a solution, written completely or not at all."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from grader.assignment.rubric import Rubric
from grader.authoring import documents, schema
from grader.authoring.drafting import draft_rubric
from grader.authoring.hidden_answers import Answers
from grader.authoring.solution import study
from grader.authoring.writing import require_free, require_name, write_all
from grader.checks.pytest_tests import Pytest
from grader.results.atomic import read_if_there


@dataclass(frozen=True)
class Created:
    rubric: Rubric
    files: list[Path]
    notes: list[str]


def create_assignment(
    name: str,
    solution: Path,
    data: Path | Sequence[Path] = (),
    target: str | None = None,
    *,
    time: str | None = None,
    answers: Path | None = None,
    course: Path = Path(),
    python: Path | None = None,
) -> Created:
    """Draft an assignment. The first file of `data` is the table that is analysed."""
    require_name(name)
    folder, rubric_path = course / "assignments" / name, course / "rubrics" / f"{name}.yaml"
    handout, starter = folder / "README.md", folder / "starter.ipynb"
    reference = course / "reference" / f"{name}.ipynb"
    # Before the run, which may take a while.
    require_free([rubric_path, rubric_path.with_suffix(".yml"), handout, starter])
    if read_if_there(reference) != read_if_there(solution):
        require_free([reference])

    data = [data] if isinstance(data, Path) else data
    hidden = Answers.read(answers, name) if answers else None
    studied = study(solution, data, target, time, f"{name}/test_functions.py", python, hidden)
    draft = draft_rubric(name, studied)
    data_files = studied.dataset.files if studied.dataset else {}
    copies = {
        reference: studied.content,
        **{reference.parent / path: content for path, content in studied.files.items()},
        **{folder / file: content for file, content in data_files.items()},
    }
    if studied.suite and draft.rubric.criteria_of(Pytest):
        copies |= {rubric_path.parent / path: text for path, text in studied.suite.files.items()}
    if hidden:
        copies[rubric_path.parent / hidden.path] = hidden.content
    files = {path: content for path, content in copies.items() if read_if_there(path) != content}
    texts = {
        handout: documents.handout_text(draft.rubric, studied.dataset),
        starter: documents.starter_text(draft.rubric, studied),
    }
    if not rubric_path.with_name(schema.FILE_NAME).exists():
        texts[rubric_path.with_name(schema.FILE_NAME)] = schema.schema_text()
    texts[rubric_path] = documents.rubric_text(draft)  # Last: it makes the assignment exist.
    files |= {path: text.encode("utf-8") for path, text in texts.items()}
    require_free(list(files))
    write_all(files)
    return Created(draft.rubric, sorted(files), draft.notes)
