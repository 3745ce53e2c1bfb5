"""Moodle: `NAME_PARTICIPANT_assignsubmission_file[_]/FILES`, or the same flat."""

import re

from grader.intake.lms.upload import Download, Entry, Upload

_NAME = re.compile(r"(?P<name>.*?)_(?P<id>[0-9]+)_assignsubmission_[a-z0-9]+(?:_(?P<file>.*))?")


def read(entries: list[Entry]) -> Download:
    download = Download()
    for entry in entries:
        if found := _NAME.fullmatch(entry.name):
            name, number = found["name"] or found["id"], found["id"]
            files = entry.called(found["file"])
            download.uploads.append(Upload(number, name, files, name, "moodle", number))
        else:
            download.rest.append(entry)
    return download
