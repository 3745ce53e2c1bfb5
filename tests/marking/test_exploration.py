import pytest

from tests.marking.preludes import criterion


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("plt.plot(df.age, df.charges, 'o')", ["scatter"]),
        ("plt.boxplot([group.charges for _, group in df.groupby('sex')])", ["box"]),
        ("plt.bar(['no', 'yes'], df.groupby('smoker').charges.mean())", ["bar"]),
        ("plt.boxplot([df[df.sex == s].age.tolist() for s in ('male', 'female')])", ["box"]),
        ("plt.scatter(df.age.values[:200], df.children.values[:200])", ["scatter"]),
        ("plt.scatter(range(50), range(50))", []),
        ("plt.hist(df.bmi)", ["histogram"]),
        ("plt.hist([df.bmi[df.age < 30], df.bmi[df.age >= 30]])", ["histogram"]),
        ("df.plot.scatter(x='age', y='charges')", ["scatter"]),
        ("df.boxplot(column='charges', by='sex')", ["box"]),
        ("df.region.value_counts().plot(kind='barh')", ["bar"]),
        ("df.plot('age', 'charges', 'scatter')", ["scatter"]),
        ("cut = np.random.rand(9)\nplt.bar(['n', 'y'], y.groupby(df.smoker).mean())", ["bar"]),
        ("made = np.random.rand(2)\nplt.bar(['n', 'y'], made)", []),
        ("df[['age']].hist()", ["histogram"]),
        ("pd.plotting.scatter_matrix(df[['age', 'bmi']])", ["pair"]),
        ("sns.pairplot(df[['age', 'bmi']])", ["pair"]),
        ("sns.countplot(data=df, x='sex')", ["bar"]),
        ("sns.catplot(df, x='sex', y='bmi', kind='box')", ["box"]),
        ("sns.FacetGrid(df, col='sex').map(plt.scatter, 'age', 'bmi')", ["scatter"]),
        ("plt.colorbar(plt.scatter(df.age, df.bmi, c=y))", ["scatter"]),
        ("plt.scatter([], []); plt.bar([], []); plt.boxplot([]); sns.boxplot()", []),
        ("plt.scatter([1, 2, 3], [4, 5, 6]); plt.bar(['a', 'b'], [1, 2])", []),
        ("plt.scatter(np.random.rand(50), np.random.rand(50))", []),
    ],
)
def test_plots_are_counted_once_and_only_with_data(mark, text, expected):
    assert mark(text).observed.plots == expected


def test_exploration_that_an_error_stopped_is_not_called_unwritten(mark):
    result = mark("print(oops)\ndf.describe()\ndf.plot.box()\ndf.isna()", errors=True)
    for name in ("exploration", "plots", "missing-values"):
        assert "An error stopped cell" in criterion(result, name).message


def test_a_lazy_count_of_gaps_is_seen(mark):
    pytest.importorskip("polars")
    result = mark("import polars as pl\npl.scan_csv('insurance.csv').null_count().collect()")
    assert result.observed.missing_values_checked


@pytest.mark.parametrize(("x", "is_bar"), [("region", True), ("bmi", False)])
def test_a_plotly_histogram_of_categories_is_a_bar_plot(mark, x, is_bar):
    pytest.importorskip("plotly")
    result = mark(f"import plotly.express as px\npx.histogram(df, x='{x}')")
    assert ("bar" in result.observed.plots) is is_bar


def test_plotly_figures_count_when_shown(mark):
    pytest.importorskip("plotly")
    result = mark("""
        import plotly.express as px
        px.scatter(df, x="age", y="charges").show()
        unseen = px.bar(df, x="sex", y="charges")
        px.imshow(X.corr()).show()
        px.box(df, y="bmi")
    """)
    assert result.observed.plots == ["box", "heatmap", "scatter"]
    assert result.observed.exploration == ["correlation_heatmap"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("sns.heatmap(X.corr())", ["correlation_heatmap"]),
        ("sns.heatmap(X.assign(y=y).corr()[['y']].round(2))", ["correlation_heatmap"]),
        ("plt.imshow(np.corrcoef(X.values.T))", ["correlation_heatmap"]),
        ("X.corr().style.background_gradient()", ["correlation_heatmap"]),
        ("X.corr()\nsns.heatmap(pd.crosstab(df.sex, df.region))", []),
        ("df.groupby('sex').charges.describe()", ["summary_statistics"]),
        ("df[['age', 'bmi']].agg(['mean', 'std'])", ["summary_statistics"]),
        ("df.groupby('smoker').charges.agg(['mean', 'min', 'max'])", ["summary_statistics"]),
        ("from scipy import stats\nstats.describe(y)", ["summary_statistics"]),
        ("df.pivot_table('bmi', 'sex', 'smoker', ['mean', 'max'])", ["summary_statistics"]),
        ("df.groupby('sex').agg({'age': 'mean', 'bmi': 'mean'}).shape", []),
        ("print(y.quantile([0.25, 0.5, 0.75]))", ["summary_statistics"]),
        ("plt.imshow(np.tril(np.corrcoef(X.values.T), -1))", ["correlation_heatmap"]),
        ("X.mean()\n# %%\nX.std()", ["summary_statistics"]),
        ("print(y.mean(), 'std', df.head())", []),
        ("pd.DataFrame(np.random.rand(99, 2)).describe()", []),
        ("RandomForestRegressor(3).fit(X, y).feature_importances_", ["feature_importance"]),
        ("RandomForestRegressor(3).fit(X, y)", []),
        ("PCA(2).fit(X).explained_variance_ratio_", ["pca"]),
    ],
)
def test_ways_of_exploring(mark, text, expected):
    assert mark(text).observed.exploration == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("df.isnull().sum()", True),
        ("pd.isnull(df).any()", True),
        ("df.info()", True),
        ("df.apply(pd.isna).sum()", True),
        ("print(len(df) - df['bmi'].count())", True),
        ("df.dropna(inplace=True)", True),
        ("print(np.isnan(X.values).sum())", True),
        ("print(sum(v == '' for row in open('insurance.csv') for v in row.split(',')))", True),
        ("df.describe(); sns.boxplot(df, y='bmi'); df.groupby('sex').bmi.mean()", False),
        ("# df.isna().sum()\nprint('No missing values')", False),
    ],
)
def test_looking_for_gaps(mark, text, expected):
    assert mark(text).observed.missing_values_checked is expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("y.value_counts(normalize=True)", True),
        ("X.assign(label=y).groupby('label').size()", True),
        ("print(np.bincount(y))", True),
        ("print(sum(y == 0), sum(y == 1))\nX.head(8)", True),
        ("from collections import Counter\nCounter(y.tolist())", True),
        ("sns.countplot(x=y)", True),
        ("sns.countplot(x=X['mean area'] > 2000, hue=y)", True),
        ("print(f'{y.mean():.1%} are benign')", True),
        ("print(y.mean())\nX.corr()", True),
        ("plt.hist(y.values)", True),
        ("print(f'{y.sum()} of {len(y)} are benign')", True),
        ("plt.pie([sum(y == 0), sum(y == 1)])", True),
        ("print(round(100 * (y == 0).mean()), 'per cent')", True),
        ("print('357 benign and 212 malignant')", False),
        ("(X['mean area'] > 2000).value_counts()", False),
        ("X.assign(label=y).describe()", False),
    ],
)
def test_looking_at_class_balance(mark, text, expected):
    result = mark(text, "cancer")
    assert criterion(result, "class-balance").status == ("passed" if expected else "failed")
