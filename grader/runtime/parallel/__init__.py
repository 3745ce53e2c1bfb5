"""Work in parallel, which gives the same numbers and the same trace on any number of cores."""

from __future__ import annotations

from . import pools, tasks


def install() -> None:
    tasks.install()
    pools.install()
