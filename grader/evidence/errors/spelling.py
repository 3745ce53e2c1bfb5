"""Near misses of names that students use every day."""

import re
from collections.abc import Iterable
from difflib import get_close_matches

# How alike two names must be for one to be a slip for the other. A slip is the student's fault, so
# the bar is higher for a library's names, of which a removed one may be close to a current one.
ALIKE, ALIKE_IN_LIBRARY = 0.8, 0.85
_MAX_LENGTH = 60

_EVERYDAY = re.findall(
    r"\w+",
    """
    head tail info describe shape columns dtypes isnull isna dropna fillna value_counts groupby
    unique nunique sort_values reset_index read_csv get_dummies DataFrame Series duplicated
    drop_duplicates select_dtypes astype replace rename values reshape corr mean median sqrt array
    fit predict score transform fit_transform inverse_transform predict_proba feature_importances_
    coef_ intercept_ best_params_ best_score_ best_estimator_ inertia_ labels_ cluster_centers_
    figure subplots subplot title xlabel ylabel legend show scatter tight_layout set_title
    set_xlabel set_ylabel heatmap pairplot boxplot barplot countplot histplot scatterplot
    train_test_split cross_val_score GridSearchCV StandardScaler MinMaxScaler LabelEncoder
    OneHotEncoder SimpleImputer ColumnTransformer Pipeline make_pipeline LinearRegression
    LogisticRegression DecisionTreeRegressor DecisionTreeClassifier RandomForestRegressor
    RandomForestClassifier KNeighborsClassifier KMeans DBSCAN PCA SVR SVC r2_score
    mean_absolute_error mean_squared_error accuracy_score precision_score recall_score f1_score
    confusion_matrix classification_report silhouette_score test_size random_state n_estimators
    max_depth n_clusters n_neighbors kernel figsize annot inplace stratify
    pyplot linear_model model_selection preprocessing ensemble metrics neighbors decomposition
    """,
)


def meant(name: str, known: Iterable[str], cutoff: float = ALIKE) -> str | None:
    """The known name that this one misspells, if it is not itself known."""
    spellings = {word.lower(): word for word in sorted(known)}
    if name in known or len(name) > _MAX_LENGTH:
        return None
    close = get_close_matches(name.lower(), spellings, n=1, cutoff=cutoff)
    swapped = (word for word in spellings if sorted(word) == sorted(name.lower()))
    return spellings.get(close[0] if close else next(swapped, ""))


def meant_attribute(name: str) -> str | None:
    return meant(name, _EVERYDAY, ALIKE_IN_LIBRARY)
