"""A Python that can run a release's copy of the grader, on a machine that has installed nothing.

This runs in Colab's, Gradescope's or a student's Python: 3.9 or later, with no other package.
As a script it prints the answer for the kit that it lies in.
"""

from __future__ import annotations

import hashlib
import json
import os
import shutil
import subprocess
import sys
from importlib import metadata
from pathlib import Path

OLDEST = (3, 11)


class SetupError(Exception):
    """The libraries could not be installed."""


def python_for(kit: Path) -> Path:
    """This Python if it has the kit's requirements, else one that is built once and kept.

    Nothing is installed into this one: Colab and Anaconda depend on their own versions.
    """
    requirements = (kit / "requirements.txt").read_text(encoding="utf-8")
    recent = sys.version_info[:2] >= OLDEST
    if recent and _has(requirements):
        return Path(sys.executable)
    manifest = json.loads((kit / "release.json").read_text(encoding="utf-8"))
    base = sys.executable if recent else manifest["python"]
    cache = os.environ.get("GRADER_CACHE") or "~/.cache/notebook-grader"
    key = hashlib.sha256(f"{base}\n{sys.version}\n{requirements}".encode()).hexdigest()[:16]
    folder = Path(cache).expanduser().absolute() / "releases" / key
    python = folder / "env" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    if not ((folder / "finished").exists() and python.exists()):
        print("Installing the grader's libraries, once. This can take a minute.", file=sys.stderr)
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        uv = shutil.which("uv") or _install_uv(folder)
        _run(folder, uv, "venv", "--no-project", "--python", base, "env")
        packages = ("--compile-bytecode", "-r", kit.absolute() / "requirements.txt")
        _run(folder, uv, "pip", "install", "--python", python, *packages)
        (folder / "finished").touch()
    return python


def grader_command(python: Path, home: Path, module: str) -> list[str]:
    """Run a module of the package in `home`. No file of the student's can stand in for it."""
    # A kit stays first on the path, for its entry points and plug-ins. Any other `home` may be a
    # whole site-packages, which must not cover the standard library.
    start = f"import runpy, sys; sys.path.insert(0, {str(home)!r}); import grader"
    start += "" if (home / "release.json").is_file() else "; del sys.path[0]"
    return [str(python), "-P", "-c", f"{start}; runpy.run_module({module!r}, run_name='__main__')"]


def _has(requirements: str) -> bool:
    try:
        from packaging.requirements import Requirement

        lines = [line for line in requirements.splitlines() if line and not line.startswith("#")]
        return all(
            each.specifier.contains(metadata.version(each.name), prereleases=True)
            for each in map(Requirement, lines)
            if each.marker is None or each.marker.evaluate()
        )
    except ImportError:  # Which a package that is not installed raises too.
        return False


def _install_uv(folder: Path) -> Path:
    """Install uv, which can fetch a newer Python. Colab and Ubuntu have no working `venv`."""
    _run(folder, sys.executable, "-m", "pip", "install", "--target", "uv", "uv")
    return next((folder / "uv").glob("*/uv.exe" if os.name == "nt" else "bin/uv"))


def _run(folder: Path, *command: str | Path) -> None:
    # Not in the student's folder, whose settings files the installers would obey.
    done = subprocess.run(
        [str(part) for part in command],
        cwd=folder,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    if done.returncode:
        raise SetupError(f"The grader's libraries could not be installed:\n{done.stderr[-2000:]}")


if __name__ == "__main__":
    print(python_for(Path(__file__).resolve().parents[2]))
