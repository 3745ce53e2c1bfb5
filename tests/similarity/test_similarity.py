from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.intake.notebook import Cell
from grader.similarity import find_similar, similar_flags
from tests.reports.samples import cells
from tests.similarity.solutions import HONEST, IN_A_LOOP, ONE_BY_ONE, WITH_A_FUNCTION, disguised


def pairs_in(texts, starter="", reference=""):
    code = {student: cells(text) for student, text in texts.items()}
    return find_similar(code, cells(starter), cells(reference) or None)


def names(pairs):
    return {(pair.first, pair.second) for pair in pairs}


def own_work(number):
    return "\n".join(f"table.step_{number}_{line}(size={line})" for line in range(30))


def others(count):
    return {f"other{number}": own_work(number) for number in range(count)}


@pytest.mark.parametrize("students", [*combinations(HONEST, 2), tuple(HONEST)])
def test_ordinary_solutions_in_a_tiny_class_are_not_flagged(students):
    assert pairs_in({student: HONEST[student] for student in students}) == []


@pytest.mark.parametrize("student", HONEST)
def test_a_disguised_copy_is_flagged_and_nobody_else(student):
    pairs = pairs_in(HONEST | {"zed": disguised(HONEST[student])})
    assert [(pair.first, pair.second, pair.share) for pair in pairs] == [(student, "zed", 1)]


def test_a_copy_among_other_work_is_shown_as_each_side_wrote_it():
    padded = f"{own_work(1)}\n# %%\n{disguised(ONE_BY_ONE)}\n# %%\n{own_work(2)}"
    (pair,) = pairs_in({"ada": ONE_BY_ONE, "zed": padded})
    passage = pair.passages[0]
    assert (passage.first_cell, passage.second_cell) == (1, 2)
    assert passage.first_code.startswith('df = pd.read_csv("insurance.csv")\ndf.head()')
    assert passage.second_code.startswith("mine_0=pd.read_csv('insurance.csv')\nmine_0.head()")


def test_a_pair_shows_all_that_it_shares_with_the_classs_code_set_apart():
    lecture = own_work(1)
    texts = {f"other{n}": f"{lecture}\n# %%\n{own_work(n)}" for n in range(2, 8)}
    texts |= dict.fromkeys(("ada", "zed"), f"{lecture}\n# %%\n{ONE_BY_ONE}")
    (pair,) = [each for each in pairs_in(texts) if each.first == "ada"]
    assert {each.common for each in pair.passages if each.first_cell == 1} == {True}
    shown = "\n".join(each.second_code for each in pair.passages)
    lines = [line.strip() for line in ONE_BY_ONE.splitlines() if "=" in line or "(" in line]
    assert len(lines) > 25 and [line for line in lines if line not in shown] == []


def test_the_starter_is_not_shared_work():
    texts = {"ada": ONE_BY_ONE, "bob": ONE_BY_ONE, "cyd": ONE_BY_ONE + own_work(1)}
    assert len(pairs_in(texts)) == 3
    assert pairs_in(texts, starter=ONE_BY_ONE, reference=ONE_BY_ONE + own_work(2)) == []


def test_what_much_of_the_class_has_is_not_shared_work():
    lecture = {f"s{number}": ONE_BY_ONE + own_work(100 + number) for number in range(12)}
    assert pairs_in(lecture | others(18)) == []
    assert names(pairs_in(lecture | {"zed": lecture["s3"]})) == {("s3", "zed")}


def test_everyone_in_a_ring_is_flagged_without_every_pair_being_listed():
    ring = {f"ring{number}": IN_A_LOOP for number in range(20)}
    pairs = pairs_in(ring | others(100))
    assert set(similar_flags(pairs)) == set(ring)
    assert len(pairs) <= 100


def test_copies_of_the_reference_count_even_when_the_whole_class_has_one():
    leaked = {f"s{number}": disguised(WITH_A_FUNCTION) for number in range(8)}
    pairs = pairs_in(leaked | {"ada": ONE_BY_ONE}, reference=WITH_A_FUNCTION)
    assert names(pairs) == {(student, None) for student in leaked}
    (flag,) = similar_flags(pairs)["s0"]
    assert (flag.kind, flag.message) == (
        "similar",
        "Shares code with the reference solution (100%).",
    )


def test_empty_and_very_short_notebooks_are_not_flagged():
    short = 'df = pd.read_csv("insurance.csv")\ndf.head()\ndf.describe()\ndf.isnull().sum()'
    assert pairs_in({"a": "", "b": "", "c": short, "d": short}) == []


PIECES = st.sampled_from(['"""', "'", '"', "(", ")", "\\", "\n", "\r", "#", "f", "def ", "é"])


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(PIECES | st.text(max_size=3), max_size=12).map("".join))
def test_a_cell_that_is_not_python_hides_no_copy(text):
    broken = Cell(number=99, kind="code", source=text)
    code = {"ada": cells(ONE_BY_ONE), "zed": [broken, *cells(disguised(ONE_BY_ONE))]}
    assert names(find_similar(code, [], None)) == {("ada", "zed")}
