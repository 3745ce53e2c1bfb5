"""For each kind of assignment: simulated data, and a plain solution."""

import numpy as np
import pandas as pd


def passengers(rows=400, seed=0):
    random = np.random.default_rng(seed)
    title = random.choice(["Mr", "Mrs", "Miss"], rows)
    age, fare = random.uniform(1, 70, rows).round(1), random.gamma(2, 15, rows).round(2)
    chance = 1 / (1 + np.exp(2.5 * (title == "Mr") - 1 + (age - 35) / 20 - (fare - 30) / 25))
    return pd.DataFrame(
        {
            "Id": np.arange(rows) + 1 + seed * 1000,
            "Name": [f"Sample{seed}x{n}, {each}. Rider" for n, each in enumerate(title)],
            "Age": age,
            "Fare": fare,
            "Saved": (random.random(rows) < chance).astype(int),
        }
    )


def messages(rows=500):
    random = np.random.default_rng(0)
    common = [f"word{letter}{other}" for letter in "abcdefgh" for other in "abcdefgh"]
    spam = random.random(rows) < 0.2
    own = {True: ["prize", "claim", "winner", "cash"], False: ["lunch", "home", "later", "thanks"]}
    texts = [" ".join([*random.choice(common, 6), *random.choice(own[s], 2)]) for s in spam]
    return pd.DataFrame({"label": np.where(spam, "spam", "ham"), "text": texts})


def sales(rows=400):
    day = np.arange(rows)
    level = 50 + 10 * np.sin(day / 12) + np.random.default_rng(0).normal(0, 1, rows)
    dates = pd.date_range("2020-01-01", periods=rows).strftime("%d/%m/%Y")
    return pd.DataFrame({"day": dates, "sales": level.round(2)})


def homes(rows=300):
    random = np.random.default_rng(0)
    area, age = random.uniform(30, 200, rows).round(1), random.uniform(0, 80, rows).round(1)
    price = (900 * area - 300 * age + 40_000 + random.normal(0, 9000, rows)).round()
    return pd.DataFrame({"area": area, "age": age, "price": price})


def skewed_homes(rows=500):
    """Prices so spread out that a line through them predicts some below zero."""
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(rows, 140)).round(3)).add_prefix("m")
    logged = 11 + table["m0"] + table["m70"] + random.normal(0, 0.2, rows)
    return table.assign(price=np.exp(logged).round())


LOGGED_AND_WIDE = """
import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression
from sklearn.metrics import mean_squared_error
from sklearn.model_selection import train_test_split

homes = pd.read_csv("homes.csv")
X, y = homes.drop(columns="price"), np.log1p(homes["price"])
a, b, ya, yb = train_test_split(X, y, random_state=0)
print(np.sqrt(mean_squared_error(yb, LinearRegression().fit(a, ya).predict(b))))
"""

SEVERAL_FILES = """
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split

train, test = pd.read_csv("train.csv"), pd.read_csv("test.csv")
for table in (train, test):
    table["Mr"] = table["Name"].str.contains("Mr. ", regex=False).astype(int)
columns = ["Age", "Fare", "Mr"]
a, b, ya, yb = train_test_split(train[columns], train["Saved"], random_state=0)
model = LogisticRegression(max_iter=500).fit(a, ya)
print(roc_auc_score(yb, model.predict_proba(b)[:, 1]))
guesses = pd.DataFrame({"Id": test["Id"], "Saved": model.predict(test[columns])})
guesses.to_csv("submission.csv", index=False)
print(len(pd.read_csv("answers.csv")))
"""

TEXT = """
import pandas as pd
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics import f1_score
from sklearn.model_selection import train_test_split
from sklearn.naive_bayes import MultinomialNB

sms = pd.read_csv("sms.csv")
a, b, ya, yb = train_test_split(sms["text"], sms["label"] == "spam", random_state=0)
words = CountVectorizer()
model = MultinomialNB().fit(words.fit_transform(a), ya)
print(f1_score(yb, model.predict(words.transform(b))))
"""

SERIES = """
import pandas as pd
from sklearn.linear_model import LinearRegression
from sklearn.metrics import mean_absolute_error

table = pd.read_csv("sales.csv")
table["yesterday"] = table["sales"].shift(1)
table = table.dropna()
past, future = table[:300], table[300:]
model = LinearRegression().fit(past[["yesterday"]], past["sales"])
print(mean_absolute_error(future["sales"], model.predict(future[["yesterday"]])))
"""

OWN_MODEL = """
import numpy as np
import pandas as pd

homes = pd.read_csv("homes.csv")
X, y = np.c_[np.ones(len(homes)), homes[["area", "age"]]], homes["price"].to_numpy()
weights = np.linalg.lstsq(X[:220], y[:220], rcond=None)[0]
predicted = X[220:] @ weights
print("RMSE", np.sqrt(np.mean((y[220:] - predicted) ** 2)))
"""

QUESTIONS = """
# %% md
## Q1. What is the mean area?

Round it to two decimals.
# %%
import pandas as pd

homes = pd.read_csv("homes.csv")
homes["area"].mean()
# %% md
So a typical home is roomy.

## Q2. What is the highest price?
# %%
homes["price"].max()
# %% md
## Q3. Why might old homes cost less?
# %% md
They need repairs.
"""

FUNCTIONS = '''
import numpy as np

def centre(values):
    """Subtract the mean."""
    return values - values.mean()

def spread(values):
    return values.max() - values.min()
# %%
sample = np.array([1.0, 2.0, 6.0])
centred = centre(sample)
assert centred.sum() == 0
np.testing.assert_allclose(centred, [-2, -1, 3])
assert spread(sample) == 5
'''
