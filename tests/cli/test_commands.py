import json
import os
import subprocess
import sys

import pytest

from grader.cli.main import main
from grader.environments.installing import Installer, Unavailable
from tests.grading.course import CAREFUL, CARELESS, Course, gradebook, grader, sandbox_flags


@pytest.fixture
def course(tmp_path):
    course = Course(tmp_path).create()
    course.hand_in("bob", CARELESS)
    (course.submissions / "cyd.ipynb").write_bytes(b"%PDF-1.7")
    return course


@pytest.fixture
def call(monkeypatch, capsys):
    """The command in this process, which is quicker: its status, output and errors."""

    def call(*arguments):
        monkeypatch.setattr(sys, "argv", ["grader", *map(str, arguments)])
        monkeypatch.setattr("signal.signal", lambda *_: None)
        with pytest.raises(SystemExit) as ending:
            main()
        return ending.value.code, *capsys.readouterr()

    return call


def test_help_imports_nothing_heavy():
    script = (
        "import atexit, sys; atexit.register(lambda: print(*sys.modules, file=sys.stderr));"
        "from grader.cli.main import main; main()"
    )
    done = subprocess.run([sys.executable, "-c", script, "--help"], capture_output=True, text=True)
    for name in ("demo", "check", "grade", "list", "review", "export", "doctor"):
        assert f"\n  {name} " in done.stdout
    assert not {"numpy", "pydantic", "jinja2", "nbclient", "yaml"} & set(done.stderr.split())


def test_the_api_loads_no_data_library_before_it_can_start_a_fork_server():
    script = "import grader, sys; grader.check, grader.grade; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout
    assert "grader.grading.batch" in loaded.split()
    assert not {"numpy", "pandas", "nbclient"} & set(loaded.split())


def test_marking_loads_pandas_only_once_there_is_data():
    script = "import grader.grading.marking, grader.grading.par_ahead, sys; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout
    assert "grader.evidence.gathering" in loaded.split()
    assert "pandas" not in loaded.split()


def test_json_is_all_of_standard_output_in_any_locale(course):
    noisy = "# %%\nimport os\nprint('noise')\nos.write(1, b'noise')\nraise ValueError('“é”')"
    notebook = course.hand_in("ada", CAREFUL + noisy)
    plain = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    options = ["--format", "json", "--fail-under", 8]
    done = grader("check", notebook, "-a", course.rubric, *options, env=plain)
    result = json.loads(done.stdout)
    assert (done.returncode, result["student"], result["score"]) == (0, "ada", 8)
    assert "“é”" in result["errors"][0]["message"]


def test_a_score_below_the_bar_exits_with_1(course, call):
    notebook = course.submissions / "bob.ipynb"
    status, out, _ = call("check", notebook, "-a", course.rubric, "--fail-under", 7.5)
    assert status == 1
    assert "7 / 20" in out


@pytest.mark.parametrize(("options", "expected"), [([], 0), (["--fail-under", 0], 1)])
def test_an_unreadable_notebook_is_a_result_with_no_score(course, call, options, expected):
    notebook = course.submissions / "cyd.ipynb"
    status, out, _ = call("check", notebook, "-a", course.rubric, "--format", "markdown", *options)
    assert status == expected
    assert "PDF" in out


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("check absent.ipynb -a RUBRIC", "absent.ipynb"),
        ("check submissions/bob.ipynb -a nonesuch", "nonesuch"),
        ("check submissions/bob.ipynb -a submissions/cyd.ipynb", "cyd.ipynb"),
        ("check submissions/bob.ipynb -a RUBRIC --data absent.csv --format json", "absent.csv"),
        ("check submissions/bob.ipynb -a RUBRIC --python absent-python", "absent-python"),
        ("check submissions/bob.ipynb -a RUBRIC --cell-timeout 0", "cell timeout"),
        ("check submissions/bob.ipynb -a RUBRIC --cell-timeout nan", "cell timeout"),
        ("check submissions/bob.ipynb -a RUBRIC --memory -5", "memory"),
        ("grade absent -a RUBRIC -o out", "absent"),
        ("grade submissions -a RUBRIC -o out -j 0", "jobs"),
        ("grade submissions -a RUBRIC -o out --roster absent.csv", "absent.csv"),
        ("grade submissions -a RUBRIC -o course", "not an output folder"),
        ("grade submissions -a RUBRIC -o submissions/bob.ipynb/out", "Cannot write"),
    ],
)
def test_bad_input_gets_a_message_and_status_2(course, call, monkeypatch, line, named):
    monkeypatch.chdir(course.root)
    status, out, err = call(*(course.rubric if word == "RUBRIC" else word for word in line.split()))
    assert (status, out) == (2, "")
    assert named in err
    assert not course.out.exists()


def test_a_batch_ends_with_what_needs_doing(course, call):
    course.hand_in("ada", CAREFUL + "# %%\nimport catboost")
    arguments = [course.submissions, "-a", course.rubric, "-o", course.out, *sandbox_flags()]
    status, out, _ = call("grade", *arguments)
    assert status == 0
    assert "catboost" in out
    assert "cyd" in out.partition("a look")[2]
    assert out.splitlines()[-1] == f"Open {course.out / 'index.html'}"


def test_without_a_sandbox_grade_refuses_until_told_and_check_goes_on(course, call, monkeypatch):
    monkeypatch.setattr("grader.execution.executor.missing_sandbox", lambda: "It needs Linux.")
    arguments = ["grade", course.submissions, "-a", course.rubric, "-o", course.out]
    status, _, err = call(*arguments)
    assert (status, course.out.exists()) == (2, False)
    assert "--no-sandbox" in err
    assert call(*arguments, "--no-sandbox")[0] == 0
    assert course.scores()["bob"] == "7"
    assert call("check", course.submissions / "bob.ipynb", "-a", course.rubric)[0] == 0


def test_the_demo_shows_different_mistakes_on_practice_data(tmp_path, call, monkeypatch):
    monkeypatch.chdir(tmp_path)
    status, out, _ = call("demo")
    folder = tmp_path / "grader-demo"
    rows = gradebook(folder).values()
    assert (status, out.splitlines()[-1]) == (0, f"Open {folder / 'index.html'}")
    assert len({tuple(row.values())[1:] for row in rows}) == len(rows) >= 5
    assert all(0 < float(row["score"]) < 100 for row in rows)
    for path in folder.glob("students/*/result.json"):
        assert json.loads(path.read_bytes())["practice_data"]


def test_the_demo_asks_for_no_other_libraries(tmp_path, call, monkeypatch):
    asked = []

    def offline(_, libraries):
        asked.append(libraries)
        raise Unavailable("There is no network.")

    monkeypatch.delenv("GRADER_NO_INSTALLS")
    monkeypatch.setattr(Installer, "environment", offline)
    status, out, _ = call("demo", "-o", tmp_path / "marks")
    assert (status, asked) == (0, [])
    assert "sample-cell-that-fails: 87" in out


def test_list_shows_this_folders_assignments_and_the_built_in_ones(course, call, monkeypatch):
    monkeypatch.chdir(course.rubric.parent.parent)
    status, out, _ = call("list")
    assert status == 0
    assert {"tiny", "insurance", "hits", "cancer"} <= {row.split()[0] for row in out.splitlines()}


def test_doctor_names_every_protection(call):
    from grader.execution.protections import protections

    status, out, _ = call("doctor")
    assert status == 0
    assert all(protection.name in out for protection in protections())
