"""The worked solutions earn 100 and tell the truth; the starters earn nothing."""

import re

import nbformat
import pytest

from tests.course.marks import NAMES, ROOT, assert_flawless

NUMBER = re.compile(r"\d[\d,]*\.\d+|\d[\d,]{2,}\d|\d{3}")


def saved_cells(name):
    return nbformat.read(ROOT / "reference" / f"{name}.ipynb", as_version=4).cells


def figures(text):
    """Decimals, and whole numbers of three digits or more."""
    return {number.replace(",", "") for number in NUMBER.findall(text)}


def printed(outputs):
    return "\n".join(o.get("text") or o.get("data", {}).get("text/plain", "") for o in outputs)


@pytest.mark.parametrize("name", NAMES)
def test_reference_earns_full_marks_on_the_real_data(reference_run, name):
    assert_flawless(reference_run(name, "real").result)


@pytest.mark.parametrize("name", ["insurance", "hits"])
def test_reference_works_on_the_practice_data(reference_run, name):
    """Its prose is about the real data, so only its verdict may be off."""
    result = reference_run(name, "practice").result
    assert result.errors == []
    assert {c.id for c in result.criteria if c.status != "passed"} <= {"discussion"}
    assert result.score >= 95


@pytest.mark.parametrize("name", NAMES)
def test_reference_names_its_true_winner(reference_run, name):
    observed = reference_run(name, "real").result.observed
    metric = "r2" if name == "insurance" else "accuracy"
    best = max(observed.models, key=lambda model: model.scores.get(metric, 0))
    assert observed.named_winner == best.family


@pytest.mark.parametrize(
    ("estimator", "lecture"),
    [("LogisticRegression", 0.80), ("DecisionTreeClassifier", 0.79), ("SVC", 0.82)],
)
def test_hits_reference_reproduces_the_lecture(reference_run, estimator, lecture):
    models = reference_run("hits", "real").result.observed.models
    (model,) = (m for m in models if m.estimator == estimator and m.test_rows == 1920)
    assert model.scores["accuracy"] == pytest.approx(lecture, abs=0.015)


@pytest.mark.parametrize("name", NAMES)
def test_reference_runs_without_warnings(reference_run, name):
    outputs = [output for cell in reference_run(name, "real").cells for output in cell.outputs]
    assert outputs
    assert [output for output in outputs if output.get("name") == "stderr"] == []


@pytest.mark.parametrize("name", NAMES)
def test_figures_in_the_prose_are_in_the_saved_and_the_fresh_outputs(reference_run, name):
    cells = saved_cells(name)
    prose = "\n".join(cell.source for cell in cells[1:] if cell.cell_type == "markdown")
    saved = printed(output for cell in cells for output in cell.get("outputs", []))
    fresh = printed(output for cell in reference_run(name, "real").cells for output in cell.outputs)
    assert len(figures(prose)) > 5
    assert figures(prose) - figures(saved) == set()
    assert figures(prose) - figures(fresh) == set()


@pytest.mark.parametrize("name", NAMES)
def test_reference_is_saved_from_one_clean_run(name):
    code = [cell for cell in saved_cells(name) if cell.cell_type == "code"]
    assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1))
    kinds = {output.get("name", output.output_type) for cell in code for output in cell.outputs}
    assert kinds == {"stdout", "display_data", "execute_result"}


@pytest.mark.parametrize(
    ("name", "data"),
    [*((name, "real") for name in NAMES), ("insurance", "practice"), ("hits", "practice")],
)
def test_untouched_starter_earns_nothing(checker, name, data):
    result = checker(name, data).check(ROOT / "assignments" / name / "starter.ipynb")
    assert (result.status, result.score) == ("graded", 0)
