"""Seeds every source of randomness, so that the same notebook always computes the same numbers."""

from __future__ import annotations

import random
import sys
from typing import Any

from .patching import when_imported
from .probe.adapter import SEED, all_adapters, entropy

SEEDERS = [item for adapter in all_adapters() for item in adapter.seeders.items()]

_seed_python = random.seed


def seed() -> None:
    """Seed Python now, and each library once it is imported."""

    def seed_python(a: Any = None, version: int = 2) -> None:
        _seed_python(entropy.getrandbits(128) if a is None else a, version)

    random.seed = seed_python
    reseed()
    for name, seeder in SEEDERS:
        when_imported(name, seeder)


def reseed() -> None:
    """Start every source of randomness afresh."""
    entropy.seed(SEED)
    _seed_python(SEED)
    for name, seeder in SEEDERS:
        if name in sys.modules:
            seeder(sys.modules[name])
