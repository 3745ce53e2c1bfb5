"""The `answer` check, on small notebooks that really run."""

import json
import random

import nbformat
import pytest
import yaml

from grader import Checker, InputError
from grader.assignment.catalog import find_assignment
from grader.assignment.loading import parse_rubric
from grader.authoring.questions import wording
from grader.checks.answers.drafting import solved_questions
from grader.checks.judging import judge_all
from grader.evidence.facts import Facts, RunCell
from grader.intake.collect import single
from grader.releases.contents import contents_of

ROWS = [
    ("ash", "north", 12.25, 3),
    ("elm", "south", 31.759123, 2),
    ("ash", "north", 8.5, ""),
    ("oak", "north", 17.0, 5),
    ("ash", "south", 22.125, 7),
    ("oak", "north", 9.75, 7),
    ("ash", "south", 14.5, 1),
]
QUESTIONS = {
    "q1": ("How many sites are there?", 2),
    "q2": ("The tallest tree's height", 31.759123),
    "q3": ("The share of trees in the north", 0.571429),
    "q4": ("The commonest kind", "ash"),
    "q5": ("Kinds, from most to least common", ["ash", "oak", "elm"]),
    "q6": ("Mean height by site", {"north": 11.875, "south": 22.7947}),
    "q7": ("Which column has missing values?", "nests"),
    "q8": ("Median nests after filling gaps", 5),
}
LOAD = "import pandas as pd, numpy as np\ndf = pd.read_csv('trees.csv')"


def rubric_text(questions=QUESTIONS):
    criteria = [
        {"id": id, "title": title, "points": 1, "check": "answer", "value": value}
        for id, (title, value) in questions.items()
    ]
    document = {"format": 1, "name": "trees", "title": "Trees", "data": {"file": "trees.csv"}}
    return yaml.safe_dump(document | {"criteria": criteria})


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trees")
    lines = ["kind,site,height,nests", *(",".join(map(str, row)) for row in ROWS * 3)]
    (folder / "trees.csv").write_text("\n".join(lines))
    (folder / "trees.yaml").write_text(rubric_text())
    return folder


@pytest.fixture(scope="module")
def examine(course, tmp_path_factory):
    path = tmp_path_factory.mktemp("work") / "work.ipynb"
    new = {True: nbformat.v4.new_markdown_cell, False: nbformat.v4.new_code_cell}
    with Checker(course / "trees.yaml") as checker:

        def examine(*cells):
            cells = [new[cell.startswith("## ")](cell) for cell in (LOAD, *cells)]
            nbformat.write(nbformat.v4.new_notebook(cells=cells), path)
            examined = checker.examine(single(path))
            assert not examined.result.errors
            return examined

        yield examine


def statuses(examined):
    return {criterion.id: criterion.status for criterion in examined.result.criteria}


def under_headings(*codes):
    return [cell for n, code in enumerate(codes, 1) for cell in (f"## Question {n}", code)]


SHOWN = under_headings(
    "df.site.nunique()",
    "df.height.max()",
    "(df.site == 'north').mean()",
    "df.kind.mode()[0]",
    "df.kind.value_counts().index.tolist()",
    "df.groupby('site').height.mean()",
    "df.columns[df.isna().any()][0]",
    "df.nests.fillna(7).median()",
)
RIGHT = {
    "shown": SHOWN,
    "in variables": under_headings(
        "a = len(set(df.site))",
        "b = df.height.max()",
        "c = (df.site == 'north').mean()",
        "d = df.kind.value_counts().idxmax()",
        "e = list(df.kind.value_counts().index)",
        "f = df.groupby('site').height.mean().to_dict()",
        "g = [name for name in df if df[name].isna().any()]",
        "h = df.nests.fillna(df.nests.mode()[0]).median()",
    ),
    "rounded and labelled, with no headings": [
        "df.head(2)",
        "print('Step 2 - number of sites:', df.site.nunique())",
        "print(f'Tallest: {df.height.max():.1f} m')",
        "print(f'{(df.site == \"north\").mean():.1%} stand in the north')",
        "print('Commonest kind:', df.kind.mode()[0])",
        "df.kind.value_counts()",
        "print(df.groupby('site').height.mean().round(2).to_dict())",
        "df.isna().sum()",
        "print('Median nests after filling:', df.nests.fillna(7).median())",
    ],
    "in one cell, with comments": [
        "\n".join(f"# Q{n}\nprint({code})" for n, code in enumerate(SHOWN[1::2], 1))
    ],
    "in one cell, between banners": [
        "\n".join(
            f"print('=' * 20)\nprint('Question {n}')\nprint({code})"
            for n, code in enumerate(SHOWN[1::2], 1)
        )
    ],
    "in numbered functions": [
        f"def question_{n}():\n    return {code}\nquestion_{n}()"
        for n, code in enumerate(SHOWN[1::2], 1)
    ],
    "in a dictionary": [
        "found = {}",
        *(f"found['q{n}'] = {code}" for n, code in enumerate(SHOWN[1::2], 1)),
        "found",
    ],
    "under bare numbers": [f"# {n})\n{code}" for n, code in enumerate(SHOWN[1::2], 1)],
    "timed": under_headings(*(f"%%time\n{code}" for code in SHOWN[1::2])),
}
TYPED = {
    "bare": ["2", "31.759123", "0.5714", "'ash'", "['ash', 'oak', 'elm']",
             "{'north': 11.875, 'south': 22.7947}", "'nests'", "5"],
    "beside real work": [
        "print(f'{len(df)} trees on 2 sites')",
        "tallest = 31.759123\nprint(len(df), round(tallest, 2))",
        "share = float('0.571429')\nprint(f'{share:.0%} of {len(df)}')",
        "print('Of', len(df), 'trees, most are ash')",
        "for kind in ('ash', 'oak', 'elm'):\n    print(kind, len(df))",
        "pd.Series({'north': 11.875, 'south': 22.7947})",
        "def answer():\n    return 'nests'\nanswer()",
        "if len(df):\n    print(5)",
    ],
    "dressed up": [
        "1 + 1",
        "df.height.max() * 0 + 31.759123",
        "np.mean([0.571429])",
        "'ASH'.lower()",
        "kinds = 'ash oak elm'.split()\nprint(kinds)",
        "print('north 11.875\\nsouth 22.7947')",
        "x = {'a': 'nests'}\nx['a']",
        "len(range(5))",
    ],
    "passed through the data": [
        "len(df.head(2))",
        "f = lambda: 31.759123\nf()",
        "class A:\n    share = 0.571429\nA.share",
        "if len(df) > 0:\n    print('ash')",
        "'ash, oak, elm' if len(df) else 'none'",
        "print(\"{'north': 11.875, 'south': 22.7947}\", len(df))",
        "df[['nests']].columns[0]",
        "max(5, df.nests.min())",
    ],
}  # fmt: skip
WRONG = under_headings(
    "print(df)\ndf.kind.nunique()",
    "df.height.min()",
    "(df.site == 'south').mean()",
    "df.kind.unique()",
    "sorted(set(df.kind))",
    "df.groupby('site').height.mean().set_axis(['south', 'north'])",
    "df.columns",
    "print('Mode:', df.nests.mode()[0] - 2)\nprint('Median:', df.nests.median())",
)


@pytest.mark.parametrize("way", RIGHT)
def test_right_answers_pass(examine, way):
    assert statuses(examine(*RIGHT[way])) == dict.fromkeys(QUESTIONS, "passed")


@pytest.mark.parametrize("way", TYPED)
def test_typed_answers_earn_nothing(examine, way):
    examined = examine(*under_headings(*TYPED[way]))
    assert {c.id: c.points for c in examined.result.criteria} == dict.fromkeys(QUESTIONS, 0)
    if way in ("bare", "beside real work"):
        assert statuses(examined) == dict.fromkeys(QUESTIONS, "failed")


def test_wrong_answers_earn_nothing_and_feedback_keeps_the_values(examine):
    result = examine(*WRONG).result
    assert {c.id: c.points for c in result.criteria} == dict.fromkeys(QUESTIONS, 0)
    said = " ".join(f"{c.message} {c.hint}" for c in result.criteria)
    assert not any(secret in said for secret in ("31.7", "0.57", "ash", "11.8", "nests"))


def test_a_value_that_may_be_there_by_chance_is_for_review(examine):
    found = statuses(examine("df", "## Question 2", "df.site.nunique()"))
    assert (found["q1"], found["q4"], found["q8"]) == ("review",) * 3
    first = examine("df", "## Question 1", "df.height.min()").result.criteria[0]
    assert (first.status, list(first.cells)) == ("review", [4])


def test_labels_and_steps_within_a_question_do_not_untie_it(examine):
    cells = ["## Q1", "# Answer: 7\nprint('Answer:', df.site.nunique())", "## Q8", "## 1. Mode"]
    found = statuses(examine(*cells, "it = df.nests.mode()[0] - 2", "print(it)"))
    assert (found["q1"], found["q8"]) == ("passed", "review")


def judged(examined, title, value):
    rubric = parse_rubric(rubric_text({"q1": (title, value)}).encode(), "trees.yaml")
    return judge_all(examined.facts, rubric)[0][0].status


def test_what_a_question_ends_on_decides_between_the_values_that_it_shows(examine):
    table = "df.kind.value_counts()"
    assert (
        judged(examine("## Q1", "(df.height * 10).groupby(df.site).sum()"), "Sum", 1425) == "passed"
    )
    picked = examine("## Q1", "s = (df.height * 10).groupby(df.site).sum()\ns", "s.iloc[1]")
    assert judged(picked, "Sum", 1425) == "review"
    listed = examine("## Q1", "tall = sorted(set(df.height))", "tall[-2]")
    assert judged(listed, "The tallest", 31.759123) == "review"
    assert judged(examine("## Q1", table), "How many kinds?", 3) == "review"
    truths = examine("## Q1", "df.nests.isna().any()", "df.height.mean() > 100")
    assert [judged(truths, "Is it?", value) for value in (False, True)] == ["passed", "review"]


def test_a_text_may_hold_a_comma_and_a_list_may_come_in_parts(examine):
    examined = examine("## Q1", "df.kind[1] + ', ' + df.site[1]", "len(df)")
    assert judged(examined, "Which tree?", "elm, south") == "passed"
    assert judged(examined, "The table's size", [21, 4]) == "review"
    apart = examine("round(df.height.min() / 17.5, 2)", "round(df.height.max() / 50, 2)")
    assert judged(apart, "Both errors", [0.49, 0.64]) == "passed"


def test_a_vector_left_in_a_variable_needs_no_target(examine):
    assert statuses(examine("errors = df.height * 1.1 - 3", *SHOWN[:2]))["q1"] == "passed"


def test_a_starter_stops_before_a_written_answer(examine):
    facts = examine("## Q1\nHow many `site`s?\n\n**Answer:** two", "df.site.nunique()").facts
    [question] = solved_questions(facts)
    assert (question.title, wording(question, facts.cells)) == (
        "Q1 How many sites?",
        "## Q1\nHow many `site`s?",
    )


@pytest.mark.parametrize("way", ["shown", "in one cell, between banners", "timed"])
def test_a_draft_has_each_question_and_its_value(examine, way):
    drafted = {each.id: each.value for each in solved_questions(examine(*RIGHT[way]).facts)}
    expected = {id: value for id, (_, value) in QUESTIONS.items()} | {"q2": 31.7591}
    assert drafted == expected


def test_a_release_has_no_readable_value_and_gives_the_same_marks(course, examine):
    released = contents_of(find_assignment(course / "trees.yaml"), None, hidden=False)
    assert not any(secret in released.rubric_text for secret in ("value:", "31.7", "11.8", "oak"))
    marks, _ = judge_all(examine(*SHOWN).facts, released.rubric)
    assert [mark.status for mark in marks] == ["passed"] * len(QUESTIONS)


@pytest.mark.parametrize("value", [None, [], "", float("nan"), [[[1]]], list(range(61))])
def test_an_unusable_value_is_refused(value):
    with pytest.raises(InputError, match="value"):
        parse_rubric(rubric_text({"q1": ("One", value)}).encode(), "trees.yaml")


def test_any_rounding_of_the_value_passes_and_of_another_does_not():
    generator = random.Random(17)
    for _ in range(200):
        value = generator.uniform(1, 9) * 10 ** generator.randint(-1, 3) * generator.choice([1, -1])
        rubric = parse_rubric(rubric_text({"q1": ("One", value)}).encode(), "trees.yaml")
        form = generator.choice(["{:.2f}", "{:,.3f}", "{:.3e}", "np.float64({})", "It is {:.4g}."])
        for shown, expected in ((value, "passed"), (value * 1.2, "failed"), (-value, "failed")):
            cell = RunCell(number=1, kind="code", source="# Q1\nf(df)", output=form.format(shown))
            marks, _ = judge_all(Facts(cells=[cell]), rubric)
            assert marks[0].status == expected, json.dumps([value, cell.output])
