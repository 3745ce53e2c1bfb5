"""What a model's features were like when they reached it: their scales and their sources."""

import numpy as np

from grader.assignment.scores import Floats, Ints, Mask
from grader.evidence import events as ev
from grader.evidence.lineage.columns import residual, sources
from grader.evidence.lineage.history import History
from grader.evidence.lineage.table import DataTable, distinct_counts, spaced
from grader.evidence.models import kinds
from grader.evidence.models.trials import Fitted

# Scales within this factor are comparable: min-max scaled columns differ by several times too.
COMPARABLE = 10
PRODUCT_ROWS = 60
MAX_FACTORS = 40


class Features:
    def __init__(self, model: Fitted, history: History) -> None:
        event, trace = model.event, history.trace
        self._lineage, self._data = history.lineage, history.lineage.data
        self.past = history.of(event.x.values, event.order)
        self.steps = set(event.estimator.steps) | history.steps(self.past)
        self._given = None if event.inner.x else event.x.values
        self.values = trace.values((event.inner.x or event.x).values)
        """After the steps of the model's own Pipeline, if it has one."""
        self.ids: Ints | None = None
        if model.rows:
            rows = model.rows
            if isinstance(event, ev.CrossValidation) and event.inner.x:
                rows = rows[trace.positions(event.last_trained)]
            if len(rows) == len(self.values):  # A resampler in the Pipeline changes the rows.
                self.ids = np.where(rows.sure, rows.ids, -1)

    def sources(self) -> Mask:
        """For each column, the data's columns that it follows. Only where `ids` is known."""
        assert self.ids is not None
        if self._given is None:
            return sources(self.values, self.ids, self._data)
        return self._lineage.sources(self._given)  # Most models share one matrix.

    def are_scaled(self) -> bool:
        sample = self.values[spaced(len(self.values), 2000)]
        spreads, ranges = np.nanstd(sample, axis=0), np.ptp(np.nan_to_num(sample), axis=0)
        varied = spreads > 0
        if not varied.any():
            return False
        sample, spreads, ranges = sample[:, varied], spreads[varied], ranges[varied]
        raw = raw_columns(sample, self._data)
        comparable = any(size.max() <= COMPARABLE * size.min() for size in (spreads, ranges))
        if self.steps & kinds.SCALERS:
            # PCA or powers after a scaler spread the scales again. Only a column left out counts.
            typical = np.median(spreads[~raw]) if not raw.all() else spreads.min()
            return comparable or not (raw & (spreads > COMPARABLE / 2 * max(typical, 0.5))).any()
        unchanged = raw.all() or (raw & (spreads > 3)).any()
        return comparable and (not unchanged or self._data_has_one_scale())

    def _data_has_one_scale(self) -> bool:
        """Pixels, say, or data that was handed out standardised, need no scaling."""
        values = np.nan_to_num(self._data.values[:, self._data.features])
        sizes = (np.ptp(values, axis=0), values.std(axis=0))
        return any(np.quantile(size, 0.35) >= 0.8 * size.max() for size in sizes)

    def categoricals(self) -> tuple[list[str], list[str]]:
        """The data's text columns that reach the model, and those that are one column of codes."""
        data = self._data
        text = [k for k in data.features if k in data.text]
        if not text:
            return [], []
        grids = []
        if self.ids is not None:
            grids.append((self.values, self.sources()))
        if self.ids is None or self.steps & (kinds.PROJECTIONS | {"Normalizer"}):
            # These blend their input's columns, so look at what they were given.
            trace = self._lineage.trace
            grids += [(trace.values(root), self._lineage.sources(root)) for root in self.past.roots]
        reached = [k for k in text if any(grid[:, k].any() for _, grid in grids)]
        reached = reached or [k for k in text if self._is_blended_in(k)]
        coded = [
            k
            for k in reached
            if grids
            and grids[0][1][:, k].sum() == 1
            and distinct_counts(grids[0][0][:, grids[0][1][:, k]])[0] > 2
        ]
        return [data.names[k] for k in reached], [data.names[k] for k in coded]

    def _is_blended_in(self, column: int) -> bool:
        """Whether a text column can be read back from features that were mixed by hand."""
        if self.ids is None:
            return False
        rows = np.flatnonzero(self.ids >= 0)[:2000]
        if len(rows) < 5 * self.values.shape[1] + 20:
            return False
        codes = self._data.values[self.ids[rows], column]
        is_first = (codes == codes[0]).astype(float)
        return bool(residual(is_first, self.values[rows]).var() < 0.3 * is_first.var())

    def has_products(self) -> bool:
        """Whether a square or an interaction was added by hand."""
        if self.ids is None:
            return False
        rows = np.flatnonzero(self.ids >= 0)[:PRODUCT_ROWS]
        ours, raw = self.values[rows], self._data.values[self.ids[rows]][:, self._data.features]
        if len(rows) < PRODUCT_ROWS or not np.isfinite(ours).all():
            return False
        raw = raw[:, np.isfinite(raw).all(axis=0)][:, :MAX_FACTORS]
        # A two-valued column may have been coded either way round.
        flipped = [column.max() - column for column in raw.T if len(np.unique(column)) == 2]
        factors = np.column_stack([raw, *flipped])
        first, second = np.triu_indices(factors.shape[1])
        products = factors[:, first] * factors[:, second]
        return bool((_lie_along(ours, products) & ~_lie_along(ours, factors)).any())


def _lie_along(ours: Floats, theirs: Floats) -> Mask:
    """For each of our columns, whether it is one of theirs, scaled and shifted."""
    a, b = ((m - m.mean(axis=0)) / m.std(axis=0) for m in (ours, theirs))
    return np.asarray((np.abs(a.T @ b) / len(a) > 1 - 1e-9).any(axis=1), dtype=bool)


def raw_columns(values: Floats, data: DataTable) -> Mask:
    """Which columns still hold the data's own numbers."""
    sample = values[spaced(len(values), 60)]
    return np.asarray((data.pooled.codes(sample) >= 0).mean(axis=0) > 0.45, dtype=bool)
