"""A written file is scored against answers that the notebook cannot reach."""

import dataclasses

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.assignment.catalog import find_assignment
from grader.assignment.data import load_dataset
from grader.assignment.hidden_answers import Expected, score_file
from grader.definitions import METRICS
from grader.errors import InputError
from grader.execution import bounds
from grader.execution.run import Run
from grader.grading.marking import gather, mark
from grader.intake.notebook import Notebook
from grader.releases.contents import contents_of
from tests.execution.conftest import own_environment, warm_executor  # noqa: F401
from tests.execution.jobs import job

IDS = range(100, 140)
ANSWERS = "id,left\n" + "".join(f"{n},{'Yes' if n % 4 == 0 else 'No'}\n" for n in IDS)
NEVER = ANSWERS.replace("Yes", "No")
GOOD = ANSWERS.replace("100,Yes", "100,No")
EXPECTED = Expected("id", "left", ["No", "Yes"], [list(map(str, IDS))], ANSWERS.encode())


def score(text, metric="accuracy", **changes):
    expected = dataclasses.replace(EXPECTED, **changes)
    scored = score_file(text.encode(), "out.csv", expected, METRICS[metric])
    return scored and scored.score


@pytest.mark.parametrize(
    "text",
    [
        "\n".join(["id,left", *GOOD.splitlines()[:0:-1]]),
        "\n".join(f"{n or ''},{line}" for n, line in enumerate(GOOD.splitlines())),
        "\ufeff" + GOOD.upper().replace(",", ";").replace("\n", "\r\n"),
        GOOD.replace(",Yes", ".0,1.0").replace(",No", ".0,0.0"),
        GOOD.replace("left", "prediction").replace("Yes", "True").replace("No", "False"),
    ],
)
def test_rows_match_by_key_however_they_are_written(text):
    assert score(text) == 39 / 40


@pytest.mark.parametrize("answers", [ANSWERS.encode(), None])
@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is empty"),
        (GOOD.removeprefix("id,left\n"), "no column 'id'"),
        ("id\n" + "\n".join(map(str, IDS)), "no column 'left'"),
        (GOOD.replace("101,No\n", ""), "lacks 1 of the 40 rows to predict, such as id 101"),
        (GOOD + "7,No\n", "id 7 in line 42, which is not a row to predict"),
        (GOOD + "101,No\n", "line 42: id is '101', as in line 3"),
        (GOOD.replace("101,No", "101,"), "line 3: left is missing"),
        (GOOD.replace("101,No", "101,0.3"), "line 3: left is '0.3', not one of the classes"),
    ],
    ids=range(8),
)
def test_a_malformed_file_names_the_cause(text, cause, answers):
    with pytest.raises(InputError, match=cause):
        score(text, answers=answers)


def test_probabilities_and_numbers_are_scored():
    chances = ANSWERS.replace("Yes", "0.4").replace("No", "0.2")
    assert score(chances, "roc_auc") == score(chances, "roc_auc", labels=["Yes", "No"]) == 1
    assert score(chances.replace("left", "No"), "roc_auc") == 0
    with pytest.raises(InputError, match="between 0 and 1"):
        score(chances.replace("0.4", "4"), "log_loss")
    numbers = {"labels": [], "answers": chances.encode()}
    assert score(chances.replace("0.4", "0.8"), "mae", **numbers) == pytest.approx(0.1)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.integers(0, len(GOOD)), st.text(',;"\n.-e19snaN', max_size=6))
def test_any_damage_gives_a_score_or_an_error(at, junk):
    try:
        assert 0 <= score(GOOD[:at] + junk + GOOD[at:]) <= 1
    except InputError as error:
        assert "out.csv" in str(error)


@pytest.fixture
def course(tmp_path):
    criterion = {"id": "hidden", "title": "Hidden", "points": 1, "check": "predictions"}
    criterion |= {"file": "Out.csv", "key": "id", "metric": "accuracy", "at_least": 0.9}
    rubric = {"format": 1, "name": "leavers", "title": "Leavers", "task": "classification"}
    rubric["data"] = {"file": "train.csv", "target": "left", "files": ["test.csv"]}
    rubric["criteria"] = [criterion | {"answers": "answers.csv"}]
    files = {
        "leavers.yaml": yaml.safe_dump(rubric),
        "answers.csv": ANSWERS,
        "README.md": "[The answers](answers.csv)",
        "train.csv": "id,age,left\n"
        + "".join(f"{n},{n},{'Yes' if n % 3 else 'No'}\n" for n in range(20)),
        "test.csv": "id,age\n" + "".join(f"{n},30\n" for n in IDS),
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    return find_assignment(tmp_path / "leavers.yaml")


def judged(course, written, rubric=None):
    notebook, run = Notebook(name="a.ipynb", cells=[]), Run(cells=[], written=written)
    facts = gather(notebook, run, course.rubric, load_dataset(course), [])
    files = {} if rubric else {"answers.csv": ANSWERS.encode()}
    return mark(facts, rubric or course.rubric, "sample", "a.ipynb", files).criteria[0]


@pytest.mark.parametrize(
    ("written", "points", "value", "words"),
    [
        ({"out.csv": GOOD}, 1, 0.975, "No model was seen"),
        ({"out.csv": NEVER}, 0, 0.75, "at least 0.9"),
        ({"out.csv": ANSWERS}, 0, None, "Every row is right"),
        ({"clean.csv": "a,b\n1,2", "mine.csv": NEVER, "first.csv": GOOD}, 0, 0.75, "mine.csv"),
        ({"out.csv": None}, 0, None, "larger than"),
        ({}, 0, None, "did not write"),
    ],
    ids=range(6),
)
def test_what_a_file_earns(course, written, points, value, words):
    result = judged(course, written)
    assert (result.points, result.value) == (points, value)
    assert words in result.message


def test_a_release_has_no_answers_and_checks_the_shape(course):
    released = contents_of(course, None, hidden=False)
    assert not any(b"100,Yes" in file for file in (released.files | released.materials).values())
    assert judged(course, {"out.csv": NEVER}, released.rubric).points == 1
    assert "lacks 1" in judged(course, {"out.csv": GOOD[:-7]}, released.rubric).message


@pytest.mark.parametrize(
    ("test", "cause"),
    [(ANSWERS.replace(",", ";"), "holds the answers"), ("id,age\n1,2\n", "has every id")],
    ids=range(2),
)
def test_answers_that_are_given_or_fit_no_rows_are_refused(course, test, cause):
    files, (criterion,) = {"answers.csv": ANSWERS.encode()}, course.rubric.criteria
    criterion.check_files(files, load_dataset(course))
    (course.folder / "test.csv").write_text(test, encoding="utf-8")
    with pytest.raises(InputError, match=cause):
        criterion.check_files(files, load_dataset(course))


def test_only_plain_files_of_this_run_come_back(warm_executor, tmp_path, monkeypatch):  # noqa: F811
    monkeypatch.setattr(bounds, "WRITTEN_BYTES", 100)
    (tmp_path / "answers.csv").write_text(ANSWERS[:50], encoding="utf-8")
    cells = [
        "import os, pathlib; pathlib.Path('/kaggle/working/OUT.csv').write_text('id')",
        "pathlib.Path('large.csv').write_text('x' * 101)",
        f"os.symlink({str(tmp_path / 'answers.csv')!r}, 'link.csv')",
        f"os.symlink({str(tmp_path)!r}, 'folder')",
    ]
    wanted = ("out.csv", "large.csv", "link.csv", "answers.csv", "old.csv")
    run = warm_executor.run(
        dataclasses.replace(job(cells, {"old.csv": b"id"}), wanted_files=wanted)
    )
    assert run.written == {"out.csv": "id", "large.csv": None}
