"""Which parts of the sandbox this machine has."""

import os
import sys
from dataclasses import dataclass

SIGNAL_ABI = 6
SECCOMP_ERRNO_API = 2
SANDBOX_EXEC = "/usr/bin/sandbox-exec"


@dataclass(frozen=True)
class Protection:
    name: str
    available: bool
    detail: str


def protections() -> list[Protection]:
    limits = Protection("Time, memory, disk and process limits", True, _limits())
    if sys.platform != "linux":
        return [*_parts(), limits]
    sandbox = not missing_sandbox()
    signals = Protection("Signals and leftover processes", sandbox, _signals(sandbox))
    return [*_parts(), signals, limits]


def missing_sandbox() -> str | None:
    """Why notebooks cannot be sandboxed here, or None if they can."""
    return " ".join(part.detail for part in _parts() if not part.available) or None


def missing_seccomp() -> str | None:
    part = _seccomp()
    return None if part.available else part.detail


def sandbox_exec() -> str | None:
    """The program that confines a kernel, on macOS."""
    return SANDBOX_EXEC if sys.platform == "darwin" else None


def ways_to_grade() -> str:
    """What to do on a machine without a sandbox that works."""
    where = "on Linux"
    if sys.platform == "win32":
        where = "in WSL2, which has the sandbox (`wsl --install`, then install the grader there),"
    return (
        f"Grade {where} or in the project's Docker image; or, if you trust every notebook with "
        "your files and network, pass --no-sandbox."
    )


def _parts() -> list[Protection]:
    if sys.platform == "linux":
        return [_landlock(), _seccomp()]
    name = "Files, network and signals"
    if program := sandbox_exec():
        found = os.access(program, os.X_OK)
        return [Protection(name, found, f"{program} is {'here' if found else 'missing'}.")]
    return [Protection(name, False, "The sandbox needs Linux or macOS.")]


def _landlock() -> Protection:
    name = "Files (Landlock)"
    if abi := _landlock_abi():
        return Protection(name, True, f"Landlock ABI {abi}.")
    return Protection(name, False, "Landlock is missing: it needs Linux 5.13 or later, with it on.")


def _landlock_abi() -> int:
    try:
        import landlockpy

        return landlockpy.abi_version()
    except (ImportError, OSError):  # A container's own filter may refuse the question.
        return 0


def _seccomp() -> Protection:
    name = "Network and system calls (seccomp)"
    try:
        import pyseccomp
    except (ImportError, RuntimeError, OSError):
        return Protection(name, False, "libseccomp is missing: install the libseccomp2 package.")
    if pyseccomp.get_api() < SECCOMP_ERRNO_API:
        return Protection(name, False, "This Linux has no seccomp filters.")
    return Protection(name, True, "Only listed system calls are allowed, and no connections.")


def _signals(sandbox: bool) -> str:
    if not sandbox:
        return "Needs both of the above."
    if _landlock_abi() >= SIGNAL_ABI:
        return "A notebook can signal only its own processes, which all end with it."
    return "A notebook can signal only its kernel; its own children too from Linux 6.12."


def _limits() -> str:
    if sys.platform != "linux":
        return "Watched ten times a second."
    if os.getuid() == 0:
        return "Watched ten times a second; Linux itself caps memory and file size."
    return "Watched ten times a second; Linux itself caps memory, file size and processes."
