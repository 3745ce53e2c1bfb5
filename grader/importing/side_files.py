"""The files that go with a source's notebooks: data, modules, pictures and requirements."""

import ast
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from importlib.metadata import PackageNotFoundError, version
from importlib.util import find_spec
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from grader.environments.packages import curated_packages
from grader.errors import InputError, reading
from grader.importing.records import SourceNotebook, code_of
from grader.intake import limits
from grader.intake.collect import links_in, single
from grader.intake.files import walk
from grader.intake.python_source import parse

MAX_BYTES = 500 * limits.MB
_UP = re.compile(r"""["'](\.\./[^"'\n]{1,200})["']""")
_PEERS = re.compile(r"(otter[-_]grader|nbgrader|nose|okpy)\b", re.IGNORECASE)


def side_files(
    sources: Sequence[SourceNotebook], *, whole_folder: bool
) -> tuple[dict[str, bytes], dict[str, bytes]]:
    """Those that students get, and those that notebooks get only while they are graded."""
    folder = sources[0].path.parent
    given, hidden = dict[str, Path](), dict[str, Path]()
    if whole_folder:
        given |= _files_in(folder, folder)
    for source in sources:
        for name in sorted(set(_UP.findall(code_of(source.reference)))):
            source.note(f"{name} is outside its folder, so notebooks will not find it.")
        named = single(source.path).files.items()
        given |= {name: file.origin for name, file in named if isinstance(file.origin, Path)}
        for link in (link for cell in source.starter for link in links_in(cell.source)):
            if (folder / link).suffix:
                given |= _files_in(folder, folder / link)
        for names, found in ((source.files, given), (source.hidden_files, hidden)):
            for name in names:
                found |= (inside := dict(_files_in(folder, folder / name)))
                if not inside:
                    source.note(f"it lists {name:.100}, which is not in or below its folder.")
    kept_back = {*hidden, *(name for source in sources for name in source.kept_back)}
    given = {name: path for name, path in given.items() if name not in kept_back}
    own = [source.path.resolve() for source in sources]
    # Another notebook may hold solutions, and `dist` is what otter made of this one.
    for name in [name for name in given if name.endswith(".ipynb") or name.startswith("dist/")]:
        if given.pop(name).resolve() not in own and name[:5] != "dist/":
            sources[0].note(f"{name} is another notebook, and was left out.")
    paths = [*given.values(), *hidden.values()]
    with reading():
        if len(paths) > limits.SUBMISSION_FILES or sum(p.stat().st_size for p in paths) > MAX_BYTES:
            raise InputError(
                f"The side files in {folder} pass the limit of {limits.SUBMISSION_FILES:,} files "
                f"or {MAX_BYTES // limits.MB} MB."
            )
        return _read(given), _read(hidden)


def packages(sources: Sequence[SourceNotebook]) -> dict[str, str]:
    """The source's requirements that the grader has no copy of, by their likely import name."""
    listed = curated_packages().values()
    known = {canonicalize_name(Requirement(each).name) for group in listed for each in group}
    found = {}
    for source in sources:
        lost = []
        for line in _requirements(source):
            try:
                wanted = Requirement(line)
            except InvalidRequirement:
                lost.append(line)
                continue
            name = canonicalize_name(wanted.name)
            module = name.replace("-", "_")
            if wanted.url or wanted.marker or not module.isidentifier():
                lost.append(line)
            elif have := _installed(name):
                lost += [] if wanted.specifier.contains(have, prereleases=True) else [line]
            elif wanted.specifier or name not in known:
                found[module] = line
        if lost:
            source.note(
                f"these requirements do not carry over: {', '.join(lost):.500}. For exact "
                "versions, give the rubric a `requirements` file that lists every package."
            )
    return found


def note_missing_packages(source: SourceNotebook, known: Iterable[str]) -> None:
    """Name what it imports that is neither here, nor installed on need, nor in `known`."""
    trees = (parse(cell.source) for cell in source.reference if cell.kind == "code")
    modules = set[str]()
    for node in (node for tree in trees if tree for node in tree.body):
        if isinstance(node, ast.Import):
            modules |= {alias.name.partition(".")[0] for alias in node.names}
        elif isinstance(node, ast.ImportFrom) and not node.level:
            modules.add(str(node.module).partition(".")[0])
    modules -= {*curated_packages(), *known, *sys.stdlib_module_names, "otter", "nose", "__main__"}
    if missing := sorted(name for name in modules if not find_spec(name)):
        source.note(
            f"it imports {', '.join(missing):.200}, which notebooks will not find. Give the file, "
            "or list the package under `packages` in the rubric."
        )


def _requirements(source: SourceNotebook) -> list[str]:
    wanted = source.requirements or "requirements.txt"
    try:
        if isinstance(wanted, str):
            wanted = (source.path.parent / wanted).read_text("utf-8-sig").splitlines()
    except (OSError, ValueError):
        if source.requirements:
            source.note(f"its requirements, {wanted!s:.100}, could not be read.")
        return []
    lines = (line.partition("#")[0].strip() for line in wanted)
    return [line for line in lines if line and not _PEERS.match(line)]


def _installed(name: str) -> str | None:
    try:
        return version(name)
    except PackageNotFoundError:
        return None


def _files_in(folder: Path, path: Path) -> Iterator[tuple[str, Path]]:
    """A file, or a folder's files, by their paths from `folder`. None is outside that."""
    try:
        real, top = path.resolve(), folder.resolve()
        if not real.is_relative_to(top) or not real.exists():
            return
    except (OSError, ValueError, RuntimeError):
        return
    if real.is_file():
        yield real.relative_to(top).as_posix(), real
        return
    for file in walk(real, above=real.relative_to(top).parts):
        if file.kind == "file" and isinstance(file.origin, Path):
            yield file.path, file.origin


def _read(paths: dict[str, Path]) -> dict[str, bytes]:
    return {name: paths[name].read_bytes() for name in sorted(paths)}
