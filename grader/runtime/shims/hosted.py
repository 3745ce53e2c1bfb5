"""Stand-ins for the modules with which Colab and Kaggle notebooks fetch their data."""

from __future__ import annotations

from importlib.machinery import PathFinder
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from .. import journal
from ..patching import Function, nothing, provide
from .paths import resolver
from .tables import given_table


def install() -> None:
    # Real packages, such as protobuf, live under `google` too.
    provide("google", {}, unless=lambda: PathFinder.find_spec("google"))
    for name, members in MODULES.items():
        provide(name, members)


def _skipped(what: str) -> Function:
    return lambda *args, **kwargs: journal.note(f"{what} is not needed here and was skipped.")


class _Uploads(dict[str, bytes]):
    """Holds the data under its own name, and finds it under the student's name for it."""

    def __missing__(self, name: str) -> bytes:
        return Path(resolver.to_read(name, table=True)).read_bytes()


def _upload(*args: Any, **kwargs: Any) -> _Uploads:
    if not resolver.data:
        return _Uploads()
    journal.note("Colab's files.upload() was given the assignment's data.")
    return _Uploads({resolver.data.name: resolver.data_bytes()})


def _data_folder(handle: str = "", path: str | None = None, **kwargs: Any) -> str:
    journal.note(f"The download of {handle} was skipped: the assignment's data is here.")
    folder = resolver.data.parent if resolver.data else resolver.work
    return str(folder / path if path else folder)


def _data_file(url: str = "", output: str | None = None, *args: Any, **kwargs: Any) -> str:
    journal.note(f"The download of {url} was skipped: the assignment's data is here.")
    return output or str(resolver.data)


def _load(*args: Any, **kwargs: Any) -> Any:
    return given_table("kagglehub")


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
