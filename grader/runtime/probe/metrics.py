"""Observes scikit-learn's metrics: which ones were asked for, and on what."""

from __future__ import annotations

from . import capture
from .patching import Call, Observation
from .recorder import recorder

REGRESSION = {
    "r2_score": ["r2"],
    "mean_absolute_error": ["mae"],
    "mean_squared_error": ["mse"],
    "root_mean_squared_error": ["rmse"],
    "mean_absolute_percentage_error": [],
    "median_absolute_error": [],
    "explained_variance_score": [],
    "mean_squared_log_error": [],
    "root_mean_squared_log_error": [],
}
CLASSIFICATION = {
    "accuracy_score": ["accuracy"],
    "balanced_accuracy_score": ["balanced_accuracy"],
    "precision_score": ["precision"],
    "recall_score": ["recall"],
    "f1_score": ["f1"],
    "precision_recall_fscore_support": ["precision", "recall", "f1"],
    "classification_report": ["accuracy", "precision", "recall", "f1"],
    "confusion_matrix": ["confusion_matrix"],
    "multilabel_confusion_matrix": ["confusion_matrix"],
    "fbeta_score": [],
    "cohen_kappa_score": [],
    "matthews_corrcoef": [],
    "zero_one_loss": [],
}
NAMES = {**REGRESSION, **CLASSIFICATION}


def _metric(call: Call) -> Observation:
    if any(outer.name in NAMES for outer in call.outer):
        return
    names = NAMES[call.name] if call.named("squared", True) else ["rmse"]
    if call.name == "mean_squared_log_error":
        names = []
    if not call.outer:
        first, second = capture.matrix(call.at(0)), capture.matrix(call.at(1))
        yield
        if first and second:
            recorder.emit("metric", names=names, first=first, second=second)
        return
    yield
    # Inside a model's own `fit` (an out-of-bag score, early stopping) nobody asked for it.
    if any("predictions" in outer.notes for outer in call.outer):
        call.outer[0].notes.setdefault("metrics", set()).update(names)


def _silhouette(call: Call) -> Observation:
    yield
    if not call.outer:
        labels = capture.matrix(call.at(1))
        recorder.emit("metric", names=["silhouette"], first=labels, second=labels)


WATCHED = {
    "sklearn.metrics._regression": dict.fromkeys(REGRESSION, _metric),
    "sklearn.metrics._classification": dict.fromkeys(CLASSIFICATION, _metric),
    "sklearn.metrics.cluster._unsupervised": {
        "silhouette_score": _silhouette,
        "silhouette_samples": _silhouette,
    },
}
