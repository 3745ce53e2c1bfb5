"""Tables of definitions that installed packages extend through entry points."""

import functools
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from operator import attrgetter
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from grader.errors import InputError

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

GROUPS = ("grader.metrics", "grader.families", "grader.checks")
OWN_DISTRIBUTION = "notebook-grader"

T = TypeVar("T")


@dataclass(frozen=True, order=True)
class Plugin:
    """An installed package that adds definitions."""

    distribution: str
    version: str
    entry_point: "EntryPoint" = field(compare=False)

    def __str__(self) -> str:
        return f"{self.distribution} {self.version}"


def installed_plugins() -> list[Plugin]:
    """Every other package that adds a definition. None of them is imported."""
    return sorted({plugin for _, plugin in _entry_points() if plugin})


class Registry(Mapping[str, T], Generic[T]):
    """Definitions by name: the built-in ones, then those of an entry-point group.

    An entry point names one definition, or a list of them. They are loaded at the first look-up,
    so no module that a plug-in imports may look one up while it is being imported.
    """

    def __init__(
        self,
        group: str,
        noun: str,
        is_valid: Callable[[Any], bool],
        built_in: Iterable[T] = (),
        name_of: Callable[[T], str] = attrgetter("name"),
    ) -> None:
        self._group, self._noun, self._is_valid = group, noun, is_valid
        self._built_in, self._name_of = built_in, name_of

    def __getitem__(self, name: str) -> T:
        return self._entries[name][0]

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)

    def plugin_of(self, name: str) -> Plugin | None:
        """The package that defines `name`, or None if the grader itself does."""
        return self._entries[name][1]

    def label(self, name: str) -> str:
        """How messages say `name`. A stored result may hold one whose plug-in has gone."""
        return str(getattr(self.get(name), "label", name))

    @functools.cached_property
    def _entries(self) -> dict[str, tuple[T, Plugin | None]]:
        entries: dict[str, tuple[T, Plugin | None]] = {
            self._name_of(definition): (definition, None) for definition in self._built_in
        }
        for point, plugin in _entry_points():
            if point.group != self._group:
                continue
            for name, definition in self._load(point, plugin):
                if name in entries and entries[name][0] is definition:
                    continue  # A release carries a copy of a plug-in that may be installed too.
                if name in entries:
                    raise InputError(
                        f"The {self._noun} {name!r} is defined by both "
                        f"{entries[name][1] or 'the grader'} and {plugin or 'the grader'}. "
                        "Rename it in the plug-in, or uninstall the plug-in."
                    )
                entries[name] = (definition, plugin)
        return entries

    def _load(self, point: "EntryPoint", plugin: Plugin | None) -> list[tuple[str, T]]:
        try:
            loaded = point.load()
            definitions = loaded if isinstance(loaded, list | tuple) else [loaded]
            if not all(map(self._is_valid, definitions)):
                raise TypeError(f"it is not a {self._noun}, nor a list of them")
            return [(self._name_of(definition), definition) for definition in definitions]
        except Exception as error:
            if plugin is None:
                raise
            raise InputError(
                f"The plug-in {plugin} is broken. Loading {point.value} for {self._group} gave "
                f"{type(error).__name__}: {error}. Mend or uninstall {plugin.distribution}."
            ) from error


@functools.cache
def _entry_points() -> list[tuple["EntryPoint", Plugin | None]]:
    """The grader's own entry points first, then the rest in an order that no machine changes."""
    from importlib.metadata import entry_points

    found = []
    installed = entry_points()

    @functools.cache  # Each of the two reads a file.
    def named(distribution: Any) -> tuple[str, str]:
        return distribution.name, distribution.version

    for point in (point for group in GROUPS for point in installed.select(group=group)):
        plugin = Plugin(*named(point.dist), point) if point.dist else None
        own = plugin is None or plugin.distribution == OWN_DISTRIBUTION
        found.append((point, None if own else plugin))
    return sorted(found, key=lambda pair: pair[1].distribution if pair[1] else "")
