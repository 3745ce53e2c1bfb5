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


def markdown(source, **fields):
    return render_notebook([Cell(number=1, kind="markdown", source=source, **fields)])


@pytest.mark.parametrize(
    ("source", "formulas"),
    [
        ("$y = a*x_1 + b*x_2$ and $ z $", 2),
        ("$$\n\\begin{bmatrix}1 & 2 \\\\ 3 & 4\\end{bmatrix}\n$$", 1),
        (r"\begin{aligned} a &= b \\ c &= d \end{aligned}", 1),
        ("<center>$R^2$</center>", 1),
        ("| $x|y$ | b |\n|---|---|\n| $2$ | 3 |", 2),
        ("It costs $5 to $10.\n\nOr 7$ and 8$.", 0),
        (r"From \$a to \$b", 0),
        ("`$x$`\n\n```\n$y$\n```\n\n    $z$", 0),
        (r"$\frac{$ $\def\a{\a\a}\a$", 0),
    ],
)
def test_formulas_are_typeset_and_money_and_code_are_not(source, formulas):
    html = markdown(source)
    assert html.count("<math") == formulas
    assert ("$" in html) == (not formulas)
    assert "<mi>&amp;" not in html


def test_text_in_a_formula_or_a_style_stays_text():
    html = markdown(
        r"$\text{<b onclick=f()>} \href{javascript:f()}{a} \style{position:fixed}{b}$"
        '<img alt="$x$" src="x"> <p style="position:fixed;background:url(x);color:red">c</p>'
    )
    attributes = [pair for _, given in tags_in(html) for pair in given.items()]
    assert "&lt;b" in html and ("style", "color:red") in attributes
    assert [name for name, _ in attributes if name in ("style", "href", "onclick")] == ["style"]


def test_one_picture_shown_many_times_stays_within_the_limit():
    pictures = {"a": "data:image/png;base64," + "A" * 1_000_000}
    html = markdown("![](attachment:a) " * 100, attachments=pictures)
    assert 10_000_000 < len(html) < 13_000_000 and "too large" in html


def test_a_table_is_printed_in_parts_that_each_name_their_rows():
    head = '<tr><th></th><th></th><th colspan="30">mean</th></tr>'
    body = "<tr><th>north</th><th>2027</th>" + "".join(f"<td>{n}.12345</td>" for n in range(30))
    printed = render_notebook(shown({"text/html": f"<table>{head}{body}"})).split("print-only")[1]
    assert printed.count("<table>") == printed.count("north") == printed.count("2027") > 2
    assert printed.count("mean") == printed.count(".12345") == 30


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
