"""A plain answer to `cancer`, from either source of its data."""

import pytest

from tests.course.marks import assert_flawless, assert_loses

SOURCES = {
    "scikit-learn": """
from sklearn.datasets import load_breast_cancer
X, y = load_breast_cancer(return_X_y=True, as_frame=True)
""",
    "kaggle": """
table = pd.read_csv("data.csv").dropna(axis="columns")
X, y = table.drop(columns=["id", "diagnosis"]), table["diagnosis"].map({"B": 0, "M": 1})
""",
}

ANSWER = """
import matplotlib.pyplot as plt
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import classification_report, confusion_matrix
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
# %%
{source}
# %%
{balance}
# %%
print(X.describe())
_, (left, right) = plt.subplots(1, 2)
left.scatter(X.iloc[:, 0], X.iloc[:, 1])
right.boxplot(X.iloc[:, :2])
# %%
X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.3, random_state=0)
for model in [LogisticRegression(), DecisionTreeClassifier(max_depth=4), SVC()]:
    predicted = make_pipeline(StandardScaler(), model).fit(X_train, y_train).predict(X_test)
    print(classification_report(y_test, predicted), confusion_matrix(y_test, predicted))
# %% md
The SVM performed best, because a wide margin suits two classes that barely overlap.
"""


@pytest.mark.parametrize("source", SOURCES)
def test_either_coding_of_the_labels_earns_full_marks(check_text, source):
    answer = ANSWER.format(source=SOURCES[source], balance="y.value_counts()")
    assert_flawless(check_text(answer, "cancer", "real"))


def test_uncounted_classes_cost_only_class_balance(check_text):
    answer = ANSWER.format(source=SOURCES["scikit-learn"], balance="")
    assert_loses(check_text(answer, "cancer", "real"), {"class-balance": 5})
