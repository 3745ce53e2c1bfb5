"""Naming a class or a function without importing its library."""

import pkgutil
from typing import Any


class Lazy:
    """Like `functools.partial`, but for an import path, which is imported at the first call."""

    def __init__(self, path: str, /, **keywords: Any) -> None:
        self.path, self.keywords = path, keywords
        self._target: Any = None

    @property
    def name(self) -> str:
        return self.path.rpartition(".")[2]

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        self._target = self._target or pkgutil.resolve_name(self.path)
        return self._target(*arguments, **{**self.keywords, **keywords})

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Lazy) and (self.path, self.keywords) == (
            other.path,
            other.keywords,
        )

    def __hash__(self) -> int:
        return hash(self.path)

    def __repr__(self) -> str:
        return f"Lazy({self.path!r}, **{self.keywords!r})"
