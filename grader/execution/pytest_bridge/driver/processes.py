"""The pytest processes, which are reused from one student to the next where they can fork."""

import contextlib
import functools
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import Any

from grader.assignment.criteria import names_test
from grader.errors import GraderError, InputError
from grader.execution.job import Selection, Suite
from grader.execution.launchers import START_SECONDS, kill_descendants
from grader.execution.placement import OUTSIDE_FILE
from grader.execution.pytest_bridge.channel import Channel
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
WALL_CLOCK_FACTOR = 40
"""How many times one call's limit a whole test may take on the wall clock."""

AskNotebook = Callable[[bytes], bytes | str]
"""A function from a question to the notebook's answer, or else to what stopped the notebook."""


class PytestProcess:
    """One pytest process. It starts at once, and `plan` waits for it."""

    def __init__(
        self,
        suite: Suite,
        data_files: Mapping[str, bytes],
        scratch: Path | None,
        *,
        fork: bool,
        preload: Sequence[str] = (),
    ) -> None:
        self.suite, self.data_files = suite, data_files
        self.usable = True
        self._fork = fork
        self._has_student = False
        self._tests: list[str] | None = None
        self._folder = Path(tempfile.mkdtemp(prefix="grader-tests-", dir=scratch)).resolve()
        self._root = self._folder / "tests"
        files = {
            f"tests/{name}": content for name, content in {**suite.files, **data_files}.items()
        }
        for name, content in (files | {"pytest.ini": b"", "tmp/log": b""}).items():
            (self._folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self._folder / name).write_bytes(content)
        variables = kernel_variables(Path(sys.executable)) | home_variables(self._folder)
        with (self._folder / "tmp" / "log").open("wb") as log:
            self._child = subprocess.Popen(
                [sys.executable, "-P", "-c", BOOT, Path(__file__).resolve().parents[4]],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                cwd=self._root,
                env=variables | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "MPLBACKEND": "agg"},
                start_new_session=True,  # Ctrl-C is for the grader, which then ends this.
            )
        assert self._child.stdout and self._child.stdin
        self._channel = Channel(self._child.stdout, self._child.stdin)
        self._channel.send(
            "setup",
            files=list(dict.fromkeys(s.name.partition("::")[0] for s in suite.selections)),
            config=str(self._folder / "pytest.ini"),
            data=next(iter(data_files), None),
            fork=fork,
            preload=preload,
            wall_seconds=START_SECONDS,
        )

    @property
    def running(self) -> bool:
        return self._child.poll() is None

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
                raise _unusable([f"{selection.name} matches no test.{advice}"])
            for test in named:
                if test not in plan or plan[test].seconds < selection.seconds:
                    plan[test] = selection
        return plan

    def run(
        self, test: str, following: str | None, seconds: float, ask: AskNotebook | None
    ) -> Verdict:
        """Run one test. Without `ask`, it meets an empty notebook."""
        self._collected()
        self._has_student = True
        self._send(
            "test",
            test=test,
            next=following,
            dry=ask is None,
            seconds=max(OWN_SECONDS, seconds),
            wall_seconds=WALL_CLOCK_FACTOR * seconds + START_SECONDS,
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
        if self._has_student:
            self._has_student = False
            self._send("finish")
            self.usable = self.usable and self._fork and self._receive() is not None

    def kill(self) -> None:
        """End the process. Any thread may call it."""
        self.usable = False
        if self.running:
            kill_descendants(self._child.pid)
            self._child.kill()

    def close(self) -> None:
        self.kill()
        self._child.wait()
        for pipe in (self._channel.incoming, self._channel.outgoing):
            with contextlib.suppress(OSError):
                pipe.close()
        remove(self._folder)

    def _collected(self) -> list[str]:
        if self._tests is None:
            message = self._receive()
            if message is None:
                raise GraderError(f"pytest stopped while loading the tests. {self._log()}")
            if problems := message["problems"]:
                raise _unusable([text.replace(str(self._root), ".") for text in problems])
            self._tests = message["tests"]
        return self._tests

    def _log(self) -> str:
        with contextlib.suppress(OSError):
            return (self._folder / "tmp" / "log").read_bytes()[-500:].decode(errors="replace")
        return ""

    def _send(self, kind: str, payload: bytes = b"", **fields: Any) -> None:
        with contextlib.suppress(OSError):  # The next `_receive` notices.
            self._channel.send(kind, payload, **fields)

    def _receive(self) -> dict[str, Any] | None:
        try:
            return self._channel.receive()
        except EOFError:
            self.usable = False
            return None


class PytestPool:
    """A pool of pytest processes, for any number of threads. Without fork, none is reused."""

    def __init__(self, scratch: Path, *, fork: bool, unused: frozenset[str] = frozenset()) -> None:
        # Where each student gets a fork, whatever is imported ahead is imported once for them all.
        usual = ["numpy.random", *(["numpy.testing", "pandas"] if fork else [])]
        preload = [] if "pandas" in unused else usual
        self._new = functools.partial(PytestProcess, scratch=scratch, fork=fork, preload=preload)
        self._lock = threading.Lock()
        self._idle: list[PytestProcess] = []
        self._busy: set[PytestProcess] = set()
        self._closed = False

    def start(self, suite: Suite, data_files: Mapping[str, bytes]) -> None:
        """Begin to get a process ready, and return at once."""
        with self.acquire(suite, data_files):
            pass

    @contextlib.contextmanager
    def acquire(self, suite: Suite, data_files: Mapping[str, bytes]) -> Iterator[PytestProcess]:
        with self._lock:
            if self._closed:
                raise GraderError("Grading was stopped.")
            process = next(
                (p for p in self._idle if (p.suite, p.data_files) == (suite, data_files)), None
            )
            if process:
                self._idle.remove(process)
            if process and not process.running:  # Its end while idle is no student's doing.
                process.close()
            if not (process and process.usable):
                process = self._new(suite, data_files)
            self._busy.add(process)
        try:
            yield process
            process.finish()
        except BaseException:
            process.kill()
            raise
        finally:
            with self._lock:
                self._busy.remove(process)
                if keep := process.usable:
                    self._idle.append(process)
            if not keep:
                process.close()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for process in self._busy:
                process.kill()
            while self._idle:
                self._idle.pop().close()


def check_suite(
    suite: Suite, data_files: Mapping[str, bytes], pool: PytestPool | None = None
) -> None:
    """Collect the tests and try them on an empty notebook. Raises `InputError` for a fault.

    A `pool` keeps the process for the first student.
    """
    with (
        pool.acquire(suite, data_files)
        if pool
        else contextlib.closing(PytestProcess(suite, data_files, None, fork=False))
    ) as process:
        try:
            plan = process.plan()
        except GraderError as error:
            raise _unusable([str(error)]) from error
        for test, following in with_next(plan):
            verdict = process.run(test, following, plan[test].seconds, None)
            if verdict.outcome == "fault":
                raise _unusable([f"{test}: {verdict.detail}"])


def with_next(tests: Iterable[str]) -> Iterator[tuple[str, str | None]]:
    """Each test with the one after it, which tells pytest what fixtures to keep.

    Imported tests are left out: they run among the cells, and collecting them shows their faults.
    """
    names = [test for test in tests if not test.startswith(OUTSIDE_FILE)]
    return zip_longest(names, names[1:])


def _unusable(problems: list[str]) -> InputError:
    listed = "".join(f"\n  {problem}" for problem in list(dict.fromkeys(problems))[:10])
    return InputError(f"The rubric's tests cannot be used:{listed}")
