import json
import signal
import subprocess
import sys
import urllib.request

import pytest

from tests.reports.samples import graded_folder, result


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_review_serves_until_it_is_stopped_and_leaves_the_dashboard_current(tmp_path):
    folder = graded_folder(tmp_path / "out", [result()])
    command = [sys.executable, "-m", "grader", "review", str(folder.path), "--no-browser"]
    mark = {"student": "ada", "criterion": "essay", "points": 3.25}
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as process:
        try:
            address = process.stdout.readline().split()[-1].replace("/?", "/marks?")
            request = urllib.request.Request(
                address, json.dumps(mark).encode("utf-8"), {"Content-Type": "application/json"}
            )
            urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request).close()
        finally:
            process.send_signal(signal.SIGTERM)
        assert process.wait(60) == 0
    assert "13.25" in folder.index_path.read_text(encoding="utf-8")
