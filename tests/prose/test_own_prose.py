import pytest

from grader.checks.ideas import misses_ideas
from grader.evidence.text import read_own_prose, sentences_of, words_written
from tests.prose.writing import after_models, code, md, numbered

FINDING = "The forest did better than the line because smokers pay far more."
FILLER = [
    "In this project we tried several models on a real data set.",
    "Every model has its own strengths, and which is best depends on the use case.",
    "SVR, trees, forests and linear regression are all powerful techniques.",
    "Machine learning is useful because it lets computers learn from examples.",
    "Some models did better than others. I learned a lot from this lab. Thanks for reading!",
]


def words(*cells):
    return sum(words_written(sentences_of(numbered(*cells), []), 1).values())


@pytest.mark.parametrize(
    "cell",
    [
        code("# Assuming that the model above has been fitted on all rows\nsave(m)"),
        code("# Number of features that are looked at in each of the splits\nk = 3"),
        code("# Plot the higher of the two scores for each of the models"),
        code("df.text", "0 You are the best and I have found more than you know.\n"),
        code(
            "print('The accuracy of the first model is:', a)",
            "The accuracy of the first model is: 0.9",
        ),
        md("- [Why the forest is the best model of them all](https://example.org/a)"),
        md("A long guide to tuning your own models at home: https://example.org/b"),
        md("## Sources\n\nThese helped me:\n\n1. Sample One, A book on all sorts of models, 2001"),
        md("Now we will fit the second model on the same rows."),
        md("| Model name | Test score |\n|---|---|\n| Random forest | 0.86 |"),
        md("```\nweighted avg 0.91 0.90 0.90 114\n```"),
        *map(md, FILLER),
    ],
)
def test_what_is_not_prose_about_results_has_no_words(cell):
    assert words(cell) == 0


@pytest.mark.parametrize(
    "cell",
    [
        md(FINDING),
        md(f"{FINDING} {FINDING}"),
        md(f"## References\n\n- [A page](https://example.org)\n\n## Result\n\n{FINDING}"),
        md(FINDING.replace("smokers", "[smokers](https://example.org)")),
        md(f"{FINDING} https://example.org/source"),
        md(f"{FILLER[0]} {FINDING}"),
        code(f"# {FINDING}"),
        code(f"# Print the table of scores for each of the models\nshow()\n# {FINDING}"),
        code(f"print('{FINDING}')", FINDING),
        code(f"print(f'The {{name}} {FINDING[11:]}')", FINDING),
    ],
)
def test_a_finding_counts_once_wherever_it_stands(cell):
    assert words(cell) == len(FINDING.split())


def test_a_repeated_word_is_padding():
    assert words(md("model " * 40)) == 2


@pytest.mark.parametrize("text", [*FILLER, " ".join(FILLER), "[SVR is the best model](http://a.b)"])
def test_filler_and_links_are_neither_verdict_nor_reason(text):
    prose = after_models(text)
    assert (prose.winner, prose.explained, prose.unclear) == (None, False, False)


@pytest.mark.parametrize("reason", ["blah blah blah", "machine learning is a powerful tool"])
def test_filler_after_because_is_no_reason(reason):
    prose = after_models(f"The forest is best because {reason}.")
    assert (prose.winner, prose.explained) == ("forest", False)


@pytest.mark.parametrize(
    "text",
    [
        "We tried several models, and the forest was best because it captures interactions.",
        "Each has its pros and cons. The forest won, because it captures interactions.",
        "I would choose the forest, which beat the other three. Trees can cut at a jump.",
    ],
)
def test_a_verdict_among_other_remarks_is_kept(text):
    prose = after_models(text)
    assert (prose.winner, prose.explained) == ("forest", True)


def test_a_reason_is_kept_where_code_fills_in_the_winner():
    reason = "is the best model because it captures the interaction of two features"
    prose = after_models(code(f"print(f'{{name}} {reason}')", f"Random Forest {reason}"))
    assert (prose.winner, prose.explained) == ("forest", True)


@pytest.mark.parametrize(
    ("text", "on_topic"),
    [("My cat sleeps all day beside the stove.", False), ("Smokers pay a lot.", True)],
)
def test_the_topic_is_known_by_the_codes_own_names(text, on_topic):
    written = read_own_prose(sentences_of(numbered(md(text)), []), 1, ["df['smoker']"])
    assert written.on_topic == on_topic


@pytest.mark.parametrize(
    ("text", "wording", "touches"),
    [
        ("It finds Nonlinearities.", "non-linear", True),
        ("The two interact.", "interaction", True),
        ("by averaging", "average", True),
        ("It is over-fitting.", "over fit", True),
        ("It memorizes.", "memorise", True),
        ("BMI matters", "bmi", True),
        ("非线性关系", "非线性", True),
        ("I submit it.", "bmi", False),
        ("It is interesting.", "interaction", False),
    ],
)
def test_an_idea_is_touched_in_any_form_of_its_words(text, wording, touches):
    assert misses_ideas(text, [["other"], [wording]]) != touches
    assert not misses_ideas(text, [])
