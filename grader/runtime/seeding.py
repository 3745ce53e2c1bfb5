"""Takes chance out of a run, so that the same notebook always computes the same numbers."""

from __future__ import annotations

import random
import sys
from typing import Any

SEED = 0

_entropy = random.Random(SEED)
_seed = random.seed


def reseed() -> None:
    """Start every source of chance afresh."""
    _entropy.seed(SEED)
    _seed(SEED)
    if numpy_random := sys.modules.get("numpy.random"):
        numpy_random.seed(SEED)


def seed() -> None:
    def seed_random(a: Any = None, version: int = 2) -> None:
        _seed(_entropy.getrandbits(128) if a is None else a, version)

    random.seed = seed_random
    reseed()

    if numpy_random := sys.modules.get("numpy.random"):
        # Where `default_rng()`, `RandomState()` and `seed(None)` get their entropy.
        numpy_random.bit_generator.randbits = _entropy.getrandbits

    if parallel := sys.modules.get("joblib.parallel"):
        # Workers would draw their own random numbers, and hide their fits from the probe.
        for name in parallel.BACKENDS:
            parallel.BACKENDS[name] = parallel.SequentialBackend
