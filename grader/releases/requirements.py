"""What a release needs installed: the grader's libraries, and the course's for its notebooks."""

import re
import sys
from collections.abc import Collection, Iterable, Sequence
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

from grader.definitions.registry import OWN_DISTRIBUTION
from grader.errors import InputError
from grader.execution.environment import read_requirements
from grader.releases.output_files import Files, read

NOTEBOOK_REQUIREMENTS = "notebook-requirements.txt"
PINNED = ("numpy", "pandas", "scipy", "scikit-learn", "matplotlib", "seaborn")
"""The libraries whose version can change a mark."""
OPTIONAL = {
    "imbalanced-learn": "imblearn|imbalanced-learn|SMOTE",
    "ipywidgets": "ipywidgets",
    "lightgbm": "lightgbm",
    "plotly": "plotly",
    "statsmodels": r"statsmodels|ARIMA|\bforecaster\b",
    "vl-convert-python": "altair",
    "xgboost": "xgboost",
}
"""The packages that students install only if the assignment has one of these words for them."""

_HAS_WHEELS = {"lightgbm": 'platform_machine != "ARM64"'}  # Only Windows writes it in capitals.
_LOCAL = re.compile(
    r"^\s*(?:(?:-e|--editable|-f|--find-links)[\s=]*)?(?:[./~]|[A-Za-z]:[\\/])|\bfile:|^\s*[^\s:]+\.whl"
)
_PASSWORD = re.compile(r"https?://(?!\$\{)[^/\s@]+@")


def dependencies(plugins: Sequence[metadata.Distribution], optional: Collection[str]) -> list[str]:
    """What the grader and these plug-ins depend on, without their extras or each other."""
    carried = {OWN_DISTRIBUTION, *(canonicalize_name(plugin.name) for plugin in plugins)}
    ours = [each for each in _declared() if each.name not in OPTIONAL or each.name in optional]
    theirs = [Requirement(line) for plugin in plugins for line in plugin.requires or []]
    return [
        str(each)
        for each in ours + theirs
        if "extra" not in str(each.marker) and canonicalize_name(each.name) not in carried
    ]


def named_in(texts: Iterable[bytes]) -> set[str]:
    """The optional packages that any of these texts names."""
    text = b"\n".join(texts).decode("utf-8", "replace")
    return {name for name, words in OPTIONAL.items() if re.search(words, text, re.IGNORECASE)}


def library_requirements(
    plugins: Sequence[metadata.Distribution], optional: Collection[str], *, run_notebooks: bool
) -> list[str]:
    """The dependencies, with the instructor's versions of those that matter.

    With `run_notebooks`, also the `optional` ones of the `students` extra that the instructor has.
    """
    lines = dependencies(plugins, optional) + [_pin(name) for name in PINNED]
    for each in _declared() if run_notebooks else ():
        # xgboost goes by two names, of which each platform takes one.
        marker, name = str(each.marker), each.name.removesuffix("-cpu")
        installed = next(filter(_is_installed, [each.name, name, f"{name}-cpu"]), None)
        if 'extra == "students"' in marker and installed and name in optional:
            where = re.sub(r'( and )?extra == "students"', "", marker)
            where = " and ".join(filter(None, [where, _HAS_WHEELS.get(name)]))
            lines += [f"{each.name}; {where}" if where else each.name]
            lines += [_pin(installed, each.name, where)]
    return lines


def _declared() -> list[Requirement]:
    try:
        return list(map(Requirement, metadata.requires(OWN_DISTRIBUTION) or []))
    except metadata.PackageNotFoundError:
        raise InputError("Only a grader that is installed can make a release.") from None


def _is_installed(name: str) -> bool:
    return any(metadata.distributions(name=name))


def _pin(installed: str, name: str = "", where: str = "") -> str:
    """Pin the installed version, for the Pythons that have it ready built."""
    found = metadata.metadata(installed)
    listed = re.findall(r"Python :: 3\.(\d+)", " ".join(found.get_all("Classifier") or []))
    minors = [sys.version_info.minor, *map(int, listed)]
    pythons = f'python_version >= "3.{min(minors)}" and python_version <= "3.{max(minors)}"'
    marker = " and ".join(filter(None, [pythons, where]))
    return f"{name or installed}=={Version(found['Version']).public}; {marker}"


def course_requirements(file: Path) -> Files:
    """A course's requirements file and those that it includes, side by side."""
    files = read_requirements(file, Path(NOTEBOOK_REQUIREMENTS).stem)
    for each in files:
        _refuse_private(each.source)
    return {each.name: each.content for each in files}


def _refuse_private(path: Path) -> None:
    content = read(path)
    for number, line in enumerate(content.decode("utf-8-sig", "replace").splitlines(), 1):
        if _PASSWORD.search(line):
            raise InputError(f"{path}, line {number}, holds a password, which students would get.")
        if _LOCAL.search(line.partition("#")[0]):
            raise InputError(
                f"{path}, line {number}, names a file or folder that students do not have. "
                "Name a package or a URL, or put the module beside the starter and import it there."
            )
