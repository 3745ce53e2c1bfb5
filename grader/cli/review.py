"""`grader review`."""

import contextlib
import sys
import threading
import time
from typing import Annotated

import typer

from grader.cli import arguments


def review(
    out: arguments.Graded,
    port: Annotated[
        int, typer.Option(min=0, max=65535, help="The port to use. 0 takes a free one.")
    ] = 0,
    browser: Annotated[bool, typer.Option(help="Open the page in a browser.")] = True,
) -> None:
    """Look over the marks, and change them, on a local page."""
    import webbrowser

    from grader.review.server import serving

    with serving(out, port) as address, contextlib.suppress(KeyboardInterrupt):
        typer.echo(f"Review at {address}")
        typer.echo("Marks are saved to marks.csv as you give them. Press Ctrl-C to stop.")
        if browser and sys.stdout.isatty():
            # In a thread, since some browsers do not return until they are closed.
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
        while True:
            time.sleep(3600)
