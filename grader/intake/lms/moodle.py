"""Moodle: `NAME_NUMBER_assignsubmission_file[_]/FILES`, or the same flat.

The number is a participant's or a group's. Those who are in no group share a folder without one.
"""

import re
from collections import defaultdict

from grader.intake.lms.upload import Download, Entry, Upload

_NAME = re.compile(
    r"(?P<name>.*?)(?:_(?P<id>[0-9]+))?_assignsubmission_[a-z0-9]+(?:_(?P<file>.*))?"
)


def read(entries: list[Entry]) -> Download:
    download = Download()
    names: dict[str, set[str]] = defaultdict(set)
    for entry in entries:
        if (found := _NAME.fullmatch(entry.name)) and (found["name"] or found["id"]):
            name, number = found["name"] or found["id"], found["id"] or found["name"]
            files = entry.called(found["file"])
            download.uploads.append(Upload(number, name, files, name, "moodle", number))
            names[number].add(name)
        else:
            download.rest.append(entry)
    for upload in download.uploads:
        if len(names[upload.key]) > 1:  # a group and a participant with one number
            upload.key += f" {upload.name}"
    return download
