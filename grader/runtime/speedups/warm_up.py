"""A little typical work, done once in the fork server, to fill the libraries' lazy caches.

It must leave no setting changed and no file open: every kernel inherits what it leaves.
"""

from __future__ import annotations

import contextlib
import gc
import importlib
import io
import sys
import warnings
from typing import Any

from . import figures

# Imported by IPython and ipykernel only once a kernel starts or runs its first cell.
LAZY = """
    IPython.core.completerlib IPython.core.pylabtools IPython.extensions.storemagic
    IPython.core.debugger IPython.core.logger IPython.core.magics.execution IPython.core.oinspect
    importlib.readers ipykernel.debugger tornado.platform.asyncio zmq.utils.garbage
    faulthandler pdb
"""


def run() -> None:
    for name in LAZY.split():
        with contextlib.suppress(Exception):
            importlib.import_module(name)
    gc.freeze()  # So that only the warm-up's own garbage is looked for.
    steps = {"pandas": _tables, "sklearn": _models, "matplotlib.pyplot": _figures}
    for step in [step for library, step in steps.items() if library in sys.modules]:
        with contextlib.suppress(Exception), warnings.catch_warnings():
            warnings.simplefilter("ignore")
            step()
    gc.collect(0)


def _table() -> Any:
    import pandas as pd

    return pd.read_csv(io.StringIO("x,y,kind\n1,2.5,a\n2,1.5,b\n3,4.5,a\n4,3.5,b\n"))


def _tables() -> None:
    table = _table()
    table.info(buf=io.StringIO())
    repr(table.describe())
    table._repr_html_()


def _models() -> None:
    from sklearn.linear_model import LinearRegression

    table = _table()
    model = LinearRegression().fit(table[["x"]], table["y"])
    model.score(table[["x"]], table["y"])
    model._repr_mimebundle_()


def _figures() -> None:
    import matplotlib.pyplot as plt

    try:
        figure, axes = plt.subplots()
        if "pandas" in sys.modules:
            _table().plot.scatter("x", "y", ax=axes, title="x")
        figures.trimmed(figure)
    finally:
        plt.close("all")
