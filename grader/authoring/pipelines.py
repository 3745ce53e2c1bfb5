"""Correct work of each family, as pipelines that can be trained on many splits."""

import ast
import math
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from sklearn import (
    cluster,
    ensemble,
    linear_model,
    naive_bayes,
    neighbors,
    neural_network,
    svm,
    tree,
)
from sklearn.compose import TransformedTargetRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, PolynomialFeatures, StandardScaler

from grader.assignment.families import NEEDS_SCALING, Task
from grader.assignment.par_models import MAX_POLYNOMIAL_COLUMNS
from grader.evidence.facts import ModelFact

_MODULES = (cluster, ensemble, linear_model, naive_bayes, neighbors, neural_network, svm, tree)
_SCALERS = {"standard": StandardScaler, "min-max": MinMaxScaler}

DEFAULTS: dict[Task, dict[str, str]] = {
    "regression": {
        "linear": "LinearRegression",
        "polynomial": "LinearRegression",
        "regularised": "Ridge",
        "tree": "DecisionTreeRegressor",
        "forest": "RandomForestRegressor",
        "boosting": "GradientBoostingRegressor",
        "svm": "SVR",
        "knn": "KNeighborsRegressor",
        "mlp": "MLPRegressor",
    },
    "classification": {
        "logistic": "LogisticRegression",
        "polynomial": "LogisticRegression",
        "regularised": "RidgeClassifier",
        "tree": "DecisionTreeClassifier",
        "forest": "RandomForestClassifier",
        "boosting": "GradientBoostingClassifier",
        "svm": "SVC",
        "knn": "KNeighborsClassifier",
        "bayes": "GaussianNB",
        "mlp": "MLPClassifier",
    },
    "clustering": {"kmeans": "KMeans", "dbscan": "DBSCAN"},
}
NEEDS_SCALED_TARGET = ("svm", "mlp")

# Each split gets its own seed, and the rest do not change what is learned.
_NOT_COPIED = {"random_state", "n_jobs", "verbose", "warm_start", "oob_score", "probability"}
# A run records only the type of a setting that is no number or word.
_TYPE_NAMES = {"list", "dict", "ndarray", "function"}


@dataclass(frozen=True)
class Recipe:
    label: str = field(compare=False)
    family: str
    estimator: str
    settings: dict[str, Any] = field(default_factory=dict)
    """Those that differ from the defaults."""
    scaler: Literal["standard", "min-max"] | None = "standard"
    scaled_target: bool = False
    codes: bool = False
    """Text columns come as integer codes, not one-hot."""
    powers: bool = False

    def model(self) -> Any:
        return _class_named(self.estimator)(**self.settings)

    def pipeline(self, columns: int, seed: int) -> Any:
        model = self.model()
        if "random_state" in model.get_params():
            model.set_params(random_state=seed)
        steps = [_SCALERS[self.scaler]()] if self.scaler else []
        if self._expands(columns):
            steps.append(PolynomialFeatures(include_bias=False))
        whole = make_pipeline(*steps, model)
        if self.scaled_target:
            return TransformedTargetRegressor(whole, transformer=StandardScaler())
        return whole

    def seconds(self, rows: int, columns: int, classes: int) -> float:
        """A rough cost of one fit. Not a clock, so that every machine finds the same margins."""
        settings = self.model().get_params()
        columns = columns * (columns + 3) // 2 if self._expands(columns) else columns
        outputs = classes if classes > 2 else 1
        if self.family == "tree":
            cost = rows * columns * 1e-6
        elif self.family == "forest":
            tried = math.sqrt(columns) if classes else columns
            cost = settings["n_estimators"] * (1e-3 + rows * tried * 7e-7)
        elif self.family == "boosting":
            rounds = settings.get("n_estimators") or settings["max_iter"]
            depth = settings.get("max_depth") or 3
            per_value = 8e-8 * depth if "n_estimators" in settings else 2e-8
            cost = rounds * outputs * (7e-4 + rows * columns * per_value)
        elif self.family == "svm":
            cost = rows**2 * (30 + columns) * 8e-10 * max(1, settings.get("C", 1)) ** 0.25
        elif self.family == "knn":
            cost = rows**2 * (10 + columns) * 2e-10
        elif self.family == "mlp":
            sizes = settings["hidden_layer_sizes"]
            units = sizes if isinstance(sizes, int) else sum(sizes)
            cost = min(settings["max_iter"], 1000) * (4e-4 + rows * (100 + units) * 1.2e-8)
        elif self.family == "kmeans":
            starts = settings["n_init"] if isinstance(settings["n_init"], int) else 1
            cost = 0.02 + starts * rows * columns * 2e-7
        else:
            cost = rows * columns * outputs * 2e-7
        return float(0.005 + cost)

    def _expands(self, columns: int) -> bool:
        return self.powers and columns <= MAX_POLYNOMIAL_COLUMNS


def default_recipes(task: Task, family: str, *, has_categories: bool) -> list[Recipe]:
    """Default settings, after each way of preparing the data that the other checks accept."""
    name = DEFAULTS[task][family]
    plain = Recipe(
        f"{name} with default settings",
        family,
        name,
        scaler=None if family in ("tree", "forest", "boosting") else "standard",
        scaled_target=task == "regression" and family in NEEDS_SCALED_TARGET,
        powers=family == "polynomial",
    )
    recipes = [plain]
    if family in NEEDS_SCALING:
        recipes.append(replace(plain, label=f"{plain.label}, min-max scaled", scaler="min-max"))
    if has_categories and family not in ("tree", "forest", "boosting"):
        recipes.append(replace(plain, label=f"{plain.label}, integer codes", codes=True))
    return recipes


def own_recipes(task: Task, model: ModelFact) -> list[Recipe]:
    """What a solution's model may have been: a run does not show how it scaled its target.

    Empty for a model that is not scikit-learn's.
    """
    kind = _class_named(model.estimator)
    if kind is None:
        return []
    settings = {}
    for name, default in kind().get_params(deep=False).items():
        value = _setting(name, model.settings.get(name, default), default)
        if name not in _NOT_COPIED and value != default:
            settings[name] = value
    scaler: Literal["standard", "min-max"] | None = "standard"
    if not model.scaled or model.family in ("tree", "forest", "boosting"):
        scaler = None
    elif model.family == "bayes" and model.estimator != "GaussianNB":
        scaler = "min-max"  # The others refuse negative numbers.
    recipe = Recipe(
        f"the solution's {model.estimator}",
        model.family,
        model.estimator,
        settings,
        scaler,
        codes=bool(model.integer_coded),
        powers="polynomial" in model.variants,
    )
    if task == "regression" and (model.family in NEEDS_SCALED_TARGET or model.variants):
        return [recipe, replace(recipe, scaled_target=True)]
    return [recipe]


def _setting(name: str, value: Any, default: Any) -> Any:
    if not isinstance(value, str):
        return value
    if name == "class_weight":
        return "balanced"
    if value.startswith("("):
        try:
            return ast.literal_eval(value)
        except (ValueError, SyntaxError):
            return default
    return default if value in _TYPE_NAMES or value[:1].isupper() else value


def _class_named(name: str) -> Any:
    return next((getattr(module, name) for module in _MODULES if name in module.__all__), None)
