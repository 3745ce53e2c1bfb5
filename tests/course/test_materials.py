"""Handouts agree with rubrics, and the practice files with their generator."""

import io
import re

import pandas as pd
import pytest

from grader.assignment.catalog import find_assignment
from tests.course.marks import NAMES
from tools.make_practice_data import TABLES, practice_csv

CRITERION_ROW = re.compile(r"^\| `([\w-]+)` \| ([^|]+) \| ([\d.]+) \| (.+) \|$", re.MULTILINE)


@pytest.mark.parametrize("name", NAMES)
def test_handout_states_every_criterion_and_its_points(name):
    assignment = find_assignment(name)
    rubric, handout = assignment.rubric, assignment.handout.read_text(encoding="utf-8")
    rows = CRITERION_ROW.findall(handout)
    stated = [(key, title, float(points)) for key, title, points, _ in rows]
    assert stated == [(c.id, c.title, c.points) for c in rubric.criteria]
    assert handout.startswith(f"# {rubric.title}\n")
    assert rubric.max_score == 100
    assert "There are 100 points" in handout

    earns = {key: text for key, _, _, text in rows}
    by_id = {c.id: c for c in rubric.criteria}
    metrics, discussion = by_id["metrics"], by_id["discussion"]
    assert f"{metrics.points / len(metrics.metrics):g} points each" in earns["metrics"]
    assert earns["discussion"].startswith(f"{discussion.winner_points:g} points for naming")
    assert f"within {discussion.within:g} " in earns["discussion"]
    assert all(kind in earns["plots"] for kind in by_id["plots"].kinds)


@pytest.mark.parametrize("name", TABLES)
def test_handout_links_the_data_and_labels_the_practice_file(name):
    assignment = find_assignment(name)
    handout = assignment.handout.read_text(encoding="utf-8")
    assert f"({assignment.rubric.data.url})" in handout
    assert "`practice.csv` is **simulated**" in handout


@pytest.mark.parametrize("name", TABLES)
def test_practice_file_is_what_the_generator_makes(name):
    saved = pd.read_csv(find_assignment(name).folder / "practice.csv", encoding="utf-8")
    pd.testing.assert_frame_equal(saved, pd.read_csv(io.StringIO(practice_csv(name))))


@pytest.mark.parametrize("name", TABLES)
def test_practice_data_has_the_real_columns_and_none_of_the_rows(real_data, name):
    assignment = find_assignment(name)
    real = pd.read_csv(real_data / assignment.rubric.data.file, encoding="utf-8")
    practice = pd.read_csv(assignment.folder / "practice.csv", encoding="utf-8")
    assert list(practice.dtypes.items()) == list(real.dtypes.items())
    assert practice.merge(real).empty
