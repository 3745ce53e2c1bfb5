"""The report and the dashboard as people use them: on a phone, on a desktop and on paper."""

import json
import re
import shutil
import subprocess

import pandas as pd
import pytest

from grader.evidence.explained_error import ExplainedError
from grader.intake.reading import read_notebook
from grader.reports.pairs import Passage, SimilarPair
from grader.results.result import Flag, LeakStep, Observed, QuotedLine
from tests.reports.browser import overflows, serious_findings
from tests.reports.samples import PIXEL, criterion, graded_folder, model, report, result

WIDE = pd.DataFrame({f"measure_{n}": [1000 + n + 0.125, -2000 - n - 0.625] for n in range(30)})
METRICS = ("r2", "rmse", "mae", "mape", "rmsle", "accuracy", "precision", "recall", "f1", "roc_auc")
TRACEBACK = ["Line 4: total(table)", "Line 2, in total: return table['Agee']", "KeyError: 'Agee'"]
PROSE = f"""[To the results](#The-results)

$y = a*x_1 + b*x_2$

$$\\begin{{bmatrix}}1 & 2 \\\\ 3 & 4\\end{{bmatrix}}$$

![attached](attachment:my%20plot.png) ![pasted](data:image/png;base64,{PIXEL})

| Model | Error |
|:-:|--:|
| Forest | 12 |
"""
FAULTY = "X_test = scaler.fit_transform(X_test)"


def code(source, *forms):
    outputs = [{"output_type": "display_data", "data": each} for each in forms]
    return {"cell_type": "code", "source": source, "outputs": outputs}


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    """The address of a report with something of every kind in it."""
    styled = pd.DataFrame({"a": [41, 42]}).style.highlight_max(color="rgb(255, 255, 0)")
    error = {"output_type": "error", "ename": "KeyError", "evalue": "'Agee'"}
    attached = {"my plot.png": {"image/png": PIXEL}}
    saved = [
        {"cell_type": "markdown", "source": PROSE, "attachments": attached},
        code(
            "show()", {"text/latex": r"$\displaystyle \sqrt{2}$"}, {"text/html": styled.to_html()}
        ),
        code("table", {"text/html": WIDE.to_html()}),
        {"cell_type": "markdown", "source": "## The results"},
        code(f"X_train, X_test = split(X)\n{FAULTY}"),
        code("total(table)") | {"outputs": [error | {"traceback": TRACEBACK}]},
        code("px.bar(y=[1, 2])", {}),
    ]
    cells = read_notebook(json.dumps({"cells": saved}).encode(), "a.ipynb").cells
    chart = json.dumps({"data": [{"type": "bar", "y": [1, 2]}]})
    cells[-1].outputs[0]["data"] = {"application/vnd.plotly.v1+json": chart}
    leak = criterion("leakage", 5, 10, hint="Write `scaler.transform(X_test)`.", cells=[5])
    leak.lines = [QuotedLine(cell=5, line=2, code=FAULTY)]
    leak.steps = [
        LeakStep(name="The scaler learns", cell=5, train_rows=0, test_rows=200, faulty=True),
        LeakStep(name="SVR learns", cell=6, train_rows=800, test_rows=0),
    ]
    lowered = criterion("split", 2, 5, automatic_points=5, message="These points are given.")
    raised = criterion("plots", 5, 5, automatic_points=0, message="A plot is missing.")
    svm = model("svm", 0.8)
    svm.scores |= {name: 70_000 + 111 * n for n, name in enumerate(METRICS[1:])}
    errors = [
        ExplainedError(cell=6, kind="exception", message="KeyError: 'Agee'"),
        ExplainedError(cell=7, kind="exception", message="NameError: later", follows=6),
    ]
    marked = result(
        criteria=[leak, lowered, raised], errors=errors, observed=Observed(models=[svm])
    )
    path = tmp_path_factory.mktemp("report") / "report.html"
    path.write_text(report(marked, cells), encoding="utf-8")
    return path.as_uri()


def style(locator, name):
    return locator.evaluate("(element, name) => getComputedStyle(element)[name]", name)


def test_the_report_shows_the_notebook_as_it_was_written(screen, address):
    screen.goto(address)
    formulas = screen.locator("math")
    assert formulas.all_text_contents() == ["y=a*x1+b*x2", "[1234]", "2"]
    one, three = (screen.locator("mtd").nth(at).bounding_box() for at in (0, 2))
    assert one["x"] == pytest.approx(three["x"], abs=1) and one["y"] < three["y"]
    widths = screen.locator("#notebook img").evaluate_all("all => all.map(i => i.naturalWidth)")
    assert widths[:2] == [1, 1] and widths[2] > 500, "attached, pasted, and the chart"
    assert style(screen.locator("#cell-2 td").last, "backgroundColor") == "rgb(255, 255, 0)"
    aligned = [style(cell, "textAlign") for cell in screen.locator("#cell-1 td").all()]
    assert aligned == ["center", "right"]
    assert "return table['Agee']" in screen.inner_text("#cell-6")
    screen.get_by_role("link", name="To the results").click()
    assert screen.locator("#cell-4 :target").count() == 1
    assert not overflows(screen) and screen.complaints == []


def test_feedback_quotes_the_line_stands_at_its_cell_and_leads_back(screen, address):
    screen.goto(address)
    fix = screen.locator(".fixes li").first
    assert FAULTY in fix.inner_text() and "0 training rows, 200 test rows" in fix.inner_text()
    link = fix.locator(".cell-link")
    assert link.bounding_box()["height"] >= (44 if screen.viewport_size["width"] < 600 else 24)
    link.press("Enter")
    assert "scaler.transform(X_test)" in screen.inner_text(":target .beside")
    screen.keyboard.press("Tab")
    assert "Back to Leakage" in screen.evaluate("document.activeElement.textContent")
    screen.keyboard.press("Enter")
    screen.wait_for_url("**#criterion-leakage")
    assert screen.evaluate("document.activeElement.id") == "criterion-leakage"
    assert screen.locator(".beside a:visible").count() == 0, "only the cell in hand leads back"


def test_the_report_tells_one_story(screen, address, tmp_path):
    screen.goto(address)
    text = screen.inner_text("main")
    assert "Marked by your instructor: 2 points" in text
    assert "points are given" not in text and "is missing" not in text
    late = result(criteria=[criterion("runs", 100, 100)], score=78, late_penalty=22)
    (tmp_path / "late.html").write_text(report(late), encoding="utf-8")
    screen.goto((tmp_path / "late.html").as_uri())
    text = screen.inner_text("main")
    assert "22 points taken off the 100" in text and "No points lost" not in text


def test_a_clusterings_report_speaks_of_no_test_rows(page, address):
    page.goto(address)
    assert "Train / test rows" in page.inner_text("#models")
    page.goto("about:blank")
    page.set_content(
        report(result(observed=Observed(models=[model("kmeans", 0.5), model("dbscan", 0.4)])))
    )
    assert "K-means" in (text := page.inner_text("main")) and "test rows" not in text


def test_the_report_follows_the_systems_theme(page, address):
    page.goto(address)
    for theme, paper in (("dark", "rgb(20, 24, 30)"), ("light", "rgb(255, 255, 255)")):
        page.emulate_media(color_scheme=theme)
        assert style(page.locator("body"), "backgroundColor") == paper


def printed(page, address):
    if not shutil.which("pdftotext"):
        pytest.skip("needs pdftotext")
    page.goto(address)
    command, pdf = ["pdftotext", "-layout", "-", "-"], page.pdf(format="A4")
    return subprocess.run(command, input=pdf, capture_output=True, check=True).stdout.decode()


def test_nothing_is_missing_from_the_printed_report(page, address):
    text = printed(page, address)
    wanted = [*WIDE.columns, *(f"{value:.3f}" for value in WIDE.to_numpy().flat)]
    wanted += [f"{70_000 + 111 * n:,}" for n in range(len(METRICS) - 1)]
    assert set(wanted) - set(text.split()) == set()
    assert "table['Agee']" in text and "NameError: later" in text
    last_lines = [sheet.strip().splitlines()[-1] for sheet in text.split("\f") if sheet.strip()]
    headings = page.locator("h2").all_inner_texts()
    assert not [line for line in last_lines if re.sub(r"^[\s\d]*", "", line) in headings]


NAMES = ["Łukasz Nowak", "Søren Berg", "Ece Y\u0131lmaz", "Đức Tran", "Mei Lin"]


@pytest.fixture(scope="module")
def dashboard(tmp_path_factory):
    """A class of 28, in which one doubt touches four criteria of twelve students."""
    results = []
    for n in range(28):
        doubt = {"status": "review", "message": "This may be a leak. " * 12} if n >= 16 else {}
        criteria = [criterion("linear", n % 4 * 2, 6, title="Linear regression")]
        criteria += [criterion(id, 5, 5, **doubt) for id in ("leakage", "svm", "tree", "forest")]
        flags = [Flag(kind="environment", message="No catboost.")] * (n in (8, 9))
        name = NAMES[n] if n < len(NAMES) else f"Sample {n}"
        results.append(result(f"s{n:02}", criteria, name=name, flags=flags))
    own = "\n".join(f"step_{n} = {n}" for n in range(76))
    passages = [
        Passage(first_cell=1, first_code=text, second_cell=1, second_code=text, common=text != own)
        for text in ("table = read()", own)
    ]
    pair = SimilarPair(first="s05", second="s06", share=1, passages=passages)
    out = tmp_path_factory.mktemp("class") / "out"
    return graded_folder(out, results, pairs=[pair]).index_path.as_uri()


def test_the_printed_dashboard_has_every_criterions_points(page, tmp_path):
    criteria = [criterion(f"c{n}", n + 10.5, 40, title=f"Long title {n}") for n in range(20)]
    folder = graded_folder(tmp_path / "out", [result(f"s{n}", criteria) for n in range(70)])
    table = printed(page, folder.index_path.as_uri()).partition("Every student")[2]
    assert re.findall(r"\d\d\.5", table) == [str(each.points) for each in criteria] * 70
    sheets = [sheet for sheet in table.split("\f") if "10.5" in sheet]
    assert len(sheets) > 1 and all("Score" in sheet for sheet in sheets)


def listed(page):
    return page.locator("#class tbody tr:visible a").all_inner_texts()


def test_the_dashboard_finds_who_missed_a_criterion_and_remembers(screen, dashboard):
    screen.goto(dashboard)
    for typed, name in zip(("lukasz", "soren", "yilmaz", "duc", "lin"), NAMES, strict=True):
        screen.fill("#search", typed)
        assert listed(screen) == [name]
    screen.get_by_role("link", name="missed by 21 of 28").click()
    screen.get_by_role("button", name="Linear regression").click()
    points = screen.locator("#class tbody tr:visible td:nth-child(4)").all_inner_texts()
    assert points == ["0"] * 7 + ["2"] * 7 + ["4"] * 7
    screen.fill("#search", "sample 2")
    before = listed(screen)
    screen.locator("#class tbody tr:visible a").first.click()
    screen.wait_for_url("**/report.html")
    screen.evaluate("history.back()")
    screen.wait_for_selector("#filters")
    assert listed(screen) == before and 1 < len(before) < 10
    assert screen.complaints == []


def test_the_dashboard_fits_a_class_and_shows_a_whole_pair(screen, dashboard):
    screen.goto(dashboard)
    assert screen.locator(".cause h3 .tag").all_inner_texts() == [
        "Environment",
        "Similar code",
        "For review: Leakage",
    ]
    assert screen.locator(".cases li").count() == 16
    assert screen.locator("#attention").bounding_box()["height"] < 1000
    screen.get_by_role("link", name="Compare").first.click()
    links = screen.locator(".pair a:visible").all_inner_texts()
    assert links == ["The report of Sample 5", "The report of Sample 6"]
    assert "read()" in screen.inner_text(".common") and "step_" not in screen.inner_text(".common")
    for width in (screen.viewport_size["width"], 640):  # The second is a desktop at 200%.
        screen.set_viewport_size({"width": width, "height": 400})
        left, right = (each.bounding_box() for each in screen.get_by_text("step_75").all())
        assert left["y"] == right["y"] and left["x"] < right["x"]
        assert screen.locator("#class th:visible").count() == 8 and not overflows(screen)


def test_axe_finds_nothing_serious(page, address, dashboard):
    page.set_viewport_size({"width": 600, "height": 800})
    for each in (address, dashboard):
        page.goto(each)
        page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
        assert serious_findings(page) == []
