"""Which of the files that a solution reads are data for students, and which stay with it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from grader.assignment.analysis_table import tables_among
from grader.assignment.table import heading_key, read_file

_TABLE = re.compile(r"""["'](?:[^"'\n]*[/\\])?([^"'/\\\n]+\.(?:csv|tsv))["']""", re.IGNORECASE)
_WRITING = re.compile(r"to_csv|write|savetxt")


@dataclass(frozen=True)
class OtherFiles:
    """The files beside the table that is analysed."""

    handed_out: dict[str, bytes]
    kept: dict[str, bytes]
    """What the reference needs beside it."""
    notes: list[str]


def other_files(
    data: Sequence[Path],
    beside: Mapping[str, bytes],
    code: str,
    target: str | None,
    answers: bytes | None,
) -> OtherFiles:
    """Students get every file of `data`, and the tables next to those that the solution reads.

    `beside` holds the files that lie with the solution. Those that it writes, and those that
    could be hidden answers, never go to students.
    """
    lines = code.splitlines()
    written = {name for line in lines if _WRITING.search(line) for name in _TABLE.findall(line)}
    handed_out, kept = {path.name: read_file(path) for path in data[1:]}, dict(beside)
    notes = [
        f"Nothing marks {name}, which the solution writes. If it holds predictions and you have "
        "the true values, give them with --answers."
        for name in sorted(written if answers is None else ())
    ]
    known = written | {path.name for path in data}
    for name in dict.fromkeys(_TABLE.findall(code)) if data else ():
        paths = [path.with_name(name) for path in data if path.with_name(name).is_file()]
        content = read_file(paths[0]) if paths else beside.get(name)
        if name in known or content is None or content == read_file(data[0]):
            continue
        if content == answers:
            kept[name] = content
        elif _holds_only_answers(name, content, target):
            kept[name] = content
            notes.append(
                f"Students do not get {name}, which may hold answers. To hand it out, add --data."
            )
        else:
            handed_out[name] = content
            notes.append(f"Students also get {name}, which the solution reads.")
    given = {*handed_out.values(), *(read_file(path) for path in data[:1])}
    kept = {name: file for name, file in kept.items() if file not in given and name not in written}
    return OtherFiles(handed_out, kept, notes)


def _holds_only_answers(name: str, content: bytes, target: str | None) -> bool:
    """Whether the file is the target, with at most a key beside it."""
    return any(
        len(table.columns) <= 2 and heading_key(target or "") in map(heading_key, table.columns)
        for _, table in tables_among({name: content})
    )
