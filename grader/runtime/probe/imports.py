"""Acting on a library's modules as they are imported, before anything binds their names."""

from __future__ import annotations

import sys
from collections.abc import Callable, Collection, Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType


def after_import(
    packages: Collection[str], action: Callable[[ModuleType], None]
) -> Callable[[], None]:
    """Call `action` on each module of these packages once it has run. Returns the undo."""

    class Loader(SourceFileLoader):
        def exec_module(self, module: ModuleType) -> None:
            super().exec_module(module)
            action(module)

    class Finder:
        def find_spec(
            self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
        ) -> ModuleSpec | None:
            if name.partition(".")[0] not in packages:
                return None
            spec = PathFinder.find_spec(name, path, target)
            if spec is None or type(spec.loader) is not SourceFileLoader:
                return None
            spec.loader = Loader(name, spec.loader.path)
            return spec

    finder = Finder()
    sys.meta_path.insert(0, finder)
    return lambda: sys.meta_path.remove(finder)
