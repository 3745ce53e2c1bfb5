"""Which sentences choose a number of clusters, and which words count as the student's own."""

import pytest

from grader.evidence.facts import Evaluation, Facts, ModelFact
from grader.evidence.prose import sentences_of
from grader.evidence.writing import add_writing
from grader.intake.notebook import Cell


def read(text, given=(), cell=3):
    fit = Evaluation(cell=2, kind="clustering", train_rows=150, test_rows=0)
    known = {"cell": 2, "on_task": True, "train_rows": 150, "scaled": True, "evaluations": [fit]}
    facts = Facts(models=[ModelFact(family="kmeans", estimator="KMeans", **known)])
    cells = [Cell(number=cell, kind="markdown", source=text)]
    add_writing(facts, sentences_of(cells, list(given)))
    return facts


@pytest.mark.parametrize(
    ("text", "chosen"),
    [
        ("The elbow is at K = 3.", [3]),
        ("The optimal number of clusters is four.", [4]),
        ("I choose 2 clusters, as DBSCAN does.", [2]),
        ("So three clusters describe the data well.", [3]),
        ("We try K = 1 to 10.", []),
        ("We try 2 to 8 clusters.", []),
        ("DBSCAN found 2 clusters.", []),
        ("The silhouette of the clusters is 0.46.", []),
    ],
)
def test_a_choice_of_k_is_read(text, chosen):
    assert list(read(text).chosen_clusters) == chosen


def test_only_own_words_after_the_first_model_count():
    text = "The two methods disagree about the larger cloud."
    assert read(text).writing == {3: 8}
    assert read(text, given=[text]).writing == {}
    assert read(text, cell=1).writing == {}
    assert read(f"# {text}"[:25]).writing == {}
