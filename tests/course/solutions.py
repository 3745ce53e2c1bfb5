"""Right answers to `insurance`, as text for `tests.notebooks.write_notebook`.

Each of `STYLES` deserves 100 on the real data and on the practice data. `flat(svm="...")` is the
flat script with that part replaced, and `flat(svm="")` is the script without it.
"""

import textwrap

PARTS = {
    "imports": """
        import matplotlib.pyplot as plt
        import numpy as np
        import pandas as pd
        from sklearn.ensemble import RandomForestRegressor
        from sklearn.linear_model import LinearRegression
        from sklearn.metrics import mean_absolute_error, mean_squared_error, r2_score
        from sklearn.model_selection import train_test_split
        from sklearn.preprocessing import StandardScaler
        from sklearn.svm import SVR
        from sklearn.tree import DecisionTreeRegressor
    """,
    "load": 'df = pd.read_csv("insurance.csv")',
    "missing": "df.isnull().sum()",
    "explore": "df.describe()",
    "scatter": """
        plt.scatter(df["bmi"], df["charges"], s=6)
        plt.show()
    """,
    "box": """
        df.boxplot(column="charges", by="smoker")
        plt.show()
    """,
    "encode": """
        X = pd.get_dummies(df.drop(columns="charges"), drop_first=True, dtype=float)
        y = df["charges"]
    """,
    "split": """
        X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.2, random_state=42)
    """,
    "scale": """
        scaler = StandardScaler()
        X_train_scaled = scaler.fit_transform(X_train)
        X_test_scaled = scaler.transform(X_test)
    """,
    "start": "predictions = {}",
    "linear": """
        linear = LinearRegression().fit(X_train, y_train)
        predictions["Linear regression"] = linear.predict(X_test)
    """,
    "tree": """
        tree = DecisionTreeRegressor(max_depth=4, random_state=42).fit(X_train, y_train)
        predictions["Decision tree"] = tree.predict(X_test)
    """,
    "forest": """
        forest = RandomForestRegressor(n_estimators=25, min_samples_leaf=5, random_state=42)
        forest.fit(X_train, y_train)
        predictions["Random forest"] = forest.predict(X_test)
    """,
    "svm": """
        svr = SVR(C=10000).fit(X_train_scaled, y_train)
        predictions["SVR"] = svr.predict(X_test_scaled)
    """,
    "metrics": """
        for name, predicted in predictions.items():
            r2 = r2_score(y_test, predicted)
            mae = mean_absolute_error(y_test, predicted)
            rmse = np.sqrt(mean_squared_error(y_test, predicted))
            print(f"{name}: R2 {r2:.3f}, MAE {mae:.0f}, RMSE {rmse:.0f}")
    """,
    "discussion": """
        # %% md
        The random forest performed best. It wins because charges jump for smokers with a high BMI,
        and its trees can split on that interaction, which one straight line cannot follow.
    """,
}


def flat(**replaced):
    """The flat script, one cell a part. A replacement may hold `# %%` lines of its own."""
    if unknown := replaced.keys() - PARTS.keys():
        raise KeyError(f"no such part: {sorted(unknown)}")
    parts = (PARTS | replaced).values()
    return "".join(f"# %%\n{textwrap.dedent(part).strip()}\n" for part in parts)


FUNCTIONS = """
import pandas as pd
import seaborn as sns
from matplotlib import pyplot
from sklearn import ensemble, linear_model, metrics, model_selection, preprocessing, svm, tree
# %%
def load(path):
    people = pd.read_csv(path)
    print("gaps:", people.isna().sum().sum())
    return people.dropna()

def look(people):
    _, (left, middle, right) = pyplot.subplots(1, 3, figsize=(9, 3))
    sns.heatmap(people.corr(numeric_only=True), ax=left)
    sns.scatterplot(data=people, x="age", y="charges", ax=middle)
    sns.boxplot(data=people, x="smoker", y="charges", ax=right)
    pyplot.show()

def as_numbers(people):
    people = people.assign(
        sex=people["sex"].map({"female": 0, "male": 1}),
        smoker=people["smoker"].map({"no": 0, "yes": 1}),
    )
    return pd.get_dummies(people, columns=["region"], dtype=int)

def prepare(people):
    learn, check = model_selection.train_test_split(people, test_size=0.25, random_state=1)
    learn_cost, check_cost = learn.pop("charges"), check.pop("charges")
    ruler = preprocessing.StandardScaler().fit(learn)
    return ruler.transform(learn), learn_cost, ruler.transform(check), check_cost

def assess(estimator, learn, learn_cost, check, check_cost):
    guess = estimator.fit(learn, learn_cost).predict(check)
    print(
        type(estimator).__name__,
        metrics.r2_score(check_cost, guess),
        metrics.mean_absolute_error(check_cost, guess),
        metrics.mean_squared_error(check_cost, guess) ** 0.5,
    )
# %%
def main():
    people = load("insurance.csv")
    look(people)
    parts = prepare(as_numbers(people))
    assess(linear_model.LinearRegression(), *parts)
    assess(tree.DecisionTreeRegressor(random_state=1), *parts)
    assess(ensemble.RandomForestRegressor(25, max_depth=5, random_state=1), *parts)
    assess(svm.SVR(C=5000), *parts)

main()
# %% md
## Conclusion

Random Forest is the best model here, with the highest R² and the lowest RMSE. A single deep tree
memorises the noise in its training rows, whereas averaging many trees cancels that noise out.
"""

PIPELINES = """
import matplotlib.pyplot as plt
import pandas as pd
from sklearn.compose import ColumnTransformer, TransformedTargetRegressor
from sklearn.ensemble import RandomForestRegressor
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import KFold, cross_validate
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVR
from sklearn.tree import DecisionTreeRegressor
# %%
policies = pd.read_csv("insurance.csv")
policies.info()
policies.describe()
# %%
policies.plot.scatter(x="age", y="charges")
plt.show()
policies.groupby("region")["charges"].mean().plot.bar()
plt.show()
# %%
inputs, bill = policies.drop(columns=["charges"]), policies["charges"]
columns = ColumnTransformer([
    ("numbers", make_pipeline(SimpleImputer(), StandardScaler()), ["age", "bmi", "children"]),
    ("words", OneHotEncoder(), ["sex", "smoker", "region"]),
])
steps = [
    LinearRegression(),
    DecisionTreeRegressor(min_samples_leaf=15, random_state=0),
    RandomForestRegressor(n_estimators=15, min_samples_leaf=5, random_state=0),
    TransformedTargetRegressor(SVR(), transformer=StandardScaler()),
]
# %%
folds = KFold(3, shuffle=True, random_state=0)
wanted = ["r2", "neg_mean_absolute_error", "neg_root_mean_squared_error"]
outcomes = [
    cross_validate(Pipeline([("columns", columns), ("model", step)]), inputs, bill,
                   cv=folds, scoring=wanted)
    for step in steps
]
pd.DataFrame([pd.DataFrame(outcome).mean() for outcome in outcomes],
             index=["linear", "tree", "forest", "SVR"]).filter(like="test_")
# %% md
Across the folds, the random forest achieved the highest R². This is because the effect of BMI
depends on smoking: trees capture such non-linear patterns, and the linear model underfits them.
"""

LOOP = """
import matplotlib.pyplot as plt
import pandas as pd
from sklearn.ensemble import RandomForestRegressor as Forest
from sklearn.linear_model import LinearRegression as Line
from sklearn.metrics import mean_absolute_error, mean_squared_error
from sklearn.model_selection import train_test_split as cut
from sklearn.preprocessing import LabelEncoder, MinMaxScaler
from sklearn.svm import SVR
from sklearn.tree import DecisionTreeRegressor as Tree
# %%
raw = pd.read_csv("insurance.csv")
raw.isna().any()
# %%
for column in ["sex", "smoker", "region"]:
    raw[column] = LabelEncoder().fit_transform(raw[column])
a, b, c, d = cut(raw.iloc[:, :-1], raw.iloc[:, -1], test_size=0.3, random_state=7)
squeeze = MinMaxScaler()
a = pd.DataFrame(squeeze.fit_transform(a), columns=a.columns)
b = pd.DataFrame(squeeze.transform(b), columns=b.columns)
# %%
zoo = {
    "Linear Regression": Line(),
    "Decision Tree": Tree(max_depth=6, random_state=7),
    "Random Forest": Forest(n_estimators=25, min_samples_leaf=8, random_state=7),
    "SVR": SVR(C=15000),
}
board = {}
for label, m in zoo.items():
    m.fit(a, c)
    p = m.predict(b)
    board[label] = [m.score(b, d), mean_absolute_error(d, p), mean_squared_error(d, p) ** 0.5]
pd.DataFrame(board, index=["R2", "MAE", "RMSE"]).T
# %%
fig, axes = plt.subplots(1, 2)
axes[0].barh(a.columns, zoo["Random Forest"].feature_importances_)
axes[1].scatter(d, zoo["Random Forest"].predict(b))
plt.show()
# %% md
**Best model: Random Forest.** Smoking and BMI matter together rather than separately, so a model
that can learn interactions has an advantage, and averaging many trees reduces overfitting.
"""

ARRAYS = """
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LinearRegression
from sklearn.svm import SVR
from sklearn.tree import DecisionTreeRegressor
# %%
sheet = pd.read_csv("insurance.csv")
print(pd.isna(sheet).to_numpy().sum(), "gaps")
print(sheet.describe())
cells = sheet.to_numpy()
A = np.column_stack(
    [cells[:, 0], cells[:, 2], cells[:, 3], cells[:, 1] == "male", cells[:, 4] == "yes"]
    + [cells[:, 5] == place for place in np.unique(cells[:, 5])[1:]]
).astype(float)
t = cells[:, 6].astype(float)
# %%
_, (one, two) = plt.subplots(1, 2)
one.scatter(A[:, 1], t, s=5)
two.boxplot([t[A[:, 4] == 0], t[A[:, 4] == 1]])
plt.show()
# %%
order = np.random.RandomState(3).permutation(len(t))
seen, unseen = np.split(order, [int(0.8 * len(t))])
Z = (A - A[seen].mean(axis=0)) / A[seen].std(axis=0)
centre, spread = t[seen].mean(), t[seen].std()
# %%
guesses = [
    LinearRegression().fit(A[seen], t[seen]).predict(A[unseen]),
    DecisionTreeRegressor(max_depth=3, random_state=3).fit(A[seen], t[seen]).predict(A[unseen]),
    RandomForestRegressor(25, min_samples_leaf=5, random_state=3)
    .fit(A[seen], t[seen]).predict(A[unseen]),
    SVR().fit(Z[seen], (t[seen] - centre) / spread).predict(Z[unseen]) * spread + centre,
]
# %%
for title, guess in zip(["linear", "tree", "forest", "SVR"], guesses):
    miss = t[unseen] - guess
    explained = 1 - np.sum(miss**2) / np.sum((t[unseen] - t[unseen].mean()) ** 2)
    print(f"{title}: R2 {explained:.3f}, MAE {np.mean(np.abs(miss)):.0f}, "
          f"RMSE {np.sqrt(np.mean(miss**2)):.0f}")
# %% md
I would choose the random forest, which outperformed the other three. The reason is that costs do
not rise in a straight line: they jump for heavy smokers, and trees can cut the data at that point.
"""

STYLES = {
    "flat": flat(),
    "functions": FUNCTIONS,
    "pipelines": PIPELINES,
    "loop": LOOP,
    "arrays": ARRAYS,
}
