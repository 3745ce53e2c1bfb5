"""What a library's class is: a model of which family, or a transformer that learns what."""

from grader.evidence.events import Estimator

# By class or base class. The most specific class that is listed decides.
_FAMILIES = {
    "linear": "LinearRegression OLS LinearModel BaseSGDRegressor _GeneralizedLinearRegressor "
    "RANSACRegressor",
    "logistic": "LogisticRegression Logit",
    "tree": "BaseDecisionTree",
    "forest": "RandomForestRegressor RandomForestClassifier",
    "boosting": "BaseGradientBoosting BaseHistGradientBoosting BaseWeightBoosting XGBModel "
    "LGBMModel",
    "svm": "SVR SVC NuSVR NuSVC LinearSVR LinearSVC",
    "knn": "KNeighborsRegressor KNeighborsClassifier RadiusNeighborsRegressor "
    "RadiusNeighborsClassifier",
    "bayes": "_BaseNB",
    "mlp": "BaseMultilayerPerceptron",
    "kmeans": "KMeans MiniBatchKMeans BisectingKMeans",
    "dbscan": "DBSCAN",
    "other": "RegressorMixin ClassifierMixin ClusterMixin",
}
_FAMILY_OF = {name: family for family, names in _FAMILIES.items() for name in names.split()}
_SGD_LOSSES = {"hinge": "svm", "squared_hinge": "svm", "log": "logistic", "log_loss": "logistic"}
_REGULARISED = {
    "_BaseRidge",
    "_BaseRidgeCV",
    "ElasticNet",
    "LinearModelCV",
    "BayesianRidge",
    "Lars",
}
_STOCHASTIC = {"tree", "forest", "boosting", "mlp", "kmeans"}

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
# What must not see the test rows, by its name in a message. Encoders are harmless.
LEARNERS = {
    "scaler": SCALERS,
    "imputer": IMPUTERS,
    "PCA": PROJECTIONS | {"FastICA", "NMF", "FactorAnalysis"},
    "projection": {"LinearDiscriminantAnalysis"},
    "feature selector": SELECTORS,
}


def family_of(estimator: Estimator) -> str | None:
    """None for something that is no model. A selector that holds one (RFE) is not one either."""
    if SELECTORS & set(estimator.classes):
        return None
    if "SGDClassifier" in estimator.classes:
        return _SGD_LOSSES.get(str(estimator.settings.get("loss")), "other")
    if "_RidgeClassifierMixin" in estimator.classes:
        return "other"
    families = [_FAMILY_OF[name] for name in estimator.classes if name in _FAMILY_OF]
    return next((family for family in families if family != "other"), next(iter(families), None))


def variants_of(estimator: Estimator, family: str, steps: set[str]) -> list[str]:
    variants = []
    if family in ("linear", "logistic") and "PolynomialFeatures" in steps:
        variants.append("polynomial")
    if _REGULARISED & set(estimator.classes):
        variants.append("regularised")
    return variants


def is_classifier(estimator: Estimator) -> bool:
    return bool({"ClassifierMixin", "Logit"} & set(estimator.classes))


def is_clusterer(estimator: Estimator) -> bool:
    return "ClusterMixin" in estimator.classes


def is_seeded(estimator: Estimator, family: str) -> bool:
    return family not in _STOCHASTIC or estimator.settings.get("random_state", 0) is not None
