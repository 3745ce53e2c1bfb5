"""Writes small traces by hand, on simulated data, so that the analysis runs without a kernel."""

import hashlib
import io
import json
from functools import cache

import numpy as np
import pandas as pd

from grader.assignment.dataset import Dataset
from grader.evidence.gathering import gather_facts
from grader.evidence.trace import Trace
from grader.execution.run import Run
from grader.intake.notebook import Cell, Notebook

ROWS = np.arange(500)
TRAIN, TEST = ROWS[:400], ROWS[400:]
_random = np.random.default_rng(0)
X = _random.normal(50, 10, (len(ROWS), 3)).round(4)
FITTED = X @ [3.0, -2.0, 1.0]
Y = (FITTED + _random.normal(0, 25, len(ROWS))).round(4)
CLASSES = (np.quantile(Y, 0.7) < Y).astype(float)
TARGETS = {"regression": Y, "classification": CLASSES, "clustering": None}

LINEAR = ["LinearRegression", "RegressorMixin", "LinearModel"]
LOGISTIC = ["LogisticRegression", "ClassifierMixin"]
KMEANS = ["KMeans", "ClusterMixin"]


@cache
def dataset(task, is_series=False):
    table = pd.DataFrame(X, columns=["a", "b", "c"])
    target = None if TARGETS[task] is None else "y"
    if target:
        table[target] = TARGETS[task]
    if is_series:
        table["day"] = ROWS
    content = table.to_csv(index=False).encode()
    digest = hashlib.sha256(content).hexdigest()
    time = "day" if is_series else None
    return Dataset("data.csv", content, digest, table, target, ("a", "b", "c"), time=time)


class Recording:
    """A notebook's run, written one call at a time. `code` starts a new cell."""

    def __init__(self, task="regression", is_series=False):
        self.task, self.target, self.is_series = task, TARGETS[task], is_series
        self.cells, self.line = [], 1
        self._trace, self._arrays, self._fits = [], {}, 0
        self.code("work()")

    def code(self, source, output=""):
        outputs = [{"output_type": "stream", "name": "stdout", "text": output}] if output else []
        number = len(self.cells) + 1
        self.cells.append(Cell(number=number, kind="code", source=source, outputs=outputs))

    def emit(self, event, payload=b"", **fields):
        line = json.dumps({"event": event, "cell": len(self.cells), "line": self.line, **fields})
        self._trace.append(line.encode() + b"\n" + payload)

    def array(self, values):
        saved = io.BytesIO()
        np.save(saved, np.ascontiguousarray(values))
        if saved.getvalue() not in self._arrays:
            number = self._arrays[saved.getvalue()] = len(self._arrays)
            self.emit("array", saved.getvalue(), id=number, size=saved.tell())
        return self._arrays[saved.getvalue()]

    def matrix(self, values, rows=None):
        matrix = {"values": self.array(np.reshape(values, (len(values), -1)).astype(float))}
        return matrix if rows is None else {**matrix, "index": self.array(rows)}

    def fit(self, rows, classes=LINEAR, x=None, settings=None, **fields):
        self._fits += 1
        if self.target is not None:
            fields["y"] = self.matrix(self.target[rows])
        estimator = {"classes": classes, "steps": classes, "settings": settings or {}}
        x = self.matrix(X[rows] if x is None else x, rows)
        self.emit("fit", id=self._fits, estimator=estimator, x=x, **fields)
        return self._fits

    def scale(self, fitted_on, *parts):
        """The rows of each part, after a scaler that was fitted on `fitted_on`."""
        classes = ["StandardScaler"]
        fit, scaled = self.fit(fitted_on, classes), []
        estimator = {"classes": classes, "steps": classes, "settings": {}}
        for rows in parts:
            scaled.append((X[rows] - X[fitted_on].mean(axis=0)) / X[fitted_on].std(axis=0))
            x, out = self.matrix(X[rows], rows), self.matrix(scaled[-1])
            self.emit("transform", fit=fit, estimator=estimator, x=x, out=out)
        return scaled

    def predict(self, fit, rows, labels=None, x=None):
        x = self.matrix(X[rows] if x is None else x, rows)
        out = self.matrix(FITTED[rows] if labels is None else labels)
        self.emit("predict", fit=fit, x=x, out=out)
        return out

    def score(self, fit, rows, labels=None, x=None, metric="r2"):
        out = self.predict(fit, rows, labels, x)
        self.emit("metric", names=[metric], first=self.matrix(self.target[rows]), second=out)

    def cluster(self, count, inertia=None):
        labels = self.matrix(X[:, 0].argsort().argsort() * count // len(X))
        self.fit(ROWS, KMEANS, settings={"n_clusters": count}, labels=labels, inertia=inertia)
        return labels

    def plot(self, values):
        array = self.matrix(values)["values"]
        table = {"rows": len(values), "names": [], "sample": array}
        self.emit("plot", kind="line", tables=[table], values=[array])

    def trace(self):
        return Trace(b"".join(self._trace))

    def facts(self):
        run = Run(cells=self.cells, trace=b"".join(self._trace))
        notebook = Notebook(name="sample.ipynb", cells=self.cells)
        facts = gather_facts(notebook, run, self.task, dataset(self.task, self.is_series), [])
        assert facts.probe_faults == ()
        return facts


def evaluation_of(recording):
    (model,) = recording.facts().models
    (evaluation,) = model.evaluations
    return evaluation


def leaks_of(recording):
    return [leak.kind for leak in recording.facts().leaks]
