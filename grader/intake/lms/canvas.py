"""Canvas: `NAME[_LATE]_USER_FILEID_FILE`, flat."""

import re
from collections import defaultdict
from collections.abc import Collection

from grader.intake.lms.upload import Download, Entry, Upload

_NAME = re.compile(
    r"(?:(?P<anonymous>(?P<late_>LATE_)?anon_[A-Za-z0-9]{5})"
    r"|(?P<name>[\w\u0300-\U0010ffff]*?)_(?P<late>LATE_)?(?P<user>[0-9]+))"
    r"_(?:(?P<id>[1-9][0-9]{1,17})_(?P<file>.+)|(?P<page>text|link)\.html)"
)
# Canvas numbers a file whose name the student has used before: helper.py becomes helper-1.py.
_RENUMBERED = re.compile(r"-[0-9]{1,2}(?=\.\w+$)")


def read(entries: list[Entry], known: Collection[str]) -> Download:
    """`known` holds the keys of the students who are on the roster or were graded before."""
    download = Download()
    students: dict[str, list[Upload]] = defaultdict(list)
    for entry in entries:
        found = None if entry.is_folder else _NAME.fullmatch(entry.name)
        if not found:
            download.rest.append(entry)
            continue
        user = found["user"] or found["anonymous"].removeprefix("LATE_")
        upload = Upload(
            key=user,
            label=found["name"] or user,
            files=entry.called(found["file"] or f"{found['page']}.html"),
            lms="canvas",
            # Feedback goes back under both numbers.
            lms_id=f"{user}_{found['id']}" if found["id"] else user,
            late=bool(found["late"] or found["late_"]),
            order=int(found["id"] or 0),
        )
        students[user].append(upload)
    is_sure = all(f"canvas:{user}" in known or each[0].late for user, each in students.items())
    if not is_sure and not _could_be_canvas(list(students.values())):
        return Download()
    download.uploads = [upload for uploads in students.values() for upload in _current(uploads)]
    return download


def _could_be_canvas(students: list[list[Upload]]) -> bool:
    """Names such as hw_2_1004_ada.ipynb have the same shape, and must not make one student."""
    for uploads in students:
        ids = [upload.order for upload in uploads if upload.order]
        if len(set(ids)) < len(ids) or len({upload.label for upload in uploads}) > 1:
            return False
    labels = {upload.label for uploads in students for upload in uploads}
    work = [
        {_RENUMBERED.sub("", file.name) for u in uploads for file in u.files if file.is_notebook}
        for uploads in students
    ]
    # One "name" before several notebooks is a course's prefix.
    if len(labels) == 1 and len(set().union(*work)) > 2:
        return False
    return len(students) != 1 or len(work[0]) <= 1


def _current(uploads: list[Upload]) -> list[Upload]:
    """Drop files that a renumbered one replaces, and offer that one under its first name too."""
    uploads = sorted(uploads, key=lambda upload: -upload.order)
    names = {upload.files[0].name for upload in uploads}
    current, seen = [], set()
    for upload in uploads:
        file = upload.files[0]
        first_name = _RENUMBERED.sub("", file.name)
        is_work = file.is_notebook or file.is_zip
        # part-1.ipynb and part-2.ipynb, with no part.ipynb, need not be two attempts.
        if file.name in seen or (first_name in seen and first_name in names):
            continue
        if first_name not in seen and first_name != file.name and not is_work:
            upload.files = [file, file.moved(first_name)]
        seen.add(first_name)
        current.append(upload)
    return current
