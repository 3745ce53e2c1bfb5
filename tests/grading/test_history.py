"""No mark is lost or overwritten unseen, and flags can be settled."""

import pytest

from grader.errors import InputError
from grader.export.writer import export_class
from grader.grading.publish import publish
from grader.marks.csv_file import NO_MARK, Mark
from grader.marks.tracking import Conflict
from tests.grading.course import CAREFUL, CARELESS, grader

NEEDS_A_PACKAGE = CAREFUL + "# %%\nimport tensorflow"


@pytest.mark.parametrize("saved", ["older", "header", "empty", "deleted"])
def test_marks_that_a_spreadsheet_drops_are_named_and_restored(course, saved):
    sheet, publisher = course.out / "marks.csv", publish(course.out)
    publisher.save_mark("ada", "essay", 3)
    older = sheet.read_bytes()
    publisher.save_mark("ada", "essay", 8, "Better than I thought")
    publisher.save_mark("bob", "essay", 5)
    sheet.unlink()
    if saved != "deleted":
        sheet.write_bytes({"older": older, "header": older.splitlines()[0], "empty": b""}[saved])

    for _ in range(2):
        first, second = course.grade().warnings
        assert 'essay of ada: it was 8 with the comment "Better than I thought"' in first
        assert "essay of bob: it was 5" in second
    with pytest.raises(InputError, match="essay of bob"):
        export_class(course.out, "csv", unmarked="zero")
    assert len(publisher.restore()) == 2
    assert course.scores() == {"ada": "18", "bob": "12", "cyd": ""}
    assert "Better than I thought" in course.report("ada")
    assert export_class(course.out, "csv").filled == 2


def test_the_command_shows_restores_and_accepts(course):
    course.write_marks("ada,essay,3,Fine", "bob,essay,5,")
    publish(course.out)
    course.write_marks()
    shown = grader("marks", course.out, "ada", "--restore").stdout
    assert 'essay: 3 with the comment "Fine" (marks.csv)' in shown
    assert "Restored 1 mark." in shown
    assert "essay of bob" in grader("marks", course.out, "--accept").stdout
    assert (course.scores()["ada"], course.scores()["bob"]) == ("13", "7")
    publisher = publish(course.out)
    assert publisher.losses == []
    assert [(each.points, each.source) for each in publisher.history("bob", "essay")] == [
        (5, "marks.csv"),
        (None, "marks.csv"),
        (None, "accepted"),
    ]


def test_an_ordinary_edit_is_no_loss(course):
    for row in ("ada,essay,3,Fine", "ada,essay,4,"):
        course.write_marks(row)
        assert publish(course.out).losses == []


def test_a_spreadsheet_that_replaces_the_pages_mark_is_named(course):
    publish(course.out).save_mark("ada", "essay", 8)
    course.write_marks("ada,essay,5,")
    (loss,) = publish(course.out).losses
    assert (loss.lost, loss.now, loss.dropped) == (Mark(8, ""), Mark(5, ""), False)
    assert export_class(course.out, "csv", unmarked="blank").filled == 1


def test_a_new_comment_does_not_hide_lost_points(course):
    publisher = publish(course.out)
    publisher.save_mark("ada", "essay", 8)
    course.write_marks()
    publisher.save_mark("ada", "essay", comment="See me")
    publisher.restore()
    assert publisher.mark("ada", "essay") == Mark(8, "See me")


def test_two_markers_keep_both_parts_or_see_the_conflict(course):
    one, two = publish(course.out), publish(course.out)
    one.save_mark("ada", "essay", 8, seen=NO_MARK)
    two.save_mark("ada", "essay", comment="Clear", seen=NO_MARK)
    with pytest.raises(Conflict) as conflict:
        two.save_mark("ada", "essay", 2, seen=NO_MARK)
    assert conflict.value.current == Mark(8, "Clear")
    course.write_marks("ada,essay,9,Clear")
    with pytest.raises(Conflict):
        one.save_mark("ada", "essay", 2, seen=Mark(8, "Clear"))
    assert course.scores()["ada"] == "19"


def test_a_line_cut_short_by_a_crash_costs_no_history(course):
    publish(course.out).save_mark("ada", "essay", 8)
    with (course.out / ".grader" / "history.jsonl").open("ab") as history:
        history.write(b'\n{"student":"bo')
    publish(course.out).save_mark("ada", "essay", 9)
    assert [each.points for each in publish(course.out).history("ada")] == [8, 9]


def test_unreadable_and_missing_work_is_marked_in_the_spreadsheet(course):
    roster = course.root / "class.csv"
    roster.write_text("student\nada\nbob\ncyd\neve\n", encoding="utf-8")
    course.grade(roster=roster)
    course.write_marks("cyd,line,5,Read from the PDF", "cyd,essay,6,", "eve,essay,2,")
    exported = export_class(course.out, "csv", unmarked="blank")
    assert (course.scores()["cyd"], course.scores()["eve"], exported.filled) == ("11", "2", 2)
    course.download("late", {"eve": CARELESS}).grade()
    assert [flag.kind for flag in publish(course.out).result("eve").doubtful] == ["stale-override"]


@pytest.mark.parametrize("where", ["page", "spreadsheet"])
def test_a_settlement_holds_for_that_work_alone(course, where):
    def doubts():
        return [flag.kind for flag in publish(course.out).result("dee").doubtful]

    course.hand_in("dee", NEEDS_A_PACKAGE)
    course.grade()
    assert doubts() == ["environment"]
    if where == "page":
        publish(course.out).settle_flag("dee", "environment")
    else:
        course.write_marks("dee,Flag:Environment,,")
    course.grade()
    assert (doubts(), course.result("dee")["flags"][0]["settled"]) == ([], True)

    course.hand_in("dee", NEEDS_A_PACKAGE + "\n1")
    assert "settles an earlier environment flag of dee" in course.grade().warnings[-1]
    assert doubts() == ["environment"]
    publish(course.out).settle_flag("dee", "environment")
    assert doubts() == []
    publish(course.out).settle_flag("dee", "environment", settled=False)
    assert (doubts(), publish(course.out).warnings[1:]) == (["environment"], [])


def test_a_flag_cannot_be_settled_before_it_is_raised(course):
    course.write_marks("bob,essay,4,", "bob,flag:stale-override,,")
    course.hand_in("bob", CAREFUL)
    course.grade()
    assert publish(course.out).result("bob").doubtful
    course.write_marks("bob,essay,4,", "bob,flag:stale-override,,Read again")
    assert not publish(course.out).result("bob").doubtful
