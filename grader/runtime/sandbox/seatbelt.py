"""macOS's sandbox: a kernel starts again under `sandbox-exec`, with a profile of its own."""

from __future__ import annotations

import contextlib
import importlib
import os
import shutil
import sys
from pathlib import Path
from typing import Any, NoReturn

from . import readable

# `deny default` leaves out `process-info*`, which would show other programs' variables.
# So would the sysctl `kern.procargs2`. As on Linux, a path's size and times are not secret.
COMMON = """\
(version 1)
(deny default)
(deny process-info* nvram*)
(allow process-exec process-fork)
(allow signal (target same-sandbox))
(allow process-info* (target same-sandbox))
(allow file-read-metadata)
(allow file-read-data (literal "/"))
(allow file-read* file-write-data (literal "/dev/null"))
(allow file-read-data (literal "/dev/fd"))
(allow ipc-posix-sem)
(allow system-socket (socket-domain AF_UNIX))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
"""
SYSCTL_PREFIXES = """
    hw. machdep.cpu. sysctl.proc_ vm.loadavg kern.argmax kern.boottime kern.hostname kern.max
    kern.ngroups kern.os kern.proc.pid. kern.secure_kernel kern.usrstack64 kern.version
"""


def start_confined(setup: dict[str, Any], setup_file: Path, folder: Path) -> NoReturn:
    """Become the same command in the sandbox, with one more argument that says so."""
    _copy_font_list(folder / "home" / ".matplotlib")
    (folder / "cores").touch(0o600)  # The kernel could not make it.
    profile, paths = _profile(setup, setup_file, folder)
    # Paths are parameters, so that no name can be read as a part of the profile.
    defined = [f"-DPATH_{number}={path}" for number, path in enumerate(paths)]
    program = setup["sandbox_exec"]
    os.execv(program, [program, "-p", profile, *defined, "--", sys.executable, *sys.argv, "inside"])


def _profile(setup: dict[str, Any], setup_file: Path, folder: Path) -> tuple[str, list[Path]]:
    paths: list[Path] = []

    def below(path: Path) -> str:
        paths.append(path.resolve())
        return f'(subpath (param "PATH_{len(paths) - 1}"))'

    rules = [f'(allow sysctl-read (sysctl-name-prefix "{n}"))' for n in SYSCTL_PREFIXES.split()]
    hidden = [Path(path).resolve() for path in setup["private"]]
    for root in readable.roots(setup["readable"]):
        if root.exists() and root not in hidden:
            parts = [f" (require-not {below(each)})" for each in hidden if root in each.parents]
            allowed = f"(require-all {below(root)}{''.join(parts)})" if parts else below(root)
            rules.append(f"(allow file-read* {allowed})")
    sockets = below(folder / "sockets")
    rules += [
        f"(allow file-read* {below(setup_file)} {below(folder / 'job.json')})",
        f"(allow file-read* {below(folder / 'cores')})",
        f"(allow file-write-data {below(folder / 'trace')} {below(folder / 'journal')})",
        f"(allow file-read* file-write* {below(folder / 'home')})",
        # Nothing but new sockets: a link here could lead the grader to connect elsewhere.
        f"(allow file-write-create (require-all {sockets} (vnode-type SOCKET)))",
        f"(allow network-bind network-inbound (local unix-socket {sockets}))",
    ]
    return COMMON + "\n".join(rules), paths


def _copy_font_list(own: Path) -> None:
    """matplotlib ignores a folder that it may not write to, and would list the fonts each time."""
    shared = Path(os.environ["MPLCONFIGDIR"])
    with contextlib.suppress(Exception):
        if not any(shared.glob("fontlist*.json")):
            importlib.import_module("matplotlib.font_manager")
        shutil.copytree(shared, own, ignore=shutil.ignore_patterns("*lock"))
        os.environ["MPLCONFIGDIR"] = str(own)
