import pytest

from tests.review.marking import click, expect, idle, keys, marks, start, status


@pytest.fixture
def other(page, served):
    """A second tab, on the same mark as the first."""
    start(page, "Leakage")
    other = page.context.new_page()
    other.goto(page.url)
    yield other
    other.close()


def test_points_in_one_tab_and_a_comment_in_another_are_both_kept(page, other, served):
    keys(page, "7\n")
    keys(other, "cSee me\n")
    assert marks(served) == ["ada,leakage,7,See me"]
    assert other.input_value("#points") == "7"
    keys(page, "8\n")
    assert marks(served) == ["ada,leakage,8,See me"]


@pytest.mark.parametrize(("choice", "kept"), [("Keep that", "7"), ("Replace it", "3")])
def test_two_tabs_that_change_the_same_points_are_asked_which_to_keep(
    page, other, served, choice, kept
):
    keys(page, "7\n")
    keys(other, "3\n", pause=True)
    assert "7 of 10" in other.inner_text("#conflict")
    keys(other, "\n")
    keys(other, "j")
    assert status(other).startswith("Not saved")
    assert marks(served) == ["ada,leakage,7,"]
    click(other, choice)
    assert marks(served) == [f"ada,leakage,{kept},"]
    assert other.input_value("#points") == kept


def test_undo_leaves_a_mark_that_somebody_has_changed_since(page, other, served):
    keys(page, "7\n")
    other.reload()
    keys(other, "3\n")
    click(page, "Undo")
    assert status(page).startswith("Not undone")
    assert marks(served) == ["ada,leakage,3,"]


def test_the_history_has_the_page_and_the_spreadsheet_and_can_bring_a_mark_back(page, served):
    start(page, "Leakage")
    keys(page, "7c<b>First</b>\n")
    served.marks_path.write_text("student,criterion,points\nada,leakage,2\n", encoding="utf-8")
    page.reload()
    newest, oldest = page.locator(".history li").all_inner_texts()
    assert "2 points" in newest and "marks.csv" in newest
    assert "7 points" in oldest and "<b>First</b>" in oldest
    click(page, "Use again")
    assert marks(served) == ["ada,leakage,7,<b>First</b>"]


@pytest.mark.parametrize("emptied", [False, True])
def test_marks_that_a_spreadsheet_dropped_are_named_and_restored(page, served, emptied):
    start(page, "Leakage")
    keys(page, "1j")
    older = served.marks_path.read_bytes()
    keys(page, "2cGood\nj3j")
    given = marks(served)
    served.marks_path.write_bytes(b"" if emptied else older)
    keys(page, "k")
    start(page, "See and restore")
    named = page.inner_text(".dropped")
    assert "bob & zoë" in named and "Good" in named and "cyd" in named
    assert ("ada" in named) == emptied
    with page.expect_navigation():
        page.get_by_role("button", name="Restore all").click()
    assert sorted(marks(served)) == given
    assert page.locator(".dropped").count() == 0


@pytest.mark.parametrize("name", ["eve", "fay"])
def test_unreadable_and_missing_work_can_be_marked(page, served, name):
    start(page, name)
    assert page.inner_text("#score") == "\N{EN DASH}"
    keys(page, "5j6j1cBy email\n")
    assert page.inner_text("#score") == "12"
    assert served.result(name).score == 12
    page.keyboard.type("r\n")
    expect(page.locator(".score")).to_have_text("12 / 20")
    report = page.inner_text("main")
    assert "by hand" in report and "By email" in report and "No score" not in report


def test_a_mark_for_work_that_was_replaced_meanwhile_is_refused(page, served):
    start(page, "Leakage")
    served.save_record(served.record("ada").model_copy(update={"submission": "newer"}))
    keys(page, "7\n")
    assert status(page).startswith("Not saved. Newer work")
    assert marks(served) == []


def test_a_flag_is_settled_and_reopened(page, served):
    start(page, "dee")
    assert "Doubtful" in page.inner_text("#heading")
    click(page, "Settle")
    assert not served.result("dee").doubtful
    assert "Doubtful" not in page.inner_text("#heading")
    click(page, "Reopen")
    assert served.result("dee").doubtful
    page.keyboard.press("Control+z")
    idle(page)
    assert not served.result("dee").doubtful
    assert page.complaints == []
