"""The handout states the rubric, and the reference tells the truth."""

import re

from grader.intake.collect import single
from tests.course.marks import assert_flawless
from tests.course.test_materials import CRITERION_ROW
from tests.course.test_references import printed, saved_cells


def numbers(text):
    return set(re.findall(r"\d+\.\d+|\d{2,}", text))


def test_handout_states_every_criterion_and_its_points(clusters):
    assignment = clusters.assignment
    rows = CRITERION_ROW.findall(assignment.handout.read_text(encoding="utf-8"))
    stated = [(key, title, float(points)) for key, title, points, _ in rows]
    assert stated == [(c.id, c.title, c.points) for c in assignment.rubric.criteria]


def test_reference_is_flawless_and_its_figures_are_in_its_outputs(clusters):
    examined = clusters.examine(single(clusters.assignment.reference))
    assert_flawless(examined.result)
    cells = saved_cells("clusters")
    prose = numbers("\n".join(cell.source for cell in cells if cell.cell_type == "markdown"))
    fresh = [output for cell in examined.cells for output in cell.outputs]
    saved = [output for cell in cells for output in cell.get("outputs", [])]
    assert len(prose) > 5
    for outputs in (fresh, saved):
        assert prose <= numbers(printed(outputs))
        assert not [output for output in outputs if output.get("name") == "stderr"]


def test_starter_earns_nothing(clusters):
    assert clusters.check(clusters.assignment.starter).score == 0
