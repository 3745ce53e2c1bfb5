import contextlib
import select
import socket

import pytest

from grader.execution.environment import find_environment
from grader.execution.executor import LocalExecutor
from grader.execution.protections import missing_sandbox
from tests.execution.jobs import job


@pytest.fixture(scope="session")
def own_environment():
    return find_environment(None, None)


@pytest.fixture(scope="session")
def warm_executor(own_environment):
    with LocalExecutor(own_environment, "if-available") as executor:
        yield executor


@pytest.fixture(scope="session")
def execute(warm_executor):
    return lambda *args, **kwargs: warm_executor.run(job(*args, **kwargs))


@pytest.fixture
def needs_sandbox():
    if reason := missing_sandbox():
        pytest.skip(reason)


class Listener:
    """A socket of the test's own, which no notebook should reach."""

    def __init__(self, family, kind, address):
        self.socket = socket.socket(family, kind)
        self.socket.bind(address)
        if kind == socket.SOCK_STREAM:
            self.socket.listen()
        self.address = self.socket.getsockname()

    @property
    def url(self):
        return f"http://127.0.0.1:{self.address[1]}"

    def was_reached(self):
        return bool(select.select([self.socket], [], [], 0)[0])


@pytest.fixture
def listen():
    with contextlib.ExitStack() as stack:

        def start(*args):
            listener = Listener(*args)
            stack.enter_context(listener.socket)
            return listener

        yield start


@pytest.fixture
def server(listen):
    return listen(socket.AF_INET, socket.SOCK_STREAM, ("127.0.0.1", 0))
