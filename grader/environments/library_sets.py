"""The pinned library sets, and the order in which a notebook is tried on them."""

import functools
import re
from collections.abc import Iterable, Mapping
from importlib import resources
from typing import Any

import yaml
from pydantic import BaseModel

from grader.evidence.errors.failure import version_numbers

_DEFINING = ("numpy", "pandas", "scikit-learn", "matplotlib", "seaborn")


class LibrarySet(BaseModel, frozen=True, extra="forbid"):
    """The libraries of one year. The head of library_sets.yaml explains the fields."""

    name: str
    pythons: tuple[str, ...]
    pins: tuple[str, ...]
    packages: tuple[str, ...] = ()
    authors: tuple[str, ...]
    clues: str

    @property
    def versions(self) -> dict[str, str]:
        return dict(pin.split("==") for pin in self.pins if "==" in pin)

    def is_like(self, versions: Mapping[str, str]) -> bool:
        """Whether a run on these versions has shown all that this set could."""
        python = ".".join(map(str, version_numbers(versions.get("python", ""))))
        return python in self.pythons and all(
            version_numbers(versions.get(name, "")) == version_numbers(self.versions[name])
            for name in _DEFINING
        )


def read_data(file: str) -> Any:
    text = resources.files(__package__).joinpath(file).read_text("utf-8")
    return yaml.load(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))


@functools.cache
def library_sets() -> dict[str, LibrarySet]:
    content = read_data("library_sets.yaml")
    found = (each | {"pins": each["pins"] + content["common"]} for each in content["sets"])
    return {each["name"]: LibrarySet(**each) for each in found}


def likeliest_first(errors: Iterable[str], python: str) -> list[LibrarySet]:
    """The sets by their distance from the year that the errors suggest, or else the Python.

    The oldest year that any error needs counts, since a later set would still fail there.
    """
    sets, text = list(library_sets().values()), "\n".join(errors)
    minor = ".".join(map(str, version_numbers(python)))
    needed = [int(each.name) for each in sets if re.search(each.clues, text, re.MULTILINE)]
    written = [int(each.name) for each in sets if minor in each.authors]
    if not (needed or written):
        return sets
    year = min(needed or written)
    # Of two that are as near, the one nearer to the author's Python, and then the later.
    return sorted(
        sets,
        key=lambda each: [abs(int(each.name) - other) for other in (year, *written, 9999)],
    )
