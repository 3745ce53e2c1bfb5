"""Traces written straight from arrays, so that the analysis can be tested with no kernel."""

import io
import json

import numpy as np
import pandas as pd

from grader.assignment.dataset import Dataset
from grader.evidence import events as ev
from grader.evidence.lineage.history import History
from grader.evidence.lineage.lineage import Lineage
from grader.evidence.lineage.reference import DataTable
from grader.evidence.trace import Trace


def normal(*shape, seed=0):
    return np.random.default_rng(seed).normal(size=shape)


def standardised(values):
    return (values - values.mean(axis=0)) / values.std(axis=0)


class Recording:
    """A trace of work on a table of these columns. The one named `y` is the target."""

    def __init__(self, **columns):
        features = tuple(name for name in columns if name != "y")
        self.dataset = Dataset(
            file_name="data.csv",
            content=b"",
            digest="",
            table=pd.DataFrame(columns),
            target="y" if "y" in columns else None,
            features=features,
        )
        self.content, self.count = b"", 0

    def add(self, event, cell=1, **fields):
        self.content += json.dumps({"event": event, "cell": cell, **fields}).encode() + b"\n"

    def array(self, values, dtype=float):
        saved = io.BytesIO()
        np.save(saved, np.ascontiguousarray(values, dtype=dtype))
        self.count += 1
        self.add("array", id=self.count, size=saved.tell())
        self.content += saved.getvalue()
        return self.count

    def matrix(self, values, rows=None):
        """`rows` is its pandas index."""
        index = None if rows is None else self.array(rows, np.int64)
        return {"values": self.array(values), "index": index}

    def sample(self, values, rows=None, names=()):
        return {"rows": rows or len(values), "names": list(names), "sample": self.array(values)}

    def fit(self, x, *steps):
        self.count += 1
        estimator = {"classes": ["Model"], "steps": list(steps), "settings": {}}
        self.add("fit", id=self.count, estimator=estimator, x=x)
        return self.count, estimator

    def transform(self, x, out, step="StandardScaler"):
        fit, estimator = self.fit(x, step)
        self.add("transform", fit=fit, estimator=estimator, x=x, out=self.matrix(out))
        return fit

    def lineage(self):
        return Lineage(Trace(self.content), DataTable(self.dataset))

    def holdout(self, train, test):
        """Fit and predict. Returns the history, and the arguments of a leak detector."""
        fit, _ = self.fit(train)
        length = Trace(self.content).length(test["values"])
        self.add("predict", fit=fit, x=test, out=self.matrix(np.zeros(length)))
        history = History(self.lineage())
        rows = [history.lineage.rows(matrix["values"]) for matrix in (train, test)]
        events = [history.trace.events(kind)[-1] for kind in (ev.Fit, ev.Predict)]
        return history, (events[0], rows[0], events[1], rows[1])
