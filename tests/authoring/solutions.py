"""Teachers' solutions, their data, and right answers that are written differently."""

import numpy as np
import pandas as pd
from sklearn import datasets


def wine_table():
    """Text labels and an id column."""
    table = datasets.load_wine(as_frame=True).frame
    table["cultivar"] = table.pop("target").map({0: "Barolo", 1: "Grignolino", 2: "Barbera"})
    table.insert(0, "sample_id", np.random.default_rng(0).permutation(9000)[: len(table)])
    return table


def diabetes_table():
    return datasets.load_diabetes(as_frame=True, scaled=False).frame


def digits_table():
    return datasets.load_digits(as_frame=True).frame


def fraud_table():
    """One row in ten is a fraud. It has a text column, and one that gives the answer away."""
    x, y = datasets.make_classification(
        900, n_features=5, n_informative=3, weights=[0.9], class_sep=1.6, random_state=2
    )
    random = np.random.default_rng(0)
    table = pd.DataFrame(x.round(4) * [1, 50, 1, 900, 1], columns=list("abcde")).round(4)
    table["channel"] = random.choice(["web", "shop", "phone"], len(y))
    table["refund"] = (y * 40 + random.uniform(0, 20, len(y))).round(2)
    table["fraud"] = np.where(y, "yes", "no")
    return table


def shops_table():
    x, _ = datasets.make_blobs(240, centers=[[0, 0], [8, 0], [0, 8], [8, 8]], random_state=0)
    spend, visits = (x[:, 0] * 100 + 500).round(1), (x[:, 1] + 5).round(2)
    return pd.DataFrame({"CustomerID": range(1, 241), "spend": spend, "visits": visits})


WINE = """
import pandas as pd
import seaborn as sns
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score, confusion_matrix
from sklearn.model_selection import train_test_split
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler

wine = pd.read_csv("wine.csv")
print(wine.isna().sum().sum(), wine["cultivar"].value_counts())
wine.describe()
# %%
sns.boxplot(data=wine, x="cultivar", y="proline")
# %%
X, y = wine.drop(columns=["sample_id", "cultivar"]), wine["cultivar"]
X_train, X_test, y_train, y_test = train_test_split(X, y, stratify=y, random_state=0)
scaler = StandardScaler().fit(X_train)
for model in [LogisticRegression(), KNeighborsClassifier(7), GaussianNB()]:
    predicted = model.fit(scaler.transform(X_train), y_train).predict(scaler.transform(X_test))
    print(model, accuracy_score(y_test, predicted), confusion_matrix(y_test, predicted))
# %% md
Logistic regression is the best model, because the three cultivars are almost linearly separable.
"""

WINE_ANSWER = """
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn import linear_model, metrics, model_selection, naive_bayes, neighbors, preprocessing
from sklearn.pipeline import make_pipeline

d = pd.read_csv("/content/drive/MyDrive/wines.csv", index_col=0)
d.info()
print(d.describe(), d.groupby("cultivar").size())
plt.scatter(d.alcohol, d.hue)
# %%
features, codes = d.iloc[:, :-1].to_numpy(), pd.factorize(d.cultivar)[0]
models = {
    "logistic regression": linear_model.LogisticRegression(),
    "naive Bayes": naive_bayes.GaussianNB(),
    "nearest neighbours": neighbors.KNeighborsClassifier(),
}
for name, model in models.items():
    whole = make_pipeline(preprocessing.MinMaxScaler(), model)
    guess = model_selection.cross_val_predict(whole, features, codes)
    print(name, np.mean(guess == codes), metrics.confusion_matrix(codes, guess))
# %% md
The winner is logistic regression, since straight boundaries are enough to tell these wines apart.
"""

DIABETES = """
import matplotlib.pyplot as plt
import pandas as pd
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.metrics import mean_absolute_error, mean_squared_error, r2_score
from sklearn.model_selection import train_test_split
from sklearn.tree import DecisionTreeRegressor

data = pd.read_csv("diabetes.csv")
plt.scatter(data["bmi"], data["target"])
# %%
X, y = data.drop(columns="target"), data["target"]
X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.2, random_state=42)
for model in [LinearRegression(), Ridge(alpha=3), DecisionTreeRegressor(max_depth=3)]:
    p = model.fit(X_train, y_train).predict(X_test)
    print(r2_score(y_test, p), mean_absolute_error(y_test, p), mean_squared_error(y_test, p) ** 0.5)
# %% md
Linear regression performs best, because progression rises steadily with BMI and blood pressure.
"""

DIABETES_ANSWER = """
import numpy as np
import pandas as pd
from sklearn import datasets, linear_model, metrics, tree

X, y = datasets.load_diabetes(return_X_y=True, scaled=False)
pd.read_csv("diabetes.csv").boxplot("target", by="sex")
# %%
models = [
    linear_model.LinearRegression(),
    tree.DecisionTreeRegressor(random_state=1),
    linear_model.RidgeCV(),
]
for model in models:
    guess = model.fit(X[:330], y[:330]).predict(X[330:])
    print("R2", model.score(X[330:], y[330:]), "MAE", np.abs(guess - y[330:]).mean())
    print("RMSE", metrics.root_mean_squared_error(y[330:], guess))
# %% md
The best model is linear regression. The tree overfits, because it learns each patient by heart.
"""

DIGITS = """
import pandas as pd
from sklearn.metrics import classification_report
from sklearn.model_selection import train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

digits = pd.read_csv("digits.csv")
X, y = digits.drop(columns="target") / 16, digits["target"]
X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.3, random_state=0)
for model in [SVC(C=10), KNeighborsClassifier(3)]:
    print(classification_report(y_test, model.fit(X_train, y_train).predict(X_test)))
"""

DIGITS_ANSWER = """
from sklearn import datasets, metrics, model_selection, neighbors, preprocessing, svm

pictures = datasets.load_digits()
a, b, ya, yb = model_selection.train_test_split(pictures.data, pictures.target, random_state=7)
scale = preprocessing.StandardScaler()
a, b = scale.fit_transform(a), scale.transform(b)
models = [
    svm.SVC(),
    neighbors.KNeighborsClassifier(),
]
for model in models:
    guess = model.fit(a, ya).predict(b)
    print(metrics.accuracy_score(yb, guess))
    print(metrics.precision_recall_fscore_support(yb, guess, average="macro"))
"""

FRAUD = """
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score, recall_score
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

sales = pd.read_csv("fraud.csv")
print(sales["fraud"].value_counts())
X, y = pd.get_dummies(sales.drop(columns=["fraud", "refund"])), sales["fraud"] == "yes"
X_train, X_test, y_train, y_test = train_test_split(X, y, stratify=y, random_state=0)
logistic = make_pipeline(StandardScaler(), LogisticRegression(class_weight="balanced"))
for model in [logistic, DecisionTreeClassifier(max_depth=5, random_state=0)]:
    predicted = model.fit(X_train, y_train).predict(X_test)
    print(recall_score(y_test, predicted), f1_score(y_test, predicted))
"""

FRAUD_ANSWER = """
import pandas as pd
from sklearn import compose, linear_model, metrics, model_selection, pipeline, preprocessing, tree

df = pd.read_csv("fraud.csv")
print(df.fraud.value_counts(normalize=True))
train, test = model_selection.train_test_split(df, test_size=0.2, random_state=5)
prepare = compose.make_column_transformer(
    (preprocessing.StandardScaler(), list("abcde")), (preprocessing.OneHotEncoder(), ["channel"])
)
models = [
    linear_model.LogisticRegression(),
    tree.DecisionTreeClassifier(random_state=3),
]
for model in models:
    fitted = pipeline.make_pipeline(prepare, model).fit(train.drop(columns="fraud"), train.fraud)
    print(metrics.classification_report(test.fraud, fitted.predict(test.drop(columns="fraud"))))
"""

SHOPS = """
import matplotlib.pyplot as plt
import pandas as pd
from sklearn.cluster import DBSCAN, KMeans
from sklearn.metrics import silhouette_score
from sklearn.preprocessing import StandardScaler

X = StandardScaler().fit_transform(pd.read_csv("shops.csv")[["spend", "visits"]])
plt.plot(range(1, 9), [KMeans(k, random_state=0).fit(X).inertia_ for k in range(1, 9)])
# %%
labels = KMeans(4, n_init=10, random_state=0).fit_predict(X)
print(silhouette_score(X, labels), DBSCAN(eps=0.3).fit(X).labels_.max() + 1)
"""

SHOPS_ANSWER = """
import pandas as pd
from sklearn import cluster, metrics

table = pd.read_csv("customers.csv", index_col="CustomerID")
table = (table - table.min()) / (table.max() - table.min())
costs = {k: cluster.KMeans(n_clusters=k).fit(table).inertia_ for k in range(2, 11)}
pd.Series(costs).plot()
# %%
final = cluster.KMeans(n_clusters=4).fit(table)
print(metrics.silhouette_score(table, final.predict(table)))
models = [
    cluster.DBSCAN(eps=0.1).fit(table),
]
"""

# Name: the data, its target, the solution, another right answer, and the last model in that.
CASES = {
    "wine": (wine_table, "cultivar", WINE, WINE_ANSWER, "knn"),
    "diabetes": (diabetes_table, "target", DIABETES, DIABETES_ANSWER, "regularised"),
    "digits": (digits_table, "target", DIGITS, DIGITS_ANSWER, "knn"),
    "fraud": (fraud_table, "fraud", FRAUD, FRAUD_ANSWER, "tree"),
    "shops": (shops_table, None, SHOPS, SHOPS_ANSWER, "dbscan"),
}
