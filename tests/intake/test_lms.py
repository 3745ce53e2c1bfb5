from datetime import UTC, datetime

import pytest

from grader.errors import InputError
from tests.intake.downloads import BEN, CY, DOWNLOADS, IDS, NEW, OLD, ROSTERS
from tests.intake.handins import code, flags, gather, notebook, write_files, zipped


def from_zip(tmp_path, files, roster=None):
    write_files(tmp_path, {"a.zip": zipped(files), "roster.csv": roster or ""})
    return gather(tmp_path / "a.zip", roster=tmp_path / "roster.csv" if roster else None)


@pytest.mark.parametrize("top", ["", "unzipped/"])
@pytest.mark.parametrize("lms", DOWNLOADS)
def test_downloads_are_recognised(tmp_path, lms, top):
    files = {top + name: content for name, content in DOWNLOADS[lms].items()}
    found, warnings = from_zip(tmp_path, files, ROSTERS[lms])
    zoe, ben, cy, di = (found[student] for student in IDS[lms])
    assert [each.content for each in (zoe, ben, cy)] == [NEW, BEN, CY]
    assert ("helper.py" in zoe.loaded, ben.loaded, zoe.lms) == (True, {}, lms)
    assert ben.late or ben.submitted_at == datetime(2027, 3, 2, 8)
    assert (zoe.late, di.status, len(found), warnings) == (False, "missing", 4, [])
    assert not any(each.flags for each in found.values())


@pytest.mark.parametrize(
    "names",
    [
        ["hw_2_2027_ada", "hw_2_2027_bob"],
        ["stats_2027_1001_ada", "stats_2027_1002_bob"],
        ["ada_2027_03_hw", "bob_2027_04_hw"],
    ],
)
def test_plain_names_with_numbers_never_merge_students(tmp_path, names):
    found, _ = from_zip(tmp_path, {f"{name}.ipynb": notebook(name) for name in names})
    assert list(found) == names


def test_canvas_namesakes_anonymous_work_and_strays(tmp_path):
    files = {
        "sampleben_1_901_hw.ipynb": BEN,
        "sampleben_2_902_work.zip": zipped({"hw.ipynb": CY}),
        "LATE_anon_Ab3dE_903_hw.ipynb": NEW,
        "samplecy_3_link.html": "",
        "by email.ipynb": OLD,
    }
    found, warnings = from_zip(tmp_path, files)
    assert (found["sampleben-1"].content, found["sampleben-2"].content) == (BEN, CY)
    assert found["sampleben-2"].lms_id == "2_902"
    assert (found["anon_Ab3dE"].late, found["samplecy"].status) == (True, "missing")
    assert found["by email"].content == OLD
    assert "by email.ipynb" in warnings[0]


@pytest.mark.parametrize(
    ("first", "second", "flagged"),
    [("hw", "hw", False), ("hw-2", "hw-2-1", False), ("hw-1", "hw-2", True), ("a", "b", True)],
)
def test_canvas_takes_the_newer_upload(tmp_path, first, second, flagged):
    files = {
        f"ben_1_999_{first}.ipynb": notebook("old", "and", "longer"),
        f"ben_LATE_1_1000_{second}.ipynb": notebook("new", "one"),
        "cy_2_950_hw.ipynb": CY,
    }
    ben = from_zip(tmp_path, files)[0]["ben"]
    assert (code(ben), ben.late, bool(ben.flags)) == ("new", True, flagged)


def test_an_attempt_without_a_notebook_falls_back_and_says_so(tmp_path):
    stem = "HW_ben_attempt_2027-03-0{}-08-00-00"
    receipt = f"Name: Ben (ben)\n\tOriginal filename: a b.csv\n\tFilename: {stem}_a20b.csv\n"
    files = {
        stem.format(1) + "_hw.ipynb": BEN,
        stem.format(1) + "_a20b.csv": "",
        stem.format(1) + ".txt": receipt.format(1),
        stem.format(2) + "_hw.pdf": "",
    }
    ben = from_zip(tmp_path, files)[0]["ben"]
    assert (ben.content, ben.submitted_at.day, flags(ben)) == (BEN, 1, ["earlier-attempt"])
    assert "a b.csv" in ben.loaded


def test_attempts_in_unknown_order_are_flagged(tmp_path):
    files = {
        "1-7 - Ben Sample - 4 févr. 2027 23h41/hw.ipynb": OLD,
        "1-7 - Ben Sample - 5 févr. 2027 08h00/hw.ipynb": NEW,
    }
    found, warnings = from_zip(tmp_path, files)
    assert flags(found["Ben Sample"]) == ["several-notebooks"]
    assert "lateness" in warnings[0]


@pytest.mark.parametrize("start", [".", "submitted"])
def test_nbgrader_course(tmp_path, start):
    files = {
        "source/ps2/hw.ipynb": OLD,
        "submitted/zoë/ps1/hw.ipynb": OLD,
        "submitted/zoë/ps2/hw.ipynb": notebook("df.charges"),
        "submitted/zoë/ps2/timestamp.txt": "2027-03-01 23:41:07.000123 UTC",
        "submitted/di/ps1/hw.ipynb": OLD,
    }
    found, warnings = gather(write_files(tmp_path, files) / start)
    assert (code(found["zoë"]), found["zoë"].loaded) == ("df.charges", {})
    assert found["zoë"].submitted_at == datetime(2027, 3, 1, 23, 41, 7, 123, UTC)
    assert (found["di"].status, len(found)) == ("missing", 2)
    assert "ps2 was graded" in warnings[0]
    write_files(tmp_path, {"submitted/zoë/ps2/hw.ipynb": NEW})
    with pytest.raises(InputError, match=r"several assignments \(ps1, ps2\)"):
        gather(tmp_path / start)


def test_nbgrader_exchange(tmp_path):
    files = {
        "zoë+ps1+2027-03-01 09:00:00.000001 UTC+ab/hw.ipynb": OLD,
        "zoë+ps1+2027-03-01 10:00:00.000001 UTC+cd/hw.ipynb": NEW,
    }
    assert from_zip(tmp_path, files)[0]["zoë"].content == NEW


def test_github_classroom(tmp_path):
    files = {"hw-1-ben-q/hw.ipynb": BEN, "hw-1-ben-q/.git/HEAD": "", "hw-1-ben-r/hw.ipynb": CY}
    roster = "identifier,github_username,name\ns1,Ben-Q,Ben\ns2,ben-r,Ben\ns3,di,Di\n"
    write_files(tmp_path, {"roster.csv": roster})
    source = write_files(tmp_path / "hw-1-submissions", files)
    found, warnings = gather(source, roster=tmp_path / "roster.csv")
    assert [(key, each.lms) for key, each in found.items()] == [
        *(("ben-q", "github-classroom"), ("ben-r", "github-classroom"), ("di", None))
    ]
    assert warnings == []


@pytest.mark.parametrize("root", ["Stats-1-hw_submissions_2027_03_05_T_09_30_00", "renamed"])
def test_classroom_50(tmp_path, root):
    files = {
        "stats-1-hw-ben-q/hw.ipynb": BEN,
        "stats-1-hw-ben-q/result.json": "{}",
        "stats-1-hw-ben-r/hw.ipynb": CY,
        "scores.csv": "username,score,datetime,late\nBen-Q,1,2027-03-02T08:00:00Z,true\n"
        "Ben-Q,0,2027-03-01T08:00:00Z,false\nben-r,1,2027-03-01T08:00:00Z,false\n",
    }
    found, _ = gather(write_files(tmp_path / root, files))
    late = {key: (each.late, each.submitted_at.day, each.loaded) for key, each in found.items()}
    assert late == {"ben-q": (True, 2, {}), "ben-r": (False, 1, {})}


def test_a_roster_is_never_guessed_at(tmp_path):
    roster = "Name;Email\nZoë Ångström;z@x.org\nBen Sample;b1@x.org\nBen Sample;b2@x.org\n"
    roster += "Cy Sample;cy@x.org\nDi Absent;d@x.org\n"
    names = ["angstrom_zoe", "Ben Sample", "cy", "Sample, Cy", "Di Absen"]
    found, warnings = from_zip(tmp_path, {f"{name}.ipynb": NEW for name in names}, roster)
    assert found["angstrom_zoe"].name == "Zoë Ångström"
    assert [key for key, each in found.items() if each.status == "missing"] == ["Di Absent"]
    assert {key for key, each in found.items() if flags(each) == ["roster"]} == set(names[1:])
    for problem in ("Ben Sample matches 2 people", "but so does cy", "Di Absen matches nobody"):
        assert problem in " ".join(warnings)


def test_the_instructor_settles_namesakes_in_the_roster(tmp_path):
    files = {f"{n}-7 - Ben Sample - Mar 2, 2027 800 AM/hw.ipynb": BEN for n in (1, 2)}
    roster = (
        "Username,Name,Grader student\nb1,Ben Sample,Ben Sample-2\nb2,Ben Sample,Ben Sample-1\n"
    )
    found, warnings = from_zip(tmp_path, files, roster)
    assert (list(found), warnings) == (["Ben Sample-1", "Ben Sample-2"], [])


def test_the_lms_id_outranks_the_name(tmp_path):
    found, warnings = from_zip(tmp_path, {"samplecy_555_901_hw.ipynb": CY}, ROSTERS["canvas"])
    assert "samplecy matches nobody" in warnings[0]
    assert (found["samplecy"].status, found["samplecy-103"].status) == ("ready", "missing")


def test_a_roster_without_people(tmp_path):
    with pytest.raises(InputError, match="lists no students"):
        from_zip(tmp_path, DOWNLOADS["canvas"], "a,b\n1,2\n")
