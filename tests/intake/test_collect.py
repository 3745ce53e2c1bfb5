import os
import stat
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import PureWindowsPath

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.assignment.catalog import find_assignment
from grader.enrolment.collection import collect
from grader.errors import InputError
from grader.intake import limits
from grader.intake.collect import single
from grader.intake.names import fold, unique_ids
from grader.intake.reading import Unreadable
from tests.intake.handins import code, flags, gather, notebook, write_files, zipped

posix = pytest.mark.skipif(os.name != "posix", reason="needs links and named pipes")

ASSIGNMENT = find_assignment("insurance")
WORK = notebook("work", "y = df.charges", "fit()", "score()")
CLASS = {
    "ada.ipynb": notebook("ada"),
    "helper.py": "nobody's",
    "hw [1] (a+b)/hw1 (1).ipynb": notebook("bob"),
    "hw [1] (a+b)/helper.py": "bob's",
    "hw [1] (a+b)/data/more.zip": zipped({"more.csv": "a"}),
    "hw [1] (a+b)/.git/config": "",
    "hw [1] (a+b)/.ipynb_checkpoints/hw1-checkpoint.ipynb": WORK,
    "hw [1] (a+b)/env/pyvenv.cfg": "",
    "hw [1] (a+b)/env/share/example.ipynb": WORK,
    "__MACOSX/._ada.ipynb": "",
    "cy.zip": zipped({"work/inner.zip": zipped({"HW.IPYNB": notebook("cy"), "u.py": "cy's"})}),
    "di/report.pdf": "%PDF",
    "ed.zip": "not a zip",
    "flo.ipynb.txt": notebook("flo"),
}


@pytest.mark.parametrize("packing", ["folder", "zip", "zipped folder", "zip in a zip"])
def test_every_packing_gives_the_same_class(tmp_path, packing):
    source = tmp_path / "handed.zip"
    if packing == "folder":
        source = write_files(tmp_path, CLASS)
    elif packing == "zip in a zip":
        source.write_bytes(zipped({"week 3.zip": zipped(CLASS)}))
    else:
        top = "week 3/" if packing == "zipped folder" else ""
        source.write_bytes(zipped({top + name: content for name, content in CLASS.items()}))
    found, warnings = gather(source)
    ready = {key: (code(each), set(each.loaded)) for key, each in found.items() if not each.problem}
    assert ready == {
        "ada": ("ada", set()),
        "hw [1] (a+b)": ("bob", {"helper.py", "data/more.zip"}),
        "cy": ("cy", {"u.py"}),
        "flo": ("flo", set()),
    }
    assert (found["di"].status, found["ed"].status, len(found)) == ("missing", "unreadable", 6)
    assert "report.pdf" in found["di"].problem
    assert not any(each.flags for each in found.values())
    assert ["helper.py" in warning for warning in warnings] == [True]


def test_a_lone_folder_is_one_student(tmp_path):
    write_files(tmp_path, {"ada/hw.ipynb": WORK, "ada/Untitled.ipynb": notebook()})
    assert list(gather(tmp_path)[0]) == ["ada"]


def test_a_module_above_the_notebook_is_flagged(tmp_path):
    files = {"ada/notebooks/hw.ipynb": notebook("sys.path.append('../src')"), "ada/src/u.py": ""}
    ((_, message),) = gather(write_files(tmp_path, files))[0]["ada"].flags
    assert "src/u.py" in message


LECTURE = notebook(*(f"step({n})" for n in range(50)))


@pytest.mark.parametrize(
    ("other", "content", "flagged"),
    [
        ("Untitled.ipynb", notebook(), False),
        ("Untitled.ipynb", notebook("df.charges"), False),
        ("Untitled.ipynb", b"", False),
        ("starter.ipynb", ASSIGNMENT.starter.read_bytes(), False),
        ("hw2 copy.ipynb", WORK, False),
        ("lecture.ipynb", LECTURE, True),
        ("hw3.ipynb", notebook("other", "y = df.charges", "fit()", "score()"), True),
        ("final.ipynb", WORK[:30], True),
    ],
    ids=range(8),
)
def test_the_real_notebook_is_chosen(tmp_path, other, content, flagged):
    ada = gather(write_files(tmp_path, {"ada/hw1.ipynb": WORK, f"ada/{other}": content}))[0]["ada"]
    assert ada.notebook_name == "hw1.ipynb"
    assert flags(ada) == ["several-notebooks"] * flagged


@pytest.mark.parametrize(("name", "content"), [("Untitled.ipynb", WORK), ("hw.ipynb", WORK[:30])])
def test_an_untouched_starter_never_stands_in_for_the_work(tmp_path, name, content):
    starter = ASSIGNMENT.starter.read_bytes()
    write_files(tmp_path, {"ada/insurance.ipynb": starter, f"ada/{name}": content})
    assert gather(tmp_path)[0]["ada"].notebook_name == name


@posix
def test_links_never_lead_outside(tmp_path):
    write_files(tmp_path, {"private/key.ipynb": WORK, "in/ada/hw.ipynb": WORK, "in/ada/a.txt": "a"})
    source = tmp_path / "in"
    (source / "ada/folder").symlink_to(tmp_path / "private")
    (source / "ada/key.txt").symlink_to(tmp_path / "private/key.ipynb")
    (source / "ada/own.txt").symlink_to("a.txt")
    os.mkfifo(source / "ada/pipe")
    (source / "bob").mkdir()
    (source / "bob/hw.ipynb").symlink_to("../ada/hw.ipynb")
    (source / "cy.ipynb").symlink_to(tmp_path / "private/key.ipynb")
    (source / "di").symlink_to(tmp_path / "private")
    found, _ = gather(source)
    assert found["ada"].loaded == {"a.txt": b"a", "own.txt": b"a"}
    assert flags(found["ada"]) == ["files-left-out"]
    for student in ("bob", "cy", "di"):
        assert found[student].status == "unreadable"
        assert "is a link" in found[student].problem


def test_paths_in_a_zip_never_lead_outside(tmp_path):
    link = zipfile.ZipInfo("ada/link")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    files = {
        "ada/hw.ipynb": WORK,
        "bob\\hw.ipynb": WORK,
        "ada/../bob/helper.py": "planted",
        "ada/..\\..\\up.py": "",
        "../cy.ipynb": WORK,
        link: "../bob/hw.ipynb",
    }
    found, _ = gather(write_files(tmp_path, {"a.zip": zipped(files)}) / "a.zip")
    assert (found["ada"].loaded, found["bob"].loaded) == ({}, {})
    assert flags(found["ada"]) == ["files-left-out"]
    assert "leads out of its zip" in found["cy"].problem


def nested(depth):
    return zipped({"a.zip": nested(depth - 1)} if depth > 1 else {"hw.ipynb": WORK})


@pytest.mark.parametrize(
    ("limit", "value", "content"),
    [
        ("SUBMISSION_BYTES", limits.MB, zipped({"hw.ipynb": WORK, "a": bytes(2 * limits.MB)})),
        ("SUBMISSION_FILES", 20, zipped({f"{n}.ipynb": WORK for n in range(30)})),
        ("NOTEBOOKS", 20, zipped({f"{n}.ipynb": WORK for n in range(30)})),
        ("ARCHIVES", 20, zipped({f"{n}.zip": nested(1) for n in range(30)})),
        ("ARCHIVE_INDEX_BYTES", 1000, zipped({f"{n}.txt": "" for n in range(30)})),
        ("ARCHIVE_DEPTH", 3, nested(4)),
        ("FOLDER_DEPTH", 30, zipped({"a/" * 40 + "hw.ipynb": WORK})),
    ],
    ids=range(7),
)
def test_a_limit_refuses_that_submission_alone(tmp_path, monkeypatch, limit, value, content):
    monkeypatch.setattr(limits, limit, value)
    found, _ = gather(write_files(tmp_path, {"ada.zip": nested(3), "bob.zip": content}))
    assert (found["ada"].status, found["bob"].status) == ("ready", "unreadable")
    assert "limit" in found["bob"].problem


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.integers(0, len(nested(2)) - 1), st.binary(min_size=1, max_size=4))
def test_a_damaged_zip_costs_that_student_alone(tmp_path_factory, at, junk):
    whole = zipped({"a.zip": zipped({"hw.ipynb": WORK})}, zipfile.ZIP_STORED)
    files = {"ada.ipynb": WORK, "bob.zip": whole[:at] + junk + whole[at + len(junk) :]}
    source = write_files(tmp_path_factory.getbasetemp() / "damaged", files)
    with collect(source, ASSIGNMENT) as found:
        ada, bob = found.submissions
        assert ada.load()[0] == WORK
        try:
            assert bob.load()[0] == WORK
        except Unreadable as error:
            assert str(error)


def test_a_zip_is_read_from_many_threads(tmp_path):
    files = {f"s{n:03}.ipynb": notebook(str(n) * 5000) for n in range(100)}
    source = write_files(tmp_path, {"a.zip": zipped(files)}) / "a.zip"
    with collect(source, ASSIGNMENT) as found, ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda each: each.load()[0], found.submissions)) == [*files.values()]


def test_similar_names_get_their_own_lasting_ids(tmp_path):
    names = [
        "José.ipynb",
        "jose.ipynb",
        "JOSE/hw.ipynb",
        "Jose\u0301.ipynb",
        "con.ipynb",
        "=1.ipynb",
    ]
    ids = []
    for present in (names[1:3], names):
        source = write_files(tmp_path, {"a.zip": zipped({n: notebook(n) for n in present})})
        ids.append({code(each): key for key, each in gather(source / "a.zip")[0].items()})
    assert len({fold(student) for student in ids[1].values()}) == len(names)
    assert ids[0].items() <= ids[1].items()
    assert (ids[1]["con.ipynb"], ids[1]["=1.ipynb"]) == ("_con", "_1")


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.text("aAé. /=\n:ß") | st.text(), st.text("12a", max_size=2))))
def test_ids_are_unique_and_safe(people):
    ids = unique_ids(people)
    assert len(set(map(fold, ids))) == len(people)
    for student in ids:
        assert PureWindowsPath(student).name == student == student.strip(". ")
        assert student.isprintable() and student[0] not in "=+-@" and len(student.encode()) < 200


def test_the_output_folder_is_no_student(tmp_path):
    write_files(tmp_path, {"ada.ipynb": WORK, "out/index.html": "", "data/a.csv": ""})
    assert list(gather(tmp_path, exclude=[tmp_path / "out"])[0]) == ["ada"]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("none", "no folder or zip"),
        ("empty", "no notebooks"),
        ("a.zip", "damaged"),
        ("a.txt", "nor"),
    ],
)
def test_a_source_that_cannot_be_used(tmp_path, name, message):
    write_files(tmp_path, {"empty/a.txt": "", "a.zip": nested(1)[:40], "a.txt": ""})
    with pytest.raises(InputError, match=message):
        gather(tmp_path / name)


def test_check_takes_only_what_the_notebook_names(tmp_path):
    sources = [
        "import os, helper as h\nfrom tools.plots import draw",
        "pd.read_csv('./my data.csv'); open(r'data\\b.csv'); open('../secret.txt'); open('.env')",
        "%run setup.ipynb",
    ]
    wanted = {
        "helper.py": "import deeper",
        "deeper.py": "open('c.txt')",
        "c.txt": "",
        "tools/plots.py": "",
        "my data.csv": "",
        "data/b.csv": "",
        "setup.ipynb": notebook("1"),
    }
    others = {"bob.ipynb": WORK, "taxes.csv": "", ".env": "", "../secret.txt": "", "data/x": ""}
    write_files(tmp_path / "home", {"ada.ipynb": notebook(*sources)} | wanted | others)
    submission = single(tmp_path / "home/ada.ipynb")
    assert (submission.student, set(submission.load()[1])) == ("ada", set(wanted))
    with pytest.raises(InputError, match="no file"):
        single(tmp_path / "none.ipynb")


@posix
def test_check_follows_no_link_out_of_the_folder(tmp_path):
    write_files(tmp_path, {"home/ada.ipynb": notebook("open('a'); open('up/key')"), "key": ""})
    (tmp_path / "home/a").symlink_to("../key")
    (tmp_path / "home/up").symlink_to("..")
    assert single(tmp_path / "home/ada.ipynb").load()[1] == {}
