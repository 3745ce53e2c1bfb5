"""A file that another program holds for a moment, as on Windows."""

from pathlib import Path

import pytest

from grader.errors import InputError
from grader.results import atomic


@pytest.fixture
def locked_for(monkeypatch):
    def lock(tries):
        replace, refusals = Path.replace, iter(range(tries))

        def refusing(draft, path):
            if next(refusals, None) is not None:
                raise PermissionError(13, "Access is denied")
            return replace(draft, path)

        monkeypatch.setattr(Path, "replace", refusing)

    monkeypatch.setattr(atomic, "LOCKED_PAUSES", (0, 0))
    return lock


def test_a_brief_lock_is_waited_out(tmp_path, locked_for):
    locked_for(2)
    atomic.write_atomically(tmp_path / "marks.csv", b"new", tmp_path / "drafts")
    assert (tmp_path / "marks.csv").read_bytes() == b"new"


def test_a_lasting_lock_is_reported_and_loses_nothing(tmp_path, locked_for):
    (tmp_path / "marks.csv").write_bytes(b"old")
    locked_for(3)
    with pytest.raises(InputError, match="Cannot write"):
        atomic.write_atomically(tmp_path / "marks.csv", b"new", tmp_path / "drafts")
    assert (tmp_path / "marks.csv").read_bytes() == b"old"
    assert not list((tmp_path / "drafts").iterdir())
