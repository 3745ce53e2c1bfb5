"""SciPy: only loaded early. It takes its random numbers from NumPy."""

from ..adapter import Adapter

ADAPTER = Adapter("scipy", preload=["scipy.stats"])
