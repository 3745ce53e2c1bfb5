"""The words for tasks, model families and metrics that rubrics, results and reports share."""

from typing import Literal

Task = Literal["regression", "classification", "clustering", "functions"]

Family = Literal[
    "linear",
    "polynomial",
    "regularised",
    "logistic",
    "tree",
    "forest",
    "boosting",
    "svm",
    "knn",
    "bayes",
    "mlp",
    "kmeans",
    "dbscan",
]

Metric = Literal[
    "r2",
    "mae",
    "mse",
    "rmse",
    "accuracy",
    "balanced_accuracy",
    "precision",
    "recall",
    "f1",
    "confusion_matrix",
    "inertia",
    "silhouette",
]

FAMILY_NAMES: dict[str, str] = {
    "linear": "linear regression",
    "polynomial": "polynomial regression",
    "regularised": "regularised linear model",
    "logistic": "logistic regression",
    "tree": "decision tree",
    "forest": "random forest",
    "boosting": "boosting model",
    "svm": "support vector machine",
    "knn": "nearest-neighbours model",
    "bayes": "naive Bayes model",
    "mlp": "neural network",
    "kmeans": "K-means model",
    "dbscan": "DBSCAN model",
    "other": "other model",
}

METRIC_NAMES: dict[str, str] = {
    "r2": "R²",
    "mae": "MAE",
    "mse": "MSE",
    "rmse": "RMSE",
    "accuracy": "accuracy",
    "balanced_accuracy": "balanced accuracy",
    "precision": "precision",
    "recall": "recall",
    "f1": "F1",
    "confusion_matrix": "confusion matrix",
    "inertia": "within-cluster sum of squares",
    "silhouette": "silhouette",
}

LOWER_IS_BETTER = frozenset({"mae", "mse", "rmse", "inertia"})

NEEDS_SCALING = ("svm", "knn", "mlp", "kmeans", "dbscan", "logistic", "regularised")

_EITHER = ("polynomial", "regularised", "tree", "forest", "boosting", "svm", "knn", "mlp")
TASK_FAMILIES: dict[Task, tuple[str, ...]] = {
    "regression": ("linear", *_EITHER),
    "classification": ("logistic", "bayes", *_EITHER),
    "clustering": ("kmeans", "dbscan"),
    "functions": (),
}
