"""The columns of the data that a solution does not learn from: a drafted rubric's `ignore`."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from grader.assignment.dataset import Dataset
from grader.definitions import column_kind
from grader.evidence import events as ev
from grader.evidence.lineage.columns import is_varied
from grader.evidence.lineage.history import History
from grader.evidence.lineage.reference import spaced
from grader.evidence.models.kinds import VECTORISERS

MAX_FITS_READ = 60
_DERIVING = re.compile(r"(?:\]\s*=(?!=)|\.assign\(|(?=\b\w+(?:\[.{1,80}\]|\.\w+)\.str\b))(.*)")

Fits = Sequence[ev.Fit | ev.CrossValidation]


def not_features(dataset: Dataset, history: History, fits: Fits, code: str) -> list[str]:
    """Ids, and the columns that the solution leaves out: par must not learn from them either."""
    unused = _unused(history, fits)
    derived_from = " ".join(_DERIVING.findall(code))
    reads_text = any(VECTORISERS & set(fit.estimator.steps) for fit in history.trace.events(ev.Fit))
    reads_text |= any(VECTORISERS & set(fit.estimator.steps) for fit in fits)

    def is_left_out(name: str) -> bool:
        kind = dataset.kinds[name]
        if _is_id(dataset.table[name]) and not kind.is_label:
            return True
        is_source = re.search(rf"""["'.]{re.escape(name)}(?!\w)""", derived_from)
        if is_source or name == dataset.time or (kind.learner and reads_text):
            return False
        return name in unused or _is_id(dataset.table[name])

    names = list(filter(is_left_out, dataset.features))
    return names if len(names) < len(dataset.features) else []


def _unused(history: History, fits: Fits) -> set[str]:
    """The columns that surely reach no model."""
    lineage, data = history.lineage, history.lineage.data
    used = np.zeros(len(data.names), dtype=bool)
    made_from_others = False
    for position in spaced(len(fits), MAX_FITS_READ):
        for root in history.of(fits[position].x.values, fits[position].order).roots:
            if root in history.narrowed:  # Any column may be among those that were not kept.
                return set()
            grid = lineage.sources(root)
            used |= grid.any(axis=0)
            # A ratio, say, follows no single column, so any of them may be behind it.
            values = history.trace.values(root)
            unexplained = _is_rich(values) & ~grid.any(axis=1) & ~history.copied_columns(root)
            made_from_others |= lineage.rows(root) is not None and bool(unexplained.any())
    clear = _is_rich(data.values) & ~used & used.any() & (not made_from_others)
    return {data.names[k] for k in np.flatnonzero(clear)}


def _is_rich(values: np.ndarray) -> np.ndarray:
    """The columns that vary enough for their absence from a model to be certain."""
    parts = np.array_split(values[np.random.default_rng(0).permutation(len(values))[:400]], 2)
    return np.asarray(np.all([is_varied(np.nan_to_num(part)) for part in parts], axis=0))


def _is_id(column: pd.Series) -> bool:
    distinct = column.nunique()
    if column_kind(column).is_label:
        return bool(distinct > max(30, 0.9 * len(column)))
    if not pd.api.types.is_integer_dtype(column) or distinct < 0.95 * len(column):
        return False
    named = re.search(r"(?i:^|[\W_])(?i:id|index|key)$|[a-z]I[dD]$|^(?i:id)[\W_]", str(column.name))
    return bool(named or (column.diff().iloc[1:] == 1).all())
