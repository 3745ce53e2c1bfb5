"""The course's environment, described so that another machine can build it or be held to it."""

import re
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from grader.errors import InputError
from grader.execution.environment import (
    PYTHON_VERSION,
    Environment,
    find_environment,
    installed,
    read_requirements,
)

# They come with a virtual environment or not, as the tool that made it likes.
_INSTALLERS = {"pip", "setuptools", "wheel"}
# What the same requirements bring on one operating system and not on another.
_OF_ONE_SYSTEM = re.compile(
    "appnope|colorama|landlockpy|nvidia-.*|pexpect|ptyprocess|pyseccomp|pywin32|tzdata"
)
_DIFFERENCES_SHOWN = 6


@dataclass(frozen=True)
class Recipe:
    """An environment as its package versions, and the way to get it."""

    platform: str
    versions: dict[str, str]
    """The version of every package, and of `python` itself without its patch number."""
    python: str | None
    """A path that was given, and that the worker must have too."""
    requirements: dict[str, bytes]
    """`requirements.txt` and the files that go with it, if the environment is built from them."""


def describe(environment: Environment) -> Recipe:
    python, file = environment.python, environment.requirements
    given = None if file or python == Path(sys.executable) else str(python)
    files = {each.name: each.content for each in read_requirements(file)} if file else {}
    return Recipe(*installed(python)[:2], given, files)


def follow(recipe: Recipe) -> Environment:
    """Get the recipe's environment on this machine. Raises `InputError` if it cannot be had."""
    with tempfile.TemporaryDirectory() as folder:
        file = _write_requirements(recipe, Path(folder)) if recipe.requirements else None
        environment = find_environment(Path(recipe.python) if recipe.python else None, file)
    if found := differences(recipe, *installed(environment.python)[:2]):
        more = len(found) - _DIFFERENCES_SHOWN
        raise InputError(
            f"Its {environment.python} is not the course's environment: "
            + "; ".join(found[:_DIFFERENCES_SHOWN])
            + (f"; and {more} more." if more > 0 else ".")
        )
    return environment


def differences(recipe: Recipe, platform: str, versions: dict[str, str]) -> list[str]:
    """How a machine's packages differ from the recipe's. An extra one can change marks too."""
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
    """Write the requirements, pinned: loose ones would give other versions a week later."""
    pins = [f"{name}=={version}" for name, version in recipe.versions.items() if name != "python"]
    files = recipe.requirements | {
        "pins.txt": "\n".join(sorted(pins)).encode(),
        "pinned.txt": b"-r requirements.txt\n-c pins.txt\n",
    }
    if recipe.versions["python"] != "{}.{}".format(*sys.version_info):
        files[PYTHON_VERSION] = recipe.versions["python"].encode()
    for name, content in files.items():
        (folder / name).write_bytes(content)
    return folder / "pinned.txt"
