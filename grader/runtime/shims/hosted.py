"""Stand-ins for the modules with which Colab and Kaggle notebooks fetch their data."""

from __future__ import annotations

import sys
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any

from .. import journal
from .patching import Function, nothing
from .places import places
from .tables import given_table


def install() -> None:
    sys.meta_path.insert(0, _Importer())


def _skipped(what: str) -> Function:
    return lambda *args, **kwargs: journal.note(f"{what} is not needed here and was skipped.")


class _Uploads(dict[str, bytes]):
    """Holds the data under its own name, and finds it under the student's name for it."""

    def __missing__(self, name: str) -> bytes:
        return Path(places.to_read(name, table=True)).read_bytes()


def _upload(*args: Any, **kwargs: Any) -> _Uploads:
    if not places.data:
        return _Uploads()
    journal.note("Colab's files.upload() was given the assignment's data.")
    return _Uploads({places.data.name: places.data_bytes()})


def _data_folder(handle: str = "", path: str | None = None, **kwargs: Any) -> str:
    journal.note(f"The download of {handle} was skipped: the assignment's data is here.")
    folder = places.data.parent if places.data else places.work
    return str(folder / path if path else folder)


def _data_file(url: str = "", output: str | None = None, *args: Any, **kwargs: Any) -> str:
    journal.note(f"The download of {url} was skipped: the assignment's data is here.")
    return output or str(places.data)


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
    "google": {},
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


class _Importer:
    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        # Real packages, such as protobuf, live under `google` too.
        if name not in MODULES or (name == "google" and PathFinder.find_spec(name)):
            return None
        return ModuleSpec(name, self, is_package=True)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        vars(module).update(MODULES[module.__name__])
        if module.__name__ == "google.colab":
            for name in COLAB:
                __import__(f"google.colab.{name}")
