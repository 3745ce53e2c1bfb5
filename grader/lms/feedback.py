"""Each student's report, packed under the name by which the LMS hands it back."""

import io
import json
import zipfile
from collections.abc import Mapping
from pathlib import Path

from grader.intake.files import is_notebook_name
from grader.intake.identity import Identity
from grader.intake.lms.brightspace import MONTHS
from grader.intake.matching import Matches
from grader.intake.names import listed, safe_id
from grader.intake.roster import Roster
from grader.reports.markdown import render_markdown
from grader.results.folder import OutputFolder
from grader.results.result import Result


class Feedback:
    def __init__(self, folder: OutputFolder, lms: str, identities: Mapping[str, Identity]) -> None:
        self._folder, self._lms, self._identities = folder, lms, identities
        self._moodle_numbers: dict[str, str | None] = {}

    def address(self, roster: Roster, matches: Matches) -> None:
        """Take Moodle's numbers from its worksheet, since it goes by the number alone."""
        if roster.lms != "moodle":
            return
        participants = {person.lms_id: person for person in roster.people}
        self._moodle_numbers = dict.fromkeys(matches.problems)
        for student, people in matches.people.items():
            number: str | None = people[0].lms_id
            if student in matches.groups:
                # Some versions read a group's number as a participant's, who may be an outsider.
                number = self._identities[student].lms_id
                if number in participants and participants[number] not in people:
                    number = None
            self._moodle_numbers[student] = number

    def pack(self, results: list[Result], path: Path) -> list[str]:
        """Write the zip, and return notes for the instructor."""
        by_hand = []
        with (
            self._folder.replacing(path) as file,
            zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        ):
            for result in results:
                # Someone whom only the roster knows has nothing to be told, until they are marked.
                if result.status == "missing" and not result.lms and result.score is None:
                    continue
                report = self._folder.report_path(result.student).read_bytes()
                entry = self._entry(result, report)
                archive.writestr(*entry or (f"{result.student}.html", report))
                if not entry and self._lms in ("canvas", "moodle", "brightspace"):
                    by_hand.append(result.student)
        if not by_hand:
            return []
        return [
            f"{self._lms.title()} may not deliver the feedback of {listed(by_hand)}. "
            "It is in the zip as STUDENT.html, to hand back yourself."
        ]

    def _entry(self, result: Result, report: bytes) -> tuple[str, bytes] | None:
        # Canvas and Moodle find the student by the numbers between underscores.
        name = safe_id(result.name or result.student).replace("_", " ")
        own_id = result.lms_id if result.lms == self._lms else None
        match self._lms, result.submitted_at:
            case "canvas", _ if own_id:
                return self._for_canvas(result, report)
            case "moodle", _:
                number = self._moodle_numbers.get(result.student, own_id)
                if number and number.isdecimal():
                    return f"{name}_{number}_assignsubmission_file_/feedback.html", report
            case "brightspace", time if time and own_id:
                day = f"{MONTHS[time.month - 1]} {time.day}, {time.year}"
                clock = (
                    f"{time.hour % 12 or 12}{time.minute:02} {'PM' if time.hour >= 12 else 'AM'}"
                )
                return f"{own_id} - {name} - {day} {clock}/feedback.html", report
        return None

    def _for_canvas(self, result: Result, report: bytes) -> tuple[str, bytes] | None:
        """Canvas shows feedback under the name of the student's own file, so it is of that type."""
        word = "".join(filter(str.isalpha, result.student)) or "student"
        start = f"{word}_{result.lms_id}_feedback"
        own = self._identities[result.student].upload_name or result.notebook or ""
        if is_notebook_name(own):
            return f"{start}.ipynb", self._notebook(result)
        if own.lower().endswith(".zip"):
            packed = io.BytesIO()
            with zipfile.ZipFile(packed, "w") as archive:
                archive.writestr("feedback.html", report)
            return f"{start}.zip", packed.getvalue()
        return None

    def _notebook(self, result: Result) -> bytes:
        """The feedback, then the student's cells with the outputs of their run."""
        cells = self._folder.cells(result.student)
        text = render_markdown(result, {cell.number: cell.first_line for cell in cells})
        written: list[dict[str, object]] = [
            {"cell_type": "markdown", "metadata": {}, "source": text}
        ]
        for cell in cells:
            written.append({"cell_type": cell.kind, "metadata": {}, "source": cell.source})
            if cell.kind == "code":  # the prompt shows the number that the feedback gives the cell
                written[-1] |= {"execution_count": cell.number, "outputs": cell.outputs}
        kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
        notebook = {"cells": written, "metadata": {"kernelspec": kernel}}
        return json.dumps(notebook | {"nbformat": 4, "nbformat_minor": 4}, indent=1).encode("ascii")
