"""The model families that rubrics can name."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from grader.definitions import hyperparameters
from grader.definitions.lazy import Lazy
from grader.definitions.registry import Registry
from grader.definitions.tasks import TASKS


@dataclass(frozen=True, kw_only=True, eq=False)
class Family:
    """Models that a rubric treats as one: how to recognise them, and what they should score."""

    name: str
    label: str
    example: str = ""
    """What a handout adds to a label that students may not know."""
    classes: tuple[str, ...] = ()
    """Names of its library classes or their bases. A model's most specific listed class decides."""
    variant_of: tuple[str, ...] = ()
    """A model of these families is of this one too, if it has one of `classes` or `steps`."""
    steps: tuple[str, ...] = ()
    """Names of the transformers that make a model this variant."""
    losses: tuple[str, ...] = ()
    """The values of `loss` that make an `SGDClassifier` one of this family."""
    aliases: tuple[str, ...] = ()
    """Regular expressions for its names in prose: in lower case, with spaces between words."""
    par: Mapping[str, Lazy] = field(default_factory=dict)
    """By task, the estimator that sets par. Its keys are the tasks that the family fits."""
    default: Mapping[str, Lazy] = field(default_factory=dict)
    """By task, the estimator that a student would try first, where that is not par's."""
    settings: frozenset[str] | None = None
    """The hyperparameters that its models can have. None allows any name."""
    needs_scaling: bool = False
    needs_scaled_target: bool = False
    ignores_scale: bool = False
    """It only compares values, so neither scaling nor integer codes change what it learns."""
    stochastic: bool = False
    has_usable_defaults: bool = True
    """Default settings are correct work, so a score can be asked of it."""
    max_training_rows: int | None = None
    """Par learns from a sample of larger data, to take seconds. That only makes it kinder."""
    slow: bool = False
    """One fit is many trees or passes over the data, so margins are measured on fewer fits."""
    calibration_caps: Mapping[str, int] = field(default_factory=dict)
    """Upper limits on settings while margins are measured. They save time, and only widen one."""
    hint: str = (
        "Check that every useful column reaches the model, and that features and target still "
        "line up row by row."
    )
    """What to try when its score is too low."""

    def __post_init__(self) -> None:
        for task, estimator in (*self.par.items(), *self.default.items()):
            if task not in TASKS or not isinstance(estimator, Lazy):
                raise ValueError(f"{self.name}: par and default map a task to a Lazy estimator")
        if any(isinstance(names, str) for names in (self.classes, self.aliases, self.steps)):
            raise ValueError(f"{self.name}: classes, aliases and steps are tuples of strings")
        for alias in self.aliases:
            re.compile(alias)

    @property
    def tasks(self) -> tuple[str, ...]:
        return tuple(self.par)

    def default_estimator(self, task: str) -> Lazy:
        return self.default.get(task) or self.par[task]


def _both(stem: str, **settings: object) -> dict[str, Lazy]:
    return {
        "regression": Lazy(f"sklearn.{stem}Regressor", **settings),
        "classification": Lazy(f"sklearn.{stem}Classifier", **settings),
    }


def _linear(name: str, **settings: object) -> Lazy:
    return Lazy(f"sklearn.linear_model.{name}", **settings)


_REG = r"reg\w{0,9}"
_SVM = r"(?:sv[mrc]s?|su?p+o?r?t? ?vec\w{0,5})"
_KERNEL = r"(?:linear|poly\w{0,7}|rbf|gaussian|sigmoid|radial)"
_CLUSTER_HINT = "Cluster on all the measurements, scaled, and on nothing else, such as an id."
_PLAIN = {
    "regression": _linear("RidgeCV", alphas=(0.1, 1.0, 10.0, 100.0, 1e3)),
    "classification": _linear("LogisticRegression", max_iter=1000),
}
ANY = "any"

_BUILT_IN = (
    Family(
        name="linear",
        label="linear regression",
        classes=(
            *("LinearRegression", "OLS", "LinearModel", "BaseSGDRegressor"),
            *("_GeneralizedLinearRegressor", "RANSACRegressor"),
        ),
        aliases=(rf"l[ie]n\w{{0,4}} ?{_REG}|ols|least squares|mlr|multiple regression",),
        par={"regression": _linear("LinearRegression")},
        settings=hyperparameters.LINEAR,
    ),
    Family(
        name="polynomial",
        label="polynomial regression",
        example="a linear model with squares or products of the features",
        variant_of=("linear", "logistic"),
        steps=("PolynomialFeatures",),
        aliases=(rf"poly\w{{0,7}} (?:linear )?(?:{_REG}|model|fit)|quadratic (?:model|{_REG})",),
        par={
            "regression": _linear("RidgeCV", alphas=(0.1, 1.0, 10.0, 100.0, 1e3, 1e4)),
            "classification": _linear("LogisticRegression", max_iter=300),
        },
        default={
            "regression": _linear("LinearRegression"),
            "classification": _linear("LogisticRegression"),
        },
        settings=hyperparameters.POLYNOMIAL,
        max_training_rows=20_000,
    ),
    Family(
        name="regularised",
        label="regularised linear model",
        example="such as ridge",
        variant_of=("linear", "other"),
        classes=(
            *("_BaseRidge", "_BaseRidgeCV", "ElasticNet", "LinearModelCV", "BayesianRidge"),
            "Lars",
        ),
        aliases=(r"ridge|lass?o|elastic ?net",),
        par={"regression": _linear("RidgeCV"), "classification": _linear("RidgeClassifierCV")},
        default={"regression": _linear("Ridge"), "classification": _linear("RidgeClassifier")},
        settings=hyperparameters.LINEAR,
        needs_scaling=True,
    ),
    Family(
        name="logistic",
        label="logistic regression",
        classes=("LogisticRegression", "Logit"),
        losses=("log", "log_loss"),
        aliases=(rf"log\w{{2,7}} ?{_REG}|lo[gj]i?s?ti?cs?|log ?reg|logit",),
        par={"classification": _linear("LogisticRegression", max_iter=1000)},
        default={"classification": _linear("LogisticRegression")},
        settings=hyperparameters.LOGISTIC,
        needs_scaling=True,
        hint="Check that every useful column reaches the model, scaled, and that the solver "
        "converged.",
    ),
    Family(
        name="tree",
        label="decision tree",
        classes=("BaseDecisionTree",),
        aliases=(r"d[ei][cs]\w{3,7} ?tre+\w{0,11}|trees?|dt[rc]?|dtree|cart",),
        par=_both("tree.DecisionTree", max_depth=4, random_state=0),
        default=_both("tree.DecisionTree"),
        settings=hyperparameters.TREE,
        ignores_scale=True,
        stochastic=True,
        hint="Check that every useful column reaches the model, and try a few limits on its depth.",
    ),
    Family(
        name="forest",
        label="random forest",
        classes=("RandomForestRegressor", "RandomForestClassifier"),
        aliases=(r"ran\w{1,4} ?(?:for|fro)\w{1,14}|forr?ests?|rf[rc]?",),
        par=_both("ensemble.RandomForest", n_estimators=101, min_samples_leaf=5, random_state=0),
        default=_both("ensemble.RandomForest"),
        settings=hyperparameters.FOREST,
        ignores_scale=True,
        stochastic=True,
        max_training_rows=5200,
        slow=True,
        calibration_caps={"n_estimators": 25},
        hint="Check that every useful column reaches the model, and that it has enough trees "
        "and depth.",
    ),
    Family(
        name="boosting",
        label="boosting model",
        classes=(
            *("BaseGradientBoosting", "BaseHistGradientBoosting", "BaseWeightBoosting"),
            *("XGBModel", "LGBMModel", "CatBoost", "Booster"),
        ),
        aliases=(
            r"\w{0,10}boost\w{0,14}(?: (?:decision )?trees?)?|xgb\w{0,10}|l?gbm\w{0,10}",
            r"light ?gbm|gb(?:r|c|dt|t|rt)?|lgb|hgb|ada",
        ),
        par=_both("ensemble.HistGradientBoosting", max_depth=3, random_state=0),
        default=_both("ensemble.GradientBoosting"),
        settings=hyperparameters.BOOSTING,
        slow=True,
        ignores_scale=True,
        stochastic=True,
    ),
    Family(
        name="svm",
        label="support vector machine",
        classes=("SVR", "SVC", "NuSVR", "NuSVC", "LinearSVR", "LinearSVC"),
        losses=("hinge", "squared_hinge"),
        aliases=(
            rf"(?:{_KERNEL} (?:kernel )?|linear|nu ?)?{_SVM}|{_KERNEL} kernal|{_KERNEL} kernel",
            r"rbf|vector machines?",
        ),
        par={"regression": Lazy("sklearn.svm.SVR"), "classification": Lazy("sklearn.svm.SVC")},
        settings=hyperparameters.SVM,
        needs_scaling=True,
        needs_scaled_target=True,
        max_training_rows=5200,
        hint="An SVM needs scaled features, and is sensitive to `C` and to its kernel.",
    ),
    Family(
        name="knn",
        label="nearest-neighbours model",
        classes=(
            *("KNeighborsRegressor", "KNeighborsClassifier"),
            *("RadiusNeighborsRegressor", "RadiusNeighborsClassifier"),
        ),
        aliases=(r"k ?nn|(?:k ?)?nearest ?neigh\w{2,6}|k ?neigh\w{2,16}|k nearest",),
        par=_both("neighbors.KNeighbors"),
        settings=hyperparameters.KNN,
        needs_scaling=True,
        max_training_rows=10_000,
        hint="Nearest neighbours need scaled features. Try a few numbers of neighbours.",
    ),
    Family(
        name="bayes",
        label="naive Bayes model",
        classes=("_BaseNB",),
        aliases=(r"na[iï]ve ?bay\w{1,3}|(?:gaussian ?|bernoulli ?|multinomial ?|g)nb|nb|bayes",),
        par={"classification": Lazy("sklearn.naive_bayes.GaussianNB")},
        settings=hyperparameters.BAYES,
    ),
    Family(
        name="mlp",
        label="neural network",
        classes=("BaseMultilayerPerceptron", "NeuralNetwork"),
        aliases=(r"mlp\w{0,10}|neural ?net\w{0,6}|[ad]?nn|(?:multi ?layer )?perceptron",),
        par=_both(
            "neural_network.MLP",
            hidden_layer_sizes=(32,),
            learning_rate_init=0.01,
            max_iter=100,
            random_state=0,
        ),
        default=_both("neural_network.MLP"),
        settings=hyperparameters.MLP,
        needs_scaling=True,
        needs_scaled_target=True,
        stochastic=True,
        max_training_rows=5200,
        slow=True,
        hint="A network needs scaled data and enough iterations to converge.",
    ),
    Family(
        name="forecaster",
        label="forecasting model",
        example="such as ARIMA or exponential smoothing",
        classes=("Forecaster",),
        aliases=(r"s?ari?max?|auto ?reg\w{0,8}|holt(?: winters?)?|exponential smoothing|ets",),
        par={"regression": _PLAIN["regression"]},
        ignores_scale=True,
        hint="Look at the series' trend and season, and give the model terms for both.",
    ),
    Family(
        name="own",
        label="hand-written model",
        example="your own code, with no library's estimator",
        aliases=(r"from scratch|(?:my|our) own (?:model|implementation)",),
        par=_PLAIN,
    ),
    # Every model of a supervised task belongs to it, and all are held against one plain par.
    Family(name=ANY, label="model", par=_PLAIN),
    Family(
        name="kmeans",
        label="K-means model",
        classes=("KMeans", "MiniBatchKMeans", "BisectingKMeans"),
        aliases=(r"k ?means?",),
        par={"clustering": Lazy("sklearn.cluster.KMeans", n_init=10, random_state=0)},
        default={"clustering": Lazy("sklearn.cluster.KMeans")},
        settings=hyperparameters.KMEANS,
        needs_scaling=True,
        stochastic=True,
        hint=_CLUSTER_HINT,
    ),
    Family(
        name="dbscan",
        label="DBSCAN model",
        classes=("DBSCAN",),
        aliases=(r"h?db ?scan",),
        # No radius suits all data, so par is K-means with as many clusters.
        par={"clustering": Lazy("sklearn.cluster.KMeans", n_init=10, random_state=0)},
        default={"clustering": Lazy("sklearn.cluster.DBSCAN")},
        settings=hyperparameters.DBSCAN,
        needs_scaling=True,
        has_usable_defaults=False,
        hint=_CLUSTER_HINT,
    ),
    # Any model of no other family. It fits no task, so no rubric can name it.
    Family(
        name="other",
        label="other model",
        classes=("RegressorMixin", "ClassifierMixin", "ClusterMixin"),
        aliases=(
            r"extra ?tre+s?\w{0,10}",
            r"bagging|sgd|[lq]da|(?:stacking|voting) (?:\w{0,10}r|model|ensemble)",
            r"agglomerative|hierarchical clustering|gaussian mixture|discriminant analysis",
        ),
    ),
)

FAMILIES = Registry("grader.families", "family", lambda value: isinstance(value, Family), _BUILT_IN)


def families_for(task: str) -> list[Family]:
    return [family for family in FAMILIES.values() if task in family.tasks]
