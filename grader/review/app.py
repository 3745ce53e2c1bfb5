"""The review page's routes."""

from flask import Flask, Response
from werkzeug.exceptions import HTTPException

from grader.errors import InputError
from grader.review.changes import Changes
from grader.review.guard import guard
from grader.review.screens import Screens
from grader.review.session import ReviewSession


def create_app(session: ReviewSession, token: str) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = 200_000
    guard(app, token)
    screens, changes = Screens(session), Changes(session)
    app.add_url_rule("/", view_func=screens.home)
    app.add_url_rule("/criterion", view_func=screens.by_criterion)
    app.add_url_rule("/student", view_func=screens.by_student)
    app.add_url_rule("/report", view_func=screens.report)
    app.add_url_rule("/marks", view_func=changes.save, methods=["POST"])
    app.add_url_rule("/flags", view_func=changes.settle, methods=["POST"])
    app.add_url_rule("/losses", view_func=changes.end_losses, methods=["POST"])
    app.register_error_handler(InputError, lambda error: _refusal(str(error), 409))
    app.register_error_handler(HTTPException, lambda error: _refusal(error.description, error.code))
    return app


def _refusal(message: str, status: int) -> Response:
    return Response(message.encode("utf-8", "replace"), status, mimetype="text/plain")
