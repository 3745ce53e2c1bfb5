from html.parser import HTMLParser

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.intake.notebook import Cell
from grader.reports.notebook_html import render_notebook
from tests.reports.samples import PIXEL, cells, shown


def tags_in(html):
    found = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.append((tag, dict(attributes)))
    parser.feed(html)
    return found


def with_outputs(*outputs):
    return render_notebook([Cell(number=1, kind="code", source="x", outputs=list(outputs))])


def printed(text):
    return {"output_type": "stream", "name": "stdout", "text": text}


def test_each_cell_has_an_anchor_and_its_source():
    html = render_notebook(cells("if a < b: pass\n# %% md\n**Bold**"))
    assert [a["id"] for _, a in tags_in(html) if "id" in a] == ["cell-1", "cell-2"]
    assert "a &lt; b" in html
    assert "<strong>Bold</strong>" in html


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        ({"image/png": PIXEL + "\n", "text/plain": "figure"}, f'image/png;base64,{PIXEL}"'),
        ({"image/svg+xml": "<svg/>"}, "data:image/svg+xml;base64,PHN2Zy8+"),
        ({"image/png": '"><b>', "text/plain": "figure"}, ">figure<"),
        ({"image/png": "A" * 3_000_000}, "too large"),
        ({"text/html": "<style>p{}</style><table><tr><td>7</table>"}, "<td>7</td>"),
        ({"text/html": '<div class="sk-top-container">x</div>', "text/plain": "SVR()"}, "SVR()"),
        ({"text/html": "<script>draw()</script>", "text/plain": "chart"}, ">chart<"),
        ({"text/html": "<div>" * 20_000, "text/plain": "deep"}, ">deep<"),
        ({"text/markdown": "*so*"}, "<em>so</em>"),
        ({"application/vnd.plotly.v1+json": {"data": []}}, "interactive"),
    ],
    ids=range(10),
)
def test_an_output_is_shown_in_its_best_safe_form(data, expected):
    assert expected in render_notebook(shown(data))


def test_an_error_is_shown_without_terminal_colours():
    error = {"ename": "KeyError", "evalue": "'<age>'", "traceback": ["\x1b[0;31mline 3\x1b[0m"]}
    html = with_outputs({"output_type": "error", **error})
    assert "KeyError: &#x27;&lt;age&gt;&#x27;" in html
    assert ">line 3<" in html


def test_printed_pieces_are_joined_and_a_progress_bar_ends_as_it_ended():
    assert ">100%\ndone<" in with_outputs(printed("10%\r"), printed("100%\r\n"), printed("done"))


def test_long_output_keeps_both_ends():
    html = with_outputs(printed("first" + "x" * 1_000_000 + "last"))
    assert len(html) < 12_000
    assert "first" in html and "last" in html and "left out" in html


def test_past_the_limit_for_a_notebook_only_errors_are_shown():
    picture = {"output_type": "display_data", "data": {"image/png": "A" * 1_000_000}}
    html = with_outputs(*[picture] * 30, {"output_type": "error", "ename": "LastError"})
    assert len(html) < 10_000_000
    assert html.count("More output than") == 1
    assert "LastError" in html


def test_a_notebook_cannot_pose_as_part_of_the_report():
    html = render_notebook(shown({"text/html": '</section></div><p id="criteria" class="score">'}))
    assert ("p", {}) in tags_in(html)
    assert html.count("</section>") == html.count("<section")


PIECES = st.sampled_from(
    [
        *("<script>", "</script>", "<img src=x onerror=f()>", "<svg>", "<math>", "<style>", "<!--"),
        *("<a href='javascript:f()'>", "[a](javascript:f())", "![a](//127.0.0.1/a)", "</pre>"),
        *("<iframe>", "<noscript>", "<form>", "<p style='x'", '"', ">", "`", "\n\n", "\ud800"),
    ]
)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(PIECES | st.text(max_size=4), max_size=10).map("".join))
def test_no_text_becomes_anything_that_runs_or_loads(text):
    outputs = [printed(text), {"output_type": "error", "ename": text, "traceback": [text]}]
    outputs += [{"data": {kind: text}} for kind in ("text/html", "image/png", "image/svg+xml")]
    notebook = [
        Cell.model_construct(number=1, kind=kind, source=text, outputs=outputs)
        for kind in ("code", "markdown", "raw")
    ]
    html = render_notebook(notebook)
    html.encode("utf-8")
    for tag, attributes in tags_in(html):
        assert tag not in {"script", "style", "svg", "math", "iframe", "form", "noscript"}
        assert set(attributes) <= {"class", "id", "title", "alt", "src", "rel", "tabindex"}
        assert attributes.get("src", "data:image/").startswith("data:image/")
