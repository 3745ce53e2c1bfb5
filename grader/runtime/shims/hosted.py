"""Stand-ins for the modules with which notebooks fetch data from Colab, Kaggle and the like."""

from __future__ import annotations

import itertools
from collections import deque
from importlib.machinery import PathFinder
from pathlib import Path
from types import SimpleNamespace
from typing import Any, Dict

from .. import journal
from ..patching import Function, nothing, provide, replace, when_imported
from .names import name_of
from .paths import content_of, resolver
from .web import offline


def install() -> None:
    # Real packages, such as protobuf, live under `google` too.
    provide("google", {}, unless=lambda: PathFinder.find_spec("google"))
    for name, members in MODULES.items():
        provide(name, members)
    when_imported("nltk.downloader", _patch_nltk)
    when_imported("spacy.cli.download", lambda m: replace(m, "download", _skipped("A download")))


def _skipped(what: str) -> Function:
    return lambda *args, **kwargs: journal.note(f"{what} is not needed here and was skipped.")


class _Uploads(Dict[str, bytes]):
    """Holds the data under its own name, and finds it under the student's name for it."""

    def __missing__(self, name: str) -> bytes:
        return Path(resolver.to_read(name, table=True)).read_bytes()


_uploads = itertools.count()
_downloaded: list[str] = []


def _upload(*args: Any, **kwargs: Any) -> _Uploads:
    """All the assignment's files. Each further call puts the next one first."""
    files = deque(resolver.given.values())
    files.rotate(-next(_uploads))
    if files:
        journal.note("Colab's files.upload() was given the assignment's data.")
    return _Uploads({file.name: content_of(file) for file in files})


def _data_folder(handle: str = "", path: str | None = None, **kwargs: Any) -> str:
    _downloaded.append(name_of(handle))
    if not resolver.data or _downloaded[-1] != _downloaded[0]:
        raise offline(handle)
    if not resolver.may_hold_data(_downloaded[-1]):
        raise offline(_downloaded.pop())
    journal.note(f"The download of {handle} was skipped: the assignment's data is here.")
    return str(resolver.data.parent / (path or ""))


def _data_file(url: str = "", output: str | None = None, *args: Any, **kwargs: Any) -> str:
    if output:  # Its name decides, when it is read.
        journal.note(f"The download of {url} was skipped.")
        return output
    if not (found := resolver.table_for(url or "data")):
        raise offline(url)
    journal.note(f"The download of {url} was skipped: the assignment's data is here.")
    return str(found)


def _load(adapter: Any = None, handle: str = "", path: str = "", **kwargs: Any) -> Any:
    import pandas as pd

    file = _data_folder(handle, path or "data.csv")
    return pd.read_csv(file, **(kwargs.get("pandas_kwargs") or {}))


def _patch_nltk(module: Any) -> None:
    def download(*args: Any, **kwargs: Any) -> bool:
        journal.note("nltk.download() was skipped: the usual corpora are here already.")
        return True

    module.download = module.Downloader.download = download


COLAB: dict[str, dict[str, Any]] = {
    "auth": {"authenticate_user": _skipped("Signing in to Google")},
    "data_table": {
        "enable_dataframe_formatter": nothing,
        "disable_dataframe_formatter": nothing,
        "DataTable": lambda table, *args, **kwargs: table,
    },
    "drive": {"mount": _skipped("Mounting Google Drive"), "flush_and_unmount": nothing},
    "files": {"upload": _upload, "download": _skipped("Colab's files.download()")},
    "output": {"clear": nothing, "enable_custom_widget_manager": nothing},
    "patches": {"cv2_imshow": nothing},
    "userdata": {"get": lambda key: ""},
}
MODULES: dict[str, dict[str, Any]] = {
    "google.colab": {},
    **{f"google.colab.{name}": members for name, members in COLAB.items()},
    "kagglehub": {
        "dataset_download": _data_folder,
        "competition_download": _data_folder,
        "dataset_load": _load,
        "load_dataset": _load,
        "login": _skipped("Signing in to Kaggle"),
        "KaggleDatasetAdapter": SimpleNamespace(PANDAS="pandas"),
    },
    "opendatasets": {"download": lambda url, *args, **kwargs: _data_folder(url)},
    "gdown": {"download": _data_file},
}
