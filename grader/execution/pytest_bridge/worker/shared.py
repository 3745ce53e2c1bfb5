"""The parts of the runtime that pytest needs too. The runtime is only ever loaded by path."""

import importlib
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

_package = sys.modules["_grader_runtime"] = ModuleType("_grader_runtime")
_package.__path__ = [str(Path(__file__).resolve().parents[3] / "runtime")]


def from_runtime(name: str) -> Any:
    return importlib.import_module(f"{_package.__name__}.{name}")


plain = from_runtime("serialisation")
seeding = from_runtime("seeding")
