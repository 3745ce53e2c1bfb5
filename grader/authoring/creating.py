"""`grader new`: a whole assignment from a solution, written completely or not at all."""

import contextlib
import re
from dataclasses import dataclass
from pathlib import Path

from grader.assignment.rubric import Rubric
from grader.authoring import documents, schema
from grader.authoring.drafting import draft_rubric
from grader.authoring.solution import study
from grader.errors import InputError
from grader.results.atomic import read_if_there


@dataclass(frozen=True)
class Created:
    rubric: Rubric
    files: list[Path]
    notes: list[str]


def create_assignment(
    name: str,
    solution: Path,
    data: Path,
    target: str | None = None,
    *,
    course: Path = Path(),
    python: Path | None = None,
) -> Created:
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}", name):
        raise InputError(f"{name!r:.80} cannot be a name. Use up to 64 letters, digits, - and _.")
    folder, rubric_path = course / "assignments" / name, course / "rubrics" / f"{name}.yaml"
    handout, starter = folder / "README.md", folder / "starter.ipynb"
    reference = course / "reference" / f"{name}.ipynb"
    # Before the run, which may take a while.
    _require_free([rubric_path, rubric_path.with_suffix(".yml"), handout, starter])
    if read_if_there(reference) != read_if_there(solution):
        _require_free([reference])

    studied = study(solution, data, target, python)
    draft = draft_rubric(name, studied)
    copies = {
        reference: studied.content,
        **{reference.parent / path: content for path, content in studied.files.items()},
    }
    if read_if_there(folder / studied.spec.file) != read_if_there(data):
        copies[folder / studied.spec.file] = studied.dataset.content
    files = {path: content for path, content in copies.items() if read_if_there(path) != content}
    texts = {
        handout: documents.handout_text(draft.rubric, studied.dataset),
        starter: documents.starter_text(draft.rubric),
    }
    if not rubric_path.with_name(schema.FILE_NAME).exists():
        texts[rubric_path.with_name(schema.FILE_NAME)] = schema.schema_text()
    texts[rubric_path] = documents.rubric_text(draft)  # Last: it makes the assignment exist.
    files |= {path: text.encode("utf-8") for path, text in texts.items()}
    _require_free(list(files))
    _write_all(files)
    return Created(draft.rubric, sorted(files), draft.notes)


def _require_free(paths: list[Path]) -> None:
    for path in paths:
        if path.exists() or path.is_symlink():
            raise InputError(
                f"{path} already exists, and nothing is overwritten. Move it away, or choose "
                "another name."
            )


def _write_all(files: dict[Path, bytes]) -> None:
    def remove(path: Path) -> None:
        with contextlib.suppress(OSError):
            path.rmdir() if path.is_dir() else path.unlink()

    with contextlib.ExitStack() as undo:
        for path, content in files.items():
            try:
                for folder in reversed(path.parents):
                    if not folder.is_dir():
                        folder.mkdir()
                        undo.callback(remove, folder)
                with path.open("xb") as file:
                    undo.callback(remove, path)
                    file.write(content)
            except OSError as error:
                raise InputError(
                    f"Cannot write {path}: {error.strerror or error}. Nothing was kept."
                ) from error
        undo.pop_all()
