import base64
import json

import pytest
from matplotlib.figure import Figure

from grader.execution.outputs import CHARTS
from grader.reports.charts import drawing
from grader.reports.charts.plotly_traces import DRAWERS
from grader.reports.charts.stills import draw_stills

PLOTLY, VEGA_LITE = CHARTS
PNG = b"\x89PNG"


def test_the_usual_plotly_charts_are_drawn_and_others_are_not():
    px = pytest.importorskip("plotly.express")
    table = px.data.tips()
    figures = [
        px.scatter(table, "total_bill", "tip", color="size", facet_col="sex"),
        px.histogram(table, "tip", color="sex", marginal="box"),
        px.bar(table, "tip", "day", color="smoker", orientation="h"),
        px.line(px.data.stocks(), "date", "GOOG"),
        px.imshow(table.corr(numeric_only=True)),
        px.pie(table, "day", "tip"),
        px.density_heatmap(table, "total_bill", "tip"),
        px.sunburst(table, path=["sex", "day"]),
    ]
    for figure in figures:
        assert drawing.draw(PLOTLY, json.loads(figure.to_json())).startswith(PNG)
    with pytest.raises(KeyError):
        drawing.draw(PLOTLY, {"data": [{"type": "sankey"}]})


def drawn(kind, *traces):
    axes = Figure().add_subplot()
    DRAWERS[kind](axes, list(traces), {})
    return axes


def test_a_still_shows_the_charts_own_numbers():
    bars = drawn("histogram", {"x": [0.4, 3, 9.5, 12, 38], "nbinsx": 4}).patches
    heights = {round(bar.get_center()[0]): bar.get_height() for bar in bars}
    assert heights == {5: 3, 15: 1, 35: 1}
    for same in ([7, 7], [0.5, 0.5]):
        assert [bar.get_height() for bar in drawn("histogram", {"x": same}).patches] == [2]
    area = {"x": [1, 2], "y": [3, 4], "stackgroup": "1"}
    assert drawn("scatter", area, area).dataLim.ymax == 8
    strip = drawn("box", {"y": [1, 5, 9], "hoveron": "points"})
    assert list(strip.collections[0].get_offsets()[:, 1]) == [1, 5, 9] and not strip.patches


def test_a_chart_that_is_broken_or_names_a_file_does_not_stop_the_next(tmp_path):
    (tmp_path / "rows.json").write_text('[{"a": 1}]', encoding="utf-8")
    chart = {"mark": "bar", "encoding": {"x": {"field": "a"}}}
    good = VEGA_LITE, json.dumps(chart | {"data": {"values": [{"a": 1}]}})
    loading = VEGA_LITE, json.dumps(chart | {"data": {"url": (tmp_path / "rows.json").as_uri()}})
    stills = draw_stills([(PLOTLY, "{"), loading, good])
    assert list(stills) == [good] and base64.b64decode(stills[good]).startswith(PNG)
