"""NumPy: its random numbers, and the predictions of a fitted curve."""

from __future__ import annotations

from typing import Any

from ..adapter import SEED, Adapter, entropy
from ..vectors import returned


def _seed(random: Any) -> None:
    random.seed(SEED)
    # Where `default_rng()`, `RandomState()` and `seed(None)` get their entropy.
    random.bit_generator.randbits = entropy.getrandbits


ADAPTER = Adapter(
    "numpy",
    preload=["numpy.random"],
    observers={"numpy": dict.fromkeys(["polyval", "poly1d.__call__"], returned)},
    seeders={"numpy.random": _seed},
)
