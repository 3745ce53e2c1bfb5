import pytest

from tests.review.marking import PAUSE_MS, click, expect, idle, keys, marks, start, status, student


def test_marking_one_criterion_across_the_class_from_the_keyboard(page, served):
    start(page, "Essay")
    expect(page.locator(".evidence")).to_contain_text("The forest wins because it bends.")
    keys(page, "3,5cjust fair\n")
    assert (status(page), page.inner_text("#score")) == ("✓ Saved", "13.5")
    assert marks(served) == ["ada,essay,3.5,just fair"]

    keys(page, "j2n\nf\n")  # Moving on saves.
    expect(page.locator("#score")).to_have_text("15")
    assert marks(served)[1:] == ["bob & zoë,essay,2,", "cyd,essay,5,"]

    keys(page, "k")
    assert page.input_value("#points") == "2"
    page.keyboard.press("r")
    page.clock.run_for(PAUSE_MS)
    expect(page.locator(".score")).to_have_text("12 / 20")
    assert page.complaints == []


def test_going_through_one_student_changes_only_what_is_typed(page, served):
    start(page, "cyd")
    keys(page, "k")
    assert "Leakage" in page.inner_text("h1")
    assert marks(served) == []
    keys(page, "0\n")
    assert page.inner_text("#score") == "5"
    keys(page, "u\n")
    assert page.inner_text("#score") == "10"
    assert marks(served) == []


def test_space_scrolls_and_keeps_the_mark(page, served):
    page.set_viewport_size({"width": 700, "height": 160})
    start(page, "Runs")
    keys(page, "4\n ")
    assert page.evaluate("document.querySelector('#evidence').scrollTop") > 0
    keys(page, "j")
    assert student(page) == "bob & zoë"
    assert marks(served) == ["ada,runs,4,"]


@pytest.mark.parametrize("key", ["Backspace", "Delete"])
def test_an_emptied_box_removes_a_mark_only_with_enter(page, served, key):
    start(page, "Leakage")
    keys(page, "7\n")
    page.keyboard.press(key)
    keys(page, "j", pause=True)
    assert (student(page), marks(served)) == ("ada", ["ada,leakage,7,"])
    keys(page, "\n")
    assert marks(served) == []


def test_words_in_the_points_box_change_nothing(page, served):
    start(page, "Leakage")
    keys(page, "1j2j3k\n")
    before = marks(served)
    sentences = "just a full run. Unclear, and 5 is unfair", "4 small faults", "a fair job"
    words = "five", "full", "half", "no", "ok", "an", "accuracy", "score", "yes", "Fine", "été"
    for text in (*words, *sentences, "22nd", "1st", "fjord", "ajar", "4 jobs", "do", "1/2"):
        keys(page, text + "\n")
        assert page.input_value("#points").replace(" ", "") == text.replace(" ", "")
        assert status(page).startswith("Not saved")
        assert (student(page), marks(served)) == ("bob & zoë", before), text
        page.keyboard.press("Escape")
        idle(page)
    assert page.input_value("#points") == "2"


def test_a_word_typed_slowly_or_outside_the_box_changes_nothing(page, served):
    start(page, "Leakage")
    places = {"five": "#points", "2nd": "#evidence", "zero": "#evidence", "a bit": "[data-key=f]"}
    for text, place in places.items():
        page.focus(place)
        for letter in text[:3]:
            keys(page, letter, pause=True)
        keys(page, text[3:] + "\n")
        assert (page.input_value("#points"), marks(served)) == (text, [])
        page.keyboard.press("Escape")


def test_a_word_that_begins_with_c_is_no_comment_until_it_is_confirmed(page, served):
    start(page, "Leakage")
    for text in ("correct", "csv missing", "could be better", "cv score low", "c'est bon", "2cm"):
        page.focus("#evidence")
        keys(page, text + "\n")
        assert "meant as a comment?" in status(page)
        page.keyboard.press("Escape")
        idle(page)
        assert (page.input_value("#comment"), marks(served)) == ("", [])
    keys(page, "clook")
    page.get_by_role("link", name="Next student").click()
    keys(page, "", pause=True)
    keys(page, " again\n")
    assert (student(page), marks(served)) == ("ada", [])
    keys(page, "\n")
    assert marks(served) == ["ada,leakage,,look again"]


def test_marks_typed_after_a_shortcut_that_does_not_apply_go_to_nobody(page, served):
    start(page, "Essay")
    for key in "aj4j\n":
        keys(page, key)
    assert (page.input_value("#points"), marks(served)) == ("aj4j", [])


def test_a_second_deduction_adds_to_the_first(page, served):
    start(page, "Essay")
    keys(page, "-2cNo units\n-1cToo short\n")
    assert marks(served) == ['ada,essay,2,"No units (-2)', 'Too short (-1)"']


def test_a_number_typed_after_a_save_replaces_it(page, served):
    start(page, "Leakage")
    keys(page, "1\n0\n")
    assert marks(served) == ["ada,leakage,0,"]
    page.keyboard.type("1")
    click(page, "Save")
    keys(page, "0\n")
    assert marks(served) == ["ada,leakage,0,"]


def test_keys_typed_while_the_server_is_slow_reach_the_student_they_were_meant_for(page, served):
    start(page, "Leakage")
    held = []
    page.route("**/marks?*", lambda route: held.append(route))
    with page.expect_request("**/marks?*"):
        page.keyboard.type("7.5j7.5j7.5cbien joué!\njfj")
    assert (status(page), marks(served)) == ("Saving…", [])
    page.unroute("**/marks?*")
    idle(page)
    assert marks(served) == [
        "ada,leakage,7.5,",
        "bob & zoë,leakage,7.5,",
        "cyd,leakage,7.5,bien joué!",
        "dee,leakage,10,",
    ]


def test_keys_typed_while_the_first_screen_loads_are_kept(page, served):
    page.route("**/criterion?*", lambda route: None)
    with page.expect_request("**/criterion?*"):
        page.get_by_role("link", name="Leakage").click()
    page.keyboard.type("7.5cFine\nj7.")
    page.unroute("**/criterion?*")
    keys(page, "5j")
    assert marks(served) == ["ada,leakage,7.5,Fine", "bob & zoë,leakage,7.5,"]
    assert page.complaints == []


def test_a_comment_begun_with_a_click_during_a_save_stays_a_comment(page, served):
    start(page, "Leakage")
    page.route("**/marks?*", lambda route: None)
    with page.expect_request("**/marks?*"):
        page.keyboard.type("7\n")
    page.click("#comment")
    page.keyboard.type("just a slip\n")
    page.unroute("**/marks?*")
    idle(page)
    assert marks(served) == ["ada,leakage,7,just a slip"]


def test_a_refused_mark_holds_the_screen_and_the_keys_after_it_are_not_used(page, served):
    start(page, "Leakage")
    keys(page, "11j4j5j", pause=True)
    assert status(page) == "Not saved. Points for leakage go from 0 to 10."
    expect(page.get_by_text("were not used")).to_be_visible()
    assert (student(page), marks(served)) == ("ada", [])
    keys(page, "1j")
    assert marks(served) == ["ada,leakage,1,"]


def test_typing_past_the_end_of_the_list_keeps_the_last_mark(page, served):
    start(page, "cyd")
    keys(page, "3j4j")
    assert status(page) == "Saved. This is the last criterion."
    assert marks(served) == ["cyd,essay,3,"]


def test_a_mark_typed_after_a_click_on_the_evidence_is_saved(page, served):
    start(page, "Leakage")
    page.click(".evidence h2")
    keys(page, "6\n")
    page.click(".evidence h2")
    keys(page, "4j")
    assert marks(served) == ["ada,leakage,4,"]


def test_saved_is_said_only_of_what_was_saved(page, served):
    start(page, "Essay")
    keys(page, "\n")
    assert status(page).startswith("Nothing to save")
    keys(page, "3\n4")
    assert status(page) == "Not saved yet"
    page.route("**/marks?*", lambda route: route.abort())
    keys(page, "\n")
    assert status(page) == "Not saved. Is grader review still running?"
    assert marks(served) == ["ada,essay,3,"]


def test_undo_goes_back_through_each_change_even_after_a_reload(page, served):
    start(page, "Leakage")
    keys(page, "3\n4cFair\nj9j")
    page.reload()
    assert "bob & zoë, Leakage: 9 of 10 (was no points)" in page.inner_text("#undo")
    keys(page, "z\n")
    assert (student(page), marks(served)) == ("bob & zoë", ["ada,leakage,4,Fair"])
    page.keyboard.press("Control+z")
    idle(page)
    assert (student(page), marks(served)) == ("ada", ["ada,leakage,3,"])
    click(page, "Undo")
    assert (status(page), marks(served)) == ("✓ Undone", [])


def test_the_browsers_back_button_saves_and_shows_the_earlier_student(page, served):
    start(page, "Leakage")
    keys(page, "3j4")
    page.go_back()
    expect(page.locator("#points")).to_have_value("3")
    assert marks(served) == ["ada,leakage,3,", "bob & zoë,leakage,4,"]
    page.go_back()
    expect(page.locator("h1")).to_have_text("Sample")
