# Library calls that were removed, changed or added between the versions that students use. An error
# that fits a rule is blamed on the grading machine. The first rule that fits decides.
#
# The error must fit one of these. All are regular expressions.
#   error       the exception's class and message
#   keyword     an argument that was refused
#   name        a name that could not be imported or found
#   attribute   an attribute that was not found, with `of` for its module or class
# Each of these that is given must hold too.
#   statement     fits the failed statement
#   earlier       fits it, or a statement that went into its values
#   since, before the versions in which the call fails
#   if_it_worked  the saved outputs show the cell working
#   undefined     the error is a NameError, and <name> is its name. Other rules never fit those
# `silent` says that code which fits `earlier` may also do the wrong thing with no error.
# `example` is code that the rule explains, after the few lines of set-up in
# tests/errors/test_version_rules.py. The tests run it. Where the installed libraries accept it,
# `raises` is its error with the versions in `under`.

# Parts that several rules share, written there in angle brackets.
patterns:
  text_as_number: could not convert|Could not convert|Cannot convert|dtype.{0,3}(?:str|object)|agg function|not supported between|unsupported operand|can't multiply sequence|with string dtype|isnan|isfinite|has no kernel|non-numeric|of type str which
  object_test: dtypes?(?:\[\w+\]|\.name)? ?(?:[=!]=|is|in) ?[\[(]?(?:['"](?:object|O)['"]|(?:np\.)?object)|is_object_dtype
  through_column: ^[ \t]*+\w++(?:\[[^\[\]\n]{1,80}\]|\.\w++)
  in_place: \([^\n]{0,300}(?:\n[^\n]{0,100}){0,4}?inplace ?= ?True
  positional: takes (?:from )?\d.{0,8} positional arguments? but|got multiple values for argument
  plots: (?:count|bar|box|scatter|line|violin|strip|swarm|joint|lm|reg|kde|cat|point|rel|resid)plot

rules:
  # Plotting

  - advice: Since seaborn 0.12, x and y must be named, as in sns.barplot(x=..., y=..., data=df).
    error: <plots>\(\) <positional>
    example: sns.barplot(y, y)

  - advice: Since seaborn 0.12, the first argument is the table, not x. Write x=df[column].
    error: 'could not convert string|^KeyError: 0$|must be a pandas object|Data source must be'
    statement: <plots>\((?!\s*\w+ ?=)
    example: sns.barplot("sex", y="cost")

  - advice: seaborn 0.12 removed factorplot(). Use catplot().
    attribute: factorplot
    of: seaborn
    example: sns.factorplot(x="sex", data=df)

  - advice: seaborn removed distplot(). Use histplot() or displot().
    attribute: distplot
    of: seaborn
    example: sns.distplot(y)
    under: {seaborn: '0.14'}
    raises: "AttributeError: module 'seaborn' has no attribute 'distplot'"

  - advice: seaborn removed this plot. Use lineplot() or boxenplot().
    attribute: tsplot|lvplot
    of: seaborn
    example: sns.tsplot(y)

  - advice: seaborn renamed size. Use height.
    keyword: size
    statement: plot\(|Grid\(
    example: sns.FacetGrid(df, size=3)

  - advice: seaborn removed stat_func. Leave it out.
    keyword: stat_func
    example: sns.jointplot(x="age", y="cost", data=df, stat_func=None)

  - advice: matplotlib 3.8 renamed its seaborn styles. Use 'seaborn-v0_8' or sns.set_theme().
    error: '''seaborn(?!-v0_8)[\w-]*'' (?:is not a valid package style|not found in the style)'
    example: plt.style.use("seaborn-whitegrid")

  - advice: >-
      matplotlib removed this function from matplotlib.cm. Use plt.get_cmap() or
      matplotlib.colormaps.
    name: get_cmap|register_cmap
    example: from matplotlib.cm import register_cmap

  - advice: matplotlib and numpy removed normed. Use density.
    keyword: normed
    example: plt.hist(y, normed=True)

  - advice: matplotlib 3.7 removed grid(b=...). Use grid(True).
    error: keyword grid_b is not
    example: plt.grid(b=True)

  - advice: matplotlib removed basex and basey. Use base.
    keyword: base[xy]
    example: plt.xscale("log", basex=2)

  - advice: matplotlib renamed this argument. Use tick_labels or orientation.
    keyword: labels|vert
    statement: boxplot\(
    example: plt.boxplot([y], labels=["cost"])

  - advice: matplotlib 3.6 removed gca(projection=...). Use add_subplot(projection=...).
    keyword: projection
    statement: gca\(
    example: plt.figure().gca(projection="3d")

  - advice: matplotlib 3.6 removed rotations in quotes. Write rotation=90.
    error: rotation must be 'vertical', 'horizontal' or a number, not -?\d
    example: plt.xticks(rotation="90")

  - advice: matplotlib moved set_window_title(). Use fig.canvas.manager.set_window_title().
    name: set_window_title
    example: plt.figure().canvas.set_window_title("Costs")

  - advice: matplotlib 3.9 removed legendHandles. Use legend_handles.
    name: legendHandles
    example: plt.legend([]).legendHandles

  - advice: Since matplotlib 3.8, this colorbar() needs its axes. Pass ax=.
    error: Unable to determine Axes to steal space
    example: plt.figure().colorbar(plt.cm.ScalarMappable())

  - advice: Newer matplotlib wants as many labels as ticks. Use set_xticks(positions, labels).
    error: number of FixedLocator locations
    example: plt.figure().gca().set_xticks([1, 2], ["a"])

  - advice: plotly 6 removed titlefont. Use title_font.
    error: Invalid property .*titlefont
    example: |-
      import plotly.graph_objects as go
      go.Layout(titlefont={"size": 9})

  - advice: plotly removed plotly.plotly. Use fig.show().
    error: plotly\.plotly module is deprecated|named 'plotly\.plotly'
    example: import plotly.plotly

  - advice: IPython moved display. Import it from IPython.display.
    error: cannot import name 'display' from 'IPython\.core
    example: from IPython.core.display import display

  - advice: IPython moved this function. Import it from matplotlib_inline.backend_inline.
    name: set_matplotlib_formats
    example: from IPython.display import set_matplotlib_formats

  # scikit-learn, and libraries that follow it

  - advice: scikit-learn 1.6 removed squared=False. Use root_mean_squared_error().
    keyword: squared
    example: metrics.mean_squared_error(y, y, squared=False)

  - advice: >-
      scikit-learn 1.2 removed normalize from linear models. Use StandardScaler in a pipeline.
    keyword: normalize
    statement: Regression|Ridge|Lasso|Elastic|Lars|\.fit\(
    example: linear_model.LinearRegression(normalize=True)

  - advice: scikit-learn 1.4 removed OneHotEncoder's sparse. Use sparse_output.
    keyword: sparse
    example: preprocessing.OneHotEncoder(sparse=False)

  - advice: OneHotEncoder no longer picks columns. Use ColumnTransformer.
    keyword: categorical_features|n_values
    example: preprocessing.OneHotEncoder(categorical_features=[0])

  - advice: scikit-learn 1.4 removed base_estimator. Use estimator.
    keyword: base_estimator
    example: ensemble.AdaBoostRegressor(base_estimator=None)

  - advice: scikit-learn 1.8 removed multi_class. Leave it out, or use OneVsRestClassifier.
    keyword: multi_class
    example: linear_model.LogisticRegression(multi_class="ovr")

  - advice: scikit-learn 1.4 removed affinity here. Use metric.
    keyword: affinity
    example: cluster.AgglomerativeClustering(affinity="euclidean")

  - advice: scikit-learn removed this argument. Leave it out.
    keyword: min_impurity_split|presort|iid|precompute_distances
    example: ensemble.RandomForestRegressor(min_impurity_split=0.1)

  - advice: scikit-learn removed this argument. Leave it out.
    keyword: n_jobs|algorithm
    statement: KMeans|AdaBoost
    example: cluster.KMeans(n_jobs=2)

  - advice: scikit-learn renamed n_iter here. Use max_iter.
    keyword: n_iter
    statement: TSNE|SGD|Perceptron
    example: linear_model.SGDRegressor(n_iter=5)

  - advice: scikit-learn 1.6 removed fit_params. Use params.
    keyword: fit_params
    example: model_selection.cross_val_score(model, X, y, fit_params={})

  - advice: >-
      scikit-learn 1.3 removed max_features='auto'. Use 1.0 for regression and 'sqrt' for
      classification.
    error: "'max_features' parameter of .*Got (?:'auto') instead"
    example: ensemble.RandomForestRegressor(max_features="auto").fit(X, y)

  - advice: scikit-learn 1.2 renamed these losses. Use 'squared_error' or 'absolute_error'.
    error: "'(?:criterion|loss)' parameter of .*Got (?:'(?:mse|mae|ls|lad|squared_loss)') instead"
    example: ensemble.RandomForestRegressor(criterion="mse").fit(X, y)

  - advice: scikit-learn 1.3 renamed this loss. Use 'log_loss'.
    error: "'loss' parameter of .*Got (?:'(?:deviance|log)') instead"
    example: linear_model.SGDClassifier(loss="log").fit(X, [0, 1, 0, 1])

  - advice: scikit-learn 1.4 removed penalty='none'. Use None.
    error: "'penalty' parameter of .*Got (?:'none') instead"
    example: linear_model.LogisticRegression(penalty="none").fit(X, [0, 1, 0, 1])

  - advice: scikit-learn removed this algorithm. Leave the argument out.
    error: '''algorithm'' parameter of .*Got (?:''(?:auto|full|SAMME\.R)'') instead'
    example: cluster.KMeans(2, algorithm="full").fit(X)

  - advice: >-
      scikit-learn 1.2 removed plot_confusion_matrix. Use ConfusionMatrixDisplay.from_estimator().
    name: plot_confusion_matrix
    example: from sklearn.metrics import plot_confusion_matrix

  - advice: >-
      scikit-learn 1.2 removed this function. Use from_estimator() of RocCurveDisplay,
      PrecisionRecallDisplay or PartialDependenceDisplay.
    name: plot_roc_curve|plot_precision_recall_curve|plot_partial_dependence
    example: from sklearn.metrics import plot_roc_curve

  - advice: scikit-learn 1.2 removed load_boston. Remove the import, or use another data set.
    error: load_boston
    example: from sklearn.datasets import load_boston

  - advice: scikit-learn removed Imputer. Use sklearn.impute.SimpleImputer.
    name: Imputer
    example: from sklearn.preprocessing import Imputer

  - advice: scikit-learn renamed this function. Use jaccard_score.
    name: jaccard_similarity_score
    example: from sklearn.metrics import jaccard_similarity_score

  - advice: scikit-learn 1.3 removed SCORERS. Use get_scorer_names().
    name: SCORERS
    example: from sklearn.metrics import SCORERS

  - advice: scikit-learn no longer bundles joblib and six. Import them directly.
    name: joblib|six
    error: named 'sklearn\.externals\.
    example: from sklearn.externals import joblib

  - advice: scikit-learn removed this module. Use sklearn.model_selection.
    name: cross_validation|grid_search
    error: named 'sklearn\.(?:cross_validation|grid_search|learning_curve)
    example: from sklearn.cross_validation import KFold

  - advice: scikit-learn made this module private. Import from the package above it.
    error: named 'sklearn\.\w+\.(?:samples_generator|classification|regression|forest|tree|logistic|base|data|scorer|testing)'
    example: from sklearn.datasets.samples_generator import make_blobs

  - advice: scikit-learn 1.2 removed get_feature_names(). Use get_feature_names_out().
    name: get_feature_names
    example: preprocessing.OneHotEncoder().fit(X).get_feature_names()

  - advice: scikit-learn removed grid_scores_. Use cv_results_.
    name: grid_scores_
    example: model_selection.GridSearchCV(model, {}).grid_scores_

  - advice: >-
      statsmodels 0.13 removed this model. Use ARIMA from statsmodels.tsa.arima.model, or AutoReg.
    error: arima_model\.ARIMA have|AR has been removed
    example: arima_model.ARIMA(y, order=(1, 1, 0))
    under: {statsmodels: '0.14'}
    raises: >-
      NotImplementedError: statsmodels.tsa.arima_model.ARMA and statsmodels.tsa.arima_model.ARIMA
      have been removed

  - advice: statsmodels 0.13 renamed freq here. Use period.
    keyword: freq
    statement: seasonal_decompose
    example: seasonal_decompose(y, freq=2)
    under: {statsmodels: '0.14'}
    raises: "TypeError: seasonal_decompose() got an unexpected keyword argument 'freq'"

  - advice: imbalanced-learn renamed fit_sample(). Use fit_resample().
    name: fit_sample
    example: |-
      from imblearn.over_sampling import SMOTE
      SMOTE().fit_sample(X, y)

  - advice: >-
      Since scikit-learn 1.2, column names must all be text. Use X.columns = X.columns.astype(str).
    error: Feature names are only supported if all input features have string names
    example: 'model.fit(pd.DataFrame({"age": y, 0: y}), y)'

  - advice: scikit-learn now refuses random_state without shuffle=True. Add shuffle=True.
    error: Setting a random_state has no effect
    example: model_selection.KFold(random_state=1)

  - advice: scikit-learn 1.2 refuses np.matrix. Use toarray() or np.asarray().
    error: np\.matrix is not supported
    example: model.fit(np.matrix(X), y)

  - advice: >-
      This package and the installed scikit-learn do not work together. Both need to be recent.
    error: __sklearn_tags__
    example: |-
      from sklearn.base import RegressorMixin, is_classifier
      is_classifier(RegressorMixin())

  - advice: >-
      xgboost and LightGBM no longer take this in fit(). Give it to the model, or use a callback.
    keyword: early_stopping_rounds|eval_metric
    example: |-
      from xgboost import XGBRegressor
      XGBRegressor().fit(X, y, early_stopping_rounds=5)

  - advice: Newer scikit-learn returns scores as plain floats. Use round(score, 2).
    attribute: round|astype|item|mean
    of: float
    statement: score|error|r2|mse|mae|acc
    example: metrics.r2_score(y, y).round(2)

  # Calls that are newer than the course's libraries

  - advice: >-
      root_mean_squared_error needs scikit-learn 1.4, newer than the course's. Use
      np.sqrt(mean_squared_error(...)).
    name: root_mean_squared(?:_log)?_error
    error: neg_root_mean_squared_log
    example: from sklearn.metrics import root_mean_squared_error
    under: {scikit-learn: '1.1'}
    raises: "ImportError: cannot import name 'root_mean_squared_error' from 'sklearn.metrics'"

  - advice: >-
      sparse_output needs scikit-learn 1.2, newer than the course's. Use sparse, or toarray() on the
      result.
    keyword: sparse_output
    example: preprocessing.OneHotEncoder(sparse_output=False)
    under: {scikit-learn: '1.1'}
    raises: >-
      TypeError: OneHotEncoder.__init__() got an unexpected keyword argument 'sparse_output'

  - advice: >-
      set_output needs scikit-learn 1.2, newer than the course's. Wrap the result in pd.DataFrame().
    name: set_output
    keyword: transform_output
    example: preprocessing.StandardScaler().set_output(transform="pandas")
    under: {scikit-learn: '1.1'}
    raises: "AttributeError: 'StandardScaler' object has no attribute 'set_output'"

  - advice: This class is newer than the course's scikit-learn. Use one that its version has.
    name: TargetEncoder|HDBSCAN|PredictionErrorDisplay|LearningCurveDisplay|ValidationCurveDisplay|TunedThresholdClassifierCV
    example: from sklearn.preprocessing import TargetEncoder
    under: {scikit-learn: '1.1'}
    raises: "ImportError: cannot import name 'TargetEncoder' from 'sklearn.preprocessing'"

  - advice: estimator needs scikit-learn 1.2, newer than the course's. Use base_estimator.
    keyword: estimator
    statement: AdaBoost|Bagging|Calibrated
    example: ensemble.BaggingRegressor(estimator=model)
    under: {scikit-learn: '1.1'}
    raises: "TypeError: BaggingRegressor.__init__() got an unexpected keyword argument 'estimator'"

  - advice: n_init='auto' needs scikit-learn 1.2, newer than the course's. Use n_init=10.
    error: "^TypeError: '<=' not supported"
    earlier: n_init ?= ?.auto
    example: cluster.KMeans(2, n_init="auto").fit(X)
    under: {scikit-learn: '1.1'}
    raises: "TypeError: '<=' not supported between instances of 'str' and 'int'"

  - advice: penalty=None needs scikit-learn 1.2, newer than the course's. Use 'none'.
    error: supports only penalties in .*got None
    example: linear_model.LogisticRegression(penalty=None).fit(X, [0, 1, 0, 1])
    under: {scikit-learn: '1.1'}
    raises: >-
      ValueError: Logistic Regression supports only penalties in ['l1', 'l2', 'elasticnet', 'none'],
      got None.

  - advice: select_dtypes('str') needs pandas 3, newer than the course's. Use exclude='number'.
    error: string dtypes are not allowed
    example: df.select_dtypes("str")
    under: {pandas: '1.5'}
    raises: "TypeError: string dtypes are not allowed, use 'object' instead"

  - advice: >-
      Before pandas 2, value_counts() does not call its result 'count'. Use
      reset_index(name='count').
    error: "^KeyError: .*'count'|interpret (?:value|input) .count."
    earlier: value_counts\(
    before: {pandas: '2.0'}
    example: |-
      counts = df["sex"].value_counts().reset_index()
      counts["count"]
    under: {pandas: '1.5'}
    raises: "KeyError: 'count'"

  - advice: DataFrame.map needs pandas 2.1, newer than the course's. Use applymap().
    attribute: map
    of: DataFrame
    example: X.map(str)
    under: {pandas: '1.5'}
    raises: "AttributeError: 'DataFrame' object has no attribute 'map'"

  - advice: This setting is newer than the course's pandas. Leave it out.
    keyword: include_groups|dtype_backend
    error: No such keys?.*future\.
    example: pd.set_option("future.no_silent_downcasting", True)
    under: {pandas: '1.5'}
    raises: "OptionError: No such keys(s): 'future.no_silent_downcasting'"

  - advice: >-
      numeric_only here needs pandas 1.5, newer than the course's. Use select_dtypes('number').
    keyword: numeric_only
    statement: \.co(?:rr|v)\(
    example: df.corr(numeric_only=True)
    under: {pandas: '1.4'}
    raises: "TypeError: corr() got an unexpected keyword argument 'numeric_only'"

  - advice: >-
      This needs a newer seaborn than the course's. Leave the argument out; ci=None stands for
      errorbar=None.
    keyword: errorbar|err_kws|legend|native_scale|gap|fill|stat|density_norm
    error: named 'seaborn\.objects
    statement: sns\.|seaborn
    before: {seaborn: '0.13'}
    example: sns.barplot(x="sex", y="cost", data=df, errorbar=None)
    under: {seaborn: '0.11'}
    raises: "AttributeError: Rectangle.set() got an unexpected keyword argument 'errorbar'"

  - advice: tick_labels needs matplotlib 3.9, newer than the course's. Use labels.
    keyword: tick_labels
    example: plt.boxplot([y], tick_labels=["cost"])
    under: {matplotlib: '3.6'}
    raises: "TypeError: boxplot() got an unexpected keyword argument 'tick_labels'"

  - advice: This style needs matplotlib 3.6, newer than the course's. Use sns.set_theme().
    error: '''seaborn-v0_8[\w-]*'' (?:is not|not found)'
    example: plt.style.use("seaborn-v0_8")
    under: {matplotlib: '3.5'}
    raises: "OSError: 'seaborn-v0_8' not found in the style library"

  - advice: This name needs numpy 2, newer than the course's. Use trapz or concatenate.
    attribute: trapezoid|concat
    of: numpy
    example: np.trapezoid(y)
    under: {numpy: '1.23'}
    raises: "AttributeError: module 'numpy' has no attribute 'trapezoid'"

  # numpy and scipy

  - advice: >-
      numpy 1.24 removed np.float, np.int, np.object and their kin. Use Python's float, int, object
      and so on.
    attribute: float|int|bool|object|str|complex|long
    of: numpy
    example: np.float(1)

  - advice: >-
      numpy 2 removed this alias. Use np.nan, np.inf, bool, np.float64, np.prod, np.round or the
      math module.
    attribute: NaN|NAN|Inf|infty|bool8|int0|float_|product|round_|mat|math
    of: numpy
    error: '`np\.\w+` was removed|name ''(?:NaN|Inf)'' from ''numpy'
    example: np.NaN

  - advice: >-
      numpy removed this function. Use trapezoid for trapz, isin for in1d, item() for asscalar,
      vstack for row_stack.
    attribute: trapz|in1d|asscalar|row_stack
    of: numpy
    example: np.asscalar(np.array([1]))

  - advice: numpy moved this. Use the warnings module and np.exceptions.
    attribute: warnings|VisibleDeprecationWarning
    of: numpy
    example: np.warnings.filterwarnings("ignore")

  - advice: Since numpy 1.24, rows of unequal length need dtype=object.
    error: inhomogeneous shape
    statement: np\.(?:as)?array\(
    example: np.array([[1], [1, 2]])

  - advice: Newer numpy no longer turns a one-value array into a number. Use .item() or [0].
    error: only 0-dimensional arrays can be converted
    example: float(np.array([1.5]))

  - advice: scipy no longer repeats numpy's functions. Use numpy's.
    attribute: interp|array|mean|sqrt|rand
    of: scipy
    error: name '(?:interp|array|mean|sqrt|rand)' from 'scipy
    example: from scipy import interp

  - advice: scipy 1.14 renamed these. Use simpson, cumulative_trapezoid or trapezoid.
    name: simps|cumtrapz|trapz
    example: from scipy.integrate import simps

  - advice: scipy removed this. Use np.unique(return_counts=True) or binomtest.
    name: itemfreq|binom_test
    example: from scipy.stats import itemfreq

  - advice: Newer scipy returns an array from zscore(), not a table. Wrap it in pd.DataFrame().
    attribute: i?loc|head|columns|index|abs|describe|apply|to_\w+|values|sort_values
    of: ndarray
    earlier: zscore\(
    if_it_worked: true
    example: |-
      scores = stats.zscore(X)
      scores.head()

  - advice: Since scipy 1.11, mode() returns single values. Pass keepdims=True.
    error: invalid index to scalar
    statement: \bmode\(
    example: stats.mode([1, 1, 2])[0][0]

  # pandas

  - advice: >-
      Since pandas 2, corr(), mean() and their kin no longer skip text columns. Pass
      numeric_only=True.
    error: <text_as_number>
    statement: (?s)^(?!.*(?:cross_val|\.fit)).*(?:(?<!np)(?<!['\"]\])\.(?:corr|corrwith|cov|mean|median|std|var|skew|kurt|kurtosis|quantile|sem)\((?![^()]*numeric_only)|pivot_table\(|\.agg\()
    since: {pandas: '2'}
    example: df.corr()

  - advice: pandas 2 removed append(). Use pd.concat().
    attribute: append
    of: DataFrame|Series
    example: df.append(df)

  - advice: pandas 2 removed iteritems(). Use items().
    attribute: iteritems
    of: DataFrame|Series|Index
    example: df.iteritems()

  - advice: pandas 1 removed .ix. Use .loc or .iloc.
    attribute: ix
    of: DataFrame|Series|Index
    example: df.ix[0]

  - advice: pandas removed this method. Use to_numpy().
    attribute: as_matrix|get_values|ravel
    of: DataFrame|Series|Index
    example: df.as_matrix()

  - advice: pandas 3 removed applymap(). Use map().
    attribute: applymap
    of: DataFrame|Series|Index
    example: df.applymap(str)

  - advice: pandas 2 removed mad(). Use (x - x.mean()).abs().mean().
    attribute: mad
    of: DataFrame|Series|Index
    example: y.mad()

  - advice: pandas removed this method. Use .at[row, column].
    attribute: set_value|get_value|lookup
    of: DataFrame|Series|Index
    example: df.get_value(0, "age")

  - advice: pandas removed this Styler method. Use format(), hide(), map() or to_html().
    attribute: set_precision|hide_index|hide_columns|render|applymap|set_na_rep
    of: Styler
    example: df.style.set_precision(2)

  - advice: pandas 3 removed pd.value_counts(x). Use x.value_counts().
    attribute: value_counts
    of: pandas
    example: pd.value_counts(y)

  - advice: pandas 2 removed pd.np and pd.datetime. Import numpy or datetime.
    attribute: np|datetime
    of: pandas
    example: pd.np.sqrt(2)

  - advice: pandas moved its plotting helpers. Use pandas.plotting.
    attribute: scatter_matrix|tools
    of: pandas
    error: named 'pandas\.tools
    example: pd.scatter_matrix(df)

  - advice: In pandas 3, the values of a text column are not a numpy array. Use to_numpy().
    attribute: \w+
    of: StringArray|ArrowStringArray
    since: {pandas: '3'}
    example: df["sex"].values.flags

  - advice: Since pandas 2, these arguments must be named, as in drop('name', axis=1).
    error: (?:drop|concat|dropna|any|pivot|sort_values|set_axis|split|drop_duplicates)\(\) <positional>
    since: {pandas: '2'}
    example: df.drop("age", 1)

  - advice: pandas 3 removed fillna(method=...). Use ffill() or bfill().
    keyword: method
    statement: fillna|replace
    example: df.fillna(method="ffill")

  - advice: pandas 2 removed this argument. Use on_bad_lines.
    keyword: error_bad_lines|warn_bad_lines
    example: pd.read_csv("data.csv", error_bad_lines=False)

  - advice: pandas 3 removed delim_whitespace. Use sep=r'\s+'.
    keyword: delim_whitespace
    example: pd.read_csv("data.csv", delim_whitespace=True)

  - advice: pandas 2 renamed null_counts. Use show_counts.
    keyword: null_counts
    example: df.info(null_counts=True)

  - advice: >-
      pandas 2 removed this argument. Leave it out, and call squeeze() if you need a Series.
    keyword: squeeze|datetime_is_numeric
    example: df.describe(datetime_is_numeric=True)

  - advice: pandas 2 removed inplace from this method. Assign its result.
    keyword: inplace
    statement: set_axis|_categories
    example: X.set_axis(["years"], axis=1, inplace=True)

  - advice: pandas 3 refuses axis together with columns or index. Leave out axis.
    error: Cannot specify both 'axis' and
    since: {pandas: '3'}
    example: df.drop(columns="age", axis=1)

  - advice: "Since pandas 2, several columns after groupby() need a list: [['a', 'b']]."
    error: Cannot subset columns with a tuple
    example: df.groupby("sex")["age", "cost"]

  - advice: >-
      Since pandas 2, a table is compared with a Series only if their columns match. Select the same
      columns in both.
    error: Operands are not aligned
    since: {pandas: '2'}
    example: df < X.mean()

  - advice: Since pandas 2, a Series cannot be indexed with [:, None]. Call to_numpy() first.
    error: Multi-dimensional indexing
    example: y[:, None]

  - advice: pandas 2 refuses a set here. Use list().
    error: Passing a (?:set|dict) as an indexer|(?:columns|index) cannot be a set
    example: df[{"age", "cost"}]

  - advice: >-
      This pandas option was renamed or removed. Give its full name, such as 'display.max_columns'.
    error: Pattern matched multiple keys|No such keys?.*use_inf_as
    example: pd.set_option("max_columns", 9)

  - advice: >-
      pandas 3 no longer changes a column's type when you assign into part of it. Replace the whole
      column, or use astype() first.
    error: Invalid value .* for dtype
    since: {pandas: '3'}
    example: df.loc[df["sex"] == "f", "sex"] = 0

  - advice: Newer pandas reads a comma at the end of an assignment as a tuple. Delete the comma.
    error: Must have equal len keys and value
    statement: (?m)\.loc\[.*\] ?=.*, *$
    if_it_worked: true
    example: df.loc[df.index < 3, "cost"] = 0,

  - advice: In pandas 3, series[0] looks for the label 0, not the first value. Use .iloc[0].
    error: '^KeyError: -?\d+$'
    statement: (?:value_counts\(\)|dtypes|counts?|row|mean\(\)|sum\(\))\[-?\w+\]
    since: {pandas: '3'}
    example: df["sex"].value_counts()[0]

  - advice: In pandas 3, series[0] looks for the label 0, not the first value. Use .iloc[0].
    error: '^KeyError: -?\d+$'
    since: {pandas: '3'}
    if_it_worked: true
    example: |-
      totals = X.sum()
      totals[0]

  - advice: >-
      Since pandas 2, value_counts().reset_index() names its columns after the column and 'count'.
      Use those names.
    error: "^KeyError: .*'index'|interpret (?:value|input) .index.|not the name of a column.*received: index"
    earlier: value_counts\([^()]*\)\S*\.reset_index
    since: {pandas: '2'}
    example: |-
      counts = df["sex"].value_counts().reset_index()
      counts["index"]

  - advice: In pandas 3, .values is read-only. Use to_numpy(copy=True).
    error: (?:destination|array) is read-only
    since: {pandas: '3'}
    example: y.values[0] = 1

  - advice: >-
      pandas 3 gives text columns the type str, which numpy does not know. Use
      pd.api.types.is_numeric_dtype().
    error: Cannot interpret '<StringDtype
    since: {pandas: '3'}
    example: np.issubdtype(df["sex"].dtype, np.number)

  - advice: >-
      In pandas 3, df[column].replace(..., inplace=True) no longer reaches df. Assign it: df[column]
      = df[column].replace(...).
    error: <text_as_number>|Invalid classes|pos_label
    earlier: (?m)<through_column>\.replace<in_place>
    silent: true
    since: {pandas: '3'}
    example: |-
      df["sex"].replace({"f": 0, "m": 1}, inplace=True)
      model.fit(df, y)

  - advice: >-
      In pandas 3, df[column].fillna(..., inplace=True) no longer reaches df. Assign it: df[column]
      = df[column].fillna(...).
    error: contains NaN|missing values|non-finite
    earlier: (?m)<through_column>\.(?:fillna|ffill|bfill|interpolate)<in_place>
    silent: true
    since: {pandas: '3'}
    example: |-
      gaps = X.shift()
      gaps["age"].fillna(30, inplace=True)
      model.fit(gaps, y)

  - advice: >-
      In pandas 3, df[column][rows] = value no longer reaches df. Use df.loc[rows, column] or map().
    error: <text_as_number>|Invalid classes|pos_label|contains NaN
    earlier: (?m)<through_column>(?<=['\"]\])(?:\.i?loc)?\[.{1,200}\] ?=[^=]
    silent: true
    since: {pandas: '3'}
    example: |-
      df["sex"][df["sex"] == "f"] = "0"
      df["sex"][df["sex"] == "m"] = "1"
      model.fit(df, y)

  - advice: >-
      In pandas 3, text columns have the type str, so a test for 'object' misses them. Use
      select_dtypes(exclude='number').
    error: <text_as_number>|Invalid classes|pos_label|contains NaN|No objects to concatenate
    earlier: <object_test>
    silent: true
    since: {pandas: '3'}
    example: |-
      text = [c for c in df if df[c].dtype == "object"]
      model.fit(pd.get_dummies(df, columns=text), y)

  - advice: >-
      In pandas 3, replace() leaves a column of type object even when it holds numbers. Use map(),
      or add astype(int).
    error: 'dtypes for data|pandas dtypes must|Unknown label type: .?unknown|unknown (?:and|targets|is not)|dtype of object|dtype.{0,3}object|no callable|isnan|isfinite'
    earlier: \.replace\(
    since: {pandas: '3'}
    example: |-
      labels = df["sex"].replace({"f": 0, "m": 1})
      linear_model.LogisticRegression().fit(X, labels)

  - advice: Since pandas 2, get_dummies() makes True and False, not 0 and 1. Pass dtype=int.
    error: dtype of object|ObjectDType|boolean subtract|no callable \w+ method|isnan|isfinite
    earlier: get_dummies\(
    since: {pandas: '2'}
    example: pd.get_dummies(df).quantile(0.25)

  - advice: >-
      In pandas 3, text columns have the type str, so a test for 'object' misses them. Use
      select_dtypes(exclude='number').
    error: ^NameError
    earlier: <object_test>[^\n]{0,9}:\s{1,40}<name> ?=[^=]
    since: {pandas: '3'}
    undefined: true
    example: |-
      for c in df:
          if df[c].dtype == object:
              coded = pd.get_dummies(df)
      coded
