"""Installs library sets, and packages in folders of their own that are put on a kernel's path."""

import hashlib
import json
import os
import sys
import textwrap
import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from grader.environments.corpora import nltk_corpora
from grader.environments.library_sets import LibrarySet, library_sets
from grader.errors import InputError
from grader.execution.building import Builder, BuildError, python_in
from grader.execution.environment import Environment, Installed, find_environment, installed
from grader.execution.run import Libraries

T = TypeVar("T")

_WHEELS_ONLY = ("--only-binary", ":all:")
# An added package may bring other versions of anything but these.
_FIXED = (
    "numpy",
    "pandas",
    "scikit-learn",
    "scipy",
    "matplotlib",
    "seaborn",
    "ipykernel",
    "ipython",
)
_OWN_SOURCES = (
    "PIP_FIND_LINKS",
    "UV_FIND_LINKS",
    "UV_DEFAULT_INDEX",
    "UV_INDEX",
    "UV_INDEX_URL",
    "UV_TORCH_BACKEND",
)


class Unavailable(Exception):
    """Libraries that cannot be had on this machine. The message says which, and why."""


@dataclass(frozen=True)
class _Base:
    """An environment to which packages can be added."""

    environment: Environment
    installed: Installed
    bounds: tuple[str, ...]


class Installer:
    """Gives the environment for some libraries, building what the cache lacks.

    Each package has one folder for each base, whatever it is combined with. What has failed is
    not tried again by this installer.
    """

    def __init__(self, own: Environment, packages: Mapping[str, tuple[str, ...]]) -> None:
        self._own, self._packages = own, packages
        self._builder = Builder()
        self._locks: dict[object, threading.Lock] = {}
        self._outcomes: dict[object, Any] = {}

    @property
    def failures(self) -> list[str]:
        return [str(e) for e in self._outcomes.copy().values() if isinstance(e, Unavailable)]

    def stop(self) -> None:
        self._builder.stop()

    def lacking(self, library_set: str, modules: set[str]) -> tuple[str, ...]:
        """Those of the modules that are listed and that a set does not have."""
        listed = modules & self._packages.keys()
        if not listed:
            return ()
        has = self._base(library_set).installed.modules - {"nltk"}  # It comes with its corpora.
        return tuple(sorted(listed - has))

    def environment(self, libraries: Libraries) -> Environment:
        """Raises `Unavailable` if a part of it cannot be built."""
        base = self._base(libraries.library_set).environment
        folders = [self.package(libraries.library_set, name) for name in libraries.packages]
        if not (folders := list(dict.fromkeys(folders))):
            return base
        variables = {"PYTHONPATH": os.pathsep.join(map(str, folders))}
        readable: tuple[Path, ...] = ()
        if with_nltk := [folder for folder in folders if (folder / "nltk").is_dir()]:
            corpora = self._remembered(
                "nltk's corpora",
                lambda: nltk_corpora(
                    self._builder, base.python, with_nltk[0], mirrored=_has_own_source()
                ),
            )
            variables["NLTK_DATA"], readable = str(corpora), (corpora,)
        names = " ".join([base.fingerprint, *(folder.parent.name for folder in folders)])
        fingerprint = hashlib.sha256(names.encode()).hexdigest()[:16]
        return Environment(base.python, fingerprint, None, tuple(variables.items()), readable)

    def package(self, library_set: str, name: str) -> Path:
        """The folder with a package and all that it needs beyond what a set has."""
        base, requirements = self._base(library_set), self._packages[name]
        what = f"the package {name}" + (f" for the {library_set} libraries" if library_set else "")
        recipe = json.dumps([base.environment.fingerprint, requirements, base.bounds]).encode()

        def build() -> Path:
            return self._builder.once(what, [recipe], lambda to: self._add(base, requirements, to))

        return self._remembered(what, build) / "site-packages"

    def _base(self, name: str) -> _Base:
        def build() -> _Base:
            if not name:
                return _Base(self._own, installed(self._own.python), ())
            wanted = library_sets()[name]
            python = _python_for(wanted)
            recipe = json.dumps([python, wanted.pins]).encode()
            folder = self._builder.once(
                f"the {name} libraries", [recipe], lambda to: self._create(wanted, python, to)
            )
            environment = find_environment(folder, None)
            return _Base(environment, installed(environment.python), wanted.packages)

        return self._remembered(f"the {name} libraries", build)

    def _remembered(self, what: str, build: Callable[[], T]) -> T:
        with self._locks.setdefault(what, threading.Lock()):
            if what not in self._outcomes:
                try:
                    self._outcomes[what] = build()
                except (BuildError, InputError, OSError) as error:
                    why = textwrap.shorten(str(error).removeprefix("error:"), 240)
                    self._outcomes[what] = Unavailable(f"Could not install {what}: {why}")
        outcome: T = self._outcomes[what]
        if isinstance(outcome, Unavailable):
            raise Unavailable(str(outcome))
        return outcome

    def _create(self, wanted: LibrarySet, python: str, folder: Path) -> None:
        uv, cache = self._builder.uv, folder.parent
        uv("venv", "--no-project", "--python", python, folder, cwd=cache)
        options = [
            "--compile-bytecode",
            f"--python={python_in(folder)}",
            *_WHEELS_ONLY,
            *_sources(),
        ]
        uv("pip", "install", *options, *wanted.pins, cwd=cache)

    def _add(self, base: _Base, requirements: tuple[str, ...], folder: Path) -> None:
        has = base.installed.versions
        fixed = [f"{name}=={has[name]}" for name in _FIXED if name in has]
        present = [f"{name}=={version}" for name, version in has.items() if name != "python"]
        (folder / "site-packages").mkdir(parents=True)
        (folder / "site-packages").chmod(0o755)
        # The resolver keeps the versions that it finds in its output file, where it can.
        files = {
            "wanted.txt": requirements,
            "bounds.txt": [*fixed, *base.bounds],
            "all.txt": present,
        }
        for name, lines in files.items():
            (folder / name).write_text("\n".join(lines), encoding="utf-8")
        options = ["--python", str(base.environment.python), *_WHEELS_ONLY, *_sources(requirements)]
        resolve = "pip compile wanted.txt -c bounds.txt -o all.txt --no-header --no-annotate"
        self._builder.uv(*resolve.split(), *options, cwd=folder)
        resolved = (folder / "all.txt").read_text(encoding="utf-8").split()
        # Without a GPU, xgboost never loads its 300 MB of NVIDIA code.
        if new := [p for p in resolved if p not in present and not _is_unused(p, resolved)]:
            install = "pip install --no-deps --compile-bytecode --target site-packages"
            self._builder.uv(*install.split(), *options, *new, cwd=folder)


def _is_unused(pin: str, resolved: list[str]) -> bool:
    return pin.startswith("nvidia-nccl") and not any(p.startswith("torch=") for p in resolved)


def _python_for(wanted: LibrarySet) -> str:
    """The grader's own Python if it fits, else one of pyenv's, else a version for uv to find."""
    if "{}.{}".format(*sys.version_info) in wanted.pythons:
        return str(Path(getattr(sys, "_base_executable", sys.executable)).resolve())
    # uv sees only those of pyenv's versions that are switched on.
    pyenv = Path(os.environ.get("PYENV_ROOT") or Path.home() / ".pyenv") / "versions"
    found = (p for minor in wanted.pythons for p in sorted(pyenv.glob(f"{minor}.*/bin/python")))
    return str(next(found, wanted.pythons[0]))


def _has_own_source() -> bool:
    return any(os.environ.get(name) for name in _OWN_SOURCES)


def _sources(requirements: tuple[str, ...] = ()) -> list[str]:
    """uv's options for pip's folders of wheels, and for PyTorch without CUDA's gigabytes."""
    options = [f"--find-links={each}" for each in os.environ.get("PIP_FIND_LINKS", "").split()]
    names = {canonicalize_name(Requirement(each).name) for each in requirements}
    if "torch" in names and not _has_own_source():
        options.append("--torch-backend=cpu")
    return options
