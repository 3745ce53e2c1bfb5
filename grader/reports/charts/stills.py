"""Having a notebook's interactive charts drawn, in a process whose time is limited."""

import json
import subprocess
import sys
from collections.abc import Iterable

MAX_CHARTS = 60
SECONDS = 90

Chart = tuple[str, str]
"""A chart's media type and its JSON."""


def draw_stills(charts: Iterable[Chart]) -> dict[Chart, str]:
    """A PNG in base 64 for each chart that could be drawn in time."""
    wanted = list(dict.fromkeys(charts))[:MAX_CHARTS]
    if not wanted:
        return {}
    command = [sys.executable, "-P", "-m", "grader.reports.charts.drawing"]
    try:
        request = json.dumps(wanted).encode("ascii")
        drawn = subprocess.run(command, input=request, capture_output=True, timeout=SECONDS).stdout
    except subprocess.TimeoutExpired as stopped:
        drawn = stopped.stdout or b""
    lines = drawn.decode("ascii", "replace").split("\n")[:-1]
    return {chart: line for chart, line in zip(wanted, lines, strict=False) if line}
