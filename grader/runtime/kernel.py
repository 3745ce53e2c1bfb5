"""An ipykernel that knows which cell it is running."""

# mypy: allow-untyped-calls
from __future__ import annotations

import asyncio
import os
import signal
import sys
import threading
import warnings
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, NoReturn

from ipykernel import parentpoller
from ipykernel.iostream import IOPubThread
from ipykernel.ipkernel import IPythonKernel
from ipykernel.kernelapp import IPKernelApp
from IPython.core.error import StdinNotImplementedError
from traitlets import Type
from traitlets.config import Config

from . import integrity, journal, seeding, small_values
from .answering import Answerer
from .output import MAX_DISPLAYS, MAX_MESSAGE_BYTES, BoundedSession, BoundedStream
from .probe import cell_end
from .probe.recorder import recorder
from .shell import Shell
from .shims import commands

if TYPE_CHECKING:
    from .checkpoint import Checkpoint

CHANNEL_ENDINGS = ("stream", "socket", "thread")


class Kernel(IPythonKernel):
    shell_class = Type(Shell)
    shell: Any
    session: Any
    shell_channel_thread: Any
    streams: tuple[Any, ...] = ()
    answerer: Answerer
    checkpoint: Checkpoint | None = None
    """One that is to be left once the event loop has stopped."""

    @classmethod
    def instance(cls, *args: Any, **given: Any) -> Any:
        """The one kernel, on the channels given: a resumed kernel has new ones."""
        kernel = super().instance(*args, **given)
        for name, value in given.items():
            if name.endswith(CHANNEL_ENDINGS) and kernel.has_trait(name):
                setattr(kernel, name, value)
        return kernel

    async def do_execute(self, code: str, *args: Any, **kwargs: Any) -> dict[str, Any]:
        number = self.get_parent("shell")["metadata"]["cell"]
        journal.begin_cell(number)
        self.shell.begin_cell(code)
        self.session.displays = 0
        recorder.cell = number
        # ipykernel asks this thread for its parent in a cell that awaits, even if there is none.
        self.shell_channel_thread = SimpleNamespace(parent_thread=threading.main_thread())
        try:
            reply = await super().do_execute(code, *args, **kwargs)
        except (Exception, KeyboardInterrupt):  # Such as an exception that cannot be printed.
            self.shell.showtraceback()
            reply = {}
        finally:
            self.shell_channel_thread = None
        # An interrupt that comes too late for the cell must not cost the reply.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        integrity.end_cell(self.shell, reply)
        cell_end.record(self.shell.user_ns)
        small_values.record(self.shell)
        self._end_output()
        leaving = any(entry.get("source") == "ask_exit" for entry in reply.get("payload", ()))
        return {"status": "ok", "exit": leaving}  # Errors are in the journal.

    def question_request(self, stream: Any, ident: Any, parent: dict[str, Any]) -> None:
        """Answer one question from the instructor's tests."""
        if parent["content"]["reseed"]:
            seeding.reseed()
        self.session.displays = MAX_DISPLAYS  # Nobody reads what is shown from here on.
        answer = self.answerer.answer(bytes(parent["buffers"][0]))
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        self._restore_streams()
        starts = range(0, len(answer), MAX_MESSAGE_BYTES)
        pieces = [answer[start : start + MAX_MESSAGE_BYTES] for start in starts]
        self.session.send(stream, "question_reply", {}, parent, ident, buffers=pieces)

    def checkpoint_request(self, stream: Any, ident: Any, parent: dict[str, Any]) -> None:
        from . import checkpoint

        try:
            if checkpoint.is_possible():
                self.checkpoint = checkpoint.Checkpoint(**parent["content"])
                asyncio.get_running_loop().stop()
        finally:
            self.session.send(stream, "checkpoint_reply", {}, parent, ident)

    def show_error(self, name: str, message: str, lines: list[str]) -> None:
        self._end_output()
        content = {"ename": name, "evalue": message, "traceback": lines}
        self.session.send(self.iopub_socket, "error", content, self.get_parent("shell"))

    def raw_input(self, prompt: str = "") -> NoReturn:
        raise StdinNotImplementedError(
            "This line waits for someone to type, and nobody is there when a notebook is graded."
        )

    def getpass(self, *args: Any, **kwargs: Any) -> NoReturn:
        self.raw_input()

    def do_shutdown(self, restart: bool) -> Any:
        """Treat a shutdown, by which a Colab notebook restarts itself, as `exit()`."""
        self.shell.ask_exit()

    def _end_output(self) -> None:
        for stream in self.streams:
            stream.end_cell()
            stream.flush()
        self._restore_streams()

    def _restore_streams(self) -> None:
        for name, stream in zip(("stdout", "stderr"), self.streams):
            try:
                getattr(sys, name).flush()
            except Exception:  # Replaced by a file, now closed: ipykernel would never reply.
                setattr(sys, name, stream)


class App(IPKernelApp):
    """Leaves out what serves only a person at a front end: history, debugger, subshells."""

    shell_channel_thread: Any

    def load_config_file(self, *args: Any, **kwargs: Any) -> None:
        """Load nothing: a machine's own IPython settings must not change a mark."""

    def init_connection_file(self) -> None:
        pass

    def write_connection_file(self, **kwargs: Any) -> None:
        pass

    def log_connection_info(self) -> None:
        channels = ("shell", "iopub", "stdin", "control")
        self._ports = {name: getattr(self, f"{name}_port") for name in channels}

    def init_heartbeat(self) -> None:
        pass

    def init_control(self, context: Any) -> None:
        super().init_control(context)
        self.debug_shell_socket.close()
        if thread := getattr(self, "shell_channel_thread", None):  # From ipykernel 7.
            thread.io_loop.close()
            self.shell_channel_thread = None  # Every message would pass through it, twice.

    def init_iopub(self, context: Any) -> None:
        context.sndhwm = 0  # Queue output that the grader has not read yet; never drop it.
        super().init_iopub(context)

    def start(self) -> None:
        """Serve requests. Forks are made outside the event loop, which does not survive one."""
        kernel, left_behind = self.kernel, []
        super().start()
        while checkpoint := kernel.checkpoint:
            kernel.checkpoint = None
            # Never freed: they would close descriptors whose numbers are others' by then.
            old = [self.io_loop, asyncio.all_tasks(asyncio.get_event_loop())]
            old += [{**vars(each), **each._trait_values} for each in (self, kernel)]
            if grader := checkpoint.leave():
                left_behind.append(old)
                context = checkpoint.context
                context.run(self._open_again)
                with grader:
                    grader.sendall(b"ready {}\n")
                del checkpoint
                context.run(super().start)
            else:
                del checkpoint
                self.io_loop.start()

    def _open_again(self) -> None:
        """Make the sockets, threads and event loop of a resumed kernel."""
        asyncio.set_event_loop(asyncio.new_event_loop())
        self.session.pid, self.context = os.getpid(), None
        self.init_sockets()
        for holder in (
            self.displayhook,
            self.kernel.shell.displayhook,
            self.kernel.shell.display_pub,
        ):
            holder.pub_socket = self.iopub_socket
        for stream in self.kernel.streams:
            stream.__init__(self.session, self.iopub_thread, stream.name, watchfd=False)
        self.init_kernel()


def _without_tcp_pipe(thread: IOPubThread) -> None:
    thread._pipe_flag = False


def create(connection: dict[str, str]) -> Any:
    """Bind a kernel's sockets and set up its shell. `start` on the result serves requests."""
    IOPubThread._setup_pipe_in = _without_tcp_pipe  # type: ignore[method-assign]
    if sys.platform == "win32":  # ipykernel's own interrupt does not wake a cell that sleeps.
        vars(parentpoller)["interrupt_main"] = lambda: signal.raise_signal(signal.SIGINT)
    config = Config()
    config.HistoryManager.enabled = False
    config.HistoryManager.hist_file = ":memory:"
    app: Any = App.instance(
        config=config,
        transport=connection["transport"],
        ip=connection["ip"],
        # Sending without a copy would start a thread.
        session=BoundedSession(
            key=connection["key"].encode(), username="kernel", copy_threshold=sys.maxsize
        ),
        kernel_class=Kernel,
        outstream_class=f"{BoundedStream.__module__}.{BoundedStream.__name__}",
        capture_fd_output=False,
        exec_PYTHONSTARTUP=False,
    )
    app.initialize([])
    app.kernel.streams = (sys.stdout, sys.stderr)
    app.kernel.answerer = Answerer(app.shell)
    app.kernel.shell_handlers["question_request"] = app.kernel.question_request
    app.kernel.shell_handlers["checkpoint_request"] = app.kernel.checkpoint_request
    sys.argv[:] = ["ipykernel_launcher.py"]
    warnings.filterwarnings("ignore", "To exit: use")
    commands.replace_installers(app.shell)
    if "matplotlib.pyplot" in sys.modules:
        app.shell.enable_matplotlib()
    app.shell.hold_reserve()
    return app
