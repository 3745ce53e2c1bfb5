"""Progress names the cell that a long notebook is in."""

import re
import threading

from grader.cli import batch_view, progress_view
from grader.execution import progress


def test_only_a_notebook_that_has_run_for_long_is_shown(monkeypatch):
    monkeypatch.setattr(progress, "LONG_SECONDS", 1000)
    with progress.notebook("sample\n\x1b[2J"), progress.cell(3, 9):
        assert progress_view.cell_lines() == []
        monkeypatch.setattr(progress, "LONG_SECONDS", 0)
        (line,) = progress_view.cell_lines()
    assert re.fullmatch(r"sample[ -~\ufffd]*: cell 3 of 9, for \d+ s", line)
    assert progress_view.cell_lines() == []


def test_a_log_gets_lines_while_no_notebook_ends(monkeypatch, capsys):
    shown = threading.Event()
    monkeypatch.setattr(progress, "LONG_SECONDS", 0)
    monkeypatch.setattr(batch_view, "SECONDS_BETWEEN_LOG_LINES", 0.01)
    monkeypatch.setattr(batch_view, "cell_lines", lambda: shown.set() or progress_view.cell_lines())
    with progress.notebook("sample"), progress.cell(3, 9), batch_view.progress_bar() as advance:
        advance(1, 2)
        assert shown.wait(60)
    assert "Graded 1 of 2\n  sample: cell 3 of 9, for " in capsys.readouterr().err


def test_a_log_does_not_repeat_a_line(monkeypatch, capsys):
    looks = threading.Semaphore(0)
    monkeypatch.setattr(batch_view, "SECONDS_BETWEEN_LOG_LINES", 0.001)
    monkeypatch.setattr(batch_view, "cell_lines", lambda: looks.release() or [])
    with batch_view.progress_bar() as advance:
        advance(1, 2)
        assert all(looks.acquire(timeout=60) for _ in range(5))
    assert capsys.readouterr().err == "Graded 1 of 2\n"
