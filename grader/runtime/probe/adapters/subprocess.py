"""The standard library's ways to start another program."""

from ..adapter import Adapter
from ..observers.programs import command, fresh_worker

STARTERS = ["popen_spawn_posix", "popen_spawn_win32", "popen_forkserver"]

ADAPTER = Adapter(
    "subprocess",
    observers={
        "subprocess": {"Popen._execute_child": command},
        "os": {"system": command},
        **{f"multiprocessing.{name}": {"Popen.__init__": fresh_worker} for name in STARTERS},
    },
)
