"""A rubric that no notebook could meet does not load, and a sensible one does."""

import json

import pytest

from grader.assignment.loading import parse_rubric
from grader.assignment.rubric import STORED, Rubric
from grader.errors import InputError


def text(task, criterion):
    rubric = {"format": 1, "name": "hw", "title": "Homework"}
    if task:
        rubric |= {"task": task, "data": {"file": "data.csv", "target": "y"}}
    return json.dumps(rubric | {"criteria": [{"id": "c", "title": "C", "points": 1} | criterion]})


def model(family, **settings):
    return {"check": "model", "family": family, "settings": settings}


def score(metric, **rest):
    return {"check": "score", "family": "tree", "metric": metric, "within": 0.1, **rest}


IMPOSSIBLE = [
    ("regression", {"check": "elbow"}, "check: elbow does not fit a regression task"),
    ("clustering", {"check": "split"}, "check: split does not fit a clustering task"),
    ("functions", {"check": "leakage"}, "check: leakage does not fit a functions task"),
    ("clustering", {"check": "cluster_count", "at_least": 5, "at_most": 2}, "at_least is more"),
    ("regression", model("svm", kernal="rbf"), "no setting 'kernal'; did you mean kernel?"),
    ("regression", model("svm", c=1), "did you mean C?"),
    ("regression", model("svm", svr__gamma=1), "did you mean gamma?"),
    ("regression", model("forest", n_neighbors=3), "a random forest has no setting"),
    ("regression", model("knn", p={"at_least": 3, "at_most": 1}), "p: no value is within"),
    ("regression", model("knn", p={"at_least": 2, "at_most": 2, "odd": True}), "no value is"),
    ("regression", model("forrest"), "family: 'forrest' is not one of linear,"),
    ("regression", model("other"), "family: 'other' is not one of"),
    ("clustering", {"check": "sweep", "family": "kmeans", "setting": "k"}, "setting: a K-means"),
    ("classification", score("accuracy", at_least=90), "write 90% as 0.9"),
    ("classification", score("confusion_matrix"), "metric: 'confusion_matrix' is not one of"),
    ("regression", score("mae", at_least=0.5), "can have no floor"),
    ("regression", {"check": "uninstalled", "size": 3}, "if it comes from a plug-in, install"),
    (None, {"check": "split"}, "check: split needs a task: regression, classification"),
    (None, {"check": "plots", "kinds": ["bar"]}, "check: plots needs the rubric to have data"),
]


@pytest.mark.parametrize(("task", "criterion", "message"), IMPOSSIBLE)
def test_an_impossible_rubric_is_refused_but_opens_whole_once_stored(task, criterion, message):
    content = text(task, criterion)
    with pytest.raises(InputError, match="criterion 'c': ") as caught:
        parse_rubric(content.encode(), "hw.yaml")
    assert message in str(caught.value)
    stored = Rubric.model_validate_json(content, context=STORED)
    assert stored.model_dump(exclude_unset=True) == json.loads(content)


@pytest.mark.parametrize(
    ("task", "criterion"),
    [
        (None, {"check": "runs"}),
        (None, {"check": "explanation"}),
        (None, {"check": "pytest", "tests": ["test_hw.py"]}),
        ("functions", {"check": "plots", "kinds": ["bar"]}),
        ("clustering", {"check": "cluster_count", "at_least": 3, "at_most": 3}),
        ("clustering", {"check": "encoding"}),
        ("regression", model("boosting", reg_lambda=1, colsample_bytree=0.8, num_leaves=31)),
        ("regression", model("linear", cov_type="HC3", hasconst=True, normalize=True)),
        ("regression", model("polynomial", degree=2)),
        ("regression", model("svm", C={"at_least": 0.1, "at_most": 0.5})),
        ("regression", model("knn", n_neighbors={"at_least": 2, "at_most": 3, "odd": True})),
        ("classification", model("logistic", maxiter=100, C=1)),
        ("classification", score("accuracy", at_least=1)),
    ],
)
def test_a_sensible_rubric_loads(task, criterion):
    assert parse_rubric(text(task, criterion).encode(), "hw.yaml").max_score == 1
