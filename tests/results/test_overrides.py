import contextlib

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.assignment.rubric import Rubric
from grader.errors import InputError
from grader.lms.spreadsheet import guarded, plain
from grader.marks.csv_file import Mark, MarksFile
from tests.grading.course import RUBRIC

TINY = Rubric.model_validate(yaml.safe_load(RUBRIC))
STUDENTS = ["ada", "zoë", "00123", "-x"]
CLEAN = "student,criterion,points,comment\nzoë,essay,4.5,Très bien\n00123,runs,0,\n"
quick = settings(derandomize=True, deadline=None, max_examples=150)


def sheet(content):
    return MarksFile(content.encode() if isinstance(content, str) else content, STUDENTS, TINY)


def marks(of):
    return {student: dict(of.marks_of(student)) for student in STUDENTS if of.marks_of(student)}


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.encode("cp1252"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace(",", ";").replace("4.5", "4,5"),
        CLEAN.replace("4.5", '"4,50"'),
        CLEAN.replace("4.5", "4.50E+00"),
        CLEAN.replace("4.5", "\uff14\uff0e\uff15"),
        "Marks for week 2,,,\n\n" + CLEAN + ",,,\n,,,\n",
        CLEAN.replace("00123", "123").replace("zoë", " ZOE\u0308 ").replace("essay", "Essay"),
        "Points,Student,By,Criterion,Comments\n4.5,zoë,me,essay,Très bien\n0,00123,me,runs,\n",
    ],
)
def test_every_way_of_saving_reads_alike_before_and_after_a_new_mark(saved):
    expected = {"zoë": {"essay": Mark(4.5, "Très bien")}, "00123": {"runs": Mark(0, "")}}
    assert (marks(sheet(saved)), sheet(saved).problems()) == (expected, [])
    rewritten = sheet(saved).with_marks({("ada", "gaps"): Mark(1.5, "a, b; c")}).content
    assert marks(sheet(rewritten)) == expected | {"ada": {"gaps": Mark(1.5, "a, b; c")}}


@pytest.mark.parametrize("points", ["-1", "10.01", "nan", "inf", "1e999", "4/10", "04-May", "=2+2"])
def test_impossible_points_are_reported_by_row(points):
    read = sheet(f'student,criterion,points,comment\nzoë,runs,1,"a\nb"\n\nada,essay,{points},\n')
    (problem,) = read.problems()
    assert problem.startswith("marks.csv, row 4: points for essay go from 0 to 10")
    assert not read.marks_of("ada")


def test_of_two_rows_that_disagree_the_later_counts_and_the_earlier_is_reported():
    read = sheet("student,criterion,points\nada,runs,1\nada,runs,2\nzoë,runs,1\nzoë,runs,1\n")
    assert read.marks_of("ada") == {"runs": Mark(2, "")}
    (problem,) = read.problems()
    assert "row 2: row 3 marks runs for ada again" in problem


def test_a_name_that_fits_two_students_is_not_guessed():
    read = MarksFile(b"student,criterion,points\n7,runs,1\n07,runs,2\n", ["07", "007"], TINY)
    assert (read.marks_of("07"), read.marks_of("007")) == ({"runs": Mark(2, "")}, {})
    assert len(read.problems()) == 1


def test_the_instructors_own_columns_are_kept():
    read = sheet("student,criterion,points,comment,marker\nada,runs,1,,Kim\n")
    assert read.with_marks({("ada", "runs"): Mark(2, "")}).content.endswith(b"ada,runs,2,,Kim\n")
    assert read.with_marks({("ada", "runs"): Mark(None, "")}).content.endswith(b"ada,runs,,,Kim\n")


def test_rows_without_a_header_are_refused():
    with pytest.raises(InputError, match="student,criterion,points,comment"):
        sheet("ada,runs,1,Fine\n")


@quick
@given(
    st.lists(
        st.tuples(
            st.sampled_from(STUDENTS),
            st.sampled_from(["runs", "essay"]),
            st.none() | st.floats(0, 2),
            st.text(max_size=12) | st.text("'=-\"\r\n\t ,;|a", max_size=12),
        ),
        max_size=6,
    )
)
def test_what_is_saved_is_what_is_read(saves):
    held = sheet(None)
    for save in saves:
        held = held.with_marks({save[:2]: Mark(*save[2:])})
    assert marks(sheet(held.content)) == marks(held)
    assert sheet(held.content).problems() == []


@quick
@given(st.binary(max_size=60) | st.text('ada,runs1."\n;', max_size=60).map(str.encode))
def test_any_file_gives_possible_marks_or_a_clear_error(tail):
    with contextlib.suppress(InputError):
        read = sheet(b"student,criterion,points,comment\nada,runs," + tail)
        assert all(0 <= (mark.points or 0) <= 2 for mark in read.marks_of("ada").values())


@quick
@given(st.text("'=+-@\t a", max_size=6))
def test_guarding_leaves_no_formula_and_can_be_undone(text):
    assert not guarded(text).lstrip(" ").startswith(("=", "+", "-", "@", "\t"))
    assert plain(guarded(text)) == text
