"""Calls to `worker.py` on one named worker, through Dask."""

import contextlib
import logging
import platform
import threading
import uuid
from collections.abc import Callable
from typing import Any

from grader.errors import GraderError, InputError
from grader.grading.reuse import code_digest

try:
    import dask.config
    import distributed
except ImportError:
    raise InputError(
        "--scheduler needs Dask. Install the grader with its `cluster` extra: "
        'pip install "PATH_TO_THE_GRADER[cluster]"'
    ) from None

_CLOSING_SECONDS = 10


class Lost(Exception):
    """The worker or the scheduler went away before the answer came."""


class Link:
    """Thread-safe. Certificates and timeouts come from Dask's own configuration."""

    def __init__(self, address: str) -> None:
        if not address.strip():
            raise InputError("The scheduler's address is empty. It looks like tls://HOST:8786.")
        self._entry = _entry_point(code_digest(), uuid.uuid4().hex)
        self._calls: dict[Any, str] = {}
        self._changed = threading.Condition()
        self._closed = False
        self._asked: set[str] = set()
        connect: Callable[..., Any] = distributed.Client
        try:
            self._client = connect(address, set_as_default=False)
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            cause = f" ({error.__cause__})" if error.__cause__ else ""
            raise InputError(
                f"Cannot connect to a Dask scheduler at {address}: {error}{cause}"
            ) from None
        # The data and a student's files are large by Dask's measure, and meant to be.
        self._quiet = dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 TB"})

    def threads(self) -> dict[str, int]:
        """By worker's address. Raises `Lost` without a scheduler."""
        if self._client.status != "running":
            raise Lost
        try:
            return dict(self._client.nthreads())
        except Exception as error:
            raise Lost from error

    def admit(self, address: str, terms: bytes) -> None:
        """Raises `GraderError` with the reason for a refusal, or `Lost`."""
        try:
            theirs = self._client.run(platform.python_version_tuple, workers=[address])[address]
        except Exception as error:
            raise Lost from error
        # Code sent from another version of Python could crash the worker.
        there, here = ".".join(theirs[:2]), ".".join(platform.python_version_tuple()[:2])
        if there != here:
            raise GraderError(f"Dask runs on Python {there} there, and on {here} here.")
        self._asked.add(address)
        self.call(address, "admit", terms)

    def call(self, address: str, function: str, argument: bytes) -> object:
        """Raises `GraderError` with what went wrong there, or `Lost`."""
        future = None
        try:
            with self._changed:
                if self._closed:
                    raise Lost
                future = self._client.submit(
                    self._entry, function, argument, workers=[address], pure=False
                )
                self._calls[future] = address
            failure, answer = future.result()
        except Exception as error:
            raise Lost from error
        finally:
            with self._changed:
                self._calls.pop(future, None)
                self._changed.notify_all()
        if failure is not None:
            raise GraderError(str(failure)[:3000])
        return answer

    def give_up_on(self, gone: Callable[[str], bool]) -> None:
        """Dask would wait for ever for a named worker to come back."""
        with self._changed:
            futures = [future for future, address in self._calls.items() if gone(address)]
        if futures:
            with contextlib.suppress(Exception):
                self._client.cancel(futures)

    def close(self) -> None:
        """Ends this batch's kernels on every worker, and leaves the cluster running."""
        with self._changed:
            self._closed = True
        self.give_up_on(lambda address: True)
        with self._changed:
            self._changed.wait_for(lambda: not self._calls, _CLOSING_SECONDS)
        # Not as a task, which would wait behind the notebooks that it is to end.
        with contextlib.suppress(Exception):
            if self._client.status == "running" and self._asked:
                self._client.run(
                    self._entry,
                    "finish",
                    workers=list(self._asked & self.threads().keys()),
                    on_error="ignore",
                    callback_timeout=_CLOSING_SECONDS,
                )
        with self._quiet, contextlib.suppress(Exception):
            # Closing without a scheduler logs tracebacks about what we have already reported.
            log = logging.getLogger("distributed.client")
            level = log.level
            log.setLevel(logging.CRITICAL)
            try:
                self._client.close(timeout=_CLOSING_SECONDS)
            finally:
                log.setLevel(level)


def _entry_point(digest: str, batch: str) -> Callable[..., tuple[str | None, object]]:
    """Nested, so that it is sent as code: the scheduler needs no grader, and a worker that has
    none, or another, can still say so."""

    def grader_call(function: str, *arguments: bytes) -> tuple[str | None, object]:
        try:
            from grader.grading import reuse

            if reuse.code_digest() != digest:
                return (
                    "It has another version of the grader. Install this one, and restart it.",
                    None,
                )
            from grader.errors import InputError
            from grader.grading.cluster import worker
        except ImportError as error:
            return f"The grader is not installed on it ({error}).", None
        try:
            return None, getattr(worker, function)(batch, *arguments)
        except Exception as error:
            kind = "" if isinstance(error, InputError) else f"{type(error).__name__}: "
            return f"{kind}{error}", None

    return grader_call
