"""Where nltk's corpora come from. Both sources are stand-ins that the test writes."""

import sys
from pathlib import Path

import pytest

from grader.environments.corpora import CORPORA, nltk_corpora
from grader.execution.building import Builder

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the stand-in is a shell script")

NLTK = """
import pathlib
def download(names, download_dir, **options):
    pathlib.Path(download_dir, "downloaded").touch()
    assert {online}
"""
MICROMAMBA = """#!/bin/sh
for name in {names}; do mkdir -p "${{CONDA_PKGS_DIRS:?}}/package/lib/nltk_data/$name"; done
"""


@pytest.mark.parametrize(
    ("mirrored", "online", "downloaded"),
    [(False, True, True), (False, False, False), (True, True, False)],
)
def test_conda_forge_serves_a_mirrored_site_and_a_failed_download(
    tmp_path, monkeypatch, mirrored, online, downloaded
):
    (tmp_path / "nltk.py").write_text(NLTK.format(online=online), encoding="utf-8")
    micromamba = tmp_path / "micromamba"
    micromamba.write_text(MICROMAMBA.format(names=" ".join([*CORPORA, "other"])), encoding="utf-8")
    micromamba.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    monkeypatch.setenv("GRADER_CACHE", str(tmp_path / "cache"))

    folder = nltk_corpora(Builder(), Path(sys.executable), tmp_path, mirrored=mirrored)

    usual = {name.partition("/")[0] for name in CORPORA}
    wanted = {"downloaded"} if downloaded else usual
    assert {path.name for path in folder.iterdir()} == {"finished", *wanted}
