import pytest

from grader.review.server import serving
from tests.reports.samples import graded_folder, result

expect = pytest.importorskip("playwright.sync_api", reason="browser tests need Playwright").expect


@pytest.fixture
def folder(tmp_path, page):
    folder = graded_folder(tmp_path / "out", [result(), result("bob & zoë"), result("cyd")])
    with serving(folder.path) as address:
        page.goto(address)
        yield folder


def marks(folder):
    return folder.marks_path.read_text(encoding="utf-8-sig").splitlines()[1:]


def move(page, key):
    with page.expect_navigation():
        page.keyboard.press(key)


def start(page, name):
    with page.expect_navigation():
        page.get_by_role("link", name=name).click()


def test_marking_one_criterion_across_the_class_from_the_keyboard(page, folder):
    start(page, "Essay")
    expect(page.locator(".evidence")).to_contain_text("The forest wins because it bends.")
    page.keyboard.type("3,5cjust fair\n")
    expect(page.locator("#status")).to_have_text("✓ Saved")
    expect(page.locator("#score")).to_have_text("13.5")
    assert marks(folder) == ["ada,essay,3.5,just fair"]

    move(page, "j")
    page.keyboard.type("2")
    move(page, "n")  # Moving on saves.
    page.keyboard.press("f")
    expect(page.locator("#score")).to_have_text("15")
    assert marks(folder)[1:] == ["bob & zoë,essay,2,", "cyd,essay,5,"]

    move(page, "k")
    expect(page.locator("#points")).to_have_value("2")
    move(page, "r")
    expect(page.locator(".score")).to_have_text("12 / 20")
    assert page.complaints == []


def test_going_through_one_student_changes_only_what_is_typed(page, folder):
    start(page, "cyd")
    move(page, "k")
    expect(page.locator("h1")).to_contain_text("Leakage")
    assert marks(folder) == []
    page.keyboard.type("0\n")
    expect(page.locator("#score")).to_have_text("5")
    page.keyboard.press("u")
    expect(page.locator("#score")).to_have_text("10")
    assert marks(folder) == []


def test_a_refused_mark_says_so_and_holds_the_page(page, folder):
    start(page, "Leakage")
    address = page.url
    page.keyboard.type("11j")
    expect(page.locator("#status")).to_have_text("Not saved. Points for leakage go from 0 to 10.")
    assert page.url == address
    assert marks(folder) == []


def test_keys_typed_ahead_never_reach_the_student_being_left(page, folder):
    start(page, "Leakage")
    held = []
    page.route("**/marks?*", lambda route: held.append(route))
    with page.expect_request("**/marks?*"):
        page.keyboard.type("1j0")
    assert page.input_value("#points") == "1"
    with page.expect_navigation():
        page.unroute("**/marks?*")
    assert marks(folder) == ["ada,leakage,1,"]
