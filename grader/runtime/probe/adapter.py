"""What the probe must know about one library. Each file in `adapters/` declares an `ADAPTER`."""

from __future__ import annotations

import contextlib
import functools
import importlib
import importlib.metadata
import pkgutil
import random
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..patching import Patch
from . import adapters
from .calls import Observer

SEED = 0


class _Entropy(threading.local):
    def __init__(self) -> None:
        self.generator = random.Random(SEED)

    def getrandbits(self, count: int) -> int:
        return self.generator.getrandbits(count)


entropy = _Entropy()
"""For seeders: it stands in for the system's entropy, where a notebook gives no seed."""


@dataclass(frozen=True)
class Adapter:
    """One library. An adapter's file imports nothing of that library, which may be absent."""

    package: str
    """Its name in `import`."""
    distributions: Sequence[str] = ()
    """Its names in `pip install`, where they differ."""
    preload: Sequence[str] = ()
    """Modules that nearly every notebook imports, which are loaded before the first cell."""
    observers: Mapping[str, Mapping[str, Observer]] = field(default_factory=dict)
    """By module, and then by `function` or `Class.method`. Prefer the public names.

    A version may lack a public name, as notebooks cannot call it then. Where it lacks a
    private name or a module, the self-test fails or, if the library is optional, the notebooks
    that import it are flagged.
    """
    metric_functions: Sequence[str] = ()
    """Import paths of functions `f(true, predicted)` to record even if no metric names them."""
    estimators: Sequence[str] = ()
    """Packages or modules whose classes have scikit-learn's `fit`, `predict` and `transform`."""
    holders: Callable[[], Iterable[Any]] = tuple
    """Objects, other than modules, that keep a watched function in an attribute."""
    seeders: Mapping[str, Patch] = field(default_factory=dict)
    """By module: what makes it repeatable. Called on import, and again before each test."""
    patches: Mapping[str, Patch] = field(default_factory=dict)
    """By module: any other change that the probe needs. Called once, on import."""
    imports: str = ""
    """The code that the self-test runs before the examples."""
    examples: Mapping[str, str] = field(default_factory=dict)
    """The self-test: statements, each with the events, kinds and metrics that it must record.

    They can use `X` (40 rows, 2 columns), a numeric target `y` and a binary one, `labels`.
    """

    @property
    def optional(self) -> bool:
        """Whether only the notebooks that import the library depend on its being watched."""
        return not self.preload

    def versions(self) -> dict[str, str]:
        """The installed versions, by distribution."""
        found = {}
        for name in self.distributions or [self.package]:
            with contextlib.suppress(importlib.metadata.PackageNotFoundError):
                found[name] = importlib.metadata.version(name)
        return found


@functools.lru_cache(maxsize=None)
def all_adapters() -> list[Adapter]:
    files = pkgutil.iter_modules(adapters.__path__, f"{adapters.__name__}.")
    return [importlib.import_module(file.name).ADAPTER for file in files]
