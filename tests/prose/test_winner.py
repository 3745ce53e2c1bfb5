import re
from pathlib import Path

import pytest

from grader.evidence.text.prose.clauses import simplified
from grader.evidence.text.prose.names import mark_models
from grader.evidence.text.prose.patterns import PATTERNS
from tests.prose.writing import MODELS, after_models, code, md, read

NAMES = {
    "forest": "Random Forest|RandomForestRegressor()|random-forests|RF|rfr|Randon Forrest|"
    "randomforest|the forest|`rf_model`|**Random** **Forest**",
    "tree": "Decision Tree|DecisionTreeClassifier|DT|Desicion tree|decisiontree|the pruned tree",
    "linear": "Linear Regression|LinearRegression|OLS|LR|liner regresion|the linear model|lin_reg|"
    "multiple linear regression",
    "logistic": "Logistic Regression|LogisticRegression()|logreg|logistc regression|logistic",
    "svm": "SVR|SVC|SVM|Support Vector Regression (SVR)|suport vector machine|LinearSVC|"
    "linear SVM|the RBF kernel|the SVM with a polynomial kernel|SVR(kernel='rbf', C=100)",
    "boosting": "XGBoost|XGBRegressor|Gradient Boosting|GradiendBoostingRegressor|LightGBM|"
    "AdaBoost|gradient boosted trees|LGBMClassifier",
    "knn": "KNN|k-NN|K-Nearest Neighbours|KNeighborsClassifier",
    "regularised": "Ridge|lasso regression|ElasticNet",
    "polynomial": "polynomial regression",
    "bayes": "Naive Bayes|GaussianNB",
    "mlp": "the neural network|MLPClassifier",
    "kmeans": "K-Means|kmeans",
    "other": "BaggingRegressor|ExtraTreesRegressor",
}

FOREST_WINS = """
The best model is the random forest.
Best model: Random Forest
Best model selected RandomForestRegressor
Winner - random forest (R2 = 0.86)
## Best model: RF
The best model (Random Forest) reached 0.86.
The forest won.
Random forest FTW, it wins by a mile
The forest came out on top.
Random forest ranks first, SVR second.
Random Forest was the top performer.
The random forest is the most accurate of the four.
Random Forest has the highest R² (0.86) and the lowest RMSE.
The lowest error belongs to the forest.
The lowest MAE was achieved by the random forest.
We got the best results with Random Forest.
SVR has the highest error, the forest has the lowest error.
Linear regression has the lowest R2 and the forest has the highest R2.
The forest beats the tree.
The tree beats SVR, but the forest beats the tree.
The tree is beaten by the forest.
The tree is worse than the forest.
SVR was outperformed by the random forest.
The forest has a lower RMSE than the tree and SVR.
Random forest outperforms all other models.
Random forest outperformed linear regression, the decision tree and SVR.
Random forest performs better than the rest.
The random forest gives better results.
No model did better than the forest.
None of the others beat the random forest.
Unlike SVR, the forest did best.
Unlike SVR the forest gives the best score.
Compared with the tree and SVR, the forest is best.
Among linear regression, decision tree, random forest and SVR, random forest is the best.
Of linear regression, the tree, the forest and SVR, the best is the forest.
I tried linear regression and the forest was best.
We trained linear regression, a tree, a forest and an SVR, and the best was the forest.
The forest is best, followed by the tree, SVR and linear regression.
The forest is best and SVR is worst.
SVR is the worst and the forest is the best.
The best is the forest and the worst is SVR.
The forest is the best model and the tree is second best.
The second best model is the tree, while the best is the forest.
The best model is the forest, not the tree.
The tree isn't the best model. The forest is the best.
I thought linear regression would be best, but the random forest scored highest.
As expected, the random forest is the best.
Not surprisingly, the forest won.
I think the random forest is the best model.
The best model would be the random forest.
The forest did best, as ensembles usually do.
The forest, which averages many decision trees, did best.
The forest, an ensemble of decision trees, is the best.
Random Forest is the best model: SVR cannot cope with the scale.
The forest is best because the tree overfits.
Because the decision tree overfits, the forest is the best.
The random forest performed best on the test set.
The random forest performs best with an R2 of 0.86.
The random forest does best at predicting charges.
The tree has the best training score, but the forest has the best test score.
The forest is the best model. SVR has the lowest MAE.
The forest is the best. Linear regression is best for interpretability.
The forest is best. The best parameters for SVR are C=100.
The forest is best. SVR works best when the features are scaled.
The forest is best. With more tuning SVR could be the best.
The forest is best. If I had scaled the target, SVR would have won.
The forest scored 0.86. It is the best model.
The forest got 0.86, which is the best.
The forest is slow, but it has the best score.
We choose the random forest.
I would recommend Random Forest for this task.
So I will go with the forest rather than SVR.
Therefore we will use the random forest.
Random forest was selected as the final model.
My final model is the random forest.
Which model is best? Random forest.
Which model won, and why? The forest, because it averages.
The random forest explains the most variance.
Random forest is clearly superior to the other three.
The forest fits the data best.
My conclusion is that Random Forest Regression is the best fit for this dataset.
Linear regression gave 0.78, the tree 0.70, SVR -0.07 and the forest 0.86, so the forest is best.
With an R2 of 0.86, the random forest is the strongest model, ahead of SVR.
The model with the highest R2 and lowest MAE and RMSE is Random Forest.
The model that performed best on the held-out data was the random forest.
Random forest is the best, although it may overfit.
Overall the random forest generalises best.
After tuning, the random forest has the best score.
Random Forest achieved the best accuracy when tested on unseen data.
The random forest performed best when compared to the others.
It is no surprise that the random forest wins.
Linear regression has the highest RMSE and the forest the lowest.
The forest is therefore our model of choice.
The forest tops the list.
The forest is consistently on top.
The forest has the fewest misclassifications.
Winner → random forest
Best Model ==> Random Forest Regressor (87.2%)
The forest edges out SVR.
The forest narrowly beat SVR.
So we go ahead with the forest.
The forest is the optimal model for this problem.
Our top model is the forest.
The forest has a higher R2 and lower errors compared to the other models.
The best R2 (0.87) and the lowest RMSE (4,500) both come from the forest.
RF > DT > SVR > LR
Random Forest > Decision Tree > Linear Regression >> SVR.
Random Forest (0.87) >> Decision Tree (0.73) >= SVR (0.70)
R²: linear regression < SVR ≈ tree < random forest
RMSE: forest < tree < SVR
RMSE: SVR > tree > forest
Forest > SVR, because it needs no scaling.
Final ranking: forest, SVR, decision tree, linear regression.
From worst to best: linear regression, SVR, the tree and the forest.
🏆 Random forest
Answer: Random Forest, R² ≈ 0.87 — the best of the four.
The last one (random forest) is the best.
My extra model, the forest, beats all three of the others.
The forest has the biggest R2 so its the best.
Even with only four columns, the forest remains the best.
On both scales the forest comes out best.
The forest attains the smallest out-of-sample RMSE.
My vote goes to the forest.
~~Linear regression is best.~~ The forest is best.
The forest gives the lowest RMSE. It finds patterns that are not linear.
The best results come from the forest. SVR has to spread its attention.
According to the R2 values, the forest is best.
If we look at the scores, the forest is the best.
The forest is the best model and it is also the fastest.
The forest is the one that fits best.
No other model comes close to the forest.
The forest is the best model in my notebook.
The forest is the way to go.
The forest came out ahead.
The forest predicts charges more accurately than any other model.
After training all four, we can conclude that the forest is the best model.
Best: random forest - smoking splits the data in two.
The forest performed best with an R2 of 0.86. SVR was decent. The tree did worse than SVR.
The forest has the highest R2, and is far better than SVR. The tree needs pruning.
The forest is the strongest of the four, which is why it beats SVR. The tree needs pruning.
One can see that the most suitable algorithm here is Random Forest.
"""

# Where another model may be favoured too, naming the wrong one leads to review and costs nothing.
SECOND_OPINIONS = {
    "The forest is the best model. SVR has the lowest MAE.": ["svm"],
    "The forest is the best. Linear regression is best for interpretability.": ["linear"],
    "The forest is best. With more tuning SVR could be the best.": ["svm"],
    "The forest is best. If I had scaled the target, SVR would have won.": ["svm"],
    "I thought linear regression would be best, but the random forest scored highest.": ["linear"],
    "The tree has the best training score, but the forest has the best test score.": ["tree"],
}

LAYOUTS = [
    "Ranked by test R²:\n\n1. Random forest (0.88)\n2. SVR: 0.87\n3. Decision tree",
    "| Rank | Model | R2 |\n|---|---|---|\n| 2 | SVR | 0.8 |\n| 1 | Random forest | 0.9 |",
    "### Which model did best?\n\nThe forest did.",
    "### Which model did best?\n\nThe forest, with an R² of 0.86.",
    "### Best model\n\nRandom forest",
    "**Which model is best?**\n\nAnswer: random forest (R2 0.86)",
    "The best performing model is\n**Random Forest**",
    "The best model is:\n- Random Forest Regressor",
    "<h3>Result</h3><p>The <b>random forest</b> is the best.</p>",
]

# Longer passages, one to a line, each after the family that it calls best.
PASSAGES = Path(__file__).with_name("verdicts.txt").read_text(encoding="utf-8").splitlines()

# The same, in wordings that the reader may leave to a person.
AWKWARD = Path(__file__).with_name("awkward.txt").read_text(encoding="utf-8").splitlines()

NO_WINNER = """
The random forest is not the best model.
Random forests are usually the best models.
Best performing model: typically, random forest performs best.
Random forest is one of the best algorithms.
I expect the random forest to be the best.
Let's see whether the random forest is best.
Is the random forest the best?
The best parameters for the random forest are shown above.
Random forest best score: 0.85
Best accuracy for SVM: 0.97
Now we find the best depth for the decision tree.
The best random forest has 200 trees.
Smoker is the best predictor in the random forest.
The line of best fit from linear regression is drawn in red.
SVR is the worst model.
The tree has the highest training score.
Neither SVR nor the tree is best.
We use the random forest to rank the features.
The tree has the highest error.
Linear regression is best suited to linear data.
The optimal depth with the tree is 4.
SVR does better with scaling.
Training time: forest > SVR > tree
Complexity: forest > tree > linear regression
forest < tree < SVR
"""


@pytest.mark.parametrize(
    ("family", "name"), [(f, name) for f, names in NAMES.items() for name in names.split("|")]
)
def test_a_family_is_known_by_its_usual_names(family, name):
    prose = after_models(f"In the end {name} performed best.")
    assert (prose.winner, prose.also_named) == (family, [])


def test_lr_means_logistic_regression_where_that_was_trained():
    assert read(code("LogisticRegression(); SVC()"), md("LR is best.")).winner == "logistic"


@pytest.mark.parametrize("text", FOREST_WINS.strip().splitlines() + LAYOUTS)
def test_the_winner_is_found_however_it_is_put(text):
    prose = after_models(text)
    assert (prose.winner, prose.winner_cell, prose.unclear) == ("forest", 2, False)
    assert not prose.winner_computed
    assert prose.also_named == SECOND_OPINIONS.get(text, [])


@pytest.mark.parametrize("text", NO_WINNER.strip().splitlines())
def test_look_alikes_name_no_winner(text):
    assert after_models(text).winner is None


@pytest.mark.parametrize("line", PASSAGES)
def test_side_remarks_do_not_displace_the_winner(line):
    family, _, text = line.partition(": ")
    assert after_models(text).winner == family


@pytest.mark.parametrize("words", ["are tied for the best score", "reach 97% and are the best"])
def test_a_tie_names_both(words):
    prose = after_models(f"The forest and SVR {words}.")
    assert (prose.winner, prose.also_named) == ("forest", ["svm"])


def test_a_choice_breaks_a_tie():
    assert after_models("The forest and SVR are best. I choose SVR.").winner == "svm"


def test_a_verdict_that_a_later_comparison_overturns_is_left_for_review():
    prose = after_models("The forest is best.", "After tuning, SVR beats the forest.")
    assert (prose.winner, prose.unclear) == (None, True)


def test_a_later_verdict_replaces_an_earlier_one():
    prose = after_models("The forest is best.", code("search.fit(X, y)"), "Now SVR is the best.")
    assert (prose.winner, prose.also_named, prose.winner_cell) == ("svm", ["forest"], 4)


@pytest.mark.parametrize(
    "text",
    ["The forest will be the best.", "Random forests are best for tables.", "We choose SVR."],
)
def test_words_before_the_results_are_no_verdict(text):
    prose = read(md(text), code(MODELS))
    assert (prose.winner, prose.unclear) == (None, False)


def test_a_summary_at_the_top_is_a_verdict():
    assert read(md("Summary: the forest performed best."), code(MODELS)).winner == "forest"


def test_this_model_is_the_one_just_trained():
    cells = code("SVR().fit(X, y)"), code("RandomForestRegressor().fit(X, y)")
    assert read(*cells, md("This model is the best of all.")).winner == "forest"


def test_a_section_title_is_no_verdict():
    prose = after_models("## Finding the best model", "### Linear regression")
    assert (prose.winner, prose.unclear) == (None, False)


def test_one_comparison_does_not_decide_while_another_model_is_left_open():
    prose = after_models("The tree beats linear regression. The forest is in another league.")
    assert (prose.winner, prose.unclear) == (None, True)


@pytest.mark.parametrize("line", AWKWARD)
def test_an_awkward_verdict_is_read_rightly_or_left_for_review(line):
    family, _, text = line.partition(": ")
    prose = after_models(text.replace("\\n", "\n"))
    assert prose.winner == family or (prose.winner is None and prose.unclear)


@pytest.mark.parametrize("pattern", PATTERNS, ids=lambda pattern: pattern.name)
def test_each_pattern_is_the_first_to_read_its_example(pattern):
    clause = simplified(mark_models(pattern.example))
    assert next(p for p in PATTERNS if re.search(p.regex, clause)) is pattern
    assert after_models(pattern.example).winner == "forest"


def test_a_tie_goes_to_the_model_trained_first():
    cells = code("Lasso()"), code("LinearRegression()")
    assert read(*cells, md("Linear regression and lasso are best.")).winner == "regularised"


def test_a_model_that_may_be_favoured_after_a_plain_verdict_is_kept():
    prose = after_models("SVR is the best. The forest for me, though.")
    assert (prose.winner, prose.also_named) == ("svm", ["forest"])


@pytest.mark.parametrize(
    "text",
    [
        "SVR is the best model... at being slow. Forest for me.",
        "Averaging over the tree gives the best model, the forest.",
        "The tree is the best. Sorry, I mean the forest.",
    ],
)
def test_a_verdict_that_is_taken_back_keeps_the_model_that_was_meant(text):
    prose = after_models(text)
    assert prose.unclear or "forest" in [prose.winner, *prose.also_named]


def test_a_model_that_is_not_beaten_is_kept():
    prose = after_models("SVR is the best.", "Close, but it does not beat the forest.")
    assert prose.also_named == ["forest"]


def test_a_reason_or_a_figure_favours_no_other_model():
    prose = after_models("SVR is the best, because the tree is so deep. The forest got 0.86.")
    assert (prose.winner, prose.also_named) == ("svm", [])
