"""Opening, listing and saving under paths that exist only on the student's machine."""

from __future__ import annotations

import builtins
import fnmatch
import glob
import io
import os
import shutil
from pathlib import Path
from typing import Any

from .. import journal
from ..patching import Function, called_by_student, nothing, redirect, replace, when_imported
from .names import TABLES, as_text, name_of
from .paths import PICTURES, resolver


def install() -> None:
    replace(io, "open", _open)
    builtins.open = io.open
    when_imported("IPython.core.interactiveshell", lambda m: setattr(m, "io_open", io.open))
    replace(os, "chdir", _chdir)
    replace(os, "mkdir", _mkdir)
    for name in ("listdir", "walk"):
        replace(os, name, _list)
    replace(glob, "glob", _glob)
    for owner, names in ((os.path, ("exists", "isfile")), (Path, ("exists", "is_file"))):
        for name in names:
            replace(owner, name, _exists)
    # These check or open a path by themselves, without `open`.
    for name in ("copy", "copy2"):
        redirect(shutil, name, resolver.to_read, "src")
        redirect(shutil, name, resolver.to_write, "dst", 1)
    redirect(os.path, "getsize", _saved, "filename")
    redirect(os, "remove", _saved, "path")
    when_imported("pandas.io.common", lambda m: setattr(m, "check_parent_directory", nothing))
    when_imported("IPython.core.display", lambda m: redirect(m.Image, "__init__", _picture, "", 1))
    when_imported("xgboost.core", _patch_xgboost)
    when_imported("lightgbm.basic", _patch_lightgbm)


def _open(original: Function, file: Any, mode: str = "r", *args: Any, **kwargs: Any) -> Any:
    if isinstance(mode, str):
        found = resolver.to_read(file) if "r" in mode else resolver.to_write(file)
        if found is not file and isinstance(file, Path):
            kwargs.pop("opener", None)  # Python 3.9's pathlib passes one that ignores the name.
        file = found
    return original(file, mode, *args, **kwargs)


def _chdir(original: Function, path: Any) -> None:
    text = as_text(path)
    if resolver.active and text and not resolver.is_here(text):
        journal.note(f"The folder {text} is not here, so the notebook stayed in its own.")
    else:
        original(path)


def _mkdir(original: Function, path: Any, *args: Any, **kwargs: Any) -> None:
    text = as_text(path)
    if resolver.active and text and kwargs.get("dir_fd") is None and resolver.is_foreign(text):
        resolver.make_folder(resolver.inside(text))
    else:
        original(path, *args, **kwargs)


def _list(original: Function, *args: Any, **kwargs: Any) -> Any:
    text = as_text(args[0]) if args else None
    if resolver.active and text and called_by_student() and not resolver.is_here(text):
        folder = resolver.stand_in(text)
        if not folder and resolver.data:
            journal.note(f"The folder {text} is not here, so the data's folder was listed.")
            folder = resolver.data.parent
        args = (str(folder or text), *args[1:])
    return original(*args, **kwargs)


def _glob(original: Function, pathname: Any, **kwargs: Any) -> Any:
    found, text = original(pathname, **kwargs), as_text(pathname)
    if not found and text and text.endswith(TABLES) and resolver.data and called_by_student():
        names = fnmatch.filter(resolver.given, name_of(text))
        files = map(resolver.given.get, names) if names else [resolver.table_for(text)]
        if found := [str(file) for file in files if file]:
            journal.note(f"Nothing here matches {text}, so the assignment's data was listed.")
    return found


def _exists(original: Function, path: Any, **kwargs: Any) -> bool:
    """Whether a file or its stand-in exists. A missing `results.csv` may be yet to be made."""
    if original(path, **kwargs):
        return True
    text = as_text(path)
    return bool(resolver.active and text and called_by_student() and resolver.known(text))


def _saved(path: Any) -> Any:
    text = as_text(path)
    return (
        resolver.active and text and resolver.is_foreign(text) and resolver.stand_in(text)
    ) or path


def _picture(data: Any) -> Any:
    text = as_text(data)
    is_file = text and "://" not in text and name_of(text).endswith(PICTURES)
    return resolver.to_read(data) if is_file else data


def _patch_xgboost(module: Any) -> None:
    redirect(module.Booster, "save_model", resolver.to_write, "fname", 1)
    redirect(module.Booster, "load_model", resolver.to_read, "fname", 1)


def _patch_lightgbm(module: Any) -> None:
    redirect(module.Booster, "save_model", resolver.to_write, "filename", 1)
