"""Writing a release, over nothing but the unchanged files of an earlier one."""

import hashlib
import json
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from grader.errors import InputError
from grader.releases.kit import KIT
from grader.results.atomic import read_if_there, writing_to

Files = dict[str, bytes]
"""By POSIX path."""

WRITTEN = f"{KIT}/written.json"
_NOT_CONTENT = {".git", ".DS_Store"}


def read(path: Path) -> bytes:
    content = read_if_there(path)
    if content is None:
        raise InputError(f"There is no file at {path}.")
    return content


def write_release(out: Path, files: Files) -> None:
    with writing_to(out):
        before = _written(out)
        # A student's clone has the same record, so it is the files themselves that must agree.
        for name in sorted(before.keys() | files.keys()):
            path = out / name
            if not path.resolve().is_relative_to(out.resolve()) or path.is_dir():
                raise _refusal(out, f"{name} is a folder, or leads out of it")
            content = read_if_there(path)
            if content not in (None, files.get(name)) and _digest(content) != before.get(name):
                raise _refusal(out, f"{name} has been changed or added since the last release")
        (out / KIT).mkdir(parents=True, exist_ok=True)
        # First, so that a release that was cut short can be made again.
        _record(out, {name: _digest(content) for name, content in files.items()} | before)
        for name in before.keys() - files.keys():
            (out / name).unlink(missing_ok=True)
        for name, content in files.items():
            (out / name).parent.mkdir(parents=True, exist_ok=True)
            (out / name).write_bytes(content)
        _record(out, {name: _digest(content) for name, content in files.items()})


def _written(out: Path) -> dict[str, str]:
    if not out.exists() or {path.name for path in out.iterdir()} <= _NOT_CONTENT:
        return {}
    try:
        return TypeAdapter(dict[str, str]).validate_json(read_if_there(out / WRITTEN) or b"")
    except ValidationError:
        raise _refusal(out, "it is neither empty nor an earlier release") from None


def _record(out: Path, digests: dict[str, str]) -> None:
    (out / WRITTEN).unlink(missing_ok=True)
    (out / WRITTEN).write_bytes(json.dumps(digests, indent=0, sort_keys=True).encode("ascii"))


def _digest(content: bytes | None) -> str:
    """Git may have changed the line ends."""
    return hashlib.sha256((content or b"").replace(b"\r\n", b"\n")).hexdigest()[:20]


def _refusal(out: Path, cause: str) -> InputError:
    return InputError(f"Nothing was written to {out}: {cause}. Give a new or empty folder.")
