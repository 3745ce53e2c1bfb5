"""Leaks and look-alikes in data with gaps and a second file, in messages, and in a series."""

import textwrap

import numpy as np
import pandas as pd
import pytest

from tests.marking.preludes import IMPORTS, criterion, leaks
from tests.notebooks import write_notebook

DATA = {
    "trips": ("classification", "{file: train.csv, target: late, ignore: [id], files: [test.csv]}"),
    "homes": ("regression", "{file: homes.csv, target: price}"),
    "notes": ("classification", "{file: notes.csv, target: label}"),
    "series": ("regression", "{file: heat.csv, target: heat, time: day}"),
    "dated": ("regression", "{file: heat.csv, target: heat}"),
}
SERIES = """
make = LinearRegression
d = pd.read_csv("heat.csv", parse_dates=["day"])
def in_order(**features):
    kept = d.assign(**features).dropna()
    finish(*train_test_split(kept[list(features)], kept.heat, shuffle=False))
def windows(values):
    return np.array([values[i : i + 5] for i in range(len(values) - 5)]), values[5:]
"""
PRELUDES = {
    "trips": """
make = lambda: LogisticRegression(max_iter=300)
d, other = pd.read_csv("train.csv"), pd.read_csv("test.csv")
def encode(frame, columns=("zone", "age", "fare")):
    return pd.get_dummies(frame[list(columns)]).astype(float)
""",
    "homes": """
make = LinearRegression
d = pd.read_csv("homes.csv")
GRADES = {"poor": 0, "fair": 1, "good": 2}
""",
    "notes": """
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
make = LogisticRegression
d = pd.read_csv("notes.csv")
def clean(text):
    return " ".join(word[:5] for word in text.lower().rstrip("!").split() if word != "the")
""",
    "series": SERIES,
    "dated": SERIES,
}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("course"), np.random.default_rng(0)
    zone = rng.choice(["north", "south", "west"], 400, p=[0.2, 0.6, 0.2])
    trips = pd.DataFrame({"id": range(400), "zone": zone, "port": rng.permutation(zone)})
    trips["age"] = (rng.normal(35, 10, 400) + 8 * (zone == "west")).round()
    trips["fare"] = rng.gamma(3, 9, 400).round(2)
    trips["late"] = (trips.fare + rng.normal(0, 15, 400) > 30).astype(int)
    trips.loc[::6, "age"], trips.loc[::45, "port"] = None, None
    trips[:280].to_csv(folder / "train.csv", index=False)
    trips[280:].drop(columns="late").to_csv(folder / "test.csv", index=False)

    words = ["".join(rng.choice(list("abcdefghiklmnop"), 7)) for _ in range(400)]
    labels = rng.choice(["plain", "urgent"], 300)
    pools = {"plain": words[:300], "urgent": words[100:]}
    notes = ["The " + " ".join(rng.choice(pools[label], 9)) + "!" for label in labels]
    table = pd.DataFrame({"label": labels, "note": notes})
    pd.concat([table, table[:20]]).to_csv(folder / "notes.csv", index=False)

    heat = (
        15
        + 6 * np.cos(np.arange(800) / 58.1)
        + np.convolve(rng.normal(size=802), [1, 1, 1], "valid")
    )
    days = pd.date_range("2020-01-01", periods=800)
    pd.DataFrame({"day": days, "heat": heat.round(1)}).to_csv(folder / "heat.csv", index=False)

    street, grade = rng.integers(12, size=400), rng.integers(3, size=400)
    homes = pd.DataFrame({"street": np.array(words)[street], "area": rng.gamma(9, 9, 400).round(2)})
    homes["grade"] = np.array(["poor", "fair", "good"])[grade]
    homes["price"] = (homes.area * np.exp(grade / 2 + rng.normal(0, 0.3, 400))).round(2)
    homes.to_csv(folder / "homes.csv", index=False)
    for name, (task, data) in DATA.items():
        (folder / f"{name}.yaml").write_text(
            f"{{format: 1, name: {name}, title: {name}, task: {task}, data: {data},"
            " criteria: [{id: leakage, title: No leakage, points: 10, check: leakage}]}",
            encoding="utf-8",
        )
    return folder


# The data, the code, and the leak with a piece of the line that it must quote.
CASES = {
    "group medians of all rows": (
        "trips",
        "d['age'] = d.groupby('zone').age.transform(lambda ages: ages.fillna(ages.median()))\n"
        "finish(*split(encode(d), d.late))",
        ("preprocessing", "groupby"),
    ),
    "a category's mode": (
        "trips",
        "usual = d.port.mode()[0]\nd['port'] = d.port.fillna(usual)\n"
        "finish(*split(encode(d, ['port', 'fare']), d.late))",
        ("preprocessing", "fillna(usual)"),
    ),
    "each kind of column with its own statistic": (
        "trips",
        "for c in d.select_dtypes('number'): d[c] = d[c].fillna(d[c].mean())\n"
        "for c in d.select_dtypes(exclude='number'): d[c] = d[c].fillna(d[c].mode()[0])\n"
        "finish(*split(encode(d, ['port', 'fare']), d.late))",
        ("preprocessing", "mode()[0]"),
    ),
    "filled again after the data is read again": (
        "trips",
        "d['age'] = d.age.fillna(d.age.mean())\n# %%\nd = pd.read_csv('train.csv')\n"
        "d['age'] = d.age.fillna(np.mean(d.age))\nfinish(*split(encode(d), d.late))",
        ("preprocessing", "np.mean(d.age)"),
    ),
    "means that a function hands out": (
        "trips",
        "west, rest = d.age[d.zone == 'west'].mean(), d.age[d.zone != 'west'].mean()\n"
        "def fill(row):\n"
        "    if pd.isnull(row.age):\n"
        "        return west if row.zone == 'west' else rest\n"
        "    return row.age\n"
        "d['age'] = d.apply(fill, axis=1)\nfinish(*split(encode(d), d.late))",
        ("preprocessing", "d.apply(fill"),
    ),
    "drawn from all rows' values": (
        "trips",
        "drawn = d.age.dropna().sample(d.age.isna().sum(), random_state=0)\n"
        "drawn.index = d[d.age.isna()].index\nd.loc[d.age.isna(), 'age'] = drawn\n"
        "finish(*split(encode(d), d.late))",
        ("preprocessing", "= drawn"),
    ),
    "drawn about all rows' mean, into a copy of the column": (
        "trips",
        "middle, ages = d.age.mean(), d.age.copy()\n"
        "drawn = np.random.randint(middle - 9, middle + 9, d.age.isna().sum())\n"
        "ages[np.isnan(ages)] = drawn\nfinish(*split(encode(d.assign(age=ages)), d.late))",
        ("preprocessing", "= drawn"),
    ),
    "filled after rows were dropped, with no index left": (
        "trips",
        "d = d.drop([7, 150])\nd['age'] = d.age.fillna(d.age.mean())\n"
        "finish(*split(encode(d).to_numpy(), d.late.to_numpy()))",
        ("preprocessing", "d.age.mean()"),
    ),
    "filled and shuffled, with no index left": (
        "trips",
        "d['age'] = d.age.fillna(d.age.mean())\nd = d.sample(frac=1).reset_index(drop=True)\n"
        "finish(*split(encode(d), d.late))",
        ("preprocessing", "d.age.mean()"),
    ),
    "imputed and made whole": (
        "trips",
        "d['age'] = SimpleImputer().fit_transform(d[['age']]).astype(int)\n"
        "finish(*split(encode(d), d.late))",
        ("preprocessing", "SimpleImputer"),
    ),
    "all rows' words, with a column beside them": (
        "notes",
        "from scipy.sparse import hstack\nwords = TfidfVectorizer().fit_transform(d.note)\n"
        "finish(*split(hstack([words, d.note.str.count('a').to_frame()], 'csr'), d.label))",
        ("preprocessing", "TfidfVectorizer"),
    ),
    "the training rows' words, with a column beside them": (
        "notes",
        "from scipy.sparse import hstack\nTfidfVectorizer().fit_transform(d.note)\n"
        "a, b, c, e = split(d.note, d.label)\nwords = TfidfVectorizer().fit(a)\n"
        "def both(x): return hstack([words.transform(x), x.str.count('a').to_frame()], 'csr')\n"
        "finish(both(a), both(b), c, e)",
        None,
    ),
    "filled and then cut into bands": (
        "trips",
        "d.loc[d.age.isna(), 'age'] = d.age.mean()\n"
        "d['age'] = pd.cut(d.age, [0, 25, 33, 45, 99], labels=False)\n"
        "finish(*split(encode(d), d.late))",
        ("preprocessing", "d.age.mean()"),
    ),
    "filled in both files together": (
        "trips",
        "both = pd.concat([d, other])\nboth['age'] = both.age.fillna(both.age.mean())\n"
        "finish(*split(encode(both)[: len(d)], d.late))",
        ("preprocessing", "both.age.mean()"),
    ),
    "scaled in both files together": (
        "trips",
        "both = pd.concat([d, other], ignore_index=True).fillna(0)\n"
        "Z = StandardScaler().fit_transform(encode(both))\nfinish(*split(Z[: len(d)], d.late))",
        ("preprocessing", "StandardScaler"),
    ),
    "the test rows' own mean": (
        "trips",
        "a, b, c, e = split(encode(d), d.late)\na = a.fillna(a.mean())\nb = b.fillna(b.mean())\n"
        "finish(a, b, c, e)",
        ("preprocessing", "b.fillna"),
    ),
    "the training rows' group medians": (
        "trips",
        "a, b = split(d)\nages = a.groupby('zone').age.median()\n"
        "for part in (a, b):\n    part['age'] = part.age.fillna(part.zone.map(ages))\n"
        "finish(encode(a), encode(b), a.late, b.late)",
        None,
    ),
    "the training rows' medians by a group that the data does not show": (
        "trips",
        "d['dear'] = d.fare > 25\na, b = split(d)\nages = a.groupby('dear').age.median()\n"
        "for part in (a, b):\n    part['age'] = part.age.fillna(part.dear.map(ages))\n"
        "finish(encode(a), encode(b), a.late, b.late)",
        None,
    ),
    "all rows' group means after the split": (
        "trips",
        "a, b = split(d)\nages = d.groupby('zone').age.mean()\n"
        "for part in (a, b):\n    part['age'] = part.age.fillna(part.zone.map(ages))\n"
        "finish(encode(a), encode(b), a.late, b.late)",
        ("preprocessing", "map(ages)"),
    ),
    "constants, and a mean in a column that no model gets": (
        "trips",
        "d['age'] = d.age.fillna(d.age.mean())\nd['port'] = d.port.fillna('south')\n"
        "finish(*split(encode(d, ['port', 'fare']), d.late))",
        None,
    ),
    "filled for a plot, and properly for the model": (
        "trips",
        "shown = d.copy()\nshown['age'] = shown.age.fillna(shown.age.median())\n"
        "a, b, c, e = split(encode(d), d.late)\nmiddle = a.age.median()\n"
        "a, b = a.fillna({'age': middle}), b.fillna({'age': middle})\nfinish(a, b, c, e)",
        None,
    ),
    "only the other file is filled with its own mean": (
        "trips",
        "d['age'] = d.age.fillna(-1)\nother['age'] = other.age.fillna(other.age.mean())\n"
        "a, b, c, e = split(encode(d), d.late)\nmodel = make().fit(a, c)\n"
        "print(model.score(b, e))\nmodel.predict(encode(other))",
        None,
    ),
    "a model of all rows predicts the gaps": (
        "trips",
        "both = encode(pd.concat([d, other], ignore_index=True))\ngaps = both.age.isna()\n"
        "known, rest = both[~gaps].to_numpy(), both[gaps].to_numpy()\n"
        "ages = RandomForestRegressor(10).fit(known[:, 1:], known[:, 0])\n"
        "both.loc[gaps, 'age'] = ages.predict(rest[:, 1:]).astype(int)\n"
        "finish(*split(both[: len(d)], d.late))",
        ("preprocessing", "fit(known[:, 1:]"),
    ),
    **{
        f"a model of {name} rows predicts the gaps after the split": (
            "trips",
            f"X = encode(d)\na, b, c, e = split(X, d.late)\nknown = {rows}.dropna()\n"
            "ages = Ridge().fit(known.drop(columns='age'), known.age)\n"
            "for part in (a, b):\n    gaps = part.age.isna()\n"
            "    part.loc[gaps, 'age'] = ages.predict(part[gaps].drop(columns='age'))\n"
            "finish(a, b, c, e)",
            leak,
        )
        for name, rows, leak in [("all", "X", ("preprocessing", "Ridge")), ("training", "a", None)]
    },
    **{
        f"{column}s numbered by all rows' logged prices, and scaled": (
            "homes",
            "d['price'] = np.log(d.price)\n"
            f"order = d.groupby('{column}')['price'].mean().sort_values().index\n"
            f"d['code'] = d.{column}.map({{name: i for i, name in enumerate(order)}})\n"
            "finish(*split(d[['code', 'area']], d.price), make_pipeline(MinMaxScaler(), make()))",
            ("target", "enumerate(order)"),
        )
        for column in ("street", "grade")
    },
    **{
        f"categories ranked by {name} rows after the split": (
            "homes",
            "a, b = split(d)\nfor c in ('street', 'grade'):\n"
            f"    ranks = {rows}.groupby(c).price.median().rank()\n"
            "    a[c], b[c] = a[c].map(ranks), b[c].map(ranks)\n"
            "finish(a.drop(columns='price'), b.drop(columns='price'), a.price, b.price)",
            leak,
        )
        for name, rows, leak in [("all", "d", ("target", "rank()")), ("training", "a", None)]
    },
    "grades in their natural order, and means sorted for a plot": (
        "homes",
        "means = d.groupby('grade').price.mean().sort_values()\nticks = range(len(means))\n"
        "plt.bar(ticks, means)\nd['grade'] = d.grade.map(GRADES)\n"
        "finish(*split(d[['grade', 'area']], d.price))",
        None,
    ),
    "a vectoriser on all cleaned messages": (
        "notes",
        "d = d.drop_duplicates().sample(frac=1, random_state=0)\n"
        "texts = [clean(note) for note in d.note]\nZ = CountVectorizer().fit_transform(texts)\n"
        "finish(*split(Z.toarray(), d.label.to_numpy()))",
        ("preprocessing", "CountVectorizer"),
    ),
    "a vectoriser before slicing": (
        "notes",
        "Z = TfidfVectorizer().fit_transform(d.note)\n"
        "finish(Z[:220], Z[220:], d.label[:220], d.label[220:])",
        ("preprocessing", "TfidfVectorizer"),
    ),
    "a vectoriser on the cleaned training messages": (
        "notes",
        "a, b, c, e = split(d.note, d.label)\nwords = TfidfVectorizer()\n"
        "finish(words.fit_transform([*map(clean, a)]), words.transform([*map(clean, b)]), c, e)",
        None,
    ),
    **{
        f"lags, past windows and the season in {name} data": (
            name,
            "in_order(a=d.heat.shift(1), b=d.heat.shift(1).rolling(40).mean(),"
            " c=d.heat.shift(1).ewm(span=5).mean(), e=d.heat.shift(1).rolling(7).max())\n"
            "in_order(season=np.cos(d.day.dt.dayofyear / 58.1))",
            None,
        )
        for name in ("series", "dated")
    },
    "windows of a series scaled on its past": (
        "series",
        "scaler = MinMaxScaler().fit(d[['heat']][:600])\n"
        "Z, t = windows(scaler.transform(d[['heat']]).ravel())\n"
        "finish(Z[:595], Z[595:], t[:595], t[595:])",
        None,
    ),
    "windows of a series scaled on all of it": (
        "series",
        "Z, t = windows(StandardScaler().fit_transform(d[['heat']]).ravel())\n"
        "finish(Z[:595], Z[595:], t[:595], t[595:])",
        ("preprocessing", "StandardScaler"),
    ),
    "tomorrow from today": (
        "series",
        "d['next'] = d.heat.shift(-1)\nd = d.dropna()\n"
        "finish(d[['heat']][:600], d[['heat']][600:], d.next[:600], d.next[600:])",
        None,
    ),
    "shuffled": (
        "series",
        "d['lag'] = d.heat.shift(1)\nd = d.dropna()\n"
        "finish(*train_test_split(d[['lag']], d.heat, random_state=0))",
        ("future", "train_test_split(d[['lag']]"),
    ),
    "a centred window": (
        "series",
        "in_order(a=d.heat.rolling(7, center=True).mean())",
        ("future", "center=True"),
    ),
    "a centred window, sliced by hand": (
        "series",
        "d = d.assign(m=d.heat.rolling(3, center=True).mean()).dropna()\n"
        "finish(d[['m']][:600], d[['m']][600:], d.heat[:600], d.heat[600:])",
        ("future", "center=True"),
    ),
    "a forecaster": (
        "series",
        "from statsmodels.tsa.arima.model import ARIMA\n"
        "ahead = ARIMA(d.heat[:750], order=(1, 0, 0)).fit().forecast(50)\n"
        "print(mean_absolute_error(d.heat[750:], ahead))",
        None,
    ),
    "a window that ends today": (
        "series",
        "in_order(a=d.heat.rolling(5).max())",
        ("future", "rolling(5)"),
    ),
    "a window that ends today, with no time in the rubric": (
        "dated",
        "in_order(a=d.heat.rolling(5).mean())",
        ("target", "rolling(5)"),
    ),
    "folds in time order": (
        "series",
        "from sklearn.model_selection import TimeSeriesSplit\n"
        "print(cross_val_score(make(), *windows(d.heat.to_numpy()), cv=TimeSeriesSplit(3)))",
        None,
    ),
    "ordinary folds": (
        "series",
        "print(cross_val_score(make(), *windows(d.heat.to_numpy())))",
        ("future", "cross_val_score"),
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_leaks_and_look_alikes(checker_for, course, tmp_path, case):
    name, code, expected = CASES[case]
    if "statsmodels" in code:
        pytest.importorskip("statsmodels")
    text = f"{IMPORTS}{PRELUDES[name]}\n# %%\n{textwrap.dedent(code)}"
    result = checker_for(course / f"{name}.yaml").check(write_notebook(tmp_path / "a.ipynb", text))
    leakage = criterion(result, "leakage")
    assert result.errors == []
    if expected is None:
        assert (leaks(result), leakage.status) == ([], "passed"), leakage.message
    else:
        assert leaks(result) == [expected[0]], leakage.message
        assert expected[1] in leakage.message


APART = "a, b, c, e = split(X, y)\nfinish(a.eval('k = area**2'), b.eval('k = area**2'), c, e)"
WHOLE = "finish(*split(X, y))"
ODDS = "rates = {}.groupby('zone').late.mean()\nX, y = d[['fare']].copy(), d.late\n"
ODDS += "X['odds'] = d.zone.map(np.log(rates / (1 - rates)) + 0.3)\nfinish(*split(X, y))"
STREETS = "d = d[d.area < 130]\nX, y = d[['area']].copy(), np.log(d.price)\n"
STREETS += "X['usual'] = d.street.map({}.groupby(d.street).mean())\n" + APART
SMOOTHED = "X, y = d[['area']].copy(), d.price\ngroups = {}.groupby(d.street)\n"
SMOOTHED += "X['usual'] = d.street.map((groups.sum() + 9 * 150) / (groups.size() + 9))\n" + WHOLE
MEDIANS = "X, y = d[['area']].copy(), d.price\n"
MEDIANS += "X['usual'] = d.street.map({}.groupby('street').price.median())\n" + APART
DAYS = "usual = {}.heat.groupby(d.day.dt.dayofyear // 9).mean()\n"
DAYS += "kept = d.assign(usual=(d.day.dt.dayofyear // 9).map(usual), lag=d.heat.shift()).dropna()\n"
DAYS += "X, y = kept[['usual', 'lag']], kept.heat\nfinish(X[:600], X[600:], y[:600], y[600:])"
BY_GROUP = {
    "weights of evidence": ("trips", ODDS, "d", "split(d)[0]"),
    "mean logarithms, without outliers": ("homes", STREETS, "y", "split(y)[0]"),
    "the same in one table": ("homes", STREETS.replace(APART, WHOLE), "y", "split(y)[0]"),
    "drawn towards the mean": ("homes", SMOOTHED, "y", "split(y)[0]"),
    "medians": ("homes", MEDIANS, "d", "split(d)[0]"),
    "the time of year": ("series", DAYS, "d", "d[:600]"),
}


@pytest.mark.parametrize("is_fair", [False, True])
@pytest.mark.parametrize("case", BY_GROUP)
def test_averages_by_group_cost_points_only_if_test_rows_are_in_them(
    checker_for, course, tmp_path, case, is_fair
):
    data, code, *rows = BY_GROUP[case]
    text = f"{IMPORTS}{PRELUDES[data]}\n# %%\n{code.format(rows[is_fair])}"
    result = checker_for(course / f"{data}.yaml").check(write_notebook(tmp_path / "a.ipynb", text))
    assert result.errors == []
    assert criterion(result, "leakage").status == ("passed" if is_fair else "failed")


SEASON = "season = 6 * np.cos(np.arange(800) / 9)\n"
ADJUSTED = SEASON + "made = AutoReg(d.heat[:750] - season[:750], 3).fit().forecast(50)\n"
COMPOSED = {
    "theta": ("p = ThetaModel(d.heat[:750], deseasonalize=False).fit().forecast(50)", "ThetaModel"),
    "STL": (
        "p = STLForecast(d.heat[:750], AutoReg, model_kwargs={'lags': 2}, period=7)"
        ".fit().forecast(50)",
        "STLForecast",
    ),
    "a season put back": (f"{ADJUSTED}p = made + season[750:]", "own"),
    "anomalies in a regression": (
        f"{SEASON}a, b = windows(d.heat.values - season)\n"
        "p = make().fit(a[:745], b[:745]).predict(a[745:]) + season[750:]",
        "own",
    ),
    "rows in another order": (
        "a, b = windows(d.heat.sample(frac=1, random_state=0).values)\n"
        "p = make().fit(a[:745], b[:745]).predict(a[745:]) * 0",
        None,
    ),
    "medians of twenty days": (
        "a, b = windows(d.heat.groupby(d.index // 20).median().values)\n"
        "p = make().fit(a[:25], b[:25]).predict(a[25:]).repeat(5) * 0",
        None,
    ),
    "last year's values beside it": (f"{ADJUSTED}p = d.heat[385:435]", None),
    "several steps at once": (
        "steps = np.lib.stride_tricks.sliding_window_view(d.heat, 9)\n"
        "p = make().fit(steps[:700, :6], steps[:700, 6:]).predict(steps[-50:, :6])[:, 2] * 0",
        None,
    ),
}


@pytest.mark.parametrize("case", COMPOSED)
def test_a_forecaster_may_be_made_of_parts(checker_for, course, tmp_path, case):
    pytest.importorskip("statsmodels")
    code, named = COMPOSED[case]
    rubric = (course / "series.yaml").read_text("utf-8")
    family = "linear" if "make()" in code else "forecaster"
    wanted = rubric.replace("check: leakage", f"check: model, family: {family}")
    (course / f"{family}.yaml").write_text(wanted, "utf-8")
    text = f"{IMPORTS}{SERIES}from statsmodels.tsa.api import AutoReg, STLForecast\n"
    text += "from statsmodels.tsa.forecasting.theta import ThetaModel\n"
    text += f"# %%\n{code}\nprint(mean_absolute_error(d.heat[750:], p))"
    result = checker_for(course / f"{family}.yaml").check(
        write_notebook(tmp_path / "a.ipynb", text)
    )
    assert result.errors == []
    [model] = result.criteria
    assert (model.points == 10) == bool(named), model.message
    assert (named or "") in model.message
    if family == "linear":
        assert [flag.kind for flag in result.flags] == ([] if named else ["unobserved"])


def test_a_vectoriser_that_is_given_its_words_learns_nothing(checker_for, course, tmp_path):
    text = f"{IMPORTS}{PRELUDES['notes']}words = set(' '.join(d.note[:60]).lower().split())\n"
    text += "finish(*split(CountVectorizer(vocabulary=words).fit_transform(d.note), d.label))"
    result = checker_for(course / "notes.yaml").check(write_notebook(tmp_path / "a.ipynb", text))
    assert (result.errors, leaks(result), result.score) == ([], [], 10)


def test_a_score_against_a_sample_submission_is_no_test(checker_for, course, tmp_path):
    code = """
guesses = make().fit(d[["fare"]], d.late).predict(other[["fare"]])
print(accuracy_score(pd.read_csv("sample_submission.csv").late, guesses))
"""
    text = f"{IMPORTS}{PRELUDES['trips']}\n# %%{code}"
    result = checker_for(course / "trips.yaml").check(write_notebook(tmp_path / "a.ipynb", text))
    leakage = criterion(result, "leakage")
    assert (result.errors, result.observed.metrics, leakage.status) == ([], ["accuracy"], "failed")
    assert "whose true values are not given" in leakage.message


DERIVED = {
    "differences, added up again": (
        "fit = AutoReg(d.heat.diff().dropna().to_numpy()[:749], 3).fit()\n"
        "print(mean_absolute_error(d.heat[750:], d.heat[749] + fit.forecast(50).cumsum()))",
        "review",
    ),
    "differences, added up from the start": (
        "fit = AutoReg(d.heat.diff().dropna().to_numpy()[:749], 3).fit()\n"
        "level = d.heat[3] + fit.predict(3, 798).cumsum()\n"
        "print(mean_absolute_error(d.heat[750:], level[-50:]))",
        "review",
    ),
    "weekly means": (
        "weeks = d.resample('W', on='day').heat.mean()\n"
        "print(mean_absolute_error(weeks[-20:], AutoReg(weeks[:-20], 3).fit().forecast(20)))",
        "review",
    ),
    "made-up numbers": (
        "walk = np.random.default_rng(7).normal(size=800).cumsum()\n"
        "print(mean_absolute_error(walk[750:], AutoReg(walk[:750], 3).fit().forecast(50)))",
        "failed",
    ),
}


@pytest.mark.parametrize("case", DERIVED)
def test_a_forecast_of_a_derived_series_is_left_for_review(checker_for, course, tmp_path, case):
    pytest.importorskip("statsmodels")
    code, status = DERIVED[case]
    text = f"{IMPORTS}{SERIES}from statsmodels.tsa.ar_model import AutoReg\n# %%\n{code}"
    result = checker_for(course / "series.yaml").check(write_notebook(tmp_path / "a.ipynb", text))
    assert result.errors == []
    assert criterion(result, "leakage").status == status
    assert result.observed.metrics == (["mae"] if status == "review" else [])


FORECASTS = {
    "fed its own predictions": (
        "model, known = make().fit(*windows(d.heat.values[:750])), list(d.heat[:750])\n"
        "for _ in range(50): known.append(model.predict([known[-5:]])[0])\n"
        "print(mean_absolute_error(d.heat[750:], known[750:]))",
        ("linear", 50, "passed"),
    ),
    "of differences, and only plotted": (
        "plt.plot(AutoReg(d.heat.diff().dropna().to_numpy()[:749], 3).fit().forecast(50))",
        ("forecaster", 50, "review"),
    ),
    "of fitted changes, added up from the first value": (
        "changes = AutoReg(d.heat, 1).fit().fittedvalues - d.heat.shift()\n"
        "errors = d.heat[0] + changes.fillna(0).cumsum() - d.heat\n"
        "print('MAE', errors.abs().mean())",
        ("forecaster", 0, "failed"),
    ),
    "of the rows that it was fitted on": (
        "print(mean_absolute_error(d.heat[3:], AutoReg(d.heat, 3).fit().fittedvalues))",
        ("forecaster", 0, "failed"),
    ),
}


@pytest.mark.parametrize("case", FORECASTS)
def test_a_forecast_counts_for_its_model(checker_for, course, tmp_path, case):
    pytest.importorskip("statsmodels")
    code, expected = FORECASTS[case]
    text = f"{IMPORTS}{SERIES}from statsmodels.tsa.ar_model import AutoReg\n# %%\n{code}"
    result = checker_for(course / "series.yaml").check(write_notebook(tmp_path / "a.ipynb", text))
    [model] = result.observed.models
    assert (model.family, model.test_rows, criterion(result, "leakage").status) == expected
    assert result.observed.metrics == (["mae"] if "error" in code else [])
