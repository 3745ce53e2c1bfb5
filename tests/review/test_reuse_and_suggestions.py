import re

import pytest

from grader.execution.run import Run
from grader.intake.notebook import Cell
from grader.review.review_session import ReviewSession
from grader.review.server import create_app
from grader.review.written import sentence_model
from grader.review.written.sections import section_on
from tests.reports.samples import cells, graded_folder, result
from tests.review.marking import marks

ANSWERS = [
    "The forest wins because it captures the interaction of smoking and weight.",
    "I do not know, I ran out of time.",
    "Trees capture interactions between smoking and weight, so the forest wins.",
    "No idea, I ran out of time here.",
    "The forest wins since it can capture how smoking interacts with weight.",
    "Sorry, I ran out of time and do not know.",
]


@pytest.fixture
def session(tmp_path):
    folder = graded_folder(tmp_path / "out", [result(f"s{n}") for n in range(len(ANSWERS))])
    session = ReviewSession(folder.path)
    yield session
    session.close()


@pytest.fixture
def post(session):
    client = create_app(session, "t").test_client()
    return lambda path, **body: client.post(f"/{path}?token=t", json=body)


def give(post, student, criterion="essay", **fields):
    return post("marks", student=student, criterion=criterion, **fields).json["mark"]


def test_deductions_come_off_the_graders_points_and_can_be_taken_back(post):
    first = give(post, "s0", "leakage", take_off=2, comment="No units")
    assert first == {"points": 3, "comment": "No units (-2)"}
    assert give(post, "s0", "leakage", toggle=["No units (-2)"]) == {"points": 5, "comment": ""}
    assert give(post, "s1", toggle=["Well put"]) == {"points": None, "comment": "Well put"}
    assert post("marks", student="s1", criterion="essay", take_off=6).status_code == 409


def test_a_change_reaches_all_who_have_the_line_and_is_in_their_history(post, session):
    give(post, "s0", take_off=4, comment="Wrong")
    give(post, "s1", toggle=["Wrong (-4)", "Short (-4)"])
    give(post, "s2", points=1, comment="Wrong (-4) in part")
    path = session.publisher.folder.marks_path
    path.write_text(path.read_text("utf-8") + "s3,essay,0.5,Wrong (-4)\n", encoding="utf-8")
    post("lines", criterion="essay", line="Wrong (-4)", text="Slip", take_off=0.5)
    publisher = session.publisher
    assert [publisher.mark(f"s{n}", "essay") for n in range(4)] == [
        (4.5, "Slip (-0.5)"),
        (0.5, "Slip (-0.5)\nShort (-4)"),
        (1, "Wrong (-4) in part"),
        (4, "Slip (-0.5)"),
    ]
    assert [change.points for change in publisher.history("s0", "essay")] == [1, 4.5]
    assert publisher.losses == []


def test_changing_a_line_does_not_confirm_a_mark_for_newer_work(post, session):
    give(post, "s0", take_off=1, comment="Short")
    folder = session.publisher.folder
    folder.save_record(folder.record("s0").model_copy(update={"submission": "newer"}))
    post("lines", criterion="essay", line="Short (-1)", text="Short", take_off=2)
    assert [flag.kind for flag in folder.result("s0").doubtful] == ["stale-override"]


def test_marks_given_together_are_all_saved_or_none_and_can_be_undone(post, session):
    grading, folder = session.publisher.grading, session.publisher.folder
    both = [{"student": s, "criterion": "essay", "points": 4, "seen": {}} for s in ("s0", "s1")]
    assert post("together", changes=both, grading="earlier").status_code == 409
    undo = post("together", changes=both, grading=grading).json["undo"]
    assert marks(folder) == ["s0,essay,4,", "s1,essay,4,"]
    post("together", **undo)
    give(post, "s1", points=1)
    assert post("together", changes=both, grading=grading).status_code == 409
    assert marks(folder) == ["s1,essay,1,"]


@pytest.fixture
def screen_of(session):
    """Gives each student an answer, and then the page on which it is marked."""
    folder = session.publisher.folder
    for n, answer in enumerate(ANSWERS):
        cell = Cell(number=3, kind="markdown", source=f"Which model wins, and why?\n{answer}")
        folder.store.put_run(f"run{n}", Run(cells=[cell]))
        folder.save_record(folder.record(f"s{n}").model_copy(update={"run": f"run{n}"}))
    client = create_app(session, "t").test_client()
    return lambda student: client.get(f"/criterion?criterion=essay&student={student}&token=t").text


SECTIONS = cells("""
    # %% md
    # Houses
    [Question 2](#Question-2) is about why we hold rows out.
    # %% md
    ## Q1
    # %%
    fit()
    # %% md
    ### A closer look
    # %% md
    ## Question 2b: errors
    # %% md
    **Why do we hold some rows out?**
    # %% md
    **Answer:**
    To be honest.
    # %% md
    What would you try next?
    """)


@pytest.mark.parametrize(
    ("title", "numbers"),
    [
        ("Question 1", [2, 3, 4]),
        ("Q2b", [5, 6, 7, 8]),
        ("Why hold rows out", [6, 7]),
        ("What to try next", [8]),
        ("Question 3: errors", []),
        ("Code style", []),
        ("?", []),
    ],
)
def test_an_answer_is_found_under_the_heading_that_its_title_names(title, numbers):
    assert [cell.number for cell in section_on(title, SECTIONS)] == numbers


def kinds_in(order):
    return "".join("ab"[int(student[1]) % 2] for student in order)


def test_without_the_model_answers_are_still_ordered(session, screen_of, monkeypatch):
    def absent():
        raise ImportError

    monkeypatch.setattr(sentence_model, "load", absent)
    assert kinds_in(session.written.order("essay", wait=120)) in ("aaabbb", "bbbaaa")
    assert "notebook-grader[suggestions]" in screen_of("s0")


def test_points_are_suggested_from_similar_answers_and_are_no_mark(session, screen_of, post):
    pytest.importorskip("onnxruntime")
    assert kinds_in(session.written.order("essay", wait=300)) in ("aaabbb", "bbbaaa")
    assert kinds_in(session.written.grouped("essay", wait=0)) in ("aaabbb", "bbbaaa")
    assert "Suggested" not in screen_of("s4")
    for n, points in enumerate((5, 0, 5, 0)):
        give(post, f"s{n}", points=points)
    good, poor = (
        re.search(r"Suggested: ([\d.]+).*?<q>(.*?)</q>", screen_of(s), re.S) for s in ("s4", "s5")
    )
    assert float(good[1]) >= 4 and good[2] in ANSWERS[0:3:2]
    assert float(poor[1]) <= 1.5 and poor[2] in ANSWERS[1:4:2]
    assert len(marks(session.publisher.folder)) == 4
