"""Seeds every source of randomness, so that the same notebook always computes the same numbers."""

from __future__ import annotations

import contextlib
import random
import sys
import threading
from collections.abc import Iterator
from types import ModuleType
from typing import Any

from .patching import Function, replace, when_imported
from .probe.adapter import SEED, all_adapters, entropy

SEEDERS = [item for adapter in all_adapters() for item in adapter.seeders.items()]

by_notebook = False
"""Whether the notebook has seeded a global generator, so that its author saw the same numbers."""

_seed_python = random.seed
_own = threading.local()
"""By module, the generator that takes the global one's place in one of the notebook's threads."""


def seed() -> None:
    """Seed Python now, and each library once it is imported."""
    global by_notebook

    def seed_python(a: Any = None, version: int = 2) -> None:
        _seed_python(entropy.getrandbits(128) if a is None else a, version)

    random.seed = seed_python
    reseed()
    for name, seeder in SEEDERS:
        when_imported(name, seeder)
    for name in ("random", "numpy.random"):
        when_imported(name, lambda module: replace(module, "seed", _note_seed))
    by_notebook = False


def _note_seed(original: Function, /, *args: Any, **kwargs: Any) -> None:
    global by_notebook
    by_notebook = True
    original(*args, **kwargs)


def reseed() -> None:
    """Start every source of randomness afresh."""
    entropy.generator.seed(SEED)
    _seed_python(SEED)
    for name, seeder in SEEDERS:
        if name in sys.modules:
            seeder(sys.modules[name])


@contextlib.contextmanager
def own_entropy(number: int) -> Iterator[None]:
    """Give one task its own stand-in for the system's entropy. Even `RandomState(0)` reads it."""
    outer, entropy.generator = entropy.generator, random.Random(number + 2**32)
    try:
        yield
    finally:
        entropy.generator = outer


def start_from(number: int) -> None:
    """Seed Python's and NumPy's global generators for one task, and for no other thread."""
    numpy: Any = sys.modules.get("numpy.random")
    if threading.current_thread() is threading.main_thread():
        vars(_own).clear()  # A fork of another thread has its generators.
        _seed_python(number)
        if numpy:
            numpy.mtrand.seed(number)
        return
    vars(_own)["random"] = random.Random(number)
    random.__class__ = _ByThread
    if numpy:
        generator = numpy.RandomState(number)
        vars(_own).update({"numpy.random": generator, "numpy.random.mtrand": generator})
        numpy.__class__ = numpy.mtrand.__class__ = _ByThread


class _ByThread(ModuleType):
    """A module whose functions draw from the thread's own generator, if it has one."""

    def __getattribute__(self, name: str) -> Any:
        generator = vars(_own).get(super().__getattribute__("__name__"))
        if generator is not None and name == "_rand":  # Where scikit-learn looks.
            return generator
        found = super().__getattribute__(name)
        return found if generator is None or name[0] == "_" else getattr(generator, name, found)


def state() -> tuple[Any, ...]:
    """The state of the global generators, to compare. NumPy must be loaded."""
    kind, keys, *rest = sys.modules["numpy.random"].get_state()
    return random.getstate(), kind, keys.tobytes(), rest


@contextlib.contextmanager
def restored() -> Iterator[None]:
    """Put the global generators back as they were before the block. NumPy must be loaded."""
    global by_notebook
    numpy = sys.modules["numpy.random"]
    before = random.getstate(), numpy.get_state(), by_notebook
    try:
        yield
    finally:
        random.setstate(before[0])
        numpy.set_state(before[1])
        by_notebook = before[2]
