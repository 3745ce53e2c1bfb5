"""Brightspace: `USER-ASSIGNMENT - [USERNAME - ]NAME - TIME/FILES`, or flat with ` - FILE`."""

import re
from datetime import datetime

from grader.intake.lms.upload import Download, Entry, Upload

MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")

_NAME = re.compile(
    r"(?P<id>(?P<user>[0-9]+)-[0-9]+) ?- (?P<name>.+?) ?- "
    r"(?P<time>(?:(?!- ).)*(?<![0-9A-Za-z])20[0-9]{2}(?![0-9])(?:(?! - ).)*)(?: - (?P<file>.+))?"
)
_TIME = re.compile(
    r"(?:(?P<day_first>\d\d?) )?(?P<month>[a-z]{3})[a-z]*\.?,? (?:(?P<day>\d\d?),? )?"
    r"(?P<year>\d{4}),? (?P<hour>\d\d?)[:_]?(?P<minute>\d\d)(?:\s?(?P<half>[ap])\.?m)?",
    re.IGNORECASE,
)


def read(entries: list[Entry]) -> Download:
    download = Download()
    for entry in entries:
        if found := _NAME.fullmatch(entry.name):
            (login, name), time = _who(found["name"]), _time(found["time"])
            # Where the time is in another language, no attempt may cover another's files.
            files = entry.called(found["file"])
            if time is None and entry.is_folder:
                files = [file.moved(found["time"], *file.parts) for file in files]
            upload = Upload(found["user"], name, files, name, "brightspace", found["id"], time)
            upload.login = login
            download.uploads.append(upload)
        elif entry.name != "index.html":
            download.rest.append(entry)
    if any(upload.submitted_at is None for upload in download.uploads):
        download.warnings.append(
            "Some dates in this Brightspace download are not in English, so lateness and the "
            "order of attempts are unknown for them."
        )
    return download


def _who(text: str) -> tuple[str | None, str]:
    """The username, where the site puts one before or after the name, and the name."""
    first, _, rest = text.partition(" - ")
    if rest and " " not in first:
        return first, rest
    return (rest, first) if rest and " " not in rest else (None, text)


def _time(text: str) -> datetime | None:
    found = _TIME.match(text)
    if not found:
        return None
    hour = int(found["hour"])
    if found["half"]:
        hour = hour % 12 + (12 if found["half"].lower() == "p" else 0)
    try:
        month = MONTHS.index(found["month"].title()) + 1
        day = int(found["day"] or found["day_first"] or 0)
        return datetime(int(found["year"]), month, day, hour, int(found["minute"]))
    except ValueError:
        return None
