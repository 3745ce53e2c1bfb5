"""An id belongs to one person for good, whoever else is in a download."""

import random

import pytest

from grader.lms.systems import identity_of
from tests.intake.downloads import BEN, CY, DOWNLOADS, GROUP_WORKSHEET, GROUPS, IDS, ROSTERS
from tests.intake.handins import code, flags, gather, notebook, write_files, zipped


class Course:
    """Downloads one after another, with the identities remembered between them."""

    def __init__(self, folder, known=()):
        self.folder, self.known = folder, {each.student: each for each in known}

    def take(self, files, roster=None, kept=()):
        write_files(self.folder, {"a.zip": zipped(files), "roster.csv": roster or ""})
        found, self.warnings = gather(
            self.folder / "a.zip",
            roster=self.folder / "roster.csv" if roster else None,
            known=self.known.values(),
            kept=kept,
        )
        self.known |= {student: each.identity for student, each in found.items()}
        self.absent = [student for student, each in found.items() if each.roster_only]
        return {student: each for student, each in found.items() if not each.roster_only}


NAMES = {
    "canvas": "sampleben_{0}_9{0}_hw.ipynb",
    "moodle": "Ben Sample_{0}_assignsubmission_file/hw.ipynb",
    "brightspace": "{0}-7 - Ben Sample - Mar 2, 2027 800 AM/hw.ipynb",
    "blackboard": "HW_1_u{0}_ben_attempt_2027-03-02-08-00-00_hw.ipynb",
    "plain": "{1}/hw.ipynb",
}


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("lms", NAMES)
def test_namesakes_keep_their_ids_through_any_downloads(tmp_path, lms, seed):
    chance, course, owners = random.Random(seed), Course(tmp_path), {}
    people = list(enumerate(["jose", "José", "JOSE", "Jose"], 101))
    for _ in range(8):
        present = chance.sample(people, chance.randint(1, 3))
        found = course.take({NAMES[lms].format(*each): notebook(str(each[0])) for each in present})
        assert len(found) == len(present)
        for student, submission in found.items():
            assert owners.setdefault(student, code(submission)) == code(submission)
    assert len(set(owners.values())) == len(owners)


LATE_WORK = {
    "canvas": ["absentdi_104_9100_hw.ipynb", "absentdi_104_9101_extra.ipynb"],
    "moodle": ["Di Absent_104_assignsubmission_file/hw.ipynb"],
    "blackboard": ["HW_1_di_attempt_2027-03-09-08-00-00_hw.ipynb"],
    "brightspace": ["104-77 - Di Absent - Mar 9, 2027 800 AM/hw.ipynb"],
}


@pytest.mark.parametrize("is_old_folder", [False, True])
@pytest.mark.parametrize("lms", DOWNLOADS)
def test_a_missing_students_work_arrives_alone(tmp_path, lms, is_old_folder):
    course = Course(tmp_path)
    course.take(DOWNLOADS[lms], ROSTERS[lms])
    if is_old_folder:
        known = [identity_of(e.student, e.lms, e.lms_id, e.name) for e in course.known.values()]
        course = Course(tmp_path, known)
    found = course.take(dict.fromkeys(LATE_WORK[lms], CY), ROSTERS[lms])
    assert (list(found), sorted(course.absent)) == ([IDS[lms][3]], sorted(IDS[lms][:3]))
    # The remembered worksheet cannot say whether this work is late.
    assert flags(found[IDS[lms][3]]) == (["lateness"] if lms == "moodle" else [])
    assert sorted(course.take(DOWNLOADS[lms], ROSTERS[lms])) == sorted(IDS[lms][:3])
    assert len(course.known) == 4


@pytest.mark.parametrize("roster", [False, True])
@pytest.mark.parametrize("lms", ["canvas", "moodle", "brightspace"])
def test_a_renamed_student_keeps_their_id(tmp_path, lms, roster):
    course, listed = Course(tmp_path), ROSTERS[lms] if roster else None
    course.take(DOWNLOADS[lms], listed)
    name = NAMES[lms].format(102).replace("Sample", "Other").replace("sample", "other")
    found = course.take({name: BEN}, listed)
    assert [(student, each.flags) for student, each in found.items()] == [(IDS[lms][1], [])]


def test_plain_work_is_known_by_its_name_or_by_the_roster(tmp_path):
    course, roster = Course(tmp_path), "Name,Username\nSample One,one\nSample Two,two\n"
    course.take({"one.ipynb": BEN, "two.ipynb": CY}, roster)
    assert list(course.take({"one/a.ipynb": BEN, "one/b.ipynb": BEN}, roster)) == ["one"]
    assert list(course.take({"sample_two.ipynb": CY}, roster)) == ["two"]
    assert len(course.known) == 2


def test_work_sent_by_email_still_goes_back_to_the_lms(tmp_path):
    course = Course(tmp_path)
    course.take(DOWNLOADS["canvas"])
    assert course.take({"sampleben.ipynb": BEN})["sampleben"].lms_id == "102_9002"


def test_a_namesake_does_not_take_an_id_by_way_of_the_roster(tmp_path):
    course, roster = Course(tmp_path), "Name\nBen Sample\n"
    course.take({NAMES["canvas"].format(102): BEN}, roster)
    found = course.take({NAMES["canvas"].format(103): CY}, roster)
    assert {student: flags(each) for student, each in found.items()} == {
        "sampleben-103": ["roster"]
    }


def test_group_members_are_not_missing(tmp_path):
    course = Course(tmp_path)
    found = course.take(GROUPS, GROUP_WORKSHEET)
    assert (list(found), course.absent) == (["Team Blue", "Team Red"], ["Sample Four"])
    assert course.warnings == []
    course.take({"Team Red_7_assignsubmission_file/hw.ipynb": CY}, GROUP_WORKSHEET)
    assert course.absent == ["Sample Four", "Team Blue"]


def test_a_moodle_group_and_a_participant_with_one_number_are_two(tmp_path):
    red, three = (
        f"{name}_7_assignsubmission_file/hw.ipynb" for name in ("Team Red", "Sample Three")
    )
    assert list(Course(tmp_path).take({red: BEN, three: CY})) == ["Sample Three", "Team Red"]
    course = Course(tmp_path)
    course.take({red: BEN})
    assert list(course.take({three: CY})) == ["Sample Three"]


def test_a_canvas_group_keeps_its_id_when_another_member_hands_in(tmp_path):
    course, roster = Course(tmp_path), "Student,ID,Section,Group\nA,1,S,Red\nB,2,S,Red\n"
    for user in (1, 2):
        found = course.take({f"red_{user}_9{user}_hw.ipynb": BEN}, roster)
        assert (list(found), course.absent, course.warnings) == (["red"], [], [])


def test_a_number_that_is_a_students_and_a_groups_means_the_student(tmp_path):
    course = Course(tmp_path)
    found = course.take({"1.ipynb": BEN}, "Name,ID,Group\nA,1,2\nB,2,1\nC,3,1\n")
    assert (found["1"].name, course.absent) == ("A", ["B", "C"])


@pytest.mark.parametrize(
    ("name", "roster"),
    [
        ("00123.ipynb", "Name,Student ID\nSample One,123\n"),
        ("123.ipynb", "Name,Student ID\nSample One,123.0\n"),
        ("123.ipynb", "Name,Student ID\nSample One,00123\n"),
        (
            "HW_00123_attempt_2027-03-02-08-00-00_a.ipynb",
            "Name,Username,Last Access\nSample One,123,\n",
        ),
    ],
)
def test_ids_match_without_their_leading_zeros(tmp_path, name, roster):
    course = Course(tmp_path)
    (submission,) = course.take({name: BEN}, roster).values()
    assert (submission.name, submission.flags, course.absent) == ("Sample One", [], [])


def test_ids_that_differ_only_in_leading_zeros_stay_apart(tmp_path):
    found = Course(tmp_path).take({"07.ipynb": BEN, "7.ipynb": CY}, "Name,ID\nA,07\nB,7\n")
    assert {student: each.name for student, each in found.items()} == {"07": "A", "7": "B"}


def test_missing_namesakes_are_listed_once(tmp_path):
    course = Course(tmp_path)
    for _ in range(3):
        course.take({"a.ipynb": BEN}, "Name\nA\nBen Sample\nBen Sample\n")
    assert len(course.known) == 3


def test_a_lone_blackboard_username_with_an_underscore(tmp_path):
    files = {"HW_1_z_ang_attempt_2027-03-02-08-00-00_hw.ipynb": BEN}
    assert list(Course(tmp_path).take(files, ROSTERS["blackboard"])) == ["z_ang"]


def test_a_newer_worksheet_reaches_earlier_work(tmp_path):
    course = Course(tmp_path)
    ben = course.take(DOWNLOADS["moodle"], ROSTERS["moodle"])["Ben Sample"]
    assert ben.days_late == 1
    extended = ROSTERS["moodle"].replace("8 hours late", "Extension granted until: 9 March 2027")
    course.take(dict.fromkeys(LATE_WORK["moodle"], CY), extended, kept=[ben])
    assert (ben.late, ben.days_late) == (False, 0)
