"""Notebooks, folders and zips for tests of intake."""

import io
import json
import zipfile

from grader.assignment.catalog import find_assignment
from grader.enrolment.collection import collect
from grader.intake.reading import read_notebook


def notebook(*sources):
    cells = [{"cell_type": "code", "source": source} for source in sources]
    return json.dumps({"cells": cells, "nbformat": 4}).encode()


def zipped(files, method=zipfile.ZIP_DEFLATED):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def write_files(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def gather(source, **options):
    """Submissions by id, each ready one with its `content` and `loaded` files; and the warnings."""
    with collect(source, find_assignment("insurance"), **options) as found:
        for each in found.submissions:
            if each.status == "ready":
                each.content, each.loaded = each.load()
        return {each.student: each for each in found.submissions}, found.warnings


def code(submission):
    return read_notebook(submission.content, submission.notebook_name).cells[0].source


def flags(submission):
    return [kind for kind, _ in submission.flags]
