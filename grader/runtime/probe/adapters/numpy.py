"""NumPy: its random numbers."""

from __future__ import annotations

from typing import Any

from ..adapter import SEED, Adapter, entropy


def _seed(random: Any) -> None:
    random.seed(SEED)
    # Where `default_rng()`, `RandomState()` and `seed(None)` get their entropy.
    random.bit_generator.randbits = entropy.getrandbits


ADAPTER = Adapter("numpy", preload=["numpy.random"], seeders={"numpy.random": _seed})
