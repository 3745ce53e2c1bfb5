"""The parts of the runtime that pytest needs too. The runtime is only ever loaded by path."""

import importlib.util
from pathlib import Path
from typing import Any


def from_runtime(name: str) -> Any:
    file = Path(__file__).resolve().parents[3] / "runtime" / f"{name}.py"
    spec = importlib.util.spec_from_file_location(f"_grader_{name}", file)
    assert spec and spec.loader
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


plain = from_runtime("plain")
seeding = from_runtime("seeding")
