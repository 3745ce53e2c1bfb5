"""Ordinary solutions to one task, as alike as students who followed the same lectures write."""

import re

_START = """
import pandas as pd
df = pd.read_csv("insurance.csv")
df.head()
# %%
df.info()
df.describe()
df.isnull().sum()
# %%
sns.heatmap(df.corr(numeric_only=True), annot=True)
plt.show()
# %%
"""

ONE_BY_ONE = (
    _START
    + """
sns.boxplot(x="smoker", y="charges", data=df)
plt.show()
sns.scatterplot(x="age", y="charges", data=df)
plt.show()
df = pd.get_dummies(df, drop_first=True)
X = df.drop("charges", axis=1)
y = df["charges"]
X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.2, random_state=42)
scaler = StandardScaler()
X_train = scaler.fit_transform(X_train)
X_test = scaler.transform(X_test)
# %%
lr = LinearRegression()
lr.fit(X_train, y_train)
pred = lr.predict(X_test)
print("R2:", r2_score(y_test, pred))
print("MAE:", mean_absolute_error(y_test, pred))
print("RMSE:", np.sqrt(mean_squared_error(y_test, pred)))
dt = DecisionTreeRegressor(random_state=42)
dt.fit(X_train, y_train)
pred = dt.predict(X_test)
print("R2:", r2_score(y_test, pred))
rf = RandomForestRegressor(n_estimators=100, random_state=42)
rf.fit(X_train, y_train)
pred = rf.predict(X_test)
print("R2:", r2_score(y_test, pred))
"""
)

IN_A_LOOP = (
    _START
    + """
sns.scatterplot(x="bmi", y="charges", hue="smoker", data=df)
plt.show()
sns.boxplot(x="smoker", y="charges", data=df)
plt.show()
df = pd.get_dummies(df, drop_first=True)
X = df.drop("charges", axis=1)
y = df["charges"]
X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.2, random_state=42)
scaler = StandardScaler()
X_train = scaler.fit_transform(X_train)
X_test = scaler.transform(X_test)
# %%
models = {
    "Linear": LinearRegression(),
    "Tree": DecisionTreeRegressor(random_state=42),
    "Forest": RandomForestRegressor(random_state=42),
    "SVR": SVR(C=10000),
}
for name, model in models.items():
    model.fit(X_train, y_train)
    pred = model.predict(X_test)
    print(name, r2_score(y_test, pred), mean_absolute_error(y_test, pred))
    print("RMSE:", np.sqrt(mean_squared_error(y_test, pred)))
"""
)

WITH_A_FUNCTION = (
    _START
    + """
sns.pairplot(df, hue="smoker")
df.groupby("region")["charges"].mean().plot(kind="bar")
df = pd.get_dummies(df, columns=["sex", "smoker", "region"], drop_first=True)
X = df.drop("charges", axis=1)
y = df["charges"]
X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.2, random_state=42)
scaler = StandardScaler()
X_train = scaler.fit_transform(X_train)
X_test = scaler.transform(X_test)
# %%
def predict(model):
    model.fit(X_train, y_train)
    pred = model.predict(X_test)
    print("R2:", r2_score(y_test, pred))
    print("MAE:", mean_absolute_error(y_test, pred))
    print("RMSE:", np.sqrt(mean_squared_error(y_test, pred)))
# %%
predict(LinearRegression())
predict(DecisionTreeRegressor(max_depth=4))
predict(RandomForestRegressor(n_estimators=100, random_state=42))
predict(SVR(kernel="rbf", C=50000))
"""
)

HONEST = {"ada": ONE_BY_ONE, "bob": IN_A_LOOP, "cyd": WITH_A_FUNCTION}
_CHOSEN = "df X y X_train X_test y_train y_test scaler lr dt rf pred name model models predict"


def disguised(text):
    """With new names, messages, quotes, spacing, comments and cell boundaries."""
    for number, name in enumerate(_CHOSEN.split()):
        text = re.sub(rf'(?<![.\w"]){name}\b(?!=)', f"mine_{number}", text)
    text = text.replace("R2:", "My score is").replace('"', "'").replace(" = ", "=")
    return text.replace("# %%\n", "# All my own work\n").replace("\nmine_1=", "\n# %%\nmine_1=")
