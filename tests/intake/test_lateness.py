"""When work was handed in, as each system says it."""

from datetime import UTC, datetime

import pytest

from grader.lms.download import read_time
from tests.intake.downloads import BEN, CY, NEW, OLD
from tests.intake.handins import flags, gather, notebook, write_files
from tests.intake.test_lms import from_zip


@pytest.mark.parametrize(
    ("source", "late_file", "day"),
    [
        ("import helper", "helper.py", 9),
        ("open('a b.csv')", "a b.csv", 9),
        ("import early", "deeper.py", 9),
        ("x = 1", "helper.py", 1),
        ("x = 1", "report.pdf", 1),
    ],
)
def test_a_later_file_makes_the_work_late_or_is_left_out(tmp_path, source, late_file, day):
    start = "HW_ben_attempt_2027-03-0{}-08-00-00_"
    files = {
        start.format(1) + "hw.ipynb": notebook(source),
        start.format(1) + "early.py": "import deeper",
        start.format(9) + late_file: "",
    }
    ben = from_zip(tmp_path, files)[0]["ben"]
    assert (ben.submitted_at.day, late_file in ben.loaded) == (day, day == 9)


def test_a_late_helper_on_canvas(tmp_path):
    files = {"ben_1_91_hw.ipynb": notebook("import helper"), "ben_LATE_1_92_helper.py": ""}
    assert from_zip(tmp_path, files)[0]["ben"].late


@pytest.mark.parametrize("word", ["Tentative", "poging", "försök", "尝试"])
def test_blackboard_in_any_language(tmp_path, word):
    start = f"TP 1_ben_{word}_2027-03-02-08-00-00"
    files = {
        f"TP 1_ben_{word}_2027-03-01-08-00-00_hw.ipynb": OLD,
        f"{start}_hw.ipynb": NEW,
        f"{start}_a20b.csv": "",
        f"{start}.txt": "Nom : Ben Sample (ben)\n\tNom du fichier d'origine : a b.csv\n"
        f"\tNom du fichier : {start}_a20b.csv\n",
    }
    (ben,) = from_zip(tmp_path, files)[0].values()
    assert (ben.student, ben.name, ben.content) == ("ben", "Ben Sample", NEW)
    assert list(ben.loaded) == ["a b.csv"]


def test_names_before_a_time_are_not_blackboards_word(tmp_path):
    files = {f"hw_1_{name}_2027-03-01-08-00-00_a.ipynb": BEN for name in ("ada", "bob")}
    assert len(from_zip(tmp_path, files)[0]) == 2


@pytest.mark.parametrize("who", ["N0111111 - Sample One- ", "Sample One - N0111111 - "])
def test_brightspace_with_a_username(tmp_path, who):
    files = {f"123456-54321 - {who}12 March, 2027 230 PM - hw - 2027.ipynb": CY}
    roster = "Username,Name\nn0111111,Sample One\nn0222222,Sample One\n"
    found, warnings = from_zip(tmp_path, files, roster)
    one = found["Sample One"]
    assert (one.submitted_at, one.notebook_name) == (
        datetime(2027, 3, 12, 14, 30),
        "hw - 2027.ipynb",
    )
    assert (warnings, one.identity.roster_key) == ([], "login:n0111111")


@pytest.mark.parametrize(
    ("zone", "hour"), [("", 12), (" UTC", 12), (" CET", 11), (" EDT", 16), (" +03", 9), ("Z", 12)]
)
def test_time_zones(zone, hour):
    assert read_time(f"2027-03-01 12:00:00.000000{zone}") == datetime(2027, 3, 1, hour, tzinfo=UTC)


@pytest.mark.parametrize(
    ("stamp", "time", "named"),
    [("2027-03-01 12:00:00 IST", datetime(2027, 3, 1, 12), "IST"), ("Monday", None, "Monday")],
)
def test_a_timestamp_in_doubt_is_named(tmp_path, stamp, time, named):
    files = {"ben/ps/hw.ipynb": BEN, "ben/ps/timestamp.txt": stamp}
    found, warnings = gather(write_files(tmp_path / "submitted", files))
    assert found["ben"].submitted_at == time
    assert named in warnings[0]


@pytest.mark.parametrize(
    ("status", "days", "flagged"),
    [
        ("Submitted for grading - 4 days 2 hours late -  - ", 5, []),
        ("Submitted for grading - 1 day late - Graded", 2, []),
        ("Submitted for grading - 3 mins 2 secs late", 1, []),
        ("Submitted for grading - Extension granted until: 5 March 2027, 5:00 PM", 0, []),
        ("Zur Bewertung abgegeben - 4 Tage 2 Stunden zu spät", 5, []),
        ("Zur Bewertung abgegeben - 4 Tage 2 Stunden später", 5, []),
        ("Remis pour évaluation - En retard de 2 jours 1 heure", 3, []),
        ("Gönderildi - 4 gün 2 saat geç", 0, ["lateness"]),
        ("Draft (not submitted) - Assignment is overdue by: 2 days", 0, ["draft"]),
        ("Entwurf (nicht abgegeben)", 0, ["draft"]),
    ],
)
def test_moodles_status(tmp_path, status, days, flagged):
    roster = (
        "ID,Name,Status,Bewertung,Bestwertung,Geändert (Abgabe),Geändert (Bewertung)\n"
        f'Teilnehmer/in1,Ben Sample,"{status}",,"10,00",-,-\n'
    )
    found, _ = from_zip(tmp_path, {"Ben Sample_1_assignsubmission_file/hw.ipynb": BEN}, roster)
    (ben,) = found.values()
    assert (ben.days_late, ben.late, flags(ben)) == (days, days > 0, flagged)
