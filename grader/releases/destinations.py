"""The files of a release, for each place that it can go to."""

import io
import json
import re
import sys
import zipfile
from collections.abc import Callable, Collection
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

import jinja2

from grader.assignment.catalog import find_assignment
from grader.assignment.rubric import plugins_used
from grader.definitions.registry import OWN_DISTRIBUTION
from grader.errors import InputError
from grader.execution.environment import PYTHON_VERSION
from grader.releases.contents import Contents, contents_of
from grader.releases.kit import KIT, KitManifest
from grader.releases.output_files import Files, write_release
from grader.releases.packages import entry_points, package_files, sources_of
from grader.releases.requirements import OPTIONAL, dependencies, library_requirements

PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"
MAX_BUNDLE_BYTES = 10 * 2**20
_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
    undefined=jinja2.StrictUndefined,
    keep_trailing_newline=True,
    trim_blocks=True,
)


@dataclass(frozen=True)
class Released:
    """What the instructor should be told of a release."""

    hidden: int
    """How many hidden criteria the instructor's rubric has."""
    practice: bool


def release(name: str | Path, to: str, out: Path, data: str | Path | None = None) -> Released:
    assignment = find_assignment(name)
    # Classroom 50 serves its bundle to anyone, so only Gradescope gets what is hidden.
    contents = contents_of(assignment, data, hidden=to == "gradescope")
    write_release(out, _DESTINATIONS[to](contents))
    return Released(sum(each.hidden for each in assignment.rubric.criteria), contents.practice)


def _student(contents: Contents, *, actions: bool = False) -> Files:
    kit = _kit(contents)
    ours = {
        "rubric.yaml": _render("rubric.yaml", contents),
        "requirements.txt": _render(
            "requirements.txt", contents, libraries=kit["requirements.txt"]
        ),
        ".gitignore": _render("gitignore", contents),
    }
    if clash := ours.keys() & contents.materials.keys() - {"requirements.txt"}:
        raise InputError(f"A release has a {min(clash)} of its own. Rename the assignment's.")
    plugins = plugins_used(contents.rubric)
    kit["check.py"] = _render("check.py", contents)
    kit["pyproject.toml"] = _render(
        "pyproject.toml",
        contents,
        version=metadata.version(OWN_DISTRIBUTION),
        dependencies=json.dumps(dependencies(plugins, contents.optional_packages), indent=4),
        entry_points=entry_points(plugins),
        modules=[source.name for plugin in plugins for source in sources_of(plugin)],
    )
    kit[".gitignore"] = b"!*\n__pycache__/\n"  # Whatever else a repository ignores.
    return contents.materials | ours | {"README.md": _readme(contents, actions)} | _below(KIT, kit)


def _readme(contents: Contents, actions: bool) -> bytes:
    """The handout, with the first steps before its first section or command."""
    rubric = contents.rubric
    handout = contents.materials.get("README.md", f"# {rubric.title}".encode())
    section = re.search(rb"^ {0,3}(?:#{2,}\s|```|~~~)", handout, re.MULTILINE)
    cut = section.start() if section else len(handout)
    files = [rubric.data, *rubric.data.files] if rubric.data else []
    pinned = contents.files.get(f"assignments/{rubric.name}/{PYTHON_VERSION}", b"")
    start = _render(
        "start.md",
        contents,
        data=", ".join(f"`{each.file}`" for each in files),
        notebook_python=pinned.decode("utf-8-sig").strip(),
        needs_openmp=contents.optional_packages & {"lightgbm", "xgboost"},
    )
    rest = handout[cut:]
    if rest and not rest.lstrip().startswith(b"#"):
        rest = b"## The assignment\n\n" + rest
    parts = (handout[:cut], start, rest, _render("README.md", contents, actions=actions))
    return b"\n\n".join(part.rstrip() for part in parts if part.strip()) + b"\n"


def _actions(contents: Contents) -> Files:
    workflow = {".github/workflows/classroom.yml": _render("classroom.yml", contents)}
    return _student(contents, actions=True) | workflow


def _classroom50(contents: Contents) -> Files:
    files = {"autograder.py": _render("autograder.py", contents)} | _below("kit", _kit(contents))
    if (size := len(_zipped(files))) > MAX_BUNDLE_BYTES:
        raise InputError(
            f"The bundle would be {size / 2**20:.1f} MiB, and Classroom 50 takes 10. "
            "Use less data, or release --for actions."
        )
    return files


def _gradescope(contents: Contents) -> Files:
    scripts = {name: _render(name, contents) for name in ("setup.sh", "run_autograder")}
    # The image is built once, whereas a package that it lacks is installed for each submission.
    return {"autograder.zip": _zipped(scripts | _below("kit", _kit(contents, OPTIONAL)))}


def _kit(contents: Contents, optional: Collection[str] = ()) -> Files:
    """A kit, laid out like the project's checkout so that its assignment is the built-in one."""
    data = "practice" if contents.practice else None
    manifest = KitManifest(assignment=contents.rubric.name, data=data, python=PYTHON)
    plugins = plugins_used(contents.rubric)
    libraries = library_requirements(
        plugins,
        optional or contents.optional_packages,
        run_notebooks=not contents.rubric.requirements,
    )
    return {
        **package_files(plugins),
        **contents.files,
        "release.json": manifest.model_dump_json(indent=2).encode("utf-8"),
        "requirements.txt": "".join(f"{line}\n" for line in libraries).encode("utf-8"),
    }


def _render(name: str, contents: Contents, **values: object) -> bytes:
    template = _TEMPLATES.get_template(f"{name}.jinja")
    return template.render(contents=contents, python=PYTHON, **values).encode("utf-8")


def _below(folder: str, files: Files) -> Files:
    return {f"{folder}/{name}": content for name, content in files.items()}


def _zipped(files: Files) -> bytes:
    """A zip that is the same for the same files, in which those at the top are executable."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, data in files.items():
            member = zipfile.ZipInfo(name, (2020, 1, 1, 0, 0, 0))
            member.create_system = 3  # Unix, whose modes these are.
            member.external_attr = (0o100644 if "/" in name else 0o100755) << 16
            archive.writestr(member, data, zipfile.ZIP_DEFLATED)
    return content.getvalue()


_DESTINATIONS: dict[str, Callable[[Contents], Files]] = {
    "student": _student,
    "actions": _actions,
    "classroom50": _classroom50,
    "gradescope": _gradescope,
}
