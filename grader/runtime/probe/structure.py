"""What an estimator really is, and what it wraps."""

from __future__ import annotations

from typing import Any

# The libraries' own classes, by identity: a student's class earns nothing by borrowing a name.
library_classes: set[type] = set()

# Where a wrapper keeps the model that makes its predictions.
INNER_MODEL = {
    "BaseSearchCV": "best_estimator_",
    "TransformedTargetRegressor": "regressor_",
    "CalibratedClassifierCV": "estimator",
    "FixedThresholdClassifier": "estimator_",
    "TunedThresholdClassifierCV": "estimator_",
    "OneVsRestClassifier": "estimator",
    "OneVsOneClassifier": "estimator",
    "MultiOutputRegressor": "estimator",
}
# What a model does, where its classes do not say so in scikit-learn's way.
MIXINS = {"CatBoostClassifier": "ClassifierMixin", "CatBoostRegressor": "RegressorMixin"}


def ancestry(estimator: Any) -> list[str]:
    names = [cls.__name__ for cls in type(estimator).__mro__ if cls in library_classes]
    return names + [MIXINS[name] for name in names if name in MIXINS]


def chain(estimator: Any) -> list[Any]:
    """The estimator, the model that it wraps, and so on down to the one that does the work."""
    kinds = ancestry(estimator)
    if "Pipeline" in kinds:
        inner = estimator.steps[-1][1]
    else:
        attribute = next((INNER_MODEL[kind] for kind in kinds if kind in INNER_MODEL), "")
        inner = vars(estimator).get(attribute) if attribute else held_model(estimator)
    is_model = ancestry(inner) or held_model(inner) is not None
    return [estimator, *chain(inner)] if is_model else [estimator]


def held_model(wrapper: Any) -> Any:
    """The library's model that a class of the student's has fitted, if it holds just one."""
    if type(wrapper) in library_classes or _fits_by_library(wrapper):
        return None
    members = getattr(wrapper, "__dict__", {}).values() if hasattr(type(wrapper), "fit") else ()
    models = [each for each in members if _fits_by_library(each) and hasattr(each, "predict")]
    fitted = [each for each in models if "n_features_in_" in vars(chain(each)[-1])]
    return fitted[0] if len(fitted) == 1 else None


def _fits_by_library(value: Any) -> bool:
    return any(cls in library_classes and "fit" in vars(cls) for cls in type(value).__mro__)


def parts(estimator: Any) -> list[Any]:
    """Every estimator inside this one that its data passes through, itself included."""
    found = []
    for link in chain(estimator):
        found.append(link)
        kinds = ancestry(link)
        steps = []
        if "Pipeline" in kinds:
            steps = link.steps[:-1]
        elif "ColumnTransformer" in kinds:
            steps = getattr(link, "transformers_", link.transformers)
        elif "FeatureUnion" in kinds:
            steps = link.transformer_list
        found += [part for step in steps if ancestry(step[1]) for part in parts(step[1])]
    return found


def describe(estimator: Any) -> dict[str, Any]:
    core = chain(estimator)[-1]
    steps = sorted({kind for part in parts(estimator) for kind in ancestry(part)})
    found: dict[str, Any] = {"classes": ancestry(core), "steps": steps, "settings": settings(core)}
    if "RFE" in found["classes"]:
        held = describe(core.estimator)
        found["held"] = {**held, "steps": sorted({*steps, *held["steps"]})}
    return found


def settings(estimator: Any) -> dict[str, Any]:
    held = vars(estimator).get("_init_params", vars(estimator))  # CatBoost keeps them apart.
    return {
        name: plain(value)
        for name, value in list(held.items())[:80]
        if not name.startswith("_") and not name.endswith("_")
    }


def plain(value: Any) -> Any:
    if getattr(value, "shape", None) == ():
        value = value.item()
    if value is None or isinstance(value, (bool, int, float)):
        return value
    return str(value)[:60] if isinstance(value, (str, tuple)) else type(value).__name__
