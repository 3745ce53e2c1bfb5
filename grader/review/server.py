"""Serving the review page: its routes, for this machine's browser alone, with the token."""

import contextlib
import hmac
import os
import secrets
import socket
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from flask import Flask, Response, abort, request
from werkzeug.exceptions import HTTPException
from werkzeug.serving import WSGIRequestHandler, make_server

from grader.errors import InputError
from grader.review.edits import Edits
from grader.review.review_session import ReviewSession
from grader.review.views import Views

_LOOPBACK = "127.0.0.1"
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",  # Each page holds the rest of its policy.
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


class _Quiet(WSGIRequestHandler):
    def log_request(self, code: int | str = "-", size: int | str = "-") -> None:
        """Each address holds the token, so none is logged."""


@contextlib.contextmanager
def serving(out: Path, port: int = 0) -> Iterator[str]:
    """Serve a graded folder in the background, and yield the address to open."""
    token = secrets.token_urlsafe(24)
    with contextlib.closing(ReviewSession(out)) as session, _listen(port) as listener:
        port = listener.getsockname()[1]
        app = create_app(session, token)
        server = make_server(
            _LOOPBACK, port, app, threaded=True, request_handler=_Quiet, fd=listener.fileno()
        )
        thread = threading.Thread(target=server.serve_forever, args=(0.1,))
        thread.start()
        try:
            yield f"http://{_LOOPBACK}:{port}/?token={token}"
        finally:
            server.shutdown()
            thread.join()


def _listen(port: int) -> socket.socket:
    """Open the port ourselves: Werkzeug would answer one in use by ending the process."""
    try:
        return socket.create_server((_LOOPBACK, port))
    except OSError as error:
        raise InputError(
            f"Port {port} cannot be used ({os.strerror(error.errno or 0)}). "
            "Leave out --port to get a free one."
        ) from None


def create_app(session: ReviewSession, token: str) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = 2_000_000
    _guard(app, token)
    views, edits = Views(session), Edits(session)
    app.add_url_rule("/", view_func=views.home)
    app.add_url_rule("/criterion", view_func=views.by_criterion)
    app.add_url_rule("/student", view_func=views.by_student)
    app.add_url_rule("/next", view_func=views.next_in_queue)
    app.add_url_rule("/report", view_func=views.report)
    app.add_url_rule("/marks", view_func=edits.save, methods=["POST"])
    app.add_url_rule("/together", view_func=edits.save_together, methods=["POST"])
    app.add_url_rule("/lines", view_func=edits.change_line, methods=["POST"])
    app.add_url_rule("/model-answer", view_func=edits.set_model_answer, methods=["POST"])
    app.add_url_rule("/flags", view_func=edits.settle, methods=["POST"])
    app.add_url_rule("/losses", view_func=edits.end_losses, methods=["POST"])
    app.register_error_handler(InputError, lambda error: _refusal(str(error), 409))
    app.register_error_handler(HTTPException, lambda error: _refusal(error.description, error.code))
    return app


def _guard(app: Flask, token: str) -> None:
    """Require the token in each address. A cookie would go to every other port of this machine."""

    @app.url_defaults
    def add_token(endpoint: str, values: dict[str, Any]) -> None:
        values["token"] = token

    @app.before_request
    def check() -> None:
        # Another site can point its own name at 127.0.0.1, but cannot change the Host header.
        if request.host.partition(":")[0] not in ("127.0.0.1", "localhost"):
            abort(403, "The review page answers only at 127.0.0.1.")
        origin = request.host_url.rstrip("/")
        site = request.headers.get("Sec-Fetch-Site", "none")
        if request.method == "GET" and request.headers.get("Sec-Fetch-User") == "?1":
            site = "none"  # A person followed the printed link, perhaps in a web terminal.
        if request.headers.get("Origin", origin) != origin or site not in ("none", "same-origin"):
            abort(403, "The review page does not answer other sites' pages.")
        given = request.args.get("token", "").encode("utf-8", "replace")
        if not hmac.compare_digest(given, token.encode("utf-8")):
            abort(403, "Open the whole address that `grader review` printed, with its token.")

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response


def _refusal(message: str, status: int) -> Response:
    return Response(message.encode("utf-8", "replace"), status, mimetype="text/plain")
