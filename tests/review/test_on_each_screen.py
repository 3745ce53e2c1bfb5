"""The queue, reusable deductions, lateness and the layout, in each browser at each size."""

import contextlib

import pytest

from grader.grading.publish import publish
from grader.reports.pairs import Passage, SimilarPair
from grader.results.result import Flag
from grader.review.server import serving
from tests.reports.browser import overflows, serious_findings
from tests.reports.samples import cells, criterion, graded_folder, result, ungraded
from tests.review.marking import click, expect, idle, keys, marks, status

LONG = "x" * 60


@pytest.fixture
def review(tmp_path):
    """Opens the review page of a class."""
    with contextlib.ExitStack() as stack:

        def review(page, results, prepare=lambda folder: None, **options):
            folder = graded_folder(tmp_path / "out", results, **options)
            prepare(folder)
            page.goto(stack.enter_context(serving(folder.path)))
            return folder

        yield review


def go(page, name):
    page.get_by_role("link", name=name).first.click()
    page.wait_for_selector("#mark")
    idle(page)


def flagged(student):
    doubt = criterion("leakage", 10, 10, status="review")
    return result(student, [doubt], flags=[Flag(kind="environment", message="No catboost.")])


def test_the_queue_ends(screen, review):
    folder = review(screen, [flagged("ada"), flagged("bob"), ungraded("cyd", "missing")])
    expect(screen.locator("#queue h2")).to_have_text("5 things wait for you")
    screen.locator(".cause summary").first.click()
    screen.get_by_role("button", name="Settle those ticked").click()
    expect(screen.locator("#queue h2")).to_have_text("3 things wait for you")
    go(screen, "Start the queue")
    keys(screen, "a\nn7n\nd\n")
    assert screen.inner_text("#waiting") == "Nothing waits"
    screen.keyboard.press("n")
    expect(screen.locator("#queue h2")).to_have_text("Nothing waits")
    assert marks(folder)[2:] == ["ada,leakage,10,", "bob,leakage,7,", "cyd,flag:missing,,settled"]
    assert not folder.result("bob").doubtful and folder.result("cyd").score is None


def test_a_deduction_is_given_again_and_changed_once(screen, review):
    folder = review(screen, [result(LONG), result("bob"), result("cyd")])
    assert not overflows(screen)
    go(screen, "Essay")
    for part in (screen.locator("#cell-3"), screen.locator("#points")):
        expect(part).to_be_in_viewport(ratio=0.9)
    keys(screen, "-2cNo units\nj#1j")
    assert marks(folder) == [f"{name},essay,3,No units (-2)" for name in (LONG, "bob")]
    screen.locator(".lines summary").click()
    screen.get_by_label("Points off").fill("0.5")
    click(screen, "Change for 2 students")
    assert marks(folder) == [f"{name},essay,4.5,No units (-0.5)" for name in (LONG, "bob")]
    click(screen, "Undo")
    assert folder.result("bob").score == 13 and not overflows(screen)
    screen.get_by_role("link", name="Student's report").click()
    go(screen, "Back to marking")
    assert "Essay" in screen.inner_text("h1") and "cyd" in screen.inner_text(".eyebrow")


def test_lateness_a_partner_and_an_earlier_mark_are_dealt_with_there(screen, review):
    def resubmit(folder):
        publisher = publish(folder.path)
        publisher.save_mark("ada", "late_penalty", 4)
        publisher.save_mark("cyd", "leakage", 7)
        folder.save_record(folder.record("cyd").model_copy(update={"submission": "newer"}))

    passage = Passage(first_cell=1, first_code="a = 1", second_cell=1, second_code="b = 1")
    pair = SimilarPair(first="ada", second="bob", share=0.9, passages=[passage])
    results = [result(late=True), result("bob"), result("cyd")]
    folder = review(screen, results, resubmit, pairs=[pair])
    go(screen, "Start the queue")
    assert "Shares code with bob (90%)" in screen.inner_text(".flag")
    expect(screen.get_by_text("b = 1")).to_be_visible()
    assert "4 points taken off" in screen.inner_text("#late")
    click(screen, "Excuse")
    assert (status(screen), folder.result("ada").score) == ("✓ Saved", 10)
    keys(screen, "nn")
    assert "Earlier mark" in screen.inner_text(".flag") and "Leakage" in screen.inner_text("h1")
    keys(screen, "\n")
    assert folder.result("cyd").flags == []


def test_an_answer_is_in_view_and_answers_are_marked_together(page, review):
    long = "\n".join(f"step_{n} = {n}" for n in range(100))
    notebook = cells(f"# %% md\n[Down](#Essay)\n# %%\n{long}\n# %% md\n## Essay\nIt bends.")
    criteria = [criterion("essay", 0, 5, manual=True, status="review")]
    folder = review(page, [result(name, criteria) for name in ("ada", "bob")], notebook=notebook)
    page.locator(".cause summary").click()
    page.get_by_role("link", name="Show the answers").click()
    expect(page.locator(".answer").first).to_contain_text("It bends.")
    page.get_by_label("bob").check()
    page.get_by_label("Points for those ticked").fill("4")
    page.get_by_role("button", name="Give to those ticked").click()
    expect(page.locator(".answer")).to_have_count(1)
    assert marks(folder) == ["bob,essay,4,"]
    go(page, "Open")
    expect(page.get_by_text("It bends.")).to_be_in_viewport()
    page.set_viewport_size({"width": 1000, "height": 600})
    keys(page, "j3")
    for part in (page.get_by_text("It bends."), page.locator("#points")):
        expect(part).to_be_in_viewport()
    page.get_by_role("link", name="Down").click()
    idle(page)
    assert (page.input_value("#points"), marks(folder)) == ("3", ["bob,essay,4,"])


def test_axe_finds_nothing_serious(page, review):
    review(page, [flagged("ada").model_copy(update={"late": True}), ungraded("cyd", "missing")])
    page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
    assert serious_findings(page) == []
    go(page, "Leakage")
    keys(page, "-2cNo units\n")
    page.locator(".lines summary").click()
    assert serious_findings(page) == []
