"""Which sentences choose a number of clusters, and which words count as the student's own."""

import pytest

from grader.evidence.text import sentences_of, stated_cluster_counts, words_written
from tests.prose.writing import code, md, numbered


def sentences(cell, given=()):
    return sentences_of(numbered(cell), list(given))


@pytest.mark.parametrize(
    ("text", "chosen"),
    [
        ("The elbow is at K = 3.", [3]),
        ("The optimal number of clusters is four.", [4]),
        ("I choose 2 clusters, as DBSCAN does.", [2]),
        ("So three clusters describe the data well.", [3]),
        ("From the graph, 3 is the optimal number of clusters.", [3]),
        ("The curve flattens out after three.", [3]),
        ("After that it hardly drops, so I go with 3.", [3]),
        ("I chose two radii.", []),
        ("A radius of 0.5 is the best.", []),
        ("We try K = 1 to 10.", []),
        ("We try 2 to 8 clusters.", []),
        ("DBSCAN found 2 clusters.", []),
        ("The silhouette of the clusters is 0.46.", []),
    ],
)
def test_a_choice_of_k_is_read(text, chosen):
    assert list(stated_cluster_counts(sentences(md(text)), 1, fitted_alone=False)) == chosen


@pytest.mark.parametrize(("printed", "chosen"), [("Elbow at k = 3", [3]), ("For k = 3 it is", [])])
def test_a_printed_k_counts_only_as_a_choice(printed, chosen):
    found = sentences(code("report()", printed))
    assert list(stated_cluster_counts(found, 1, fitted_alone=False)) == chosen


def test_only_own_words_after_the_first_model_count():
    text = "The two methods disagree about the larger cloud."
    assert words_written(sentences(md(text)), 1) == {1: 8}
    assert words_written(sentences(md(text), given=[text]), 1) == {}
    assert words_written(sentences(md(text)), 2) == {}
    assert words_written(sentences(md(f"# {text}"[:25])), 1) == {}


def test_a_short_comment_only_labels_code():
    comment = "# the two methods disagree about the larger"
    assert words_written(sentences(code(f"f()  {comment}")), 1) == {}
    assert words_written(sentences(code(f"f()  {comment} cloud")), 1) == {1: 8}
