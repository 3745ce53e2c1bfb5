"""The course's environment, described so that another machine can build it or be held to it."""

import json
import os
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from grader.assignment.cache import cache_folder
from grader.errors import InputError
from grader.execution.environment import INCLUDE, Environment, find_environment
from grader.execution.variables import kernel_variables

_LIST = """
import importlib.metadata as metadata, json, sys
found = [(each.metadata["Name"], each.version) for each in metadata.distributions()]
print(json.dumps([sys.platform, [*reversed(found), ("python", "%d.%d" % sys.version_info[:2])]]))
"""
# They come with a virtual environment or not, as the tool that made it likes.
_INSTALLERS = {"pip", "setuptools", "wheel"}
# What the same requirements bring on one operating system and not on another.
_OF_ONE_SYSTEM = re.compile(
    "appnope|colorama|landlockpy|nvidia-.*|pexpect|ptyprocess|pyseccomp|pywin32|tzdata"
)
_DIFFERENCES_SHOWN = 6


@dataclass(frozen=True)
class Recipe:
    platform: str
    versions: dict[str, str]
    """Of every package, and of `python` itself without its patch number."""
    python: str | None
    """A path that was given, and that the worker must have too."""
    requirements: str | None
    files: dict[str, bytes]
    """`requirements` and what goes with it, by relative POSIX path."""


def describe(environment: Environment, requirements: Path | None) -> Recipe:
    python = environment.python
    platform, versions = _installed(python)
    if requirements is None or not python.is_relative_to(cache_folder()):
        given = None if python == Path(sys.executable) else str(python)
        return Recipe(platform, versions, given, None, {})
    paths = [requirements.resolve()]
    for path in paths:
        included = (path.parent / os.fsdecode(name) for name in INCLUDE.findall(path.read_bytes()))
        paths += {each.resolve() for each in included if each.is_file()}.difference(paths)
    root = os.path.commonpath([path.parent for path in paths])
    files = {path.relative_to(root).as_posix(): path.read_bytes() for path in paths}
    return Recipe(platform, versions, None, next(iter(files)), files)


def follow(recipe: Recipe) -> Environment:
    """The same environment on this machine. Raises `InputError` if it cannot be had."""
    if recipe.requirements is None:
        environment = find_environment(Path(recipe.python) if recipe.python else None, None)
    else:
        with tempfile.TemporaryDirectory() as folder:
            environment = find_environment(None, _write_requirements(recipe, Path(folder)))
    if found := differences(recipe, *_installed(environment.python)):
        more = len(found) - _DIFFERENCES_SHOWN
        raise InputError(
            f"Its {environment.python} is not the course's environment: "
            + "; ".join(found[:_DIFFERENCES_SHOWN])
            + (f"; and {more} more." if more > 0 else ".")
        )
    return environment


def differences(recipe: Recipe, platform: str, versions: dict[str, str]) -> list[str]:
    """An extra package counts: a notebook's marks must not depend on which worker it met."""
    found = []
    for name in sorted({*recipe.versions, *versions} - _INSTALLERS):
        wanted, there = recipe.versions.get(name), versions.get(name)
        if wanted == there or (platform != recipe.platform and _OF_ONE_SYSTEM.fullmatch(name)):
            continue
        if wanted and there:
            found.append(f"it has {name} {there}, not {wanted}")
        else:
            found.append(f"it lacks {name}" if wanted else f"it has {name}, which the course lacks")
    return found


def _write_requirements(recipe: Recipe, folder: Path) -> Path:
    """Held to the instructor's versions, which loose requirements would not give a week later."""
    for name, content in recipe.files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    original = folder / (recipe.requirements or "")
    pins = [f"{name}=={version}" for name, version in recipe.versions.items() if name != "python"]
    texts = {
        "grader-pins.txt": "\n".join(sorted(pins)),
        "grader-requirements.txt": f"-r {original.name}\n-c grader-pins.txt\n",
    }
    if recipe.versions["python"] != "{}.{}".format(*sys.version_info):
        texts[".python-version"] = recipe.versions["python"]
    for name, text in texts.items():
        original.with_name(name).write_text(text, encoding="utf-8")
    return original.with_name("grader-requirements.txt")


def _installed(python: Path) -> tuple[str, dict[str, str]]:
    listed = subprocess.run(
        [python, "-c", _LIST],
        env=kernel_variables(python),
        cwd=python.parent,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        check=True,
    )
    platform, found = json.loads(listed.stdout.splitlines()[-1])
    return platform, {re.sub(r"[-_.]+", "-", name).lower(): each for name, each in found if name}
