"""Leaves out work that ipykernel does for a debugger or a front end."""

from __future__ import annotations

import sys
from types import ModuleType
from typing import Any

from ipykernel import ipkernel, kernelapp
from traitlets.config import Configurable

from ..patching import Function, nothing, replace


class _WithoutModules(ModuleType):
    """`sys` with no modules. ipykernel lists them all, which makes a fork copy their pages."""

    def __getattr__(self, name: str) -> Any:
        return {} if name == "modules" else getattr(sys, name)


def install() -> None:
    replace(ipkernel.IPythonKernel, "__init__", _start)
    replace(Configurable, "_load_config", _load_config)
    vars(kernelapp)["IPKernelApp"].parse_command_line = nothing  # It is given none.


def _load_config(original: Function, self: Any, config: Any, *args: Any, **kwargs: Any) -> None:
    """Each of a shell's fifty parts looks for its settings, and only the history has any."""
    has_others = any(section for name, section in config.items() if name != "HistoryManager")
    if has_others or "History" in type(self).__name__:
        original(self, config, *args, **kwargs)


def _start(original: Function, kernel: Any, **kwargs: Any) -> None:
    vars(ipkernel)["sys"] = _WithoutModules("sys")
    try:
        original(kernel, **kwargs)
    finally:
        vars(ipkernel)["sys"] = sys
    kernel._execute_sleep = 0.0
