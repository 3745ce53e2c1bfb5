import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.evidence.text import Prose, saved_scores, with_unnamed_scores
from tests.prose.writing import MODELS, after_models, code, md, numbered, read

COURSE = Path(__file__).parents[2]
STARTER = [
    "## Discussion\n\nWhich model did best, and why? Example: SVR is best because it is smooth.",
    "Name the best model and give your reason",
    "The best model was ____ because ____.",
    "# TODO: say whether linear regression is best, since a straight line may miss interactions",
]

EXPLAINED = """
The forest is best because it captures non-linear effects.
The forest is best. The data isn't a line.
Being heavy costs nothing extra unless you also smoke. So the best model is the forest.
The forest is best becuase smokers with a high BMI pay far more.
The forest won, since averaging many trees cuts the variance.
The forest won thanks to its flexibility.
The forest won. A straight line cannot follow the jump for smokers.
The forest won. It can model how smoking and BMI act together.
The forest won. One tree memorises the training rows.
The forest won. Smokers who are also obese pay hugely inflated bills.
The forest won as it finds groups of similar patients.
The forest won by combining lots of weak learners.
The forest is best. The reason is that charges depend on smoking in steps.
SVR did badly because the target was not scaled.
The random forest did best because it can pick up that being a smoker changes how BMI matters.
Random forest wins. Trees split the data into groups such as smokers and non-smokers.
Random forest is best because it uses many trees.
Random forest is best because it is an ensemble.
Random forest is best as it is robust.
Random forest is best because the data is not linear.
Random forest is best because the data isn't linear.
Random forest is best because it averages.
Random forest is best because of bagging.
Random forest is best, it combines multiple decision trees.
Random forest is best because it has less variance.
Random forest is best: smoking splits people in two groups and trees are good at that.
The forest is best. I think this is because charges rise sharply for smokers.
The forest is best. Splitting on smoker first lets it treat both groups differently.
The SVM is best because the kernel can bend the boundary.
The SVM is best because of its kernel.
Logistic regression is best because the classes are almost linearly separable.
The forest is best, and the tree is worse because it is too deep.
The forest is best. SVR needs a larger C since charges are in the thousands.
The forest has the best balance between bias and variance.
Forest: best. Decision tree: overfits.
The forest is best. Trees overfit.
Smokers with a high BMI pay far more, so the forest wins.
The forest wins, it can split smokers from the rest.
The forest is best: it uses lots of trees.
The forest is best. It can bend.
The forest is best; a committee of trees makes fewer wild guesses than one tree.
The forest is best. Linear regression is too rigid.
The forest is best, as each tree sees a different sample.
The forest is best. More trees can help smooth out the errors made by any single one.
Smoking matters far more for heavy people. That is why the forest is best.
"""
NOT_EXPLAINED = """
The forest is best.
The forest is best because it has the highest R2 and the lowest RMSE.
The forest is best because it is the best.
The random forest is the best model with R2 = 0.86.
Random forest did best. Linear regression came second, and SVR was the worst.
Random forest did best. It explains 86% of the variance in charges.
Random forest did best. Its predictions are closest to the actual values.
Random forest did best. Its MAE means it is off by about 2,500 dollars on average.
Random forest did best. That is all.
Random forest did best. I learned a lot in this assignment and enjoyed it very much.
Random forest is best because it is better than the others.
The forest won with an R2 of 0.86, an MAE of 2,500 dollars and an RMSE of 4,600 on the test set.
The forest is best since its score is much higher than those of the other three models.
The forest is best. Thanks for reading my notebook, which took a whole rainy weekend to finish.
The forest is best. Next we will tune it, to see whether it overfits.
The forest is best. Why does it capture the interactions?
The forest is best. It performed really well and made very accurate predictions on unseen data.
The forest is best. Hence it can be used by insurers to quote premiums for new customers.
The forest is best. With more time I would tune it and collect additional patient records.
The forest is best because it has the highest coefficient of determination.
The forest is best. It can help insurers set fair premiums for their customers.
The forest is best because its errors are closest to zero.
The forest is best because its points lie closest to the diagonal.
The forest is best. I am not sure why, I would need to read more about it.
Obese smokers, so the forest is best.
The forest is best because of its recall for class 1.
The forest is best since it explains 87% of the variability in insurance charges.
The forest is best because it has the lowest error on the medical cost dataset.
"""


@pytest.mark.parametrize("text", EXPLAINED.strip().splitlines())
def test_an_explanation_is_seen_in_any_wording(text):
    prose = after_models(text)
    assert (prose.explained, prose.explanation_cell) == (True, 2)
    assert prose.explanation_quote in text


@pytest.mark.parametrize("text", NOT_EXPLAINED.strip().splitlines())
def test_a_verdict_or_a_score_is_no_explanation(text):
    prose = after_models(text)
    assert (prose.winner, prose.explained, prose.unclear) == ("forest", False, False)


def test_a_list_of_what_was_tried_is_no_verdict():
    prose = after_models("I used linear regression, decision tree, random forest and SVR, with R2.")
    assert (prose.winner, prose.unclear) == (None, False)


def test_a_verdict_on_a_model_without_a_name_is_left_for_review():
    assert after_models("The ensemble leaves the others far away.").unclear


def test_the_explanation_may_be_in_the_next_cell():
    prose = after_models("The forest is best.", "Charges jump for smokers, which a line misses.")
    assert (prose.explanation_cell, prose.cells) == (3, [2, 3])


def test_an_introduction_and_comments_on_code_explain_nothing():
    prose = read(
        md("A random forest averages many trees to reduce overfitting."),
        code(f"# scale the features because SVR is sensitive to units\n{MODELS}"),
        code("# limit the depth of the tree to avoid overfitting\ntree.fit(X, y)"),
        md("The forest is best."),
    )
    assert (prose.winner, prose.explained) == ("forest", False)


@pytest.mark.parametrize(
    "cell",
    [
        code("# The forest is best because it captures interactions"),
        code("table  # the forest is best, because it\n# captures interactions"),
        code('"""\nThe forest is best.\nIt captures interactions.\n"""'),
        code("The forest is the best model because it captures interactions"),
        code(
            'print(f"The forest is best ({r2:.2f}) because it captures interactions")',
            "The forest is best (0.86) because it captures interactions\n",
        ),
    ],
)
def test_comments_and_printed_text_are_read(cell):
    prose = after_models(cell)
    assert (prose.winner, prose.explained, prose.winner_computed) == ("forest", True, False)


@pytest.mark.parametrize("typed", ["Winner: SVR", "Best model: Support Vector Regression"])
def test_a_short_printed_verdict_is_written(typed):
    prose = after_models(code(f"print('{typed}')", typed))
    assert (prose.winner, prose.winner_computed) == ("svm", False)


def test_a_verdict_built_by_code_is_marked_and_yields_to_a_written_one():
    source = 'names = ["Support Vector Machine"]\nprint(f"The best model of all is {name}")'
    built = code(source, "The best model of all is Support Vector Machine\n")
    prose = after_models(built)
    assert (prose.winner, prose.winner_computed, prose.explained) == ("svm", True, False)
    prose = after_models("The forest is best.", built)
    assert (prose.winner, prose.winner_computed) == ("forest", False)


def test_code_warnings_and_hidden_text_are_not_prose():
    prose = after_models(
        code("best = RandomForestRegressor()\n# best_model = SVR()"),
        code("model.fit(X, y)", "SVR is best because it is smooth", stream="stderr"),
        "<!-- The forest is best because it captures interactions -->",
    )
    assert prose == Prose()


def test_a_heading_that_gives_the_aim_of_tuning_is_no_verdict():
    heading = "### Adjusting the settings of the SVR to get a higher score"
    assert after_models(heading, code("search = GridSearchCV(SVR(), grid)")) == Prose()


def test_a_picture_before_a_keras_network_is_no_verdict():
    assert read(code("x = 1"), md("![layers](net.png)"), code("layers = [Dense(8)]")) == Prose()


def test_a_kernels_name_is_no_reason():
    prose = after_models("SVR with the RBF kernel gave the best score.")
    assert (prose.winner, prose.explained) == ("svm", False)


def test_a_label_in_code_does_not_make_the_next_heading_an_answer():
    ranking = code("print('Ranking of the columns')", "Ranking of the columns")
    assert after_models(ranking, "## Ridge Regression", code("model = Ridge()")) == Prose()


def test_the_starter_says_nothing():
    cells = [*map(md, STARTER[:3]), code(STARTER[3])]
    assert after_models(*cells, given=STARTER) == Prose()


@pytest.mark.parametrize(
    "text",
    [
        STARTER[0] + "\n\nThe forest is best because it captures interactions.",
        STARTER[0] + " The forest is best because it captures interactions.",
        STARTER[1] + ": random forest, because it captures interactions",
        STARTER[1] + "\nrandom forest, because it captures interactions",
        "The best model was __the forest__ because it captures interactions.",
    ],
)
def test_an_answer_typed_into_the_starter_is_the_students(text):
    prose = after_models(text, given=STARTER)
    assert (prose.winner, prose.also_named, prose.explained) == ("forest", [], True)
    assert "smooth" not in prose.explanation_quote


def course_cells(path):
    cells = json.loads((COURSE / path).read_text(encoding="utf-8"))["cells"]
    return [(code if c["cell_type"] == "code" else md)("".join(c["source"])) for c in cells]


@pytest.mark.parametrize("name", ["insurance", "hits", "cancer"])
def test_the_courses_own_notebooks(name):
    starter = course_cells(f"assignments/{name}/starter.ipynb")
    handout = (COURSE / "assignments" / name / "README.md").read_text(encoding="utf-8")
    texts = [cell.source for cell in starter] + [handout]
    assert after_models(*starter, handout, given=texts) == Prose()
    reference = read(*course_cells(f"reference/{name}.ipynb"), given=texts)
    assert reference.winner and reference.explained and not reference.unclear


@pytest.mark.parametrize(
    "text",
    [
        "El mejor modelo es Random Forest porque capta relaciones no lineales.",
        "Le meilleur modèle est la forêt aléatoire, car elle capte les interactions.",
        "Das beste Modell ist der Random Forest, weil er Wechselwirkungen erfasst.",
        "En iyi sonucu Random Forest verdi.",
        "Model terbaik adalah Random Forest.",
        "Лучшая модель: случайный лес.",
        "随机森林的效果最好",
        "Random Forest oli paras malli koska se oppii vuorovaikutukset hyvin.",
        "The forest is in a league of its own, and the tree limps along.",
        "The third model is the best.",
        "| Model | R2 |\n|---|---|\n| SVR | 0.1 |\n| Forest | 0.86 |",
    ],
)
def test_a_discussion_that_cannot_be_understood_is_unclear(text):
    prose = after_models(text)
    assert (prose.winner, prose.unclear, prose.cells) == (None, True, [2])


@pytest.mark.parametrize(
    "cell",
    [
        md("## Random forest"),
        md("## Conclusion"),
        md("## Choose the best model"),
        md("Now we will train the random forest and the SVR."),
        md("Next, evaluate the random forest and the SVR with R2 and RMSE."),
        md("Thanks for reading!"),
        md("The random forest is not the best model."),
        code("# Entrenamos el modelo con los datos\nmodel.fit(X, y)"),
        code("print(scores)", "Random forest R2: 0.86\nSVR R2: 0.1\n"),
    ],
)
def test_no_discussion_is_not_unclear(cell):
    prose = after_models(cell)
    assert (prose.winner, prose.explained, prose.unclear) == (None, False, False)


def test_another_language_before_the_models_is_no_discussion():
    assert read(md("Primero cargamos los datos y miramos las columnas."), code(MODELS)) == Prose()


def test_saved_scores_go_to_the_model_on_the_line_above_or_in_the_code():
    cells = numbered(
        code("a = RandomForestRegressor()\nb = SVR()"),
        code("print(a.score(X, y))", "0.86\n"),
        code("guess = b.predict(X)"),
        code("print(r2_score(y, guess))", "Train: 0.99\nTest: 84.0%\n"),
        code("report()", "Ridge(alpha=0.5)\nR2: 0.7\nDecision Tree  0.71  3000.5\n"),
        code("table", "    KNN  Linear Regression\nr2  0.6  0.75\n"),
        code("df.bmi.mean()", "30.6"),
        code("df.head()", "0  IR2  NoRidge  84.0"),
        code("net = nn.Linear(3, 1)"),
        code("print(score(net))", "0.5"),
    )
    assert saved_scores(cells) == {
        "forest": [0.86],
        "svm": [0.84],
        "regularised": [0.7],
        "tree": [0.71, 3000.5],
        "knn": [0.6],
        "linear": [0.75],
    }


def test_a_saved_number_is_the_score_that_this_run_shows_in_its_place():
    saved = numbered(code("report()", "a: 0.890\nb: 87.6%\nc: 0.5\ngone: 0.712"))
    ran = numbered(code("report()", "b: 84.1%\na: 0.823\nc: 0.7\nnew: 0.650"))
    scores = [("forest", 0.8412), ("boosting", 0.8231), ("tree", 0.7), ("svm", 0.65)]
    found = with_unnamed_scores({}, saved, ran, scores)
    assert found == {"forest": [pytest.approx(0.876)], "boosting": [0.89]}


def test_praise_in_a_heading_over_a_models_code_goes_to_review():
    first, last = code("LinearRegression()"), code("RandomForestRegressor()")
    assert read(first, md("# The best for this data"), md("# Random forest"), last).unclear
    assert not read(first, md("# Random forest"), last).unclear


PIECES = "SVR,forest,the tree,best,not,beats,than,it,is,and,but,unlike,lowest,error,choose,ranking"
MARKS = [*",.:?|()<>#*\n", '"""', "<!--", "0.8", "é"]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from(PIECES.split(",") + MARKS), max_size=25).map(" ".join))
def test_any_text_is_read_and_given_text_counts_for_nothing(text):
    prose = after_models(text, code(text, text))
    assert prose.winner not in prose.also_named
    assert {prose.winner_cell, prose.explanation_cell} - {None} <= set(prose.cells)
    assert after_models(text, given=[text]) == Prose()


def test_a_verdict_is_found_after_a_huge_picture_and_endless_output():
    picture = "![plot](data:image/png;base64," + "A" * 500_000 + ")"
    prose = after_models(code("loop()", "best model " * 50_000), f"The forest is best.\n{picture}")
    assert prose.winner == "forest"


def test_a_verdict_that_only_corrects_a_guess_is_left_for_review():
    assert after_models("I thought the SVR would win, but it didn't. The forest did.").unclear


def test_a_plain_reason_after_the_verdict_is_an_explanation():
    text = "The forest gave the highest R2. Smokers pay much more and trees can split on that."
    assert after_models(text).explained


@pytest.mark.parametrize("text", ["la de que", "la de que el la de que", "der das und banana"])
def test_the_commonest_words_of_another_language_are_no_discussion(text):
    assert after_models(text) == Prose()


@pytest.mark.parametrize(
    ("text", "explained"),
    [
        ("The forest is best because banana.", False),
        ("The forest is best because it is deeper.", True),
        ("The forest is best. Smokers pay double.", False),
        ("The forest is best. Obese smokers pay double.", True),
        ("The forest is best, obese smokers pay double bills.", False),
        ("The forest is best, old obese smokers pay double bills.", True),
    ],
)
def test_a_reason_needs_enough_words_of_substance(text, explained):
    assert after_models(text).explained == explained


@pytest.mark.parametrize(
    ("text", "unclear"),
    [
        ("SVR tuning", False),
        ("SVR, no contest", True),
        ("## More about SVR and its settings", False),
        ("## All in all it has to be SVR", True),
        ("![my answer](attachment:answer.png)", True),
        ("Tama malli oppii vuorovaikutukset hyvin aina.", False),
        ("Tama malli oppii vuorovaikutukset hyvin aina silloin.", True),
    ],
)
def test_a_label_is_no_discussion_but_a_statement_may_be(text, unclear):
    assert after_models(text).unclear == unclear
