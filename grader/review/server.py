"""Serving the review page on this machine alone."""

import contextlib
import os
import secrets
import socket
import threading
from collections.abc import Iterator
from pathlib import Path

from werkzeug.serving import WSGIRequestHandler, make_server

from grader.errors import InputError
from grader.review.app import create_app
from grader.review.review_session import ReviewSession

_LOOPBACK = "127.0.0.1"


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
