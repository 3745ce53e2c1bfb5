"""Who may talk to the review page: this machine's browser, with the token, from the page itself."""

import hmac
from typing import Any

from flask import Flask, Response, abort, request

_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",  # Each page holds the rest of its policy.
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


def guard(app: Flask, token: str) -> None:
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
