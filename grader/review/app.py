"""The review page's routes."""

from flask import Flask, Response
from werkzeug.exceptions import HTTPException

from grader.errors import InputError
from grader.review.edits import Edits
from grader.review.guard import guard
from grader.review.review_session import ReviewSession
from grader.review.views import Views


def create_app(session: ReviewSession, token: str) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = 200_000
    guard(app, token)
    views, edits = Views(session), Edits(session)
    app.add_url_rule("/", view_func=views.home)
    app.add_url_rule("/criterion", view_func=views.by_criterion)
    app.add_url_rule("/student", view_func=views.by_student)
    app.add_url_rule("/report", view_func=views.report)
    app.add_url_rule("/marks", view_func=edits.save, methods=["POST"])
    app.add_url_rule("/flags", view_func=edits.settle, methods=["POST"])
    app.add_url_rule("/losses", view_func=edits.end_losses, methods=["POST"])
    app.register_error_handler(InputError, lambda error: _refusal(str(error), 409))
    app.register_error_handler(HTTPException, lambda error: _refusal(error.description, error.code))
    return app


def _refusal(message: str, status: int) -> Response:
    return Response(message.encode("utf-8", "replace"), status, mimetype="text/plain")
