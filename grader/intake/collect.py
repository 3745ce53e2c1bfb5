"""A submission made of one notebook, with the files beside it that it names or imports."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from urllib.parse import unquote

from grader.errors import InputError, reading
from grader.intake import limits
from grader.intake.files import File, Reader, is_litter, stem, tidy_name, walk
from grader.intake.names import safe_id
from grader.intake.reading import Unreadable, read_notebook
from grader.intake.submission import Submission
from grader.intake.unpacking import check_size

_QUOTED = re.compile(r"""(?="([^"\n]{1,255})"|'([^'\n]{1,255})')""")
_IMPORT = re.compile(r"(?:^|[;:])[ \t]*(?:from[ \t]+(\w+)|import[ \t]+([\w., \t]+))", re.MULTILINE)
_COMMAND = re.compile(r"^[ \t]*[!%].*", re.MULTILINE)
_LINK = re.compile(r"""(?:\]\(<?|\bsrc=\\?["'])([^\s()<>"'#?\\]{1,255})""")


def links_in(text: str) -> list[str]:
    """The paths that Markdown or HTML links to, also where that is a notebook's JSON."""
    return [link for link in map(unquote, _LINK.findall(text)) if ":" not in link]


def single(notebook: Path) -> Submission:
    """One notebook, with the files beside it that it names or imports."""
    file = given_file(notebook)
    submission = Submission(safe_id(stem(file.name)), notebook=file)
    try:
        submission.files = _named_files(file, notebook.absolute().parent.resolve())
    except Unreadable as error:
        submission.status, submission.problem = "unreadable", str(error)
    return submission


def given_file(path: Path) -> File:
    """A file that the user gave, so a link to it is theirs and is followed."""
    with reading():
        if path.is_dir():
            raise InputError(f"{path} is a folder. Give one notebook, or use `grader grade`.")
        if not path.is_file():
            raise InputError(f"There is no file at {path}.")
        return File((tidy_name(path.name),), path.stat().st_size, path.resolve())


def _named_files(notebook: File, folder: Path) -> dict[str, File]:
    """The files in a resolved folder that a notebook names, or its modules do in their turn."""
    found: dict[str, File] = {}
    tried: set[str] = set()
    waiting = [notebook]
    with Reader() as reader:
        while waiting:
            names = set(_names(code_in(waiting.pop(), reader))) - tried
            tried |= names
            for name in sorted(names):
                for file in _files_at(folder, name, tried):
                    if file.path not in found and file.origin != notebook.origin:
                        found[file.path] = file
                        if file.is_notebook or file.name.endswith(".py"):
                            waiting.append(file)
            check_size([notebook, *found.values()])
    return found


def code_in(file: File, reader: Reader) -> str:
    """The code of a module or a notebook; empty if it cannot be read."""
    with suppress(Unreadable):
        content = reader.read(file, limits.NOTEBOOK_BYTES)
        if file.name.endswith(".py"):
            return content.decode("utf-8-sig", "replace")
        cells = read_notebook(content, file.name).cells
        return "\n".join(cell.source for cell in cells if cell.kind == "code")
    return ""


def _names(code: str) -> Iterator[str]:
    for double, single in _QUOTED.findall(code):
        yield double or single
        if (double or single).isidentifier():  # importlib.import_module("helper")
            yield f"{double or single}.py"
    for command in _COMMAND.findall(code):
        for word in command.split()[1:]:
            yield from (word, f"{word}.py")
    for package, listed in _IMPORT.findall(code):
        for module in re.findall(r"(?:^|,)\s*(\w+)", package or listed):
            yield from (module, f"{module}.py")


def _files_at(folder: Path, name: str, named: set[str]) -> list[File]:
    parts = tuple(part for part in re.split(r"[/\\]", name) if part not in ("", "."))
    if not parts or name[0] in "/\\" or ":" in name or any(map(is_litter, parts)):
        return []
    path, parts = folder.joinpath(*parts), tuple(map(tidy_name, parts))
    with suppress(OSError, ValueError):
        if path.exists() and (real := Path(os.path.realpath(path))).is_relative_to(folder):
            if real.is_file():
                return [File(parts, real.stat().st_size, real)]
            inside = islice(walk(real, above=parts), limits.SUBMISSION_FILES + 1)
            files = [file for file in inside if file.kind == "file"]
            try:
                check_size(files)
            except Unreadable:  # a large folder that a string happens to name
                return [file for file in files if file.name in named]
            return files
    return []
