"""Stands in for what a notebook found on its author's machine: files, the web, Colab, a screen."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from . import commands, files, hosted, peers, removed, screens, self_check, tables, web
from .paths import resolver


def install() -> None:
    for module in (commands, files, hosted, peers, removed, screens, self_check, tables, web):
        module.install()


def enter(job: dict[str, Any]) -> None:
    """Begin to redirect paths, into this notebook's folder."""
    resolver.enter(Path(job["home"]), Path(job["work"]), job["data"], job["files"], job["read"])
