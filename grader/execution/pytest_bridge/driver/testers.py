"""The processes that run a suite, kept warm from one student to the next where they can fork."""

import contextlib
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from grader.assignment.criteria import names_test
from grader.errors import GraderError, InputError
from grader.execution.job import Selection, Suite
from grader.execution.launchers import START_SECONDS, kill_descendants
from grader.execution.pytest_bridge.worker.wire import Wire
from grader.execution.run import Verdict
from grader.execution.variables import home_variables, kernel_variables
from grader.execution.workspace import remove

# This very copy of grader, with nothing else from the folder that it lies in.
BOOT = """
import sys
sys.path.insert(0, sys.argv[1])
import grader
del sys.path[0]
from grader.execution.pytest_bridge.worker.main import main
main()
"""
OWN_SECONDS = 60
"""The CPU time of a test itself, apart from its calls, unless one call may take more."""
BACKSTOP_FACTOR = 40
"""On the wall clock a whole test gets this many times one call's limit, and a start's time."""

Ask = Callable[[bytes], bytes | str]
"""Gives the notebook's answer to a question, or else says what stopped the notebook."""
Data = tuple[str, bytes] | None


class Tester:
    """One pytest process. It starts at once, and `plan` waits for it."""

    def __init__(self, suite: Suite, data: Data, scratch: Path | None, *, fork: bool) -> None:
        self.suite, self.data = suite, data
        self.usable = True
        self._fork = fork
        self._sitting = False
        self._tests: list[str] | None = None
        self._folder = Path(tempfile.mkdtemp(prefix="grader-tests-", dir=scratch)).resolve()
        self._root = self._folder / "tests"
        files = {f"tests/{name}": content for name, content in suite.files.items()}
        data_file = {f"tests/{data[0]}": data[1]} if data else {}
        for name, content in (files | data_file | {"pytest.ini": b"", "tmp/log": b""}).items():
            (self._folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self._folder / name).write_bytes(content)
        variables = kernel_variables(Path(sys.executable)) | home_variables(self._folder)
        with (self._folder / "tmp" / "log").open("wb") as log:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", BOOT, Path(__file__).resolve().parents[4]],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                cwd=self._root,
                env=variables | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "MPLBACKEND": "agg"},
                start_new_session=True,  # Ctrl-C is for the grader, which then ends this.
            )
        assert self._process.stdout and self._process.stdin
        self._wire = Wire(self._process.stdout, self._process.stdin)
        self._wire.send(
            "setup",
            files=list(dict.fromkeys(s.name.partition("::")[0] for s in suite.selections)),
            config=str(self._folder / "pytest.ini"),
            data=data and data[0],
            fork=fork,
            backstop=START_SECONDS,
        )

    @property
    def running(self) -> bool:
        return self._process.poll() is None

    def plan(self) -> dict[str, Selection]:
        """Each test to run, in order. Raises `InputError` for a fault in the test files."""
        tests, plan = self._collected(), dict[str, Selection]()
        for selection in self.suite.selections:
            named = [test for test in tests if names_test(selection.name, test)]
            if not named:
                file = selection.name.partition("::")[0]
                others = {
                    t.partition("::")[2].partition("[")[0] for t in tests if t.startswith(file)
                }
                advice = f" That file has {', '.join(sorted(others)[:20])}." if others else ""
                raise unusable([f"{selection.name} matches no test.{advice}"])
            for test in named:
                if test not in plan or plan[test].seconds < selection.seconds:
                    plan[test] = selection
        return plan

    def run(self, test: str, following: str | None, seconds: float, ask: Ask | None) -> Verdict:
        """Run one test. Without `ask`, it meets an empty notebook."""
        self._collected()
        self._sitting = True
        self._send(
            "test",
            test=test,
            next=following,
            dry=ask is None,
            seconds=max(OWN_SECONDS, seconds),
            backstop=BACKSTOP_FACTOR * seconds + START_SECONDS,
        )
        while message := self._receive():
            if message["kind"] == "verdict":
                return Verdict(test=test, **message["verdict"])
            answer = ask(message["payload"]) if ask else b'["tuple","missing",""]'
            if isinstance(answer, str):
                self._send("stopped", why=answer)
            else:
                self._send("answer", answer)
        detail = f"It ended pytest, or did not finish. {self._log()}".strip()
        return Verdict(test=test, outcome="fault", detail=detail)

    def finish(self) -> None:
        """Forget this student. Afterwards `usable` says whether it can take another."""
        if self._sitting:
            self._sitting = False
            self._send("finish")
            self.usable = self.usable and self._fork and self._receive() is not None

    def kill(self) -> None:
        """May be called from any thread."""
        self.usable = False
        if self.running:
            kill_descendants(self._process.pid)
            self._process.kill()

    def close(self) -> None:
        self.kill()
        self._process.wait()
        for pipe in (self._wire.incoming, self._wire.outgoing):
            with contextlib.suppress(OSError):
                pipe.close()
        remove(self._folder)

    def _collected(self) -> list[str]:
        if self._tests is None:
            message = self._receive()
            if message is None:
                raise GraderError(f"pytest stopped while loading the tests. {self._log()}")
            if problems := message["problems"]:
                raise unusable([text.replace(str(self._root), ".") for text in problems])
            self._tests = message["tests"]
        return self._tests

    def _log(self) -> str:
        with contextlib.suppress(OSError):
            return (self._folder / "tmp" / "log").read_bytes()[-500:].decode(errors="replace")
        return ""

    def _send(self, kind: str, payload: bytes = b"", **fields: Any) -> None:
        with contextlib.suppress(OSError):  # The next `_receive` notices.
            self._wire.send(kind, payload, **fields)

    def _receive(self) -> dict[str, Any] | None:
        try:
            return self._wire.receive()
        except EOFError:
            self.usable = False
            return None


class Testers:
    """Lends testers to any number of threads. Without fork, each serves one student."""

    def __init__(self, scratch: Path, *, fork: bool) -> None:
        self._scratch = scratch
        self._fork = fork
        self._lock = threading.Lock()
        self._idle: list[Tester] = []
        self._lent: set[Tester] = set()
        self._closed = False

    @contextlib.contextmanager
    def lend(self, suite: Suite, data: Data) -> Iterator[Tester]:
        with self._lock:
            if self._closed:
                raise GraderError("Grading was stopped.")
            tester = next((t for t in self._idle if (t.suite, t.data) == (suite, data)), None)
            if tester:
                self._idle.remove(tester)
            if tester and not tester.running:  # Its end while idle is no student's doing.
                tester.close()
            if not (tester and tester.usable):
                tester = Tester(suite, data, self._scratch, fork=self._fork)
            self._lent.add(tester)
        try:
            yield tester
            tester.finish()
        except BaseException:
            tester.kill()
            raise
        finally:
            with self._lock:
                self._lent.remove(tester)
                if keep := tester.usable:
                    self._idle.append(tester)
            if not keep:
                tester.close()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for tester in self._lent:
                tester.kill()
            while self._idle:
                self._idle.pop().close()


def check_suite(suite: Suite, data: Data) -> None:
    """Collect the tests and try them on an empty notebook. Raises `InputError` for a fault."""
    with contextlib.closing(Tester(suite, data, None, fork=False)) as tester:
        try:
            plan = tester.plan()
        except GraderError as error:
            raise unusable([str(error)]) from error
        for test, following in zip(plan, [*list(plan)[1:], None], strict=True):
            verdict = tester.run(test, following, plan[test].seconds, None)
            if verdict.outcome == "fault":
                raise unusable([f"{test}: {verdict.detail}"])


def unusable(problems: list[str]) -> InputError:
    listed = "".join(f"\n  {problem}" for problem in list(dict.fromkeys(problems))[:10])
    return InputError(f"The rubric's tests cannot be used:{listed}")
