"""Leaves out work that ipykernel does for a debugger or a front end."""

from __future__ import annotations

import sys
from types import ModuleType
from typing import Any

from ipykernel import ipkernel

from ..patching import Function, replace


class _WithoutModules(ModuleType):
    """`sys` with no modules. ipykernel lists them all, which makes a fork copy their pages."""

    def __getattr__(self, name: str) -> Any:
        return {} if name == "modules" else getattr(sys, name)


def install() -> None:
    replace(ipkernel.IPythonKernel, "__init__", _start)


def _start(original: Function, kernel: Any, **kwargs: Any) -> None:
    vars(ipkernel)["sys"] = _WithoutModules("sys")
    try:
        original(kernel, **kwargs)
    finally:
        vars(ipkernel)["sys"] = sys
    kernel._execute_sleep = 0.0
