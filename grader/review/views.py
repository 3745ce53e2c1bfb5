"""What the review page shows: the overview, and one mark at a time."""

from pathlib import Path
from typing import Any

from flask import abort, request, url_for
from markupsafe import Markup

from grader.marks.csv_file import FLAG
from grader.marks.history import describe
from grader.reports import feedback, overview
from grader.reports.notebook_html import render_notebook
from grader.reports.pages import page_assets, template_environment
from grader.results.result import Result, tidy
from grader.review.edits import digest
from grader.review.queue import Item, Queue, across_class, through_student
from grader.review.review_session import ReviewSession

_SHEETS = ("page.css", "notebook.css", "pairs.css", "review.css")


class Views:
    """The routes that show a page."""

    def __init__(self, session: ReviewSession) -> None:
        self._session = session
        self._publisher = session.publisher
        self._templates = template_environment(Path(__file__).with_name("templates"))
        self._templates.globals.update(url_for=url_for, describe=describe, FLAG=FLAG)
        style = "\n".join(self._templates.get_template(name).render() for name in _SHEETS)
        script = self._templates.get_template("review.js").render()
        self._assets = page_assets(style, script, connects=True)

    def home(self) -> bytes:
        self._session.refresh()
        results, losses = self._publisher.results, self._publisher.losses
        criteria = self._publisher.rubric.criteria
        queues = (across_class(results, criterion.id, None) for criterion in criteria)
        cases = overview.cases_in(results)
        listed = {case.result.student for case in cases}
        return self._page(
            "home.html",
            queues=list(filter(None, queues)),
            cases=cases,
            others=[result for result in results if result.student not in listed],
            losses=losses,
            listing=digest(losses),
            names={result.student: result.name or result.student for result in results},
            titles={criterion.id: criterion.title for criterion in criteria},
        )

    def by_criterion(self) -> bytes:
        self._session.refresh()
        criterion, student = request.args["criterion"], request.args.get("student")
        return self._marking(
            across_class(self._publisher.results, criterion, student), "by_criterion"
        )

    def by_student(self) -> bytes:
        self._session.refresh()
        queue = through_student(self._asked_for(), request.args.get("criterion"))
        return self._marking(queue, "by_student")

    def report(self) -> bytes:
        self._session.refresh()
        return self._publisher.folder.report_path(self._asked_for().student).read_bytes()

    def _asked_for(self) -> Result:
        if request.args["student"] not in self._publisher.manifest.students:
            abort(404, "There is no such student in this class.")
        return self._publisher.result(request.args["student"])

    def _marking(self, queue: Queue | None, view: str) -> bytes:
        if queue is None:
            abort(404, "There is no such mark in this class.")
        result, criterion = queue.here.result, queue.here.criterion
        if view == "by_criterion":
            sideways = through_student(result, criterion.id)
        else:
            sideways = across_class(self._publisher.results, criterion.id, result.student)
        return self._page(
            "mark.html",
            view=view,
            queue=queue,
            sideways=sideways,
            shown={
                "student": result.student,
                "criterion": criterion.id,
                "submission": self._publisher.folder.record(result.student).submission,
                "name": result.name or result.student,
                "title": criterion.title,
                "most": tidy(criterion.max_points),
                "mark": queue.here.mark._asdict(),
                "address": url_for(view, criterion=criterion.id, student=result.student),
            },
            automatic=self._automatic_points(queue.here),
            history=self._publisher.history(result.student, criterion.id),
            losses=self._publisher.losses,
            models=feedback.models_of(result),
            pairs=[p for p in self._publisher.pairs if result.student in (p.first, p.second)],
            **self._evidence(queue.here),
        )

    def _automatic_points(self, item: Item) -> float | None:
        """The grader's own points; None where it gave no mark that could be accepted."""
        manual = {each.id for each in self._publisher.rubric.criteria if each.by_hand}
        if item.result.status != "graded" or item.criterion.id in manual:
            return None
        replaced = item.criterion.automatic_points
        return tidy(item.criterion.points if replaced is None else replaced)

    def _evidence(self, item: Item) -> dict[str, Any]:
        """The cells that the criterion cites or, where it cites none, the whole notebook."""
        if request.args.get("evidence") == "no":
            return {"evidence": None}
        cells = self._publisher.folder.cells(item.result.student)
        cited = [cell for cell in cells if cell.number in item.criterion.cells]
        return {"evidence": Markup(render_notebook(cited or cells)), "cited": bool(cited)}

    def _page(self, name: str, **values: Any) -> bytes:
        values |= {"title": self._publisher.rubric.title, "problems": self._publisher.problems}
        page = self._templates.get_template(name).render(**self._assets, **values)
        return page.encode("utf-8", "replace")
