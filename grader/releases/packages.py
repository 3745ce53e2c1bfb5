"""The Python packages that a kit carries: the grader, and the plug-ins that its rubric uses."""

import importlib.util
from collections import defaultdict
from collections.abc import Iterable, Sequence
from importlib import metadata
from pathlib import Path

from packaging.utils import canonicalize_name

from grader.definitions.registry import GROUPS, OWN_DISTRIBUTION
from grader.errors import InputError
from grader.intake.files import is_litter
from grader.releases.kit import PACKAGE, RELEASED_COPY
from grader.releases.output_files import Files, read

_NOT_RELEASED = ("grader/demo/", "grader/builtin/")
_COMPILED = (".so", ".pyd")


def package_files(plugins: Sequence[metadata.Distribution]) -> Files:
    """The packages laid out as if installed, so that a Python with them on its path finds all."""
    files = {name: data for name, data in _copy(PACKAGE) if not name.startswith(_NOT_RELEASED)}
    files[f"grader/{RELEASED_COPY}"] = b"This copy of the grader marks by its release's rubric.\n"
    for plugin in plugins:
        for source in sources_of(plugin):
            files.update(_copy(source))
    for each in _carried(plugins):
        folder = f"{canonicalize_name(each.name).replace('-', '_')}-{each.version}.dist-info"
        about = f"Metadata-Version: 2.1\nName: {each.name}\nVersion: {each.version}\n"
        files[f"{folder}/METADATA"] = about.encode("utf-8")
        files[f"{folder}/entry_points.txt"] = (each.read_text("entry_points.txt") or "").encode()
    return files


def entry_points(plugins: Sequence[metadata.Distribution]) -> dict[str, dict[str, str]]:
    """The definitions of all the packages, by group and name, for the one wheel of a kit."""
    groups: dict[str, dict[str, str]] = defaultdict(dict)
    for each in _carried(plugins):
        for point in _definitions(each):
            # Two packages may give their entry points one name.
            groups[point.group][f"{each.name}.{point.name}"] = point.value
    return groups


def sources_of(plugin: metadata.Distribution) -> list[Path]:
    """A plug-in's top-level modules and packages, wherever an editable install has left them."""
    names = {point.module.partition(".")[0] for point in _definitions(plugin)}
    installed = (file.parts[0] for file in plugin.files or [] if file.suffix == ".py")
    names |= {name.removesuffix(".py") for name in installed if not name.startswith("__editable__")}
    sources: list[Path] = []
    for spec in map(importlib.util.find_spec, sorted(filter(str.isidentifier, names))):
        if spec:
            sources += map(Path, spec.submodule_search_locations or [str(spec.origin)])
    if any(name.endswith(_COMPILED) for source in sources for name, _ in _copy(source)):
        raise InputError(
            f"The plug-in {plugin.name} holds compiled code, which would not run on students' "
            "machines. Move that code to a package that the plug-in depends on."
        )
    return sources


def _carried(plugins: Sequence[metadata.Distribution]) -> list[metadata.Distribution]:
    return [metadata.distribution(OWN_DISTRIBUTION), *plugins]


def _definitions(distribution: metadata.Distribution) -> list[metadata.EntryPoint]:
    return [point for point in distribution.entry_points if point.group in GROUPS]


def _copy(source: Path) -> Iterable[tuple[str, bytes]]:
    for path in (source, *sorted(source.rglob("*"))):
        relative = path.relative_to(source.parent)
        if path.is_file() and not any(map(is_litter, relative.parts)):
            yield relative.as_posix(), read(path)
