"""The files that count in what was handed in: zips opened, links dropped, limits held."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from grader.intake import limits
from grader.intake.files import File, Parts, Reader, stem
from grader.intake.reading import Unreadable

_LEFT_OUT = {
    "link": "{} is a link, which the grader does not follow. Hand in the file itself.",
    "outside": "{} has a path that leads out of its zip, so it was left out.",
    "closed": "{} cannot be read: check its permissions.",
}
_TRIM = "Hand in the notebook with only the files that it needs."


def unpack(handed_in: Iterable[File], reader: Reader) -> tuple[list[File], list[str]]:
    """The plain files, and why any others were left out. Raises `Unreadable` past a limit."""
    waiting = [(file, 0) for file in _with_own_links(list(handed_in))]
    files: dict[Parts, File] = {}
    left_out: list[str] = []
    opened = nested_bytes = 0
    for file, depth in waiting:  # grows as zips are opened
        _check_count(len(waiting))
        if file.kind == "too-deep":
            raise Unreadable(f"Folders are nested past the limit of {limits.FOLDER_DEPTH}. {_TRIM}")
        if file.kind in _LEFT_OUT:
            left_out.append(_LEFT_OUT[file.kind].format(file.path))
        if file.kind != "file":
            continue
        members: list[File] = []
        if file.is_zip:
            opened, nested_bytes = opened + 1, nested_bytes + (file.size if depth else 0)
            _check_zips(opened, nested_bytes, depth)
            try:
                members = reader.members(file)
            except Unreadable as error:
                left_out.append(str(error))
        # A zip of data stays a zip: pandas reads it as it is.
        if any(member.is_notebook or member.is_zip for member in members):
            waiting += [(member, depth + 1) for member in _placed(members, file, waiting)]
        elif file.parts not in files:
            files[file.parts] = file
        elif file.is_notebook:  # two uploads of one name: both stay in the running
            twin = file.moved(*file.parts[:-1], f"{stem(file.name)} ({len(files)}).ipynb")
            files.setdefault(twin.parts, twin)
    check_size(files.values())
    folders = {parts[:depth] for parts in files for depth in range(len(parts))}
    return [file for file in files.values() if file.parts not in folders], left_out


def check_size(files: Iterable[File]) -> None:
    sizes = [file.size for file in files]
    _check_count(len(sizes))
    if sum(sizes) > limits.SUBMISSION_BYTES:
        raise Unreadable(
            f"The files come to {sum(sizes) // limits.MB:,} MB unpacked; "
            f"the limit is {limits.SUBMISSION_BYTES // limits.MB} MB. {_TRIM}"
        )


def _check_count(count: int) -> None:
    if count > limits.SUBMISSION_FILES:
        raise Unreadable(
            f"There are more files than the limit of {limits.SUBMISSION_FILES:,}. {_TRIM}"
        )


def _check_zips(opened: int, nested_bytes: int, depth: int) -> None:
    if depth >= limits.ARCHIVE_DEPTH:
        raise Unreadable(f"Zips are nested past the limit of {limits.ARCHIVE_DEPTH}. {_TRIM}")
    if opened > limits.ARCHIVES or nested_bytes > limits.SUBMISSION_BYTES:
        raise Unreadable(
            f"The zips are past the limit of {limits.ARCHIVES} zips or "
            f"{limits.SUBMISSION_BYTES // limits.MB} MB. {_TRIM}"
        )


def _placed(members: list[File], archive: File, others: list[tuple[File, int]]) -> list[File]:
    """A zip's members beside it, as by "extract here", or below it if they would cover a file."""
    folder = archive.parts[:-1]
    taken = {file.parts for file, _ in others if file.kind != "folder"}
    if any(folder + member.parts in taken for member in members):
        folder = archive.parts
    return [member.moved(*folder, *member.parts) for member in members]


def _with_own_links(files: list[File]) -> list[File]:
    """Replace each link that points at another of the student's own files with that file."""
    own = {file.origin: file for file in files if file.kind == "file"}
    for position, file in enumerate(files):
        if file.kind == "link" and isinstance(file.origin, Path):
            target = own.get(Path(os.path.realpath(file.origin)))
            if target:
                files[position] = replace(target, parts=file.parts)
    return files
