"""The pytest plugin of the bridge: collects once, then runs whichever test the grader names."""

import builtins
import dis
import faulthandler
import math
import os
import sys
import threading
import time
import traceback
from collections.abc import Callable, Generator, Iterator
from pathlib import Path
from types import CodeType
from typing import Any, NoReturn

import pytest

from grader.execution.pytest_bridge.channel import Channel
from grader.execution.pytest_bridge.worker import proxies
from grader.execution.pytest_bridge.worker.shared import seeding
from grader.execution.pytest_bridge.worker.verdicts import ROOT, verdict_of

FINISHED = 86
"""The exit code after a student's last test. A test that exits is unlikely to choose it."""


class BridgePlugin:
    def __init__(self, channel: Channel, data: str | None, *, fork: bool) -> None:
        self.problems: list[str] = []
        self._channel = channel
        self._data = data
        self._fork = fork
        self._client = proxies.NotebookClient(channel)
        self._deadline = math.inf
        self._errors: list[BaseException] = []
        self._reports: list[pytest.TestReport] = []

    @pytest.fixture(scope="session")
    def notebook(self) -> Any:
        return proxies.NotebookProxy(self._client)

    @pytest.fixture(scope="session")
    def arguments_after(self) -> Callable[..., Any]:
        return proxies.arguments_after

    @pytest.fixture(scope="session")
    def data_file(self) -> Path:
        if self._data is None:
            raise FileNotFoundError("This rubric has no data.")
        return ROOT / self._data

    @pytest.fixture
    def data(self, data_file: Path) -> Any:
        import pandas as pd

        return pd.read_csv(data_file, encoding="utf-8")

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if not report.passed:
            self.problems.append(f"{report.nodeid}: {_last_lines(report)}")

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, call: pytest.CallInfo[None]) -> Generator[None, Any, Any]:
        report = yield
        self._reports.append(report)
        if call.excinfo:
            self._errors.append(call.excinfo.value)
        return report

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> NoReturn:
        faulthandler.cancel_dump_traceback_later()
        items = {item.nodeid: item for item in session.items}
        problems = [*self.problems, *_undefined_names()]
        self._channel.send("collected", tests=list(items), problems=problems)
        while self._fork:
            # A copy for each student: nothing that one's tests leave behind reaches the next.
            first = self._channel.receive()
            if not (child := os.fork()):
                self._serve_student(items, first)
            if os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) != FINISHED:
                os._exit(1)
            self._channel.send("finished")
        self._serve_student(items, self._channel.receive())

    def _serve_student(self, items: dict[str, pytest.Item], request: dict[str, Any]) -> NoReturn:
        try:
            threading.Thread(target=self._watch_time, daemon=True).start()
            while request["kind"] == "test":
                self._deadline = time.process_time() + request["seconds"]
                faulthandler.dump_traceback_later(request["wall_seconds"], exit=True, file=2)
                verdict = self._run(
                    items[request["test"]], items.get(request["next"]), request["dry"]
                )
                faulthandler.cancel_dump_traceback_later()
                self._deadline = math.inf
                self._channel.send("verdict", verdict=verdict)
                request = self._channel.receive()
            os._exit(FINISHED)
        except BaseException:
            os.write(2, traceback.format_exc().encode(errors="replace"))
        os._exit(1)

    def _watch_time(self) -> NoReturn:
        while time.process_time() < self._deadline:
            time.sleep(0.2)
        os._exit(1)

    def _run(self, item: pytest.Item, following: pytest.Item | None, dry: bool) -> dict[str, Any]:
        self._errors, self._reports = [], []
        self._client.begin_test()
        seeding.reseed()
        item.ihook.pytest_runtest_protocol(item=item, nextitem=following)
        error = next(iter(self._errors), None)
        called = any(report.when == "call" for report in self._reports)
        if any(report.skipped for report in self._reports) and not isinstance(
            error, pytest.skip.Exception
        ):
            error = pytest.skip.Exception("It is marked as expected to fail.")
        elif error is None and not (called and all(report.passed for report in self._reports)):
            error = AssertionError()
        return verdict_of(error, self._client, dry=dry)


def _last_lines(report: pytest.CollectReport) -> str:
    if isinstance(report.longrepr, tuple):
        return report.longrepr[2]
    lines = str(report.longrepr).replace(f"{ROOT}{os.sep}", "").splitlines()
    said = [line[1:].removeprefix("   ") for line in lines if line.startswith("E ")]
    return "\n    ".join((said or lines)[-6:])


def _undefined_names() -> Iterator[str]:
    """The undefined names in the tests, also on lines that only a right answer reaches."""
    for module in list(sys.modules.values()):
        file = Path(getattr(module, "__file__", None) or "")
        if file.suffix == ".py" and file.is_relative_to(ROOT):
            steps = list(_instructions(compile(file.read_bytes(), file, "exec")))
            known = {*vars(module), *vars(builtins)}
            known |= {step.argval for step in steps if step.opname == "STORE_GLOBAL"}
            for step in steps:
                if step.opname == "LOAD_GLOBAL" and step.argval not in known:
                    line = step.positions.lineno if step.positions else "?"
                    place = f"{file.relative_to(ROOT).as_posix()}, line {line}"
                    yield f"{place}: the name {step.argval!r} is not defined."


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _instructions(constant)
