"""What a model's features were like when they reached it: their scales and their sources."""

from dataclasses import dataclass

import numpy as np

from grader.assignment.scores import Floats, Ints, Mask
from grader.evidence import events as ev
from grader.evidence.events import ArrayId
from grader.evidence.lineage.columns import affine_between, is_varied, residual, sources
from grader.evidence.lineage.history import History
from grader.evidence.lineage.lineage import Lineage, Rows
from grader.evidence.lineage.reference import DataTable, DistinctValues, spaced
from grader.evidence.models import kinds

# Scales within this factor are comparable: min-max scaled columns differ by several times too.
COMPARABLE = 10
# After a scaler, a raw column was left out if it is this many times as wide as the typical one,
# which counts as at least as wide as a dummy column.
LEFT_OUT, DUMMY_SPREAD = 5, 0.5
# Whole numbers within this range need no scaling.
MAX_BANDS = 10
# No scaling leaves a standard deviation above this.
MAX_SCALED_SPREAD = 3
# The data has one scale if all but this share of its columns (the blank margins of images) reach
# this share of the widest.
NARROW_COLUMNS, ONE_SCALE = 0.35, 0.8
# A column is raw if more than this share of it is the data's numbers. Filling may change the rest.
RAW_SHARE = 0.45
# A category was blended into the features if a linear fit to them leaves less than this share of
# its variance. The fit needs these rows, or it would explain anything.
BLENDED_RESIDUAL, ROWS_PER_COLUMN, SPARE_ROWS = 0.3, 5, 20
# How far from 1 the correlation with a product may be, and the rows that rule out chance.
PRODUCT_GAP, PRODUCT_ROWS, CONFIRMING_ROWS = 1e-9, 60, 600
# Codes lie within this of whole steps, and most are no more steps than this from the next.
CODE_GAP, MAX_CODE_STEP = 1e-4, 3
# These bound the time.
MAX_ROWS, RAW_ROWS, MAX_FACTORS = 2000, 60, 40


@dataclass(frozen=True, eq=False)
class ModelFeatures:
    """The matrix that reached a model, after the steps of its own Pipeline if it has one."""

    values: Floats
    ids: Ints | None
    """The data's row for each row, or -1. None where the rows are not traced."""
    steps: frozenset[str]
    """The classes of everything that the data passed through."""
    roots: frozenset[ArrayId]
    array: ArrayId | None
    """The matrix's own id, unless a Pipeline made it."""
    lineage: Lineage
    width: int | None = None
    """The number of columns, where `values` holds only some."""
    from_a_model: bool = False
    """Another model made them, as a forest does its leaves."""

    def sources(self) -> Mask:
        """For each column, the data's columns that it follows. Only where `ids` is known."""
        assert self.ids is not None
        if self.array is None:
            return sources(self.values, self.ids, self.lineage.data)
        return self.lineage.sources(self.array)  # Most models share one matrix.

    @property
    def complete(self) -> bool:
        """Whether the trace holds every column. Of a wide matrix it keeps only some."""
        return self.width is None

    def are_scaled(self) -> bool:
        """Whether the columns were brought to comparable scales, or needed no scaling."""
        if self.steps & kinds.VECTORISERS:
            return True  # Every column is a count or a weight of words.
        sample = self.values[spaced(len(self.values), MAX_ROWS)]
        sample = sample[:, ~np.isnan(sample).all(axis=0)]
        spreads, ranges = np.nanstd(sample, axis=0), np.ptp(np.nan_to_num(sample), axis=0)
        varied = spreads > 0
        if not varied.any():
            return False
        sample, spreads, ranges = sample[:, varied], spreads[varied], ranges[varied]
        # A rare category's flag hardly varies, and is on the scale of any other flag.
        spreads[np.isin(sample, (0, 1)).all(axis=0)] = DUMMY_SPREAD
        raw = raw_columns(sample, self.lineage.data)
        comparable = any(size.max() <= COMPARABLE * size.min() for size in (spreads, ranges))
        if "RobustScaler" in self.steps:  # It cannot shrink a column that is mostly one value.
            raw &= np.ptp(np.nanquantile(sample, [0.25, 0.75], axis=0), axis=0) > 0
        if self.steps & kinds.SCALERS:
            # PCA or powers after a scaler spread the scales again. Only a column left out counts.
            typical = np.median(spreads[~raw]) if not raw.all() else spreads.min()
            return comparable or not (spreads[raw] > LEFT_OUT * max(typical, DUMMY_SPREAD)).any()
        is_narrow = ranges.max() <= MAX_BANDS or spreads.max() <= MAX_SCALED_SPREAD
        if is_narrow and (sample == sample.round()).all():
            return True  # Bands and flags, whose numbers the data may hold by chance.
        unchanged = raw.all() or (spreads[raw] > MAX_SCALED_SPREAD).any()
        return comparable and (not unchanged or _has_one_scale(self.lineage.data))

    def categoricals(self) -> tuple[list[str], list[str]]:
        """The data's text columns that reach the model, and those that are one column of codes."""
        lineage, data = self.lineage, self.lineage.data
        text = [k for k in data.features if k in data.text - data.dates]
        if not text:
            return [], []
        grids = []
        if self.ids is not None:
            # A column of the data's own numbers may go with a category, and does not encode it.
            numbers = self._copies_of_numbers(self.ids)
            if numbers.all():
                return [], []
            grids = [(self.values, self.sources() & ~numbers[:, np.newaxis])]
        if self.ids is None or self.steps & (kinds.PROJECTIONS | {"Normalizer"}):
            # These blend their input's columns, so look at what they were given.
            grids += [(lineage.trace.values(root), lineage.sources(root)) for root in self.roots]
        reached = [k for k in text if any(grid[:, k].any() for _, grid in grids)]
        if self.steps & kinds.VECTORISERS:
            reached += [k for k in text if data.kinds[k] == "text" and k not in reached]
        reached = reached or [k for k in text if self._is_blended_in(k)]
        coded = [
            k
            for values, grid in grids[:1]
            for k in reached
            if grid[:, k].sum() == 1 and _are_codes(values[:, grid[:, k]])
        ]
        return [data.names[k] for k in reached], [data.names[k] for k in coded]

    def _copies_of_numbers(self, ids: Ints) -> Mask:
        """Which columns are one of the data's columns of numbers, at most scaled."""
        data, rows = self.lineage.data, np.flatnonzero(ids >= 0)[:MAX_ROWS]
        copies = np.zeros(self.values.shape[1], dtype=bool)
        for column, source in np.argwhere(self.sources()).tolist():
            if source not in data.text and not copies[column]:
                found = affine_between(data.values[ids[rows], source], self.values[rows, column])
                copies[column] = found is not None
        return copies

    def _is_blended_in(self, column: int) -> bool:
        """Whether a text column can be read back from features that were mixed by hand."""
        if self.ids is None:
            return False
        rows = np.flatnonzero(self.ids >= 0)[:MAX_ROWS]
        if len(rows) < ROWS_PER_COLUMN * self.values.shape[1] + SPARE_ROWS:
            return False
        codes = self.lineage.data.values[self.ids[rows], column]
        is_first = (codes == codes[0]).astype(float)
        return bool(residual(is_first, self.values[rows]).var() < BLENDED_RESIDUAL * is_first.var())

    def has_products(self) -> bool:
        """Whether a square or an interaction was added by hand."""
        # In a few rows, a rare category may match a product of rare values by chance.
        return self._has_products(PRODUCT_ROWS) and self._has_products(CONFIRMING_ROWS)

    def _has_products(self, count: int) -> bool:
        if self.ids is None:
            return False
        data, rows = self.lineage.data, np.flatnonzero(self.ids >= 0)[:count]
        ours, raw = self.values[rows], data.values[self.ids[rows]][:, data.features]
        if len(rows) < PRODUCT_ROWS or not np.isfinite(ours).all():
            return False
        raw = raw[:, np.isfinite(raw).all(axis=0)][:, :MAX_FACTORS]
        # A two-valued column may have been coded either way round.
        flipped = [column.max() - column for column in raw.T if len(np.unique(column)) == 2]
        factors = np.column_stack([raw, *flipped])
        first, second = np.triu_indices(factors.shape[1])
        products = factors[:, first] * factors[:, second]
        made = _lie_along(ours, products) & ~_lie_along(ours, factors)
        return bool((made & is_varied(ours)).any())


def features_of(
    fit: ev.Fit | ev.CrossValidation, rows: Rows | None, history: History
) -> ModelFeatures:
    """The features of a model that was fitted on these rows."""
    provenance = history.of(fit.x.values, fit.order)
    values = history.trace.values((fit.inner.x or fit.x).values)
    if rows and isinstance(fit, ev.CrossValidation) and fit.inner.x:
        rows = rows[history.trace.positions(fit.last_trained)]
    return ModelFeatures(
        values=values,
        # A resampler in the Pipeline changes the rows.
        ids=rows.certain_ids if rows and len(rows) == len(values) else None,
        steps=frozenset(fit.estimator.steps) | history.steps(provenance),
        roots=provenance.roots,
        array=None if fit.inner.x else fit.x.values,
        lineage=history.lineage,
        width=(fit.inner.x or fit.x).width,
        from_a_model=any(
            kinds.family_of(history.fits[step].estimator)
            for step in provenance.fits & history.fits.keys()
        ),
    )


def raw_columns(values: Floats, data: DataTable) -> Mask:
    """Which columns still hold the data's own numbers."""
    sample = values[spaced(len(values), RAW_ROWS)]
    return np.asarray((data.pooled.codes(sample) >= 0).mean(axis=0) > RAW_SHARE, dtype=bool)


def _are_codes(column: Floats) -> bool:
    """Whether a column numbers three or more values in even steps, as means by group do not."""
    steps = np.diff(DistinctValues.of(column).distinct)
    if len(steps) < 2:
        return False
    steps = steps / steps.min()
    return bool(np.abs(steps - steps.round()).max() < CODE_GAP and np.median(steps) < MAX_CODE_STEP)


def _has_one_scale(data: DataTable) -> bool:
    """Whether the data needs no scaling, like pixels or columns handed out standardised."""
    values = np.nan_to_num(data.values[:, data.features])
    sizes = (np.ptp(values, axis=0), values.std(axis=0))
    return any(np.quantile(size, NARROW_COLUMNS) >= ONE_SCALE * size.max() for size in sizes)


def _lie_along(ours: Floats, theirs: Floats) -> Mask:
    """For each of our columns, whether it is one of theirs, scaled and shifted."""
    a, b = ((m - m.mean(axis=0)) / m.std(axis=0) for m in (ours, theirs))
    return np.asarray((np.abs(a.T @ b) / len(a) > 1 - PRODUCT_GAP).any(axis=1), dtype=bool)
