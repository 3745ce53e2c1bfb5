from pathlib import Path

import pytest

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
The random forest using decision trees as its base is the best model.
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
R2 is highest for the random forest.
The highest RMSE is SVR's and the lowest RMSE is the forest's.
SVR has the highest error, the forest has the lowest error.
Linear regression has the lowest R2 and the forest has the highest R2.
The forest beats the tree.
The forest beats the tree, and the tree beats linear regression.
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
The tree did not beat the forest.
All the other models were worse than the forest.
Unlike SVR, the forest did best.
Unlike SVR the forest gives the best score.
Compared with the tree and SVR, the forest is best.
Among linear regression, decision tree, random forest and SVR, random forest is the best.
Of linear regression, the tree, the forest and SVR, the best is the forest.
Out of SVR, decision tree, random forest, random forest performs best.
I tried linear regression and the forest was best.
We trained linear regression, a tree, a forest and an SVR, and the best was the forest.
The forest is best, followed by the tree, SVR and linear regression.
The forest is best and SVR is worst.
SVR is the worst and the forest is the best.
The best is the forest and the worst is SVR.
The forest is the best model and the tree is second best.
The second best model is the tree, while the best is the forest.
SVR is not the best; the forest is.
The best model is not SVR but the forest.
The best model is the forest, not the tree.
It was the forest, not SVR, that performed best.
The tree isn't the best model. The forest is the best.
I expected SVR to win, but the forest did.
I thought linear regression would be best, but the random forest scored highest.
As expected, the random forest is the best.
Not surprisingly, the forest won.
I think the random forest is the best model.
The best model would be the random forest.
Although SVR is usually best on small data, here the forest won.
The forest did best, as ensembles usually do.
The forest, which averages many decision trees, did best.
The forest, an ensemble of decision trees, is the best.
Random Forest is the best model: SVR cannot cope with the scale.
The forest is best because the tree overfits.
Because the decision tree overfits, the forest is the best.
The forest is best at R2 = 0.86 against 0.75 for linear regression.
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
I compared the tree with the forest. The latter is best.
We choose the random forest.
I would recommend Random Forest for this task.
So I will go with the forest rather than SVR.
Therefore we will use the random forest.
Random forest was selected as the final model.
My final model is the random forest.
Ranking: random forest, SVR, linear regression, tree
From worst to best: SVR, tree, linear regression, forest.
Random Forest > SVR > Linear Regression > Decision Tree
RMSE: forest < tree < linear regression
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
Random forest did not overfit and performed best.
The forest does not need scaling and is the best model.
Random forest is the best, although it may overfit.
Overall the random forest generalises best.
Random forest is the best of the four, then SVR, then the tree.
Both the tree and the forest do well, but the forest is slightly better.
After tuning, the random forest has the best score.
Random Forest achieved the best accuracy when tested on unseen data.
The random forest performed best when compared to the others.
It is no surprise that the random forest wins.
One can see that the most suitable algorithm here is Random Forest.
"""

LAYOUTS = [
    "### Best model\n\nRandom forest",
    "**Which model is best?**\n\nAnswer: random forest (R2 0.86)",
    "The best performing model is\n**Random Forest**",
    "The best model is:\n- Random Forest Regressor",
    "Ranking by R2:\n1. Random forest: 0.86\n2. SVR: 0.84\n3. Tree: 0.70",
    "From worst to best\n- SVR\n- Tree\n- Forest",
    "| Model | R2 | Note |\n|---|---|---|\n| SVR | 0.1 | worst |\n| Forest | 0.86 | best |",
    "| Rank | Model |\n|---|---|\n| 2 | SVR |\n| 1 | Random forest |",
    "| Model | R2 |\n|---|---|\n| SVR | 0.1 |\n| **Forest** | **0.86** |\n| Tree | 0.7 |",
    "### SVR\n- Poor fit\n### Random Forest\n- Best performance overall",
    "<h3>Result</h3><p>The <b>random forest</b> is the best.</p>",
    "Having looked at all of the scores above, the model that did the\nbest is the random forest.",
]

# Longer passages, one to a line, each after the family that it calls best.
PASSAGES = Path(__file__).with_name("verdicts.txt").read_text(encoding="utf-8").splitlines()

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
SVR does better with scaling.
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
    assert set(prose.also_named) <= ({"svm"} if "lowest MAE." in text else set())


@pytest.mark.parametrize("text", NO_WINNER.strip().splitlines())
def test_look_alikes_name_no_winner(text):
    assert after_models(text).winner is None


@pytest.mark.parametrize("line", PASSAGES)
def test_side_remarks_do_not_displace_the_winner(line):
    family, _, text = line.partition(": ")
    assert after_models(text).winner == family


def test_a_tie_names_both():
    prose = after_models("The forest and SVR are tied for the best score.")
    assert (prose.winner, prose.also_named) == ("forest", ["svm"])


def test_a_choice_breaks_a_tie():
    assert after_models("The forest and SVR are best. I choose SVR.").winner == "svm"


@pytest.mark.parametrize("later", ["Now SVR is the best.", "After tuning, SVR beats the forest."])
def test_a_later_verdict_replaces_an_earlier_one(later):
    prose = after_models("The forest is best.", code("search.fit(X, y)"), later)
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
