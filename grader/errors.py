"""The two ways in which grading can fail that are not a student's mistake."""

import contextlib
from collections.abc import Iterator


class InputError(Exception):
    """Input that cannot be used. The message is for people and says what to do."""


class GraderError(Exception):
    """A fault of the grader or of this machine. It is never charged to a student."""


@contextlib.contextmanager
def reading() -> Iterator[None]:
    """Report a file that cannot be read as an `InputError`."""
    try:
        yield
    except OSError as error:
        name = error.filename or "a file"
        raise InputError(f"Cannot read {name}: {error.strerror or error}.") from error
