"""A folder that the first release wrote.

`format-1.zip` holds the small course, a Moodle download, and the folder after `grade --roster`,
three marks in `marks.csv` and `export --to moodle`, all at commit 6309ab9. Never make it again.
"""

import csv
import zipfile
from pathlib import Path

import pytest

from grader.export.writer import export_class
from grader.grading.publish import publish
from grader.results.folder import OutputFolder
from tests.grading.course import CAREFUL, Course

SCORES = {"Sample One": "18.5", "Sample Two": "7", "Sample Three": "", "Sample Four": ""}
LATECOMER = {"Sample Four_104_assignsubmission_file/hw": CAREFUL}


@pytest.fixture
def old(tmp_path, kernels):
    with zipfile.ZipFile(Path(__file__).with_name("format-1.zip")) as archive:
        archive.extractall(tmp_path)
    return Course(tmp_path)


def exported(course):
    with (course.out / "moodle.csv").open(encoding="utf-8-sig", newline="") as file:
        return {row["Identifier"]: row["Grade"] for row in csv.DictReader(file) if row["Grade"]}


def test_it_opens_whole_and_exports_the_same_marks(old):
    before, gradebook = exported(old), (old.out / "gradebook.csv").read_bytes()
    (old.out / "moodle.csv").unlink()
    export_class(old.out, "moodle")
    assert exported(old) == before == {"Participant 101": "18.5", "Participant 102": "7"}
    assert (old.out / "gradebook.csv").read_bytes() == gradebook
    assert "Well argued" in old.report("Sample One")
    assert "LinearRegression" in old.report("Sample One")
    assert OutputFolder.open(old.out).cells("Sample Two")
    assert publish(old.out).warnings == []


def test_it_is_graded_again_with_its_roster_and_marks(old):
    graded = old.grade()
    assert (old.scores(), graded.warnings) == (SCORES, [])
    assert not [flag for result in graded.results for flag in result.flags]


def test_marks_emptied_before_the_upgrade_can_be_restored(old):
    old.write_marks()
    assert len(publish(old.out).restore()) == 3
    assert old.scores() == SCORES


def test_the_absent_are_rescored_from_what_is_stored(old):
    old.change_rubric("points: 5", "points: 7")
    for _ in range(2):
        graded = old.download("late", LATECOMER).grade()
        changed = {"Sample One": "20.5", "Sample Two": "8", "Sample Four": "12"}
        assert old.scores() == SCORES | changed
        assert not [flag for result in graded.results for flag in result.doubtful]
        assert any("no copy of the work of Sample One, Sample Two" in w for w in graded.warnings)
    assert "LinearRegression" in old.report("Sample One")


def test_with_other_data_the_absent_keep_their_points_in_doubt(old):
    with old.data.open("a", encoding="utf-8") as data:
        data.write("0.5,0.5,1.5\n")
    for _ in range(2):
        old.download("late", LATECOMER).grade()
        assert old.scores() == SCORES | {"Sample Four": "10"}
        assert [flag["kind"] for flag in old.result("Sample One")["flags"]] == ["unverified"]
    old.download("submissions", {}).grade()
    assert (old.scores()["Sample One"], old.result("Sample One")["flags"]) == ("18.5", [])
