import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from grader.evidence.explained_error import ExplainedError
from grader.intake.notebook import Cell
from grader.reports.pages import Pages
from grader.reports.pairs import Passage, SimilarPair
from grader.results.result import Flag
from tests.reports.samples import criterion, graded_folder, report, result, shown, ungraded

OVERFLOWS = "document.documentElement.scrollWidth > innerWidth"


@pytest.fixture
def listener():
    """A server on this machine that notes each request."""
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_error(404)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,)).start()
        yield f"http://127.0.0.1:{server.server_port}", asked
        server.shutdown()


@pytest.fixture
def visit(page, tmp_path):
    def visit(html):
        path = tmp_path / "page.html"
        path.write_text(html, encoding="utf-8")
        page.goto(path.as_uri())

    return visit


def scripts(url):
    return f"""<script>window.ran = 1</script><script src="{url}/js"></script>
<img src="{url}/img" srcset="{url}/set 2x" onerror="window.ran = 1">
<svg onload="window.ran = 1"><image href="{url}/svg"/></svg>
<link rel="stylesheet" href="{url}/css"><style>@import "{url}/import";</style>
<p style="background: url({url}/style)">Still readable</p><table background="{url}/bg"></table>
<iframe src="{url}/frame"></iframe><object data="{url}/object"></object>
<video poster="{url}/poster"></video><input autofocus onfocus="window.ran = 1">
<a href="javascript:window.ran = 1">Click me</a>

![picture]({url}/markdown)"""


def test_the_report_links_to_cells_and_folds_errors(page, visit):
    errors = [
        ExplainedError(cell=1, kind="exception", message="KeyError: 'Age'"),
        ExplainedError(cell=2, kind="exception", message="NameError: table", follows=1),
    ]
    visit(report(result(errors=errors)))
    assert page.inner_text(".score") == "10 / 20"
    page.locator("#fix-first").get_by_role("link", name="Cell 2 scaled = scale(table)").click()
    assert "scaled = scale(table)" in page.inner_text(":target")
    assert page.evaluate("document.querySelector('img.plot').naturalWidth") == 1
    assert "0.812, par 0.850" in page.locator("#models svg[role=img]").first.get_attribute(
        "aria-label"
    )
    assert not page.get_by_text("NameError: table").is_visible()
    page.get_by_text("1 later error follows").click()
    assert page.get_by_text("NameError: table").is_visible()
    assert page.complaints == []


def test_pages_fit_a_phone_whatever_is_in_them(page, visit):
    long = "x" * 300
    wide = result(long, [criterion("runs", 0, 5, message=long, cells=[1])])
    wide.flags = [Flag(kind="unreached", message=long)]
    notebook = shown({"text/html": "<table><tr>" + "<td>12345" * 60})
    notebook[0].source = long
    page.set_viewport_size({"width": 360, "height": 700})
    for html in (report(wide, notebook), Pages("Sample").index([wide])):
        visit(html)
        assert not page.evaluate(OVERFLOWS)


def test_a_courses_own_style_is_allowed_by_the_policy(page, visit, tmp_path):
    (tmp_path / "course.css").write_bytes(b"h1 {\r\n color: rgb(1, 2, 3);\r\n}\r\n")
    visit(report(result(), templates=tmp_path))
    assert page.evaluate("getComputedStyle(document.querySelector('h1')).color") == "rgb(1, 2, 3)"


def test_a_notebook_full_of_scripts_runs_none_and_loads_nothing(page, visit, listener):
    url, asked = listener
    text = scripts(url)
    visit(text)
    assert page.evaluate("window.ran") and "/img" in asked, "bare, the scripts do run"
    page.goto("about:blank")

    picture = f'<svg xmlns="http://www.w3.org/2000/svg"><image href="{url}/later/inner"/></svg>'
    text = scripts(f"{url}/later") + f'<meta http-equiv="refresh" content="0;{url}/later/go">'
    kinds = ("text/html", "text/markdown", "text/plain", "application/javascript", "image/png")
    outputs = [{"data": {kind: text}} for kind in kinds] + [{"data": {"image/svg+xml": picture}}]
    notebook = [
        Cell(number=1, kind="code", source=text, outputs=outputs),
        Cell(number=2, kind="markdown", source=text),
    ]
    hostile = result(
        criteria=[criterion("runs", 0, 5, message=text, comment=text, cells=[1])],
        name=text,
        notes=[text],
        errors=[ExplainedError(cell=1, kind="exception", message=text, package=text)],
        flags=[Flag(kind="similar", message=text)],
    )
    passage = Passage(first_cell=1, first_code=text, second_cell=1, second_code=text)
    pair = SimilarPair(first=text, second=None, share=1, passages=[passage])
    for html in (report(hostile, notebook), Pages("Sample").index([hostile], [text], [pair])):
        # Each defence must hold alone: first with the policy taken away.
        for variant in (re.sub(r'<meta http-equiv="Content-Security.*', "", html), html):
            visit(variant)
            for link in page.locator(".prose a").all():
                link.click()
            assert "Still readable" in page.inner_text("body")
            assert page.evaluate("window.ran") is None

    visit(Pages("Sample").student(result(), scripts(f"{url}/later"), {}))
    assert page.evaluate("window.ran") is None
    assert [path for path in asked if path.startswith("/later")] == []


def test_the_dashboard_sorts_searches_compares_and_links(page, tmp_path):
    results = [
        result("josé #1", [criterion("runs", 9, 100)]),
        result("ada", [criterion("runs", 100, 100)]),
        result("bob", [criterion("runs", 20, 100)], flags=[Flag(kind="unreached", message="SVR")]),
        ungraded("cyd", "missing"),
    ]
    passage = Passage(first_cell=1, first_code="a = 1", second_cell=2, second_code="b = 1")
    pair = SimilarPair(first="ada", second="bob", share=0.9, passages=[passage])
    page.goto(graded_folder(tmp_path / "out", results, pairs=[pair]).index_path.as_uri())
    assert page.locator(".cases a").first.inner_text() == "bob"

    names = page.locator("#class tbody tr:visible a")
    page.get_by_role("button", name="Score").click()
    assert names.all_inner_texts() == ["cyd", "josé #1", "bob", "ada"]
    page.get_by_role("button", name="Score").click()
    assert names.all_inner_texts() == ["ada", "bob", "josé #1", "cyd"]

    page.get_by_text("90% shared").click()
    left, right = (page.get_by_text(code).bounding_box() for code in ("a = 1", "b = 1"))
    assert left["y"] == right["y"] and left["x"] < right["x"]

    page.get_by_role("searchbox").fill("JOSE")
    assert names.all_inner_texts() == ["josé #1"]
    names.click()
    page.wait_for_url("**/report.html")
    assert page.inner_text(".score") == "9 / 100"
    assert page.complaints == []
