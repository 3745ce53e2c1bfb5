"""Which files a notebook may read and write."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Tuple

from landlockpy import AccessFS, Ruleset, Scope

from . import readable

READ_FILE = AccessFS.READ_FILE | AccessFS.EXECUTE
READ_FOLDER = READ_FILE | AccessFS.READ_DIR
OWN_FOLDER = (
    READ_FOLDER
    | AccessFS.WRITE_FILE
    | AccessFS.TRUNCATE
    | AccessFS.REMOVE_DIR
    | AccessFS.REMOVE_FILE
    | AccessFS.MAKE_DIR
    | AccessFS.MAKE_REG
    | AccessFS.MAKE_FIFO
    | AccessFS.MAKE_SYM
    | AccessFS.REFER
)

Rule = Tuple[Path, AccessFS]


def read_rules(more: Iterable[str], private: Iterable[str]) -> list[Rule]:
    """All that is readable, less the private folders that lie inside it."""
    hidden = [Path(path).resolve() for path in private]
    rules = {rule for root in readable.roots(more) for rule in _around(root, hidden)}
    # Imports list these folders. Names below them show, but not contents.
    return [*rules, *((folder, AccessFS.READ_DIR) for folder in readable.libraries())]


def _around(path: Path, hidden: list[Path]) -> Iterator[Rule]:
    """Landlock can only allow, so a folder with a private part is allowed piece by piece."""
    if path in hidden:
        return
    with contextlib.suppress(PermissionError):
        if any(path in secret.parents for secret in hidden):
            for child in path.iterdir():
                if not child.is_symlink():
                    yield from _around(child, hidden)
        elif path.exists():
            yield path, READ_FOLDER if path.is_dir() else READ_FILE


def restrict(rules: list[Rule], home: Path, sockets: Path) -> None:
    # Kept open: /proc forgets an entry that nobody holds, and the rule with it.
    os.open("/proc/self", os.O_PATH)
    with Ruleset(scoped=Scope.SIGNAL | Scope.ABSTRACT_UNIX_SOCKET) as ruleset:
        for path, access in rules:
            with contextlib.suppress(FileNotFoundError):
                ruleset.allow_path(path, access)
        ruleset.allow_path("/proc/self", READ_FOLDER)
        ruleset.allow_path(os.devnull, READ_FILE | AccessFS.WRITE_FILE | AccessFS.TRUNCATE)
        ruleset.allow_path(home, OWN_FOLDER)
        # Nothing but new sockets: a link here could lead the grader to connect elsewhere.
        ruleset.allow_path(sockets, AccessFS.MAKE_SOCK)
        ruleset.restrict()
