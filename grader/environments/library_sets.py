"""The pinned library sets, and the order in which a notebook is tried on them."""

import base64
import contextlib
import functools
import re
from collections.abc import Iterable, Mapping
from importlib import resources
from typing import Any

import yaml
from pydantic import BaseModel

from grader.evidence.errors.failure import version_numbers
from grader.intake.notebook import Notebook

_DEFINING = ("numpy", "pandas", "scikit-learn", "matplotlib", "seaborn")
_SIGNATURE = 200
"""Characters at the start of an encoded PNG, which name the program that made it."""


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


def likeliest_first(errors: Iterable[str], notebook: Notebook) -> list[LibrarySet]:
    """The set of the year that the errors suggest, then the author's, then those near it.

    The oldest year that any error needs counts, since a later set would still fail there.
    """
    sets, text = list(library_sets().values()), "\n".join(errors)
    needed = [int(each.name) for each in sets if re.search(each.clues, text, re.MULTILINE)]
    signs = (_drawn_with(notebook), ".".join(map(str, version_numbers(notebook.python))))
    written = [int(each.name) for sign in signs for each in sets if sign in each.authors]
    if not (needed or written):
        return sets
    first, own = min(needed or written[:1]), (written or [min(needed)])[0]

    def unlikelihood(each: LibrarySet) -> tuple[int, ...]:
        year = int(each.name)
        return year != first, year != own, bool(needed) and year > first, abs(year - own), -year

    return sorted(sets, key=unlikelihood)


def _drawn_with(notebook: Notebook) -> str:
    """The matplotlib that signed a saved figure. Colab's notebooks name no Python."""
    for output in (output for cell in notebook.cells for output in cell.outputs):
        picture = str(output.get("data", {}).get("image/png", ""))[:_SIGNATURE]
        with contextlib.suppress(ValueError):
            if found := re.search(rb"atplotlib version ?(\d+\.\d+)", base64.b64decode(picture)):
                return f"matplotlib {found[1].decode()}"
    return ""
