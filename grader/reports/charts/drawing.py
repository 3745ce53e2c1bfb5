"""The program that draws charts: a JSON list of them in, a line of base 64 for each out."""

import base64
import json
import sys
from typing import Any


def draw(kind: str, chart: dict[str, Any]) -> bytes:
    if "plotly" in kind:
        from grader.reports.charts import plotly_figure

        return plotly_figure.draw(chart)
    import vl_convert

    if _names_a_file({key: value for key, value in chart.items() if key != "datasets"}):
        raise ValueError("A chart may load nothing.")
    png: bytes = vl_convert.vegalite_to_png(chart, scale=1.25, allowed_base_urls=[])
    return png


def _names_a_file(part: object) -> bool:
    if isinstance(part, dict):
        return "url" in part or any(map(_names_a_file, part.values()))
    return part == "image" or (isinstance(part, list) and any(map(_names_a_file, part)))


def main() -> None:
    for kind, source in json.load(sys.stdin):
        try:
            png = draw(kind, json.loads(source))
        except Exception:  # The chart is the student's, and can be wrong in any way.
            png = b""
        sys.stdout.buffer.write(base64.b64encode(png) + b"\n")
        sys.stdout.flush()


if __name__ == "__main__":
    main()
