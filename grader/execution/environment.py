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

from grader.assignment.cache import cache_folder
from grader.errors import InputError
from grader.execution.variables import kernel_variables

OLDEST_PYTHON = [3, 9]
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


@dataclass(frozen=True)
class Environment:
    python: Path
    fingerprint: str
    """Changes with the interpreter's version or its packages, but not with where they lie."""
    requirements: Path | None = None
    """The file from which it was built, if the grader built it."""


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
        found = shutil.which(str(_python_in(python) if python.is_dir() else python))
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

    try:
        for path in waiting:  # Grows as includes are found.
            content = _INCLUDE.sub(renamed, path.read_bytes().removeprefix(codecs.BOM_UTF8))
            found.append(RequirementsFile(path, names[path.resolve()], content))
        if (pin := file.with_name(PYTHON_VERSION)).is_file():
            found.append(RequirementsFile(pin, pin.name, pin.read_bytes()))
    except OSError as error:
        raise InputError(f"Cannot read {error.filename}: {error.strerror}.") from error
    return found


def _python_in(folder: Path) -> Path:
    return folder / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")


def _fingerprint(python: Path) -> str:
    try:
        answer = subprocess.run(
            [python, "-c", DESCRIBE],
            env=kernel_variables(python),
            cwd=python.parent,  # Not a folder of submissions, whose `json.py` would be imported.
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=True,
            timeout=120,
        ).stdout.splitlines()[-1]
        found = json.loads(answer)
        version, has_kernel = found["version"], found["kernel"]
    except (OSError, subprocess.SubprocessError, ValueError, LookupError, TypeError) as error:
        raise InputError(f"{python} is not a working Python 3.") from error
    if version < OLDEST_PYTHON:
        raise InputError(f"{python} is too old: notebooks need Python 3.9 or later.")
    if not has_kernel:
        raise InputError(
            f"{python} cannot run notebooks without ipykernel. "
            f"Install it with: {python} -m pip install ipykernel"
        )
    return hashlib.sha256(answer).hexdigest()[:16]


def _built_from(requirements: Path) -> Path:
    from filelock import FileLock

    files = {file.name: file.content for file in read_requirements(requirements)}
    base = files.pop(PYTHON_VERSION, b"").decode("utf-8-sig").strip() or sys.executable
    recipe = [base.encode(), sys.version.encode(), *files.values()]
    folder = cache_folder() / "environments" / hashlib.sha256(b"\0".join(recipe)).hexdigest()[:16]
    python, finished = _python_in(folder), folder / "finished"
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        if not (finished.exists() and python.exists()):
            print(f"Building the environment for {requirements.name}, once...", file=sys.stderr)
            shutil.rmtree(folder, ignore_errors=True)
            _uv(requirements, "venv", "--no-project", "--python", base, folder)
            packages = ("--requirements", requirements, "ipykernel")
            _uv(requirements, "pip", "install", "--compile-bytecode", "--python", python, *packages)
            finished.touch()
    return python


def _uv(requirements: Path, *arguments: str | Path) -> None:
    from uv import find_uv_bin

    done = subprocess.run(
        [find_uv_bin(), "--quiet", *arguments],
        cwd=requirements.parent,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    if done.returncode:
        raise InputError(
            f"Cannot build the environment for {requirements}:\n{done.stderr.strip()[-2000:]}\n"
            "Correct that file, or name a Python that has the packages with --python."
        )
