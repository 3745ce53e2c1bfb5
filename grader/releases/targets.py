"""The files of a release, for each place that it can go to."""

import io
import json
import sys
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

import jinja2

from grader.assignment.catalog import find_assignment
from grader.errors import InputError
from grader.intake.files import is_litter
from grader.releases.course import Course, release_course
from grader.releases.folder import Files, read, write_release
from grader.releases.reading import KIT, PACKAGE, Label
from grader.releases.requirements import DISTRIBUTION, dependencies, library_requirements

PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"
MAX_BUNDLE_BYTES = 10 * 2**20
_NOT_RELEASED = ("demo", "builtin")
_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
    undefined=jinja2.StrictUndefined,
    keep_trailing_newline=True,
    trim_blocks=True,
)


@dataclass(frozen=True)
class Released:
    hidden: int
    """How many hidden criteria the instructor's rubric has."""
    practice: bool


def release(name: str | Path, target: str, out: Path, data: str | Path | None = None) -> Released:
    assignment = find_assignment(name)
    # Classroom 50 serves its bundle to anyone, so only Gradescope gets what is hidden.
    course = release_course(assignment, data, hidden=target == "gradescope")
    write_release(out, _TARGETS[target](course))
    return Released(sum(each.hidden for each in assignment.rubric.criteria), course.practice)


def _student(course: Course, *, actions: bool = False) -> Files:
    kit = _kit(course)
    handout = course.materials.get("README.md", f"# {course.rubric.title}\n".encode())
    ours = {
        "rubric.yaml": _render("rubric.yaml", course),
        "requirements.txt": _render("requirements.txt", course, libraries=kit["requirements.txt"]),
        ".gitignore": _render("gitignore", course),
    }
    if clash := ours.keys() & course.materials.keys() - {"requirements.txt"}:
        raise InputError(f"A release has a {min(clash)} of its own. Rename the assignment's.")
    kit |= {name: _render(name, course) for name in ("check.py", "pyproject.toml")}
    kit[".gitignore"] = b"!*\n__pycache__/\n"  # Whatever else a repository ignores.
    readme = handout.rstrip() + b"\n\n" + _render("README.md", course, actions=actions)
    return course.materials | ours | {"README.md": readme} | _below(KIT, kit)


def _actions(course: Course) -> Files:
    workflow = {".github/workflows/classroom.yml": _render("classroom.yml", course)}
    return _student(course, actions=True) | workflow


def _classroom50(course: Course) -> Files:
    files = {"autograder.py": _render("autograder.py", course)} | _below("kit", _kit(course))
    if (size := len(_zipped(files))) > MAX_BUNDLE_BYTES:
        raise InputError(
            f"The bundle would be {size / 2**20:.1f} MiB, and Classroom 50 takes 10. "
            "Use less data, or release --for actions."
        )
    return files


def _gradescope(course: Course) -> Files:
    scripts = {name: _render(name, course) for name in ("setup.sh", "run_autograder")}
    return {"autograder.zip": _zipped(scripts | _below("kit", _kit(course)))}


def _kit(course: Course) -> Files:
    """Laid out like the project's checkout, so that its assignment is the copy's built-in one."""
    package = {
        f"grader/{relative.as_posix()}": read(path)
        for path in sorted(PACKAGE.rglob("*"))
        if (relative := path.relative_to(PACKAGE)).parts[0] not in _NOT_RELEASED
        and not any(map(is_litter, relative.parts))
        and path.is_file()
    }
    data = "practice" if course.practice else None
    label = Label(assignment=course.rubric.name, data=data, python=PYTHON)
    libraries = library_requirements(run_notebooks=not course.rubric.requirements)
    return {
        **package,
        **course.files,
        "release.json": label.model_dump_json(indent=2).encode("utf-8"),
        "requirements.txt": "".join(f"{line}\n" for line in libraries).encode("utf-8"),
    }


def _render(name: str, course: Course, **values: object) -> bytes:
    text = _TEMPLATES.get_template(f"{name}.jinja").render(
        course=course,
        python=PYTHON,
        version=metadata.version(DISTRIBUTION),
        dependencies=json.dumps(dependencies(), indent=4),
        **values,
    )
    return text.encode("utf-8")


def _below(folder: str, files: Files) -> Files:
    return {f"{folder}/{name}": content for name, content in files.items()}


def _zipped(files: Files) -> bytes:
    """The same bytes for the same files. Scripts at the top are executable."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, data in files.items():
            member = zipfile.ZipInfo(name, (2020, 1, 1, 0, 0, 0))
            member.create_system = 3  # Unix, whose modes these are.
            member.external_attr = (0o100644 if "/" in name else 0o100755) << 16
            archive.writestr(member, data, zipfile.ZIP_DEFLATED)
    return content.getvalue()


_TARGETS: dict[str, Callable[[Course], Files]] = {
    "student": _student,
    "actions": _actions,
    "classroom50": _classroom50,
    "gradescope": _gradescope,
}
