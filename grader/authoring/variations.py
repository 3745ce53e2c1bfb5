"""Correct ways to train each family's model, which a margin must pass."""

import ast
import importlib
from dataclasses import replace
from typing import Any

from grader.assignment.pipelines import Pipeline, Scaler, standard_pipeline
from grader.definitions import FAMILIES, Family, Lazy, Task
from grader.evidence.facts import FittedModel

# Each split gets its own seed, and the rest do not change what is learned.
_NOT_COPIED = {"random_state", "n_jobs", "verbose", "warm_start", "oob_score", "probability"}
# A run records only the type of a setting that is no number or word.
_TYPE_NAMES = {"list", "dict", "ndarray", "function"}
_TEXT = "sklearn.feature_extraction.text"
_VECTORISERS = {
    "word counts": Lazy(f"{_TEXT}.CountVectorizer"),
    "TF-IDF": Lazy(f"{_TEXT}.TfidfVectorizer"),
    "TF-IDF without stop words": Lazy(f"{_TEXT}.TfidfVectorizer", stop_words="english"),
}
_FOR_COUNTS = {"GaussianNB": Lazy("sklearn.naive_bayes.MultinomialNB")}


def default_pipelines(family: Family, task: Task, *, has_categories: bool) -> list[Pipeline]:
    """Default settings, after each way of preparing the data that the other checks accept."""
    estimator = family.default_estimator(task.name)
    plain = replace(
        standard_pipeline(family, task),
        label=f"{estimator.name} with default settings",
        estimator=estimator,
        scaler=None if family.ignores_scale else "standard",
        scaled_target=task.has_numeric_target and family.needs_scaled_target,
    )
    pipelines = [plain]
    if family.needs_scaling:
        pipelines.append(replace(plain, label=f"{plain.label}, min-max scaled", scaler="min-max"))
    if has_categories and not family.ignores_scale:
        pipelines.append(replace(plain, label=f"{plain.label}, integer codes", codes=True))
    return pipelines


def text_pipelines(family: Family, task: Task) -> list[Pipeline]:
    """Default settings, after each usual vectoriser."""
    plain = default_pipelines(family, task, has_categories=False)[0]
    estimator = _FOR_COUNTS.get(plain.estimator.name, plain.estimator)
    label = f"{estimator.name} with default settings"
    return [
        replace(plain, estimator=estimator, vectoriser=vectoriser, label=f"{label}, on {words}")
        for words, vectoriser in _VECTORISERS.items()
    ]


def solution_pipelines(model: FittedModel, task: Task) -> list[Pipeline]:
    """What a solution's model may have been, since a run does not show how it scaled its target.

    Empty for a class that is not in the same module as a family's own estimators.
    """
    family, path = FAMILIES[model.family], _import_path(model.estimator)
    if path is None or not model.training_seen:
        return []
    settings = {}
    for name, default in Lazy(path)().get_params(deep=False).items():
        value = _hyperparameter_value(name, model.settings.get(name, default), default)
        if name not in _NOT_COPIED and value != default:
            settings[name] = value
    scaler: Scaler | None = "standard"
    if not model.scaled or family.ignores_scale:
        scaler = None
    elif model.estimator in ("MultinomialNB", "ComplementNB", "CategoricalNB", "BernoulliNB"):
        scaler = "min-max"  # They take counts, which are never negative.
    pipeline = Pipeline(
        family,
        Lazy(path, **settings),
        scaler,
        codes=bool(model.integer_coded),
        polynomial=any("PolynomialFeatures" in FAMILIES[name].steps for name in model.variants),
        label=f"the solution's {model.estimator}",
    )
    if task.has_numeric_target and (family.needs_scaled_target or model.variants):
        return [pipeline, replace(pipeline, scaled_target=True)]
    return [pipeline]


def _hyperparameter_value(name: str, recorded: Any, default: Any) -> Any:
    if not isinstance(recorded, str):
        return recorded
    if name == "class_weight":
        return "balanced"
    if recorded.startswith("("):
        try:
            return ast.literal_eval(recorded)
        except (ValueError, SyntaxError):
            return default
    return default if recorded in _TYPE_NAMES or recorded[:1].isupper() else recorded


def _import_path(name: str) -> str | None:
    for family in FAMILIES.values():
        for estimator in (*family.par.values(), *family.default.values()):
            module = estimator.path.rpartition(".")[0]
            if isinstance(getattr(importlib.import_module(module), name, None), type):
                return f"{module}.{name}"
    return None
