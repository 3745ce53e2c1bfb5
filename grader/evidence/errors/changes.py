"""Library calls that were removed, changed or added between the versions that students use."""

# A table, one change to a line.
# ruff: noqa: E501

import re
from typing import NamedTuple

from grader.evidence.errors.failure import Cause, Failure


class Change(NamedTuple):
    error: str
    """A pattern for the exception's class and message."""
    advice: str
    statement: str = ""
    """A pattern that the failed statement must hold too."""
    earlier: str = ""
    """A pattern that the code so far must hold, where the effect shows only later."""
    pandas: int = 0
    """The first major version of pandas in which it fails."""
    before: tuple[str, tuple[int, int]] | None = None
    """A package, and its first version in which the call works."""
    if_it_worked: bool = False
    """Believed only where the saved outputs show the cell working."""


def _attribute(owner: str, names: str) -> str:
    return rf"(?:{owner})[\w.]*'(?: object)? has no attribute '(?:{names})'"


def _keyword(names: str) -> str:
    return rf"(?:unexpected keyword argument|Invalid parameter|has no property) '?(?:{names})\b"


def _imported(names: str) -> str:
    return rf"(?:cannot import name|has no attribute) '(?:{names})'"


def _value(parameter: str, values: str) -> str:
    return rf"'{parameter}' parameter of .*Got (?:{values}) instead"


_FRAME = "DataFrame|Series|Index"
_TEXT_AS_NUMBER = (
    r"could not convert|Could not convert|Cannot convert|dtype.{0,3}(?:str|object)|agg function"
    r"|not supported between|unsupported operand|can't multiply sequence|with string dtype"
    r"|isnan|isfinite|has no kernel|non-numeric|of type str which"
)
_NOT_ENCODED = _TEXT_AS_NUMBER + "|Invalid classes|pos_label"
_OBJECT_TEST = r"""dtypes?(?:\[\w+\]|\.name)? ?(?:[=!]=|is|in) ?[\[(]?(?:['"](?:object|O)['"]|(?:np\.)?object)|is_object_dtype"""
_STR_TYPE = "In pandas 3, text columns have the type str, so a test for 'object' misses them. Use select_dtypes(exclude='number')."
_THROUGH_COLUMN = r"(?m)^[ \t]*+\w++(?:\[[^\[\]\n]{1,80}\]|\.\w++)"
_IN_PLACE = r"\([^\n]{0,300}(?:\n[^\n]{0,100}){0,4}?inplace ?= ?True"
_SET_THROUGH_COLUMN = rf"{_THROUGH_COLUMN}(?<=['\"]\])(?:\.i?loc)?\[.{{1,200}}\] ?=[^=]"
_OBJECT_COLUMN = r"dtypes for data|pandas dtypes must|Unknown label type: .?unknown|unknown (?:and|targets|is not)|dtype of object"
_POSITIONAL = r"takes (?:from )?\d.{0,8} positional arguments? but|got multiple values for argument"
_PLOTS = (
    r"(?:count|bar|box|scatter|line|violin|strip|swarm|joint|lm|reg|kde|cat|point|rel|resid)plot"
)

# fmt: off
_PANDAS = (
    Change(_TEXT_AS_NUMBER, "Since pandas 2, corr(), mean() and their kin no longer skip text columns. Pass numeric_only=True.",
           r"(?s)^(?!.*(?:cross_val|\.fit)).*(?:(?<!np)(?<!['\"]\])\.(?:corr|corrwith|cov|mean|median|std|var|skew|kurt|kurtosis|quantile|sem)\((?![^()]*numeric_only)|pivot_table\(|\.agg\()", pandas=2),
    Change(_attribute("DataFrame|Series", "append"), "pandas 2 removed append(). Use pd.concat()."),
    Change(_attribute(_FRAME, "iteritems"), "pandas 2 removed iteritems(). Use items()."),
    Change(_attribute(_FRAME, "ix"), "pandas 1 removed .ix. Use .loc or .iloc."),
    Change(_attribute(_FRAME, "as_matrix|get_values|ravel"), "pandas removed this method. Use to_numpy()."),
    Change(_attribute(_FRAME, "applymap"), "pandas 3 removed applymap(). Use map()."),
    Change(_attribute(_FRAME, "mad"), "pandas 2 removed mad(). Use (x - x.mean()).abs().mean()."),
    Change(_attribute(_FRAME, "set_value|get_value|lookup"), "pandas removed this method. Use .at[row, column]."),
    Change(_attribute("Styler", "set_precision|hide_index|hide_columns|render|applymap|set_na_rep"), "pandas removed this Styler method. Use format(), hide(), map() or to_html()."),
    Change(_attribute("pandas", "value_counts"), "pandas 3 removed pd.value_counts(x). Use x.value_counts()."),
    Change(_attribute("pandas", "np|datetime"), "pandas 2 removed pd.np and pd.datetime. Import numpy or datetime."),
    Change(_attribute("pandas", "scatter_matrix|tools") + r"|named 'pandas\.tools", "pandas moved its plotting helpers. Use pandas.plotting."),
    Change(_attribute("StringArray|ArrowStringArray", r"\w+"), "In pandas 3, the values of a text column are not a numpy array. Use to_numpy().", pandas=3),
    Change(rf"(?:drop|concat|dropna|any|pivot|sort_values|set_axis|split|drop_duplicates)\(\) (?:{_POSITIONAL})", "Since pandas 2, these arguments must be named, as in drop('charges', axis=1).", pandas=2),
    Change(_keyword("method"), "pandas 3 removed fillna(method=...). Use ffill() or bfill().", "fillna|replace"),
    Change(_keyword("error_bad_lines|warn_bad_lines"), "pandas 2 removed this argument. Use on_bad_lines."),
    Change(_keyword("delim_whitespace"), r"pandas 3 removed delim_whitespace. Use sep=r'\s+'."),
    Change(_keyword("null_counts"), "pandas 2 renamed null_counts. Use show_counts."),
    Change(_keyword("squeeze|datetime_is_numeric"), "pandas 2 removed this argument. Leave it out, and call squeeze() if you need a Series."),
    Change(_keyword("inplace"), "pandas 2 removed inplace from this method. Assign its result.", "set_axis|_categories"),
    Change(r"Cannot specify both 'axis' and", "pandas 3 refuses axis together with columns or index. Leave out axis.", pandas=3),
    Change(r"Cannot subset columns with a tuple", "Since pandas 2, several columns after groupby() need a list: [['age', 'bmi']]."),
    Change(r"Operands are not aligned", "Since pandas 2, a table is compared with a Series only if their columns match. Select the same columns in both.", pandas=2),
    Change(r"Multi-dimensional indexing", "Since pandas 2, a Series cannot be indexed with [:, None]. Call to_numpy() first."),
    Change(r"Passing a (?:set|dict) as an indexer|(?:columns|index) cannot be a set", "pandas 2 refuses a set here. Use list()."),
    Change(r"Pattern matched multiple keys|No such keys?.*use_inf_as", "This pandas option was renamed or removed. Give its full name, such as 'display.max_columns'."),
    Change(r"Invalid value .* for dtype", "pandas 3 no longer changes a column's type when you assign into part of it. Replace the whole column, or use astype() first.", pandas=3),
    Change(r"^KeyError: -?\d+$", "In pandas 3, series[0] looks for the label 0, not the first value. Use .iloc[0].",
           r"(?:value_counts\(\)|dtypes|counts?|row|mean\(\)|sum\(\))\[-?\w+\]", pandas=3),
    Change(r"^KeyError: -?\d+$", "In pandas 3, series[0] looks for the label 0, not the first value. Use .iloc[0].", pandas=3, if_it_worked=True),
    Change(r"^KeyError: .*'index'|interpret (?:value|input) .index.|not the name of a column.*received: index", "Since pandas 2, value_counts().reset_index() names its columns after the column and 'count'. Use those names.",
           earlier=r"value_counts\([^()]*\)\S*\.reset_index", pandas=2),
    Change(r"(?:destination|array) is read-only", "In pandas 3, .values is read-only. Use to_numpy(copy=True).", pandas=3),
    Change(r"Cannot interpret '<StringDtype", "pandas 3 gives text columns the type str, which numpy does not know. Use pd.api.types.is_numeric_dtype().", pandas=3),
    Change(_NOT_ENCODED, "In pandas 3, df[column].replace(..., inplace=True) no longer reaches df. Assign it: df[column] = df[column].replace(...).",
           earlier=rf"{_THROUGH_COLUMN}\.replace{_IN_PLACE}", pandas=3),
    Change("contains NaN|missing values|non-finite", "In pandas 3, df[column].fillna(..., inplace=True) no longer reaches df. Assign it: df[column] = df[column].fillna(...).",
           earlier=rf"{_THROUGH_COLUMN}\.(?:fillna|ffill|bfill|interpolate){_IN_PLACE}", pandas=3),
    Change(_NOT_ENCODED + "|contains NaN", "In pandas 3, df[column][rows] = value no longer reaches df. Use df.loc[rows, column] or map().",
           earlier=_SET_THROUGH_COLUMN, pandas=3),
    Change(_NOT_ENCODED + "|contains NaN|No objects to concatenate", _STR_TYPE, earlier=_OBJECT_TEST, pandas=3),
    Change(_OBJECT_COLUMN + "|dtype.{0,3}object|no callable|isnan|isfinite", "In pandas 3, replace() leaves a column of type object even when it holds numbers. Use map(), or add astype(int).",
           earlier=r"\.replace\(", pandas=3),
    Change(r"dtype of object|ObjectDType|boolean subtract|no callable \w+ method|isnan|isfinite", "Since pandas 2, get_dummies() makes True and False, not 0 and 1. Pass dtype=int.",
           earlier=r"get_dummies\(", pandas=2),
)
_SCIKIT_LEARN = (
    Change(_keyword("squared"), "scikit-learn 1.6 removed squared=False. Use root_mean_squared_error()."),
    Change(_keyword("normalize"), "scikit-learn 1.2 removed normalize from linear models. Use StandardScaler in a pipeline.", r"Regression|Ridge|Lasso|Elastic|Lars|\.fit\("),
    Change(_keyword("sparse"), "scikit-learn 1.4 removed OneHotEncoder's sparse. Use sparse_output."),
    Change(_keyword("categorical_features|n_values"), "OneHotEncoder no longer picks columns. Use ColumnTransformer."),
    Change(_keyword("base_estimator"), "scikit-learn 1.4 removed base_estimator. Use estimator."),
    Change(_keyword("multi_class"), "scikit-learn 1.8 removed multi_class. Leave it out, or use OneVsRestClassifier."),
    Change(_keyword("affinity"), "scikit-learn 1.4 removed affinity here. Use metric."),
    Change(_keyword("min_impurity_split|presort|iid|precompute_distances"), "scikit-learn removed this argument. Leave it out."),
    Change(_keyword("n_jobs|algorithm"), "scikit-learn removed this argument. Leave it out.", "KMeans|AdaBoost"),
    Change(_keyword("n_iter"), "scikit-learn renamed n_iter here. Use max_iter.", "TSNE|SGD|Perceptron"),
    Change(_keyword("fit_params"), "scikit-learn 1.6 removed fit_params. Use params."),
    Change(_value("max_features", "'auto'"), "scikit-learn 1.3 removed max_features='auto'. Use 1.0 for regression and 'sqrt' for classification."),
    Change(_value("(?:criterion|loss)", "'(?:mse|mae|ls|lad|squared_loss)'"), "scikit-learn 1.2 renamed these losses. Use 'squared_error' or 'absolute_error'."),
    Change(_value("loss", "'(?:deviance|log)'"), "scikit-learn 1.3 renamed this loss. Use 'log_loss'."),
    Change(_value("penalty", "'none'"), "scikit-learn 1.4 removed penalty='none'. Use None."),
    Change(_value("algorithm", r"'(?:auto|full|SAMME\.R)'"), "scikit-learn removed this algorithm. Leave the argument out."),
    Change(_imported("plot_confusion_matrix"), "scikit-learn 1.2 removed plot_confusion_matrix. Use ConfusionMatrixDisplay.from_estimator()."),
    Change(_imported("plot_roc_curve|plot_precision_recall_curve|plot_partial_dependence"), "scikit-learn 1.2 removed this function. Use from_estimator() of RocCurveDisplay, PrecisionRecallDisplay or PartialDependenceDisplay."),
    Change(r"load_boston", "scikit-learn 1.2 removed load_boston. Remove the import, or use another data set."),
    Change(_imported("Imputer"), "scikit-learn removed Imputer. Use sklearn.impute.SimpleImputer."),
    Change(_imported("jaccard_similarity_score"), "scikit-learn renamed this function. Use jaccard_score."),
    Change(_imported("SCORERS"), "scikit-learn 1.3 removed SCORERS. Use get_scorer_names()."),
    Change(_imported("joblib|six") + r"|named 'sklearn\.externals\.", "scikit-learn no longer bundles joblib and six. Import them directly."),
    Change(r"named 'sklearn\.(?:cross_validation|grid_search|learning_curve)|" + _imported("cross_validation|grid_search"), "scikit-learn removed this module. Use sklearn.model_selection."),
    Change(r"named 'sklearn\.\w+\.(?:samples_generator|classification|regression|forest|tree|logistic|base|data|scorer|testing)'", "scikit-learn made this module private. Import from the package above it."),
    Change(_imported("get_feature_names"), "scikit-learn 1.2 removed get_feature_names(). Use get_feature_names_out()."),
    Change(_imported("grid_scores_"), "scikit-learn removed grid_scores_. Use cv_results_."),
    Change(_imported("fit_sample"), "imbalanced-learn renamed fit_sample(). Use fit_resample()."),
    Change(r"Feature names are only supported if all input features have string names", "Since scikit-learn 1.2, column names must all be text. Use X.columns = X.columns.astype(str)."),
    Change(r"Setting a random_state has no effect", "scikit-learn now refuses random_state without shuffle=True. Add shuffle=True."),
    Change(r"np\.matrix is not supported", "scikit-learn 1.2 refuses np.matrix. Use toarray() or np.asarray()."),
    Change(r"__sklearn_tags__", "This package and the installed scikit-learn do not work together. Both need to be recent."),
    Change(_keyword("early_stopping_rounds|eval_metric"), "xgboost and LightGBM no longer take this in fit(). Give it to the model, or use a callback."),
    Change(_attribute("float", "round|astype|item|mean"), "Newer scikit-learn returns scores as plain floats. Use round(score, 2).", r"score|error|r2|mse|mae|acc"),
)
_PLOTTING = (
    Change(rf"{_PLOTS}\(\) (?:{_POSITIONAL})", "Since seaborn 0.12, x and y must be named, as in sns.barplot(x=..., y=..., data=df)."),
    Change(r"could not convert string|^KeyError: 0$|must be a pandas object|Data source must be", "Since seaborn 0.12, the first argument is the table, not x. Write x=df[column].", rf"{_PLOTS}\((?!\s*\w+ ?=)"),
    Change(_attribute("seaborn", "factorplot"), "seaborn 0.12 removed factorplot(). Use catplot()."),
    Change(_attribute("seaborn", "distplot"), "seaborn removed distplot(). Use histplot() or displot()."),
    Change(_attribute("seaborn", "tsplot|lvplot"), "seaborn removed this plot. Use lineplot() or boxenplot()."),
    Change(_keyword("size"), "seaborn renamed size. Use height.", r"plot\(|Grid\("),
    Change(_keyword("stat_func"), "seaborn removed stat_func. Leave it out."),
    Change(r"'seaborn[\w-]*' (?:is not a valid package style|not found in the style)", "matplotlib 3.8 renamed its seaborn styles. Use 'seaborn-v0_8' or sns.set_theme()."),
    Change(_imported("get_cmap|register_cmap"), "matplotlib removed this function from matplotlib.cm. Use plt.get_cmap() or matplotlib.colormaps."),
    Change(_keyword("normed"), "matplotlib and numpy removed normed. Use density."),
    Change(r"keyword grid_b is not", "matplotlib 3.7 removed grid(b=...). Use grid(True)."),
    Change(_keyword("base[xy]"), "matplotlib removed basex and basey. Use base."),
    Change(_keyword("labels|vert"), "matplotlib renamed this argument. Use tick_labels or orientation.", r"boxplot\("),
    Change(_keyword("projection"), "matplotlib 3.6 removed gca(projection=...). Use add_subplot(projection=...).", r"gca\("),
    Change(_imported("set_window_title"), "matplotlib moved set_window_title(). Use fig.canvas.manager.set_window_title()."),
    Change(_imported("legendHandles"), "matplotlib 3.9 removed legendHandles. Use legend_handles."),
    Change(r"Unable to determine Axes to steal space", "Since matplotlib 3.8, this colorbar() needs its axes. Pass ax=."),
    Change(r"number of FixedLocator locations", "Newer matplotlib wants as many labels as ticks. Use set_xticks(positions, labels)."),
    Change(r"Invalid property .*titlefont", "plotly 6 removed titlefont. Use title_font."),
    Change(r"plotly\.plotly module is deprecated", "plotly removed plotly.plotly. Use fig.show()."),
    Change(r"cannot import name 'display' from 'IPython\.core", "IPython moved display. Import it from IPython.display."),
    Change(_imported("set_matplotlib_formats"), "IPython moved this function. Import it from matplotlib_inline.backend_inline."),
)
_NUMERICAL = (
    Change(_attribute("numpy", "float|int|bool|object|str|complex|long"), "numpy 1.24 removed np.float, np.int, np.object and their kin. Use Python's float, int, object and so on."),
    Change(r"`np\.\w+` was removed|" + _attribute("numpy", "NaN|NAN|Inf|infty|bool8|int0|float_|product|round_|mat|math") + r"|name '(?:NaN|Inf)' from 'numpy", "numpy 2 removed this alias. Use np.nan, np.inf, bool, np.float64, np.prod, np.round or the math module."),
    Change(_attribute("numpy", "trapz|in1d|asscalar|row_stack"), "numpy removed this function. Use trapezoid for trapz, isin for in1d, item() for asscalar, vstack for row_stack."),
    Change(_attribute("numpy", "warnings|VisibleDeprecationWarning"), "numpy moved this. Use the warnings module and np.exceptions."),
    Change(r"inhomogeneous shape", "Since numpy 1.24, rows of unequal length need dtype=object.", r"np\.(?:as)?array\("),
    Change(r"only 0-dimensional arrays can be converted", "Newer numpy no longer turns a one-value array into a number. Use .item() or [0]."),
    Change(r"name '(?:interp|array|mean|sqrt|rand)' from 'scipy|" + _attribute("scipy", "interp|array|mean|sqrt|rand"), "scipy no longer repeats numpy's functions. Use numpy's."),
    Change(_imported("simps|cumtrapz|trapz"), "scipy 1.14 renamed these. Use simpson, cumulative_trapezoid or trapezoid."),
    Change(_imported("itemfreq|binom_test"), "scipy removed this. Use np.unique(return_counts=True) or binomtest."),
    Change(_attribute("ndarray", r"i?loc|head|columns|index|abs|describe|apply|to_\w+|values|sort_values"), "Newer scipy returns an array from zscore(), not a table. Wrap it in pd.DataFrame().", earlier=r"zscore\(", if_it_worked=True),
    Change(r"invalid index to scalar", "Since scipy 1.11, mode() returns single values. Pass keepdims=True.", r"\bmode\("),
)
_TOO_NEW = (
    Change(_imported("root_mean_squared(?:_log)?_error") + "|neg_root_mean_squared_log", "root_mean_squared_error needs scikit-learn 1.4, newer than the course's. Use np.sqrt(mean_squared_error(...))."),
    Change(_keyword("sparse_output"), "sparse_output needs scikit-learn 1.2, newer than the course's. Use sparse, or toarray() on the result."),
    Change(_imported("set_output") + "|" + _keyword("transform_output"), "set_output needs scikit-learn 1.2, newer than the course's. Wrap the result in pd.DataFrame()."),
    Change(_imported("TargetEncoder|HDBSCAN|PredictionErrorDisplay|LearningCurveDisplay|ValidationCurveDisplay|TunedThresholdClassifierCV"), "This class is newer than the course's scikit-learn. Use one that its version has."),
    Change(_keyword("estimator"), "estimator needs scikit-learn 1.2, newer than the course's. Use base_estimator.", "AdaBoost|Bagging|Calibrated"),
    Change(r"^TypeError: '<=' not supported", "n_init='auto' needs scikit-learn 1.2, newer than the course's. Use n_init=10.", earlier=r"n_init ?= ?.auto"),
    Change(r"supports only penalties in .*got None", "penalty=None needs scikit-learn 1.2, newer than the course's. Use 'none'."),
    Change(r"string dtypes are not allowed", "select_dtypes('str') needs pandas 3, newer than the course's. Use exclude='number'."),
    Change(r"^KeyError: .*'count'|interpret (?:value|input) .count.", "Before pandas 2, value_counts() does not call its result 'count'. Use reset_index(name='count').",
           earlier=r"value_counts\(", before=("pandas", (2, 0))),
    Change(_attribute("DataFrame", "map"), "DataFrame.map needs pandas 2.1, newer than the course's. Use applymap()."),
    Change(_keyword("include_groups|dtype_backend") + r"|No such keys?.*future\.", "This setting is newer than the course's pandas. Leave it out."),
    Change(_keyword("numeric_only"), "numeric_only here needs pandas 1.5, newer than the course's. Use select_dtypes('number').", r"\.co(?:rr|v)\("),
    Change(_keyword("errorbar|err_kws|legend|native_scale|gap|fill|stat|density_norm") + r"|named 'seaborn\.objects", "This needs a newer seaborn than the course's. Leave the argument out; ci=None stands for errorbar=None.", r"sns\.|seaborn", before=("seaborn", (0, 13))),
    Change(_keyword("tick_labels"), "tick_labels needs matplotlib 3.9, newer than the course's. Use labels."),
    Change(r"'seaborn-v0_8[\w-]*' (?:is not|not found)", "This style needs matplotlib 3.6, newer than the course's. Use sns.set_theme()."),
    Change(_attribute("numpy", "trapezoid|concat"), "This name needs numpy 2, newer than the course's. Use trapz or concatenate."),
)
# fmt: on
CHANGES = (*_PLOTTING, *_SCIKIT_LEARN, *_TOO_NEW, *_NUMERICAL, *_PANDAS)


def change_cause(failure: Failure) -> Cause | None:
    for change in CHANGES:
        if (
            re.search(change.error, failure.text)
            and re.search(change.statement, failure.statement)
            and failure.version("pandas") >= (change.pandas,)
            and (not change.before or failure.version(change.before[0]) < change.before[1])
            and (failure.worked_for_student or not change.if_it_worked)
            and re.search(change.earlier, failure.code)
        ):
            return Cause(change.advice, environment=True)
    return None


def skipped_by_type_test(failure: Failure) -> Cause | None:
    """A name that is bound just under `if df[column].dtype == object:`, which is now never true."""
    binding = rf"(?:{_OBJECT_TEST})[^\n]{{0,9}}:\s{{1,40}}{re.escape(failure.quoted)} ?=[^=]"
    skipped = failure.version("pandas") >= (3,) and re.search(binding, failure.code)
    return Cause(_STR_TYPE, environment=True) if skipped else None
