"""A typical answer to Assignment 2, and classes made of it. Shared by the benchmarks."""

import json
from pathlib import Path

CELLS = {
    "imports": """\
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LinearRegression
from sklearn.metrics import mean_absolute_error, mean_squared_error, r2_score
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR
from sklearn.tree import DecisionTreeRegressor""",
    "load": """\
df = pd.read_csv("insurance.csv")
df.head()""",
    "gaps": """\
missing = df.isna().sum()
df = df.dropna()
missing""",
    "summary": "df.describe()",
    "encode": """\
encoded = pd.get_dummies(df, drop_first=True, dtype=int)
X, y = encoded.drop(columns="charges"), encoded["charges"]""",
    "heatmap": """\
correlations = encoded.corr()
sns.heatmap(correlations, annot=True, fmt=".2f", cmap="coolwarm")
plt.show()""",
    "scatter": """\
scatter = sns.scatterplot(data=df, x="bmi", y="charges", hue="smoker")
plt.show()""",
    "box": """\
box = sns.boxplot(data=df, x="smoker", y="charges")
plt.show()""",
    "histogram": """\
sns.histplot(data=df, x="charges")
plt.show()""",
    "split": """\
X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.2, random_state=SEED)""",
    "scale": """\
scaler = StandardScaler().fit(X_train)
X_train_scaled, X_test_scaled = scaler.transform(X_train), scaler.transform(X_test)""",
    "evaluate": """\
results = {}


def evaluate(name, model):
    predicted = model.fit(X_train_scaled, y_train).predict(X_test_scaled)
    results[name] = {
        "R2": r2_score(y_test, predicted),
        "MAE": mean_absolute_error(y_test, predicted),
        "RMSE": np.sqrt(mean_squared_error(y_test, predicted)),
    }
    return model""",
    "linear": 'linear = evaluate("Linear regression", LinearRegression())',
    "tree": 'tree = evaluate("Decision tree", DecisionTreeRegressor(random_state=SEED))',
    "forest": """\
forest = evaluate("Random forest", RandomForestRegressor(min_samples_leaf=5, random_state=SEED))""",
    "svr": 'svr = evaluate("SVR", SVR(C=3000))',
    "table": "pd.DataFrame(results).T.round(3)",
}
DISCUSSION = """\
## Discussion

The random forest is the best model, with the highest R2 and the lowest RMSE. It does well because
charges jump for smokers with a high BMI, an interaction that trees can follow and a straight line
cannot, and because averaging many trees avoids the overfitting of the single tree."""


def code_cells(seed: int, **changes: str) -> dict[str, str]:
    """`changes` replaces cells by name, or adds them at the end."""
    return {name: code.replace("SEED", str(seed)) for name, code in (CELLS | changes).items()}


def write_notebook(path: Path, seed: int, **changes: str) -> Path:
    unrun = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None}
    cells = [
        {"id": name, "source": code, **unrun} for name, code in code_cells(seed, **changes).items()
    ]
    cells.append({"id": "essay", "source": DISCUSSION, "cell_type": "markdown", "metadata": {}})
    metadata = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
    notebook = {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(notebook), encoding="utf-8")
    return path


def write_class(folder: Path, size: int, distinct: int | None = None) -> list[Path]:
    """A folder for each student. Past the first `distinct` seeds, the files are exact copies."""
    return [
        write_notebook(folder / f"sample-{number:04}" / "answer.ipynb", number % (distinct or size))
        for number in range(size)
    ]
