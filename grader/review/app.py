"""The review page's routes."""

from pathlib import Path
from typing import Any

from flask import Flask, Response, abort, jsonify, request, url_for
from flask.typing import ResponseReturnValue
from markupsafe import Markup
from pydantic import BaseModel, ValidationError
from werkzeug.exceptions import HTTPException

from grader.errors import InputError
from grader.reports import feedback, overview
from grader.reports.notebook import render_notebook
from grader.reports.pages import page_assets, template_environment
from grader.reports.text import points
from grader.results.result import Result
from grader.review.desk import Desk
from grader.review.guard import guard
from grader.review.rounds import Round, Stop, across_class, through_student

_SHEETS = ("page.css", "notebook.css", "pairs.css", "review.css")


class _Mark(BaseModel, strict=True):
    student: str
    criterion: str
    points: float | None
    """None leaves the grader's points."""
    comment: str = ""


def create_app(desk: Desk, token: str) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = 200_000
    guard(app, token)
    views = _Views(desk)
    app.add_url_rule("/", view_func=views.home)
    app.add_url_rule("/criterion", view_func=views.by_criterion)
    app.add_url_rule("/student", view_func=views.by_student)
    app.add_url_rule("/report", view_func=views.report)
    app.add_url_rule("/marks", view_func=views.save, methods=["POST"])
    app.register_error_handler(InputError, lambda error: _refusal(str(error), 409))
    app.register_error_handler(HTTPException, lambda error: _refusal(error.description, error.code))
    return app


def _refusal(message: str, status: int) -> Response:
    return Response(message.encode("utf-8", "replace"), status, mimetype="text/plain")


class _Views:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self._class = desk.publisher
        self._templates = template_environment(Path(__file__).with_name("templates"))
        self._templates.globals["url_for"] = url_for
        style = "\n".join(self._templates.get_template(name).render() for name in _SHEETS)
        script = self._templates.get_template("review.js").render()
        self._assets = page_assets(style, script, connects=True)

    def home(self) -> bytes:
        self._desk.refresh()
        results = self._class.results
        criteria = self._class.rubric.criteria
        rounds = (across_class(results, criterion.id, None) for criterion in criteria)
        cases = overview.cases_in(results)
        listed = {case.result.student for case in cases}
        return self._page(
            "home.html",
            rounds=list(filter(None, rounds)),
            cases=cases,
            others=[result for result in results if result.student not in listed],
        )

    def by_criterion(self) -> bytes:
        self._desk.refresh()
        criterion, student = request.args["criterion"], request.args.get("student")
        found = across_class(self._class.results, criterion, student)
        return self._marking(found, "by_criterion")

    def by_student(self) -> bytes:
        self._desk.refresh()
        found = through_student(self._asked_for(), request.args.get("criterion"))
        return self._marking(found, "by_student")

    def report(self) -> ResponseReturnValue:
        self._desk.refresh()
        return self._class.folder.report_path(self._asked_for().student).read_bytes()

    def save(self) -> Response:
        try:
            mark = _Mark.model_validate(request.get_json())
        except ValidationError:
            abort(400, "A mark needs a student, a criterion, and points that are a number or null.")
        result = self._desk.save(mark.student, mark.criterion, mark.points, mark.comment)
        found = through_student(result, mark.criterion)
        standing = found and self._templates.get_template("standing.html").render(stop=found.here)
        return jsonify(score=points(result.score or 0), standing=standing)

    def _asked_for(self) -> Result:
        if request.args["student"] not in self._class.manifest.students:
            abort(404, "There is no such student in this class.")
        return self._class.result(request.args["student"])

    def _marking(self, found: Round | None, view: str) -> bytes:
        if found is None:
            abort(404, "There is no such mark in this class.")
        result, criterion = found.here.result, found.here.criterion
        if view == "by_criterion":
            sideways = through_student(result, criterion.id)
        else:
            sideways = across_class(self._class.results, criterion.id, result.student)
        return self._page(
            "mark.html",
            view=view,
            round=found,
            sideways=sideways,
            manual=any(
                each.id == criterion.id and each.check == "manual"
                for each in self._class.rubric.criteria
            ),
            models=feedback.models_of(result),
            pairs=[p for p in self._class.pairs if result.student in (p.first, p.second)],
            **self._evidence(found.here),
        )

    def _evidence(self, stop: Stop) -> dict[str, Any]:
        """The cells that the criterion cites or, where it cites none, the whole notebook."""
        cells = self._class.folder.cells(stop.result.student)
        cited = [cell for cell in cells if cell.number in stop.criterion.cells]
        return {"evidence": Markup(render_notebook(cited or cells)), "cited": bool(cited)}

    def _page(self, name: str, **values: Any) -> bytes:
        page = self._templates.get_template(name).render(
            title=self._class.rubric.title, problems=self._class.problems, **self._assets, **values
        )
        return page.encode("utf-8", "replace")
