"""What a release needs installed: the grader's libraries, and the course's for its notebooks."""

import os
import re
import sys
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.version import Version

from grader.errors import InputError
from grader.execution.environment import INCLUDE
from grader.releases.folder import Files, read

DISTRIBUTION = "notebook-grader"
NOTEBOOK_REQUIREMENTS = "notebook-requirements.txt"
PINNED = ("numpy", "pandas", "scipy", "scikit-learn", "matplotlib", "seaborn")
"""The libraries whose version can change a mark."""

_LOCAL = re.compile(
    r"^\s*(?:(?:-e|--editable|-f|--find-links)[\s=]*)?(?:[./~]|[A-Za-z]:[\\/])|\bfile:|^\s*[^\s:]+\.whl"
)
_PASSWORD = re.compile(r"https?://(?!\$\{)[^/\s@]+@")


def dependencies() -> list[str]:
    """The installed grader's own, without its extras."""
    return [str(each) for each in _declared() if "extra" not in str(each.marker)]


def library_requirements(*, run_notebooks: bool) -> list[str]:
    """The dependencies, with the instructor's versions of those that matter.

    With `run_notebooks`, also whichever of the `students` extra the instructor has.
    """
    lines = dependencies() + [_pin(name) for name in PINNED]
    for each in _declared() if run_notebooks else ():
        marker = str(each.marker)
        # xgboost goes by two names, of which each platform takes one.
        names = [each.name, each.name.removesuffix("-cpu"), f"{each.name}-cpu"]
        installed = next(filter(_is_installed, names), None)
        if 'extra == "students"' in marker and installed:
            where = re.sub(r'( and )?extra == "students"', "", marker)
            lines += [f"{each.name}; {where}" if where else each.name]
            lines += [_pin(installed, each.name, where)]
    return lines


def _declared() -> list[Requirement]:
    try:
        return list(map(Requirement, metadata.requires(DISTRIBUTION) or []))
    except metadata.PackageNotFoundError:
        raise InputError("Only a grader that is installed can make a release.") from None


def _is_installed(name: str) -> bool:
    return any(metadata.distributions(name=name))


def _pin(installed: str, name: str = "", where: str = "") -> str:
    """Only for the Pythons that this version was made for: on others it would have to be built."""
    found = metadata.metadata(installed)
    listed = re.findall(r"Python :: 3\.(\d+)", " ".join(found.get_all("Classifier") or []))
    minors = [sys.version_info.minor, *map(int, listed)]
    pythons = f'python_version >= "3.{min(minors)}" and python_version <= "3.{max(minors)}"'
    marker = " and ".join(filter(None, [pythons, where]))
    return f"{name or installed}=={Version(found['Version']).public}; {marker}"


def course_requirements(file: Path) -> Files:
    """A course's requirements file and those that it includes, side by side."""
    names = {file.resolve(): NOTEBOOK_REQUIREMENTS}
    waiting, files = [file], {}
    for path in waiting:  # Grows as includes are found.
        content = _portable(path)
        for found in reversed(list(INCLUDE.finditer(content))):
            if b"://" not in found[1]:
                included = (path.parent / os.fsdecode(found[1])).resolve()
                if included not in names:
                    names[included] = f"notebook-requirements-{len(names) + 1}.txt"
                    waiting.append(included)
                name = names[included].encode("ascii")
                content = content[: found.start(1)] + name + content[found.end(1) :]
        files[names[path.resolve()]] = content
    if (pin := file.with_name(".python-version")).is_file():
        files[pin.name] = read(pin)
    return files


def _portable(path: Path) -> bytes:
    content = read(path)
    for number, line in enumerate(content.decode("utf-8-sig", "replace").splitlines(), 1):
        if _PASSWORD.search(line):
            raise InputError(f"{path}, line {number}, holds a password, which students would get.")
        if _LOCAL.search(line.partition("#")[0]):
            raise InputError(
                f"{path}, line {number}, names a file or folder that students do not have. "
                "Name a package or a URL, or put the module beside the starter and import it there."
            )
    return content
