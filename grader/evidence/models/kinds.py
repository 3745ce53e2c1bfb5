"""What a library's class is: a model of which family, or a transformer that learns what."""

from collections.abc import Set

from grader.definitions import FAMILIES, TASKS, Task
from grader.evidence.events import Estimator

SCALERS = {
    "StandardScaler",
    "MinMaxScaler",
    "RobustScaler",
    "MaxAbsScaler",
    "PowerTransformer",
    "QuantileTransformer",
}
PROJECTIONS = {"PCA", "IncrementalPCA", "KernelPCA", "TruncatedSVD", "SparsePCA"}
IMPUTERS = {"_BaseImputer"}
SELECTORS = {"SelectorMixin"}
VECTORISERS = {"CountVectorizer", "TfidfVectorizer", "TfidfTransformer", "Tokenizer"}
TARGET_ENCODER = "target encoder"
TARGET_ENCODERS = {
    *(f"{name}Encoder" for name in ("Target", "CatBoost", "LeaveOneOut", "MEstimate", "Mean")),
    *(f"{name}Encoder" for name in ("JamesStein", "GLMM", "WOE", "WoE")),
}
# These learn nothing from their rows but which categories or columns there are.
HARMLESS = {
    *(f"{name}Encoder" for name in ("OneHot", "Ordinal", "Label")),
    *("LabelBinarizer", "DictVectorizer", "HashingVectorizer", "PolynomialFeatures"),
    *("FunctionTransformer", "Normalizer", "Binarizer", "_BaseImputer"),
}
# What must not see the test rows, by its name in a message.
LEARNERS = {
    "vectoriser": VECTORISERS,
    "scaler": SCALERS,
    "imputer": IMPUTERS,
    "PCA": PROJECTIONS | {"FastICA", "NMF", "FactorAnalysis"},
    "projection": {"LinearDiscriminantAnalysis"},
    "feature selector": SELECTORS,
}


def task_of(estimator: Estimator) -> Task:
    """The task that a model does. One whose classes do not say, such as OLS, predicts a number."""
    tasks = [task for task in TASKS.values() if set(task.classes) & set(estimator.classes)]
    return tasks[-1] if tasks else TASKS["regression"]


def family_of(estimator: Estimator) -> str | None:
    """A model's family, or None for what is no model. A selector that holds one (RFE) is none."""
    if SELECTORS & set(estimator.classes):
        return None
    task = task_of(estimator).name
    # A plug-in comes later in the table, and may claim a class that a built-in family lists too.
    families = [f for f in FAMILIES.values() if task in f.tasks and not f.variant_of][::-1]
    for name in estimator.classes:
        loss = estimator.settings.get("loss") if name == "SGDClassifier" else None
        for family in families:
            if name in family.classes or loss in family.losses:
                return family.name
    return "other" if set(FAMILIES["other"].classes) & set(estimator.classes) else None


def variants_of(estimator: Estimator, family: str, steps: Set[str]) -> list[str]:
    """The narrower families that a model of `family` is also of, given the steps before it."""
    return [
        variant.name
        for variant in FAMILIES.values()
        if family in variant.variant_of
        and (set(variant.classes) & set(estimator.classes) or set(variant.steps) & steps)
    ]


def is_seeded(estimator: Estimator, family: str) -> bool:
    return not FAMILIES[family].stochastic or estimator.settings.get("random_state", 0) is not None
