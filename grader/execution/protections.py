"""Which parts of the sandbox this machine has."""

import os
import sys
from dataclasses import dataclass

SIGNAL_ABI = 6
SECCOMP_ERRNO_API = 2


@dataclass(frozen=True)
class Protection:
    name: str
    available: bool
    detail: str


def protections() -> list[Protection]:
    landlock, seccomp = _landlock(), _seccomp()
    sandbox = landlock.available and seccomp.available
    return [
        landlock,
        seccomp,
        Protection("Signals and leftover processes", sandbox, _signals(sandbox)),
        Protection("Time, memory, disk and process limits", True, _limits()),
    ]


def missing_sandbox() -> str | None:
    """Why notebooks cannot be sandboxed here, or None if they can."""
    reasons = [part.detail for part in (_landlock(), _seccomp()) if not part.available]
    return " ".join(dict.fromkeys(reasons)) or None


def _landlock() -> Protection:
    name = "Files (Landlock)"
    if sys.platform != "linux":
        return Protection(name, False, "The sandbox needs Linux.")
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
    if sys.platform != "linux":
        return Protection(name, False, "The sandbox needs Linux.")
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
