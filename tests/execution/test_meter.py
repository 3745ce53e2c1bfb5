"""Waiting for a turn on a busy machine is free, in any thread."""

import subprocess
import sys
import time

import pytest

from grader.execution.meter import SHORTEST_PAUSE, Meter

WORKER = """
import threading, time
def work():
    print(flush=True)
    {}
thread = threading.Thread(target=work); thread.start(); thread.join()
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells waiting from sleeping")
@pytest.mark.parametrize(
    ("work", "charged"), [("while True: pass", False), ("time.sleep(9)", True)]
)
def test_a_thread_that_gets_no_turn_is_not_charged(tmp_path, monkeypatch, work, charged):
    monkeypatch.setattr(Meter, "_cpu_seconds", lambda meter: 0.0)
    command = [sys.executable, "-c", WORKER.format(work)]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        try:
            process.stdout.readline()
            meter = Meter(process.pid, tmp_path, 2**30)
            for _ in range(4):
                time.sleep(SHORTEST_PAUSE)
                meter.read()
        finally:
            process.kill()
    assert (meter.seconds > 0) == charged
