"""The two ways to get data that is not on this machine yet. Both fill the cache, once."""

import hashlib
import logging
import tempfile
from codecs import BOM_UTF8
from contextlib import suppress
from itertools import product
from pathlib import Path

from grader.assignment.cache import cache_folder
from grader.assignment.rubric import DataFile, DataSpec, SklearnCopy
from grader.assignment.table import read_file, write_rows
from grader.errors import InputError


def as_published(content: bytes, sha256: str | None) -> bytes | None:
    """The rubric's file, if this is it but for line ends and a byte-order mark."""
    if sha256 is None or hashlib.sha256(content).hexdigest() == sha256:
        return content
    bare = content.removeprefix(BOM_UTF8).replace(b"\r\n", b"\n").rstrip(b"\n")
    forms = (
        mark + lines + end
        for lines, newline in ((bare, b"\n"), (bare.replace(b"\n", b"\r\n"), b"\r\n"))
        for mark, end in product((b"", BOM_UTF8), (b"", newline))
    )
    return next((form for form in forms if hashlib.sha256(form).hexdigest() == sha256), None)


def obtain(spec: DataFile, *, download: bool = True) -> bytes | None:
    """The file from the cache, else built or downloaded. None if the rubric names no source."""
    bundled = spec.from_sklearn if isinstance(spec, DataSpec) else None
    key = hashlib.sha256(bundled.model_dump_json().encode()).hexdigest() if bundled else spec.sha256
    if key is None:
        return None
    path = cache_folder() / "data" / key[:16] / spec.file
    with suppress(OSError):
        if content := as_published(path.read_bytes(), spec.sha256):
            return content
    if bundled:
        content = _build(bundled)
    elif spec.url and download:
        content = _download(spec.url, spec.sha256)
    else:
        return None
    with suppress(OSError):  # a cache that cannot be written only costs time
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            whole = Path(folder, spec.file)
            whole.write_bytes(content)
            whole.replace(path)
    return content


def _download(url: str, sha256: str | None) -> bytes:
    import pooch

    pooch.get_logger().setLevel(logging.WARNING)
    with tempfile.TemporaryDirectory() as folder:
        try:
            # The checksum is compared below, where other line ends pass.
            downloader = pooch.HTTPDownloader(timeout=20, chunk_size=1 << 16)
            content = read_file(Path(pooch.retrieve(url, None, "data", folder, None, downloader)))
        except (OSError, ValueError) as error:
            status = getattr(getattr(error, "response", None), "status_code", None)
            cause = f"the server answered {status}" if status else "no connection"
            raise InputError(f"It could not be downloaded from {url} ({cause}).") from error
    if (published := as_published(content, sha256)) is None:
        raise InputError(f"The file at {url} does not have the rubric's checksum.")
    return published


def _build(bundled: SklearnCopy) -> bytes:
    from sklearn import datasets

    features, target = getattr(datasets, f"load_{bundled.dataset}")(return_X_y=True)
    names = [
        name for name in bundled.columns if name not in ("", bundled.row_number, bundled.label)
    ]
    if len(set(names)) != len(names) or len(names) != features.shape[1]:
        raise InputError(
            f"In the rubric, data: from_sklearn: columns must name the {features.shape[1]} "
            f"features of {bundled.dataset}, once each; it has {len(names)} such names."
        )
    if bundled.labels and set(target) != set(range(len(bundled.labels))):
        raise InputError(
            f"In the rubric, data: from_sklearn: labels must name each class of {bundled.dataset}."
        )
    columns: dict[str | None, list[object]] = dict(zip(names, features.T.tolist(), strict=True))
    columns[""] = [""] * len(target)
    columns[bundled.row_number] = list(range(1, len(target) + 1))
    columns[bundled.label] = [
        bundled.labels[int(y)] if bundled.labels else y for y in target.tolist()
    ]
    rows = zip(*(columns[name] for name in bundled.columns), strict=True)
    return write_rows([bundled.columns, *rows]).encode("utf-8")
