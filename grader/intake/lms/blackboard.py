"""Blackboard: `ASSIGNMENT_USERNAME_attempt_TIME_FILE`, flat, with a receipt for each attempt."""

import os
import re
from contextlib import suppress
from datetime import datetime

from grader.intake.files import Reader
from grader.intake.lms.upload import Download, Entry, Upload
from grader.intake.reading import Unreadable

_NAME = re.compile(
    r"(?P<who>.+?_.+?)_attempt_(?P<time>[0-9]{4}(?:-[0-9]{2}){5})(?:_(?P<file>.+)|\.txt)"
)
_STUDENT = re.compile(r"\A[^:\n]*: *(.*) \((.+)\)\s*$", re.MULTILINE)
_RENAMED = re.compile(r"^Original filename: ([^/\\\n]+)\nFilename: (.+)", re.MULTILINE)


def read(entries: list[Entry], reader: Reader) -> Download:
    download = Download()
    named = []
    for entry in entries:
        found = None if entry.is_folder else _NAME.fullmatch(entry.name)
        if found and (time := _time(found["time"])):
            named.append((entry, found["who"], time, found["file"]))
        else:
            download.rest.append(entry)

    # The title and the username may both hold underscores. A receipt says where one ends.
    people: dict[str, tuple[str, str]] = {}
    first_names: dict[str, str] = {}
    for entry, who, _, file in named:
        receipt = "" if file else _receipt(entry, reader)
        if (student := _STUDENT.match(receipt)) and who.endswith(f"_{student[2]}"):
            people[who] = (student[1], student[2])
        own = f"{entry.name.removesuffix('.txt')}_"
        first_names |= {new: old for old, new in _RENAMED.findall(receipt) if new.startswith(own)}
    titles = [who.removesuffix(username) for who, (_, username) in people.items()]
    title = os.path.commonprefix(titles or [who for _, who, _, _ in named])  # noqa: RUF071
    title = title[: title.rfind("_") + 1]

    for entry, who, time, file in named:
        name, username = people.get(who, (None, who.removeprefix(title)))
        files = entry.called(first_names.get(entry.name, file)) if file else []
        download.uploads.append(Upload(who, username, files, name, "blackboard", username, time))
    return download


def _time(text: str) -> datetime | None:
    try:
        return datetime.strptime(text, "%Y-%m-%d-%H-%M-%S")
    except ValueError:
        return None


def _receipt(entry: Entry, reader: Reader) -> str:
    with suppress(Unreadable):
        if entry.files[0].kind == "file":
            text = reader.read(entry.files[0], 1_000_000).decode("utf-8-sig", "replace")
            return "\n".join(line.strip()[:500] for line in text.splitlines() if line)
    return ""
