"""The first cell of the small notebooks in these tests, and ways to read their results."""

IMPORTS = """
import numpy as np, pandas as pd, matplotlib.pyplot as plt, seaborn as sns
from sklearn.compose import *
from sklearn.decomposition import PCA
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.feature_selection import SelectKBest, f_classif
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.metrics import *
from sklearn.model_selection import GridSearchCV, KFold, train_test_split
from sklearn.model_selection import cross_val_predict, cross_val_score, cross_validate
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import *
from sklearn.svm import SVC, SVR
from sklearn.tree import DecisionTreeRegressor

def split(*arrays):
    return train_test_split(*arrays, test_size=0.25, random_state=1)

def cut(*arrays):
    order = np.random.default_rng(3).permutation(len(arrays[0]))
    train, test = order[: len(order) * 3 // 4], order[len(order) * 3 // 4 :]
    return [np.asarray(array)[rows] for array in arrays for rows in (train, test)]

def finish(a, b, c, d, model=None):
    model = (make() if model is None else model).fit(a, c)
    print("score", model.score(b, d))
"""

PRELUDES = {
    "insurance": IMPORTS
    + """
make = LinearRegression
df = pd.read_csv("insurance.csv")
def encode(frame):
    return pd.get_dummies(frame.drop(columns="charges"), drop_first=True).astype(float)
X, y = encode(df), df["charges"]
""",
    "cancer": IMPORTS
    + """
from sklearn.datasets import load_breast_cancer
make = lambda: LogisticRegression(max_iter=200)
X, y = load_breast_cancer(return_X_y=True, as_frame=True)
""",
}


def criterion(result, name):
    return next(criterion for criterion in result.criteria if criterion.id == name)


def standing(result, name):
    return criterion(result, name).status


def leaks(result):
    return sorted({leak.kind for leak in result.observed.leakage})
