"""Right answers earn 100 in any style, and each mistake costs its own criterion."""

import pytest

import grader
from tests.clusters.answers import BY_HAND, DISCUSSION, KAGGLE, STYLES
from tests.course.marks import assert_flawless, assert_loses
from tests.notebooks import write_notebook

FEATURES = 'features = df.drop(columns=["Id", "Species"])'
FINAL = "labels = KMeans(3, random_state=0).fit_predict(X)"
RADII = "found = [DBSCAN(eps=radius).fit_predict(X) for radius in (0.5, 0.8)]"
WITH_LABELS = 'features = df.drop(columns="Id").assign(Species=pd.factorize(df.Species)[0])'

MISTAKES = {
    "an error": (RADII, f"{RADII}\n# %%\nprint(missing)", {"runs": 5}),
    "labels among the features": (FEATURES, WITH_LABELS, {"leakage": 10}),
    "no scaling": ("StandardScaler().fit_transform(features)", "features.values", {"scaling": 10}),
    "a short sweep": ("range(1, 11)", "range(1, 5)", {"sweep-kmeans": 5}),
    "a typed-in elbow": ("plt.plot(wcss)", "plt.plot([600, 220, 140, 115, 90])", {"elbow": 10}),
    "an elbow of typical distances": ("plt.plot(wcss)", "plt.plot([w**0.5 for w in wcss])", {}),
    "too many clusters": (
        FINAL,
        "labels = KMeans(7, n_init=10).fit_predict(X)\n# %% md\nIrises come in three groups.\n# %%",
        {"cluster-count": 5},
    ),
    "no choice": (FINAL, "# %% md\nDBSCAN will find two clusters.\n# %%", {"cluster-count": 5}),
    "the id among the features": ('["Id", "Species"]', '["Species"]', {"score-kmeans": 5}),
    "no PCA": ("PCA(2).fit_transform(X)", "X", {"pca": 5}),
    "no picture": ("plt.scatter(plane[:, 0], plane[:, 1])", "", {"plots": 5}),
    "one radius": ("(0.5, 0.8)", "(0.5, 0.5)", {"sweep-dbscan": 5}),
    "no DBSCAN": (RADII, "", {"model-dbscan": 10, "sweep-dbscan": 5}),
    "no discussion": (DISCUSSION, "\n# %% md\nDone, with plots.", {"discussion": 10}),
}


@pytest.mark.parametrize("style", STYLES)
def test_a_right_answer_earns_full_marks(check, style):
    assert_flawless(check(STYLES[style]))


@pytest.mark.parametrize("mistake", MISTAKES)
def test_a_mistake_costs_its_own_points(check, mistake):
    right, wrong, lost = MISTAKES[mistake]
    assert KAGGLE.count(right) == 1
    result = check(KAGGLE.replace(right, wrong))
    assert_loses(result, lost)
    said = " ".join(f"{each.message} {each.hint} {each.remarks}" for each in result.criteria)
    assert "training rows" not in said and "test rows" not in said, "a clustering has neither"


def test_clustering_other_data_earns_no_model_points(check):
    other = "from sklearn.datasets import make_blobs\nfeatures = make_blobs(150, 4)[0]"
    earned = {c.id for c in check(KAGGLE.replace(FEATURES, other)).criteria if c.points}
    assert earned <= {"runs", "plots"}


def test_kaggles_file_marks_both_copies_of_the_data_alike(real_data, tmp_path):
    """It differs from scikit-learn's copy in two rows."""
    with grader.Checker("clusters", data=real_data / "Iris.csv") as checker:
        for text in (KAGGLE, BY_HAND):
            assert_flawless(checker.check(write_notebook(tmp_path / "answer.ipynb", text)))


def test_a_choice_made_by_a_package_that_we_lack_is_not_deducted(check):
    result = check(KAGGLE.replace(FINAL, "import yellowbrick"))
    statuses = {c.id: c.status for c in result.criteria if c.status != "passed"}
    assert (result.score, statuses) == (100, {"runs": "review", "cluster-count": "review"})
