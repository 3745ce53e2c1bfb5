"""The Python in which notebooks run: the grader's own, a given one, or one built for a course."""

import codecs
import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from grader.errors import InputError, reading
from grader.execution.building import Builder, BuildError, python_in
from grader.execution.variables import kernel_variables

OLDEST_PYTHON = [3, 8]
PYTHON_VERSION = ".python-version"
"""The file, beside the requirements, that names the old Python which old libraries need."""
_INCLUDE = re.compile(rb"^\s*(?:-r|-c|--requirement|--constraint)[\s=]*(\S+)", re.MULTILINE)

# Installed packages are known by the names of their metadata folders, which hold the versions.
DESCRIBE = """
import importlib.util, json, os, sys
print(json.dumps({
    "version": list(sys.version_info[:3]),
    "platform": sys.platform,
    "kernel": importlib.util.find_spec("ipykernel") is not None,
    "packages": sorted(
        name for folder in sys.path[1:] if folder.endswith("-packages") and os.path.isdir(folder)
        for name in os.listdir(folder) if name.endswith((".dist-info", ".egg-info"))
    ),
}))
"""
_LIST = """
import importlib.metadata as metadata, json, pkgutil, sys
found = [(each.metadata["Name"], each.version) for each in metadata.distributions()]
found = [*reversed(found), ("python", "%d.%d" % sys.version_info[:2])]
print(json.dumps([sys.platform, found, [each.name for each in pkgutil.iter_modules(sys.path[1:])]]))
"""


@dataclass(frozen=True)
class Environment:
    python: Path
    fingerprint: str
    """Changes with the interpreter's version or its packages, but not with where they lie."""
    requirements: Path | None = None
    """The file from which it was built, if the grader built it."""
    variables: tuple[tuple[str, str], ...] = ()
    """Those that lead a kernel to added packages."""
    readable: tuple[Path, ...] = ()
    """The folders with those packages' data."""


class Installed(NamedTuple):
    """What a Python has."""

    platform: str
    versions: dict[str, str]
    """The version of every package, and of `python` itself without its patch number."""
    modules: frozenset[str]


@dataclass(frozen=True)
class RequirementsFile:
    """One file of a course's requirements, ready to be put in one folder with the others."""

    source: Path
    name: str
    content: bytes
    """Its text, in which `-r` and `-c` lines give the new names."""


def find_environment(python: Path | None, requirements: Path | None) -> Environment:
    """Use `python` if given, else an environment built from `requirements`, else our own."""
    if python is not None:
        found = shutil.which(str(python_in(python) if python.is_dir() else python))
        if found is None:
            raise InputError(f"There is no Python to run at {python}.")
        python = Path(found).absolute()  # Following its link would leave a virtual environment.
    elif requirements is not None:
        python = _built_from(requirements.absolute())
        return Environment(python, _fingerprint(python), requirements.absolute())
    else:
        python = Path(sys.executable)
    return Environment(python, _fingerprint(python))


def read_requirements(file: Path, stem: str = "requirements") -> list[RequirementsFile]:
    """A requirements file (named STEM.txt), all that it includes, and its `.python-version`."""
    names = {file.resolve(): f"{stem}.txt"}
    waiting, found = [file], []

    def renamed(include: re.Match[bytes]) -> bytes:
        if b"://" in include[1] or b"${" in include[1]:  # Only the installer can follow these.
            return include[0]
        included = (path.parent / os.fsdecode(include[1])).resolve()
        if included not in names:
            names[included] = f"{stem}-{len(names) + 1}.txt"
            waiting.append(included)
        return include[0].removesuffix(include[1]) + names[included].encode("ascii")

    with reading():
        for path in waiting:  # Grows as includes are found.
            content = _INCLUDE.sub(renamed, path.read_bytes().removeprefix(codecs.BOM_UTF8))
            found.append(RequirementsFile(path, names[path.resolve()], content))
        if (pin := file.with_name(PYTHON_VERSION)).is_file():
            found.append(RequirementsFile(pin, pin.name, pin.read_bytes()))
    return found


def _last_line(python: Path, code: str) -> bytes:
    """The last line that some code prints in this Python."""
    return subprocess.run(
        [python, "-c", code],
        env=kernel_variables(python),
        cwd=python.parent,  # Not a folder of submissions, whose `json.py` would be imported.
        stdin=subprocess.DEVNULL,
        capture_output=True,
        check=True,
        timeout=120,
    ).stdout.splitlines()[-1]


def _fingerprint(python: Path) -> str:
    try:
        answer = _last_line(python, DESCRIBE)
        found = json.loads(answer)
        version, has_kernel = found["version"], found["kernel"]
    except (OSError, subprocess.SubprocessError, ValueError, LookupError, TypeError) as error:
        raise InputError(f"{python} is not a working Python 3.") from error
    if version < OLDEST_PYTHON:
        raise InputError(f"{python} is too old: notebooks need Python 3.8 or later.")
    if not has_kernel:
        raise InputError(
            f"{python} cannot run notebooks without ipykernel. "
            f"Install it with: {python} -m pip install ipykernel"
        )
    return hashlib.sha256(answer).hexdigest()[:16]


def installed(python: Path) -> Installed:
    platform, found, modules = json.loads(_last_line(python, _LIST))
    versions = {re.sub(r"[-_.]+", "-", name).lower(): each for name, each in found if name}
    return Installed(platform, versions, frozenset(modules))


def _built_from(requirements: Path) -> Path:
    files = {file.name: file.content for file in read_requirements(requirements)}
    base = files.pop(PYTHON_VERSION, b"").decode("utf-8-sig").strip() or sys.executable
    recipe = [base.encode(), sys.version.encode(), *files.values()]
    builder, course = Builder(), requirements.parent

    def build(folder: Path) -> None:
        builder.uv("venv", "--no-project", "--python", base, folder, cwd=course)
        options = ("--compile-bytecode", "--python", python_in(folder))
        builder.uv("pip", "install", *options, "-r", requirements, "ipykernel", cwd=course)

    try:
        return python_in(builder.once(f"the environment for {requirements.name}", recipe, build))
    except BuildError as error:
        raise InputError(
            f"Cannot build the environment for {requirements}:\n{error}\n"
            "Correct that file, or name a Python that has the packages with --python."
        ) from None
