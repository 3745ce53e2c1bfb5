"""Blackboard: `ASSIGNMENT_USERNAME_attempt_TIME_FILE`, flat, with a receipt for each attempt."""

import os
import re
from collections.abc import Collection
from contextlib import suppress
from datetime import datetime

from grader.intake.files import Reader
from grader.intake.lms.upload import Download, Entry, Upload
from grader.intake.reading import Unreadable

_NAME = re.compile(
    r"(?P<who>.+?_.+?)_(?P<word>[^_0-9]+)_(?P<time>[0-9]{4}(?:-[0-9]{2}){5})(?:_(?P<file>.+)|\.txt)"
)
_ATTEMPT = {"attempt", "tentative", "intento", "tentativa", "tentativo", "poging", "versuch"}
_STUDENT = re.compile(r"\A[^:\uff1a\n]*[:\uff1a]\s*(.*) \((.+)\)\s*$", re.MULTILINE)
# A receipt gives each file's own name, and on the next line its name in the download.
_RENAMED = re.compile(r"^[^:\n]+: ([^/\\\n]+)\n(?=[^:\n]+: (.+))", re.MULTILINE)


def read(entries: list[Entry], reader: Reader, known: Collection[str]) -> Download:
    """`known` holds the keys of the students who are on the roster or were graded before."""
    download = Download()
    fits = [None if entry.is_folder else _NAME.fullmatch(entry.name) for entry in entries]
    words = _words_for_attempt([found for found in fits if found])
    named = []
    for entry, found in zip(entries, fits, strict=True):
        if found and found["word"] in words and (time := _time(found["time"])):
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
        if not titles:  # the names may share more than the title, most of all if there is one
            longer = (who[at + 1 :] for at, letter in enumerate(title) if letter == "_")
            username = next((u for u in longer if f"blackboard:{u.casefold()}" in known), username)
        files = entry.called(first_names.get(entry.name, file)) if file else []
        upload = Upload(who, username, files, name, "blackboard", username, time)
        upload.is_id_guessed = not titles
        download.uploads.append(upload)
    return download


def _words_for_attempt(names: list[re.Match[str]]) -> set[str]:
    """The word is in the teacher's language. In `hw_1_ada_TIME_x.ipynb`, `ada` is not one."""
    words = {found["word"] for found in names}
    if len(words) == 1 and len({found["who"] for found in names}) > 1:
        return words
    return {each["word"] for each in names if not each["file"] or each["word"].lower() in _ATTEMPT}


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
