"""How `check` shows a result: once, or after each save."""

import contextlib
import dataclasses
import json
import sys
import webbrowser
from collections.abc import Callable
from pathlib import Path
from typing import TextIO

import typer

from grader.assignment.catalog import Assignment
from grader.cli.progress_view import showing_cell
from grader.errors import InputError
from grader.grading.checker import Checker
from grader.grading.pipeline import Examined
from grader.intake.submission import Submission
from grader.releases.plain_text import notes_of
from grader.reports.text import one_line
from grader.results.atomic import writing_to


class ResultView:
    """Prints a result in one format, and writes its report if one was asked for."""

    def __init__(
        self, assignment: Assignment, format: str, out: TextIO, report: Path | None, open_: bool
    ) -> None:
        if report and report.suffix.lower() != ".html":
            raise InputError(f"--report would overwrite {report}. Give a name that ends in .html.")
        if open_ and not report:
            # Not a temporary or hidden folder, which Ubuntu's confined browsers cannot read.
            report = Path("grader-report.html")
        self._assignment, self._format, self._out = assignment, format, out
        self._report, self._open = report, open_

    def follow(self, checker: Checker, folder: Path, find: Callable[[], Submission]) -> None:
        from rich.console import Console

        from grader.releases.watching import saves

        with contextlib.suppress(KeyboardInterrupt):
            for submission in saves(folder, find):
                print("Checking...", file=sys.stderr)
                checker.refresh()
                self._assignment = checker.assignment
                with showing_cell():
                    examined = checker.examine(self._without_report(submission))
                if self._format == "text":
                    Console(file=self._out).clear()
                self.show(examined)
                print("Save to check again. Ctrl-C stops.", file=sys.stderr)

    def _without_report(self, submission: Submission) -> Submission:
        """Each check rewrites the report, and a changed file has the whole notebook run again."""
        report = self._report.resolve() if self._report else None
        files = {
            path: file
            for path, file in submission.files.items()
            if not (isinstance(file.origin, Path) and file.origin.resolve() == report)
        }
        return dataclasses.replace(submission, files=files)

    def show(self, examined: Examined) -> None:
        if self._report:
            self._write_report(examined, self._report)
        self._print(examined)
        self._out.flush()
        if self._report and self._open:
            self._open = False  # Later checks rewrite the page that is open.
            webbrowser.open(self._report.absolute().as_uri())
            print(f"Report: {one_line(str(self._report))}", file=sys.stderr)

    def _print(self, examined: Examined) -> None:
        result, first_lines = examined.result, examined.first_lines
        if self._format == "json":
            # ASCII, so that it is the same in every locale. CI runners obey `##[` anywhere.
            text = json.dumps(json.loads(result.model_dump_json()), indent=2)
            print(text.replace("##[", "#\\u0023["), file=self._out)
            return
        result = result.model_copy(update={"notes": notes_of(result) + result.notes})
        if self._format == "text":
            from rich.console import Console

            from grader.reports.terminal import print_result

            print_result(result, first_lines, Console(file=self._out))
            return
        from grader.reports.markdown import render_markdown

        text = render_markdown(result, first_lines)
        if self._format == "html":
            from markdown_it import MarkdownIt

            text = MarkdownIt("js-default").render(text)  # Tables, and no raw HTML.
        typer.echo(text.encode("utf-8"), file=self._out)

    def _write_report(self, examined: Examined, path: Path) -> None:
        from grader.reports.notebook_html import render_notebook
        from grader.reports.pages import Pages

        # A course's templates are programs, and this course may be a student's copy.
        pages = Pages(self._assignment.rubric.title)
        page = pages.student(examined.result, render_notebook(examined.cells), examined.first_lines)
        with writing_to(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(page, encoding="utf-8")
