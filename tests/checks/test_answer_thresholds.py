"""Each threshold of the `answer` check, from both sides, on made-up outputs."""

import pytest

from grader.checks.answers.lines import Outputs
from grader.checks.answers.questions import Question
from grader.checks.answers.search import Search
from grader.evidence.facts import Facts, RunCell

OWN, NONE, OTHER = "# Q1\nf(df)", "f(df)", "# Q2\nf(df)"


def verdict(value, *cells):
    """What the search makes of cells, each a source and an output."""
    ran = [
        RunCell(number=number, kind="code", source=source, code=source, output=output)
        for number, (source, output) in enumerate(cells, 1)
    ]
    outputs = Outputs(Facts(cells=ran, data={"rows": 100}))
    found = Search(outputs, Question("q1", "The tallest tree")).find(value)
    return found and ("sure" if found.sure else "review")


def table(value, rows):
    return "\n".join([f"ash   {value}", *(f"elm   {5000 + row}" for row in range(1, rows))])


@pytest.mark.parametrize(("value", "expected"), [(99, "review"), (100, "sure")])
def test_a_value_under_no_heading_needs_three_digits(value, expected):
    assert verdict(value, (NONE, str(value))) == expected


@pytest.mark.parametrize(("value", "expected"), [(500, "review"), (501, "sure")])
def test_a_value_that_chance_would_not_give_counts_under_another_question(value, expected):
    assert verdict(value, (OTHER, str(value))) == expected


@pytest.mark.parametrize(("near", "expected"), [(659, "review"), (661, "sure")])
def test_a_value_within_a_tenth_of_the_answer_makes_chance_likelier(near, expected):
    assert verdict(600, (OTHER, "600"), (OTHER, str(near))) == expected


@pytest.mark.parametrize(("output", "expected"), [("(7, 50, 60)", "sure"), ("7 5 6 8", "review")])
def test_each_of_three_numbers_in_a_line_is_meant(output, expected):
    assert verdict(7, (OWN, output)) == expected


@pytest.mark.parametrize(
    ("value", "rows", "expected"),
    [
        (9, 2, "review"),
        (10, 2, "sure"),
        (39, 4, "review"),
        (40, 4, "sure"),
        (40, 24, "sure"),
        (40, 25, "review"),
    ],
)
def test_a_longer_table_needs_a_rarer_value(value, rows, expected):
    assert verdict(value, (OWN, table(value, rows))) == expected


@pytest.mark.parametrize(("values", "expected"), [([27, 37], "review"), ([25, 40], "sure")])
def test_values_shown_one_at_a_time_are_rare_together(values, expected):
    assert verdict(values, *((NONE, str(value)) for value in values)) == expected


@pytest.mark.parametrize(("shown", "expected"), [("1.000000909", "sure"), ("1.000001109", None)])
def test_another_machine_may_differ_in_the_seventh_digit(shown, expected):
    assert verdict(1.000000009, (OWN, shown)) == expected


@pytest.mark.parametrize(
    ("value", "shown", "expected"),
    [(0.24, "0.2", None), (0.34, "0.3", "review"), (0.94, "0.9", "review"), (1.04, "1.0", "sure")],
)
def test_how_far_an_answer_may_be_rounded(value, shown, expected):
    assert verdict(value, (OWN, shown)) == expected


@pytest.mark.parametrize(
    ("value", "shown", "expected"),
    [(0.09, "9", None), (0.11, "11", "sure"), (9.87, "0.0987", None), (10.87, "0.1087", "sure")],
)
def test_a_share_and_its_percentage_are_one_if_rare_enough(value, shown, expected):
    assert verdict(value, (OWN, shown)) == expected


@pytest.mark.parametrize(("options", "expected"), [("5, 170", None), ("5, 9, 170", "sure")])
def test_a_choice_among_three_typed_values_is_a_result(options, expected):
    assert verdict(170, (f"# Q1\nprint(max([{options}]))", "170")) == expected
