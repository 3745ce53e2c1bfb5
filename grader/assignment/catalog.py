"""Finding an assignment: the instructor's own course first, then the built-in one."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from grader.assignment.criteria import Criterion
from grader.assignment.loading import load_rubric
from grader.assignment.rubric import Rubric
from grader.assignment.template import Template
from grader.errors import InputError

_SUFFIXES = (".yaml", ".yml")


@dataclass(frozen=True)
class Assignment:
    """A rubric, and where the files that go with it are."""

    rubric: Rubric
    rubric_path: Path
    course: Path
    folder: Path
    """Holds the handout, the starter and the data. It need not exist."""
    starter: Path | None
    handout: Path | None
    reference: Path | None
    requirements: Path | None


def builtin_course() -> Path:
    """The built-in course's folder: inside an installed package, or else the checkout."""
    package = Path(__file__).resolve().parents[1]
    return package / "builtin" if (package / "builtin").is_dir() else package.parent


def find_assignment(name_or_path: str | Path) -> Assignment:
    rubrics, path = _rubrics(), Path(name_or_path).expanduser()
    if str(name_or_path) in rubrics:
        return _assignment(rubrics[str(name_or_path)])
    if path.is_file():
        return _assignment(path.resolve())
    if path.suffix.lower() in _SUFFIXES or len(path.parts) > 1:
        raise InputError(f"There is no rubric file at {path}.")
    raise InputError(
        f"There is no assignment named {str(name_or_path)!r}. "
        f"Give a rubric's path or one of: {', '.join(sorted(rubrics))}."
    )


def list_assignments() -> list[Assignment]:
    return [_assignment(path) for _, path in sorted(_rubrics().items())]


def criterion_files(assignment: Assignment, criterion: Criterion) -> dict[str, Path]:
    """The files that a criterion needs, by POSIX path from the rubric's folder.

    They are its tests, its `files`, each `conftest.py` above the tests, and the modules beside
    them that they import. Those of a visible criterion never include a hidden criterion's tests.
    """
    entry = f"The rubric {assignment.rubric_path}: criterion {criterion.id!r}"
    # An edited copy of a built-in rubric keeps the built-in tests.
    roots = [assignment.rubric_path.parent, builtin_course() / "rubrics"]
    found: dict[str, Path] = {}
    for name in criterion.needed_files():
        root = next((root for root in roots if (root / name).is_file()), None)
        if root is None:
            raise InputError(f"{entry}: there is no {name} in {roots[0]}.")
        waiting = [root / name]
        while waiting:
            path = waiting.pop()
            if path.is_file() and (key := path.relative_to(root).as_posix()) not in found:
                found[key] = path
                waiting += _loaded_with(path, root) if path.suffix == ".py" else []
    for other in assignment.rubric.criteria:
        shared = found.keys() & other.secret_files()
        if shared and other.hidden and not criterion.hidden:
            raise InputError(
                f"{entry}: its tests import {min(shared)}, which holds the hidden tests of "
                f"{other.id!r}. Move what they share to a module of its own."
            )
    return dict(sorted(found.items()))


def template_files(assignment: Assignment, template: Template) -> dict[str, Path]:
    """The side files that every notebook gets, by POSIX path from the notebook's folder."""
    hidden = assignment.rubric_path.parent / assignment.rubric.name / "files"
    given = {name: assignment.folder / name for name in template.files}
    return given | {name: hidden / name for name in template.hidden_files}


def _loaded_with(module: Path, root: Path) -> Iterator[Path]:
    """Where the files would lie that Python and pytest load along with this one."""
    folders = [folder for folder in module.parents if folder.is_relative_to(root)]
    for folder in folders:
        yield from (folder / "conftest.py", folder / "__init__.py")
    try:
        nodes = list(ast.walk(ast.parse(module.read_bytes())))
    except (OSError, SyntaxError, ValueError):  # Reported when the tests are collected.
        return
    names = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    for node in nodes:
        if isinstance(node, ast.ImportFrom):
            names += [node.module or "", *(f"{node.module or ''}.{a.name}" for a in node.names)]
    for name in filter(None, names):
        for folder in folders:
            path = folder.joinpath(*name.split("."))
            yield from (path.with_name(f"{path.name}.py"), path / "__init__.py")


def _rubrics() -> dict[str, Path]:
    return {
        path.stem: path
        for course in (builtin_course(), Path.cwd())
        for suffix in reversed(_SUFFIXES)
        for path in (course / "rubrics").glob(f"[!.]*{suffix}")
    }


def _assignment(path: Path) -> Assignment:
    rubric = load_rubric(path)
    course = path.parent.parent if path.parent.name == "rubrics" else path.parent
    # An edited copy of a built-in rubric keeps the built-in starter, which must earn nothing.
    homes = [(course, path.stem), (course, rubric.name), (builtin_course(), rubric.name)]
    folders = [home / "assignments" / name for home, name in homes]
    beside = ["starter.ipynb", *([rubric.data.file] if rubric.data else [])]
    if any((path.parent / name).is_file() for name in beside):
        folders.insert(2, path.parent)
    folders = [folder for folder in folders if folder.is_dir()] or folders
    requirements = None
    if rubric.requirements:
        places = [folders[0], course, path.parent, *folders[1:]]
        requirements = _first_file([place / rubric.requirements for place in places])
        if requirements is None:
            raise InputError(
                f"The rubric {path}: requirements: there is no {rubric.requirements} "
                f"in {folders[0]} or {course}."
            )
    return Assignment(
        rubric=rubric,
        rubric_path=path,
        course=course,
        folder=folders[0],
        starter=_first_file([folder / "starter.ipynb" for folder in folders]),
        handout=_first_file([folder / "README.md" for folder in folders]),
        reference=_first_file([home / "reference" / f"{name}.ipynb" for home, name in homes]),
        requirements=requirements,
    )


def _first_file(paths: list[Path]) -> Path | None:
    return next((path for path in paths if path.is_file()), None)
