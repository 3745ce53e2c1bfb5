"""Measures how far below par correct work falls, to set a rubric's `within`.

    python benchmarks/margins.py insurance --data insurance.csv

For each family it trains the pipelines that students write, default settings included, on many
random splits, and prints the margin that passes each on 99 of 100 seeds at every test share.
"""

import argparse
import warnings

import numpy as np
import pandas as pd
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.svm import SVC, SVR
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from grader.assignment.catalog import find_assignment
from grader.assignment.criteria import Score
from grader.assignment.data import load_dataset
from grader.assignment.par import Par
from grader.assignment.scores import classification_scores, regression_scores

SHARES = (0.1, 0.2, 0.3)


def scaled(model, scaler=StandardScaler):
    return make_pipeline(scaler(), model)


def scaled_target(model):
    return TransformedTargetRegressor(model, transformer=StandardScaler())


CORRECT = {
    "regression": {
        "linear": {"defaults": LinearRegression},
        "tree": {"defaults": DecisionTreeRegressor},
        "forest": {"defaults": RandomForestRegressor},
        "svm": {
            "target scaled": lambda: scaled_target(scaled(SVR())),
            "min-max, target scaled": lambda: scaled_target(scaled(SVR(), MinMaxScaler)),
            "C=1000": lambda: scaled(SVR(C=1000)),
            "C=10000": lambda: scaled(SVR(C=10000)),
        },
    },
    "classification": {
        "logistic": {
            "standardised": lambda: scaled(LogisticRegression()),
            "min-max": lambda: scaled(LogisticRegression(), MinMaxScaler),
        },
        "tree": {"defaults": DecisionTreeClassifier},
        "forest": {"defaults": RandomForestClassifier},
        "svm": {
            "standardised": lambda: scaled(SVC()),
            "min-max": lambda: scaled(SVC(), MinMaxScaler),
            "linear kernel": lambda: scaled(SVC(kernel="linear")),
        },
    },
}


def encodings(dataset):
    features = dataset.table[list(dataset.features)]
    text = features.select_dtypes(exclude="number")
    yield "one-hot", pd.get_dummies(features).to_numpy(float)
    if not text.empty:
        codes = {name: pd.factorize(column, sort=True)[0] for name, column in text.items()}
        yield "codes", features.assign(**codes).to_numpy(float)


def gaps(make, features, target, par, score, share, seeds):
    for seed in range(seeds):
        np.random.seed(seed)
        train, test = train_test_split(np.arange(len(target)), test_size=share, random_state=seed)
        predicted = make().fit(features[train], target[train]).predict(features[test])
        yield score(target[test], par[test]) - score(target[test], predicted)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("assignment")
    parser.add_argument("--data")
    parser.add_argument("--seeds", type=int, default=100)
    parser.add_argument("--log", action="store_true", help="train on the logged target")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    assignment = find_assignment(options.assignment)
    dataset, task = load_dataset(assignment, options.data), assignment.rubric.task
    par = Par(dataset, task)
    target = np.log(par.target) if options.log else par.target
    print("criterion, within, pipeline, margin needed at test shares", SHARES)
    for criterion in (c for c in assignment.rubric.criteria if isinstance(c, Score)):

        def score(truth, predicted, metric=criterion.metric):
            if task == "regression":
                return regression_scores(truth, predicted)[metric]
            return classification_scores(truth, predicted, int(target.max()) + 1)[metric]

        standard = par.afresh(criterion.family, target)
        for name, make in CORRECT[task][criterion.family].items():
            if options.log and name.startswith("C="):
                continue  # Those settings are for a target in the thousands.
            for encoding, features in encodings(dataset):
                by_share = [
                    list(gaps(make, features, target, standard, score, share, options.seeds))
                    for share in SHARES
                ]
                needed = "  ".join(f"{np.quantile(g, 0.99, method='lower'):.3f}" for g in by_share)
                print(
                    f"{criterion.id:15} {criterion.within:<6} {name + ', ' + encoding:32} {needed}"
                )


if __name__ == "__main__":
    main()
