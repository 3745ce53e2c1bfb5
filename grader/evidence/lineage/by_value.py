"""Finds a matrix's rows in a table by their values alone."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from grader.assignment.scores import Floats, Ints, Mask
from grader.evidence.lineage.columns import AffineMap, affine_between, sources
from grader.evidence.lineage.reference import (
    DistinctValues,
    ReferenceTable,
    distinct_counts,
    spaced,
)

# The share of a matrix's rows that must be found. Oversampling may leave real rows in a minority.
MIN_SHARE = 0.3
# The share that must be found where one column is the only evidence.
MIN_SHARE_ALONE = 0.9
# A further column joins the key if it keeps this share of the rows: capped or filled rows drop out.
MIN_SHARE_KEPT = 0.85
# A column is proof by itself if it holds this many of the table's values, and if fewer than this
# share of them still fit when moved by one step, as ages or counts would.
MIN_DISTINCTIVE_VALUES, MAX_NEIGHBOUR_SHARE = 10, 0.6
# Fewer values than this fit some rounding or scaling of any column by chance.
MIN_ALTERED_VALUES = 15
# A rounding or an encoding is believed only if it accounts for nearly every row.
MIN_SHARE_ALTERED = 0.98
# This many certain rows, with this share of them in the table's order, show that it was kept.
MIN_ORDERED_ROWS, MIN_SHARE_IN_ORDER = 30, 0.9
# What undoing a float32 scaling loses, as a share of the column's range.
SCALING_ERROR = 3e-7

# The rest order and bound the search. An anchor is a column with many distinct values.
MAX_ANCHORS, MAX_SCALED_ANCHORS, MAX_FIRST_PAIRS = 8, 3, 4
MAX_SOURCES, MAX_SCALED_SOURCES, MAX_DECIMALS = 3, 30, 3
ANCHOR_ROWS, EXACT_ROWS, ROUNDED_ROWS, SCALED_VALUES = 500, 80, 200, 40
# Sources that hold nearly as many of a column's values as the best one are tried too.
SHARE_MARGIN = 0.05
# A column with this share of the table's own values was not rounded.
UNROUNDED_SHARE = 0.95
# How far from a column's ends the smallest and largest value of a sample may lie.
END_RANKS = 60

UNDO: tuple[Callable[[Floats], Floats], ...] = (np.asarray, np.exp, np.expm1, np.square)


@dataclass(frozen=True)
class RowMatch:
    """The rows of a table that a matrix's rows were found to be."""

    ids: Ints
    """The table's row for each of the matrix's, or -1."""
    sure: Mask
    """False where several rows of the table fit equally."""


@dataclass(frozen=True)
class ColumnPair:
    """A column of the matrix and one of the table, both as codes of the same values."""

    column: int
    source: int
    ours: Ints
    theirs: Ints
    distinctive: bool = False
    """Whether finding our values in the table's column is proof by itself."""


@dataclass(frozen=True)
class Keys:
    """A code for each row of the matrix and of the table: equal rows have equal codes."""

    ours: Ints
    theirs: Ints

    def plus(self, pair: "ColumnPair | Keys") -> "Keys":
        """The keys of rows that must be equal in one more column."""
        width = max(int(pair.theirs.max()), int(pair.ours.max())) + 2
        joined = np.concatenate(
            [self.ours * width + pair.ours + 1, self.theirs * width + pair.theirs + 1]
        )
        codes = np.unique(joined, return_inverse=True)[1]
        unknown = (self.ours < 0) | (pair.ours < 0)
        return Keys(np.where(unknown, -1, codes[: len(unknown)]), codes[len(unknown) :])

    @property
    def share(self) -> float:
        """The share of the matrix's rows that some row of the table equals."""
        return float(np.mean((self.ours >= 0) & np.isin(self.ours, self.theirs)))


@np.errstate(all="ignore")
def match(values: Floats, table: ReferenceTable) -> RowMatch | None:
    """Find rows by their exact or rounded values, also through a logarithm or a square root."""
    return _join(values, table, list(_exact_pairs(values, table)))


def match_scaled(values: Floats, table: ReferenceTable) -> RowMatch | None:
    """Find rows by a column that was scaled by hand, with an unknown centre and scale."""
    for column in _anchors(values)[:MAX_SCALED_ANCHORS]:
        for source in _similar_columns(values[:, column], table):
            affine = _find_affine(
                DistinctValues.of(values[:, column]).distinct, table.columns[source]
            )
            if affine:
                undone = affine.invert(values[:, column])
                pair = _pair(column, undone, source, table, _slack(table.columns[source]))
                found = _join(values, table, [pair])
                if found:
                    return found
    return None


def _anchors(values: Floats) -> list[int]:
    distinct = distinct_counts(values[spaced(len(values), ANCHOR_ROWS)])
    return [int(j) for j in np.argsort(-distinct, kind="stable")[:MAX_ANCHORS] if distinct[j] > 2]


def _exact_pairs(values: Floats, table: ReferenceTable) -> Iterator[ColumnPair]:
    rows = spaced(len(values), EXACT_ROWS)
    for column in _anchors(values):
        yield from _rounded_pairs(column, values[:, column], table)
        for undo in UNDO:
            undone = undo(values[:, column])
            sample = undone[rows]
            if table.pooled.share(sample) < MIN_SHARE:
                continue
            shares = {k: table.columns[k].share(sample) for k in table.numeric}
            best = max(shares.values())
            likely = [k for k in shares if shares[k] >= max(MIN_SHARE, best - SHARE_MARGIN)]
            middle = np.nanmedian(sample)
            likely.sort(key=lambda k: abs(np.nanmedian(table.values[:, k]) - middle))
            yield from (_pair(column, undone, source, table) for source in likely[:MAX_SOURCES])
            if best > MIN_SHARE_ALONE:
                break


def _rounded_pairs(column: int, numbers: Floats, table: ReferenceTable) -> Iterator[ColumnPair]:
    """The pairs for a column that was rounded, or cut to whole numbers."""
    sample = numbers[np.isfinite(numbers)][:ROUNDED_ROWS]
    decimals = next((d for d in range(MAX_DECIMALS + 1) if (sample == sample.round(d)).all()), None)
    if decimals is None or len(np.unique(sample)) < MIN_ALTERED_VALUES:
        return
    if any(table.columns[source].share(sample) > UNROUNDED_SHARE for source in table.numeric):
        return
    for source in table.numeric:
        theirs = table.values[:, source]
        if abs(np.nanmedian(theirs) - np.median(sample)) > sample.std() / 2:
            continue
        for cut in (theirs.round(decimals), np.trunc(theirs)):
            rounded = ReferenceTable(cut[:, np.newaxis])
            if rounded.numeric and rounded.columns[0].share(sample) > MIN_SHARE_ALTERED:
                yield replace(_pair(column, numbers, 0, rounded), source=source)


def _pair(
    column: int, numbers: Floats, source: int, table: ReferenceTable, slack: float = 0.0
) -> ColumnPair:
    known = table.columns[source]
    ours = known.codes(numbers, slack)
    found = known.distinct[np.unique(ours[ours >= 0])]
    distinctive = len(found) >= MIN_DISTINCTIVE_VALUES and all(
        known.share(found + step, step / 100) < MAX_NEIGHBOUR_SHARE
        for step in (np.diff(known.distinct).min(), np.diff(found).min())
    )
    theirs = known.codes(table.values[:, source])
    if (gaps := theirs < 0).any():
        # A value that is commoner here by about the gaps' share is what they were filled with.
        levels, counts = np.unique(numbers, return_counts=True, equal_nan=False)
        is_filled = numbers == levels[counts.argmax()]
        code = ours[is_filled].max(initial=-1)
        code = len(known.distinct) if code < 0 else code
        if abs(is_filled.mean() - np.mean(theirs == code) - gaps.mean()) < gaps.mean() / 2:
            ours, theirs = np.where(is_filled, code, ours), np.where(gaps, code, theirs)
    return ColumnPair(column, source, ours, theirs, distinctive)


def _join(values: Floats, table: ReferenceTable, pairs: list[ColumnPair]) -> RowMatch | None:
    """Join the matrix to the table on as many columns as agree, as a database would.

    Each pair says that one of our columns may be one of the table's. For example:

        table   age  bmi   sex        matrix  age  bmi   is_male
        row 0   19   27.9  f                  33   22.7  1
        row 1   33   22.7  m                  19   27.9  0
        row 2   33   22.7  f                  19   30.0  1
        row 3   19   46.2  m

    1. Start from one pair, `age`. Every row fits two of the table's. This is the first level.
    2. Add each pair that keeps most rows matched. With `bmi`, our second row can only be row 0,
       the first is row 1 or 2, and the third, whose `bmi` was capped, fits none.
    3. The rows that are now certain show that `is_male` encodes `sex`. Adding it settles that
       our first row is row 1. (A real matrix has enough rows to show this.)
    4. Keep the join only if chance cannot explain it: the first column is distinctive, or an
       encoded column follows, or the columns fit far worse once their rows are mixed up.
    5. Give each row its fit at the deepest level that has one. The third row falls back on
       `age`, so it is not `sure`.
    """
    for first in sorted(pairs, key=lambda pair: not pair.distinctive)[:MAX_FIRST_PAIRS]:
        used, levels = [first], [Keys(first.ours, first.theirs)]
        for pair in pairs:
            if all(pair.column != p.column and pair.source != p.source for p in used):
                keys = levels[-1].plus(pair)
                if keys.share >= MIN_SHARE_KEPT * levels[-1].share:
                    used.append(pair)
                    levels.append(keys)
        others = _all_of(used[1:])
        found = assign(levels)
        encoded = _encoded_pairs(values, table, found, used)
        alone = first.distinctive and (levels[0].share > MIN_SHARE_ALONE or values.shape[1] == 1)
        if levels[-1].share < MIN_SHARE or not (alone or encoded or _beats_chance(levels, others)):
            continue
        for pair in encoded:
            levels.append(levels[-1].plus(pair))
        return _between_neighbours(
            _with_edited_rows(assign(levels), _all_of([*used[1:], *encoded]))
        )
    return None


def _all_of(pairs: list[ColumnPair]) -> Keys | None:
    keys = None
    for pair in pairs:
        keys = keys.plus(pair) if keys else Keys(pair.ours, pair.theirs)
    return keys


def _beats_chance(levels: list[Keys], others: Keys | None) -> bool:
    """Whether the columns fit together much better than when their rows are mixed up."""
    if others is None:
        return False
    mixed = Keys(np.roll(others.ours, len(others.ours) // 2), others.theirs)
    return levels[0].plus(mixed).share < levels[-1].share / 2


def _encoded_pairs(
    values: Floats, table: ReferenceTable, found: RowMatch, used: list[ColumnPair]
) -> list[ColumnPair]:
    """The other columns, scaled or encoded, as the rows that are already certain reveal them."""
    ids = np.where(found.sure, found.ids, -1)
    rows = np.flatnonzero(ids >= 0)
    grid = sources(values, ids, table)
    grid[[pair.column for pair in used]] = False
    grid[:, [pair.source for pair in used]] = False
    pairs = []
    for column in np.flatnonzero(grid.any(axis=1))[: 2 * MAX_ANCHORS]:
        source = int(grid[column].argmax())
        ours, theirs = values[:, column], table.values[:, source]
        affine = affine_between(theirs[ids[rows]], ours[rows])
        if affine:
            slack = _slack(table.columns[source])
            pairs.append(_pair(int(column), affine.invert(ours), source, table, slack))
            continue
        seen, firsts = np.unique(theirs[ids[rows]], return_index=True)
        codes = DistinctValues.of(ours).codes(ours)
        place = DistinctValues(seen[np.isfinite(seen)]).codes(theirs)
        expected = np.where(place >= 0, codes[rows][firsts][place], -1)
        if np.mean(place >= 0) > MIN_SHARE_ALTERED:
            pairs.append(ColumnPair(int(column), source, codes, expected))
    return pairs


def assign(levels: list[Keys]) -> RowMatch:
    """Give each row the closest fit that it has. Equal rows take their fits in turn."""
    ids = np.full(len(levels[0].ours), -1)
    sure = np.zeros(len(ids), dtype=bool)
    for keys in reversed(levels):
        open_rows = np.flatnonzero((ids < 0) & (keys.ours >= 0))
        open_rows = open_rows[np.argsort(keys.ours[open_rows], kind="stable")]
        wanted = keys.ours[open_rows]
        order = np.argsort(keys.theirs, kind="stable")
        first = np.searchsorted(keys.theirs[order], wanted)
        fits = np.searchsorted(keys.theirs[order], wanted, side="right") - first
        turn = np.arange(len(wanted)) - np.searchsorted(wanted, wanted)
        has = fits > 0
        ids[open_rows[has]] = order[first[has] + turn[has] % fits[has]]
        sure[open_rows[has]] = (fits[has] == 1) & (keys is levels[-1])
    return RowMatch(ids, sure)


def _with_edited_rows(found: RowMatch, others: Keys | None) -> RowMatch:
    """Add the rows whose first column was capped or filled in, but which the others identify."""
    if others is None or (found.ids >= 0).all():
        return found
    second = assign([others])
    return RowMatch(np.where((found.ids < 0) & second.sure, second.ids, found.ids), found.sure)


def _between_neighbours(found: RowMatch) -> RowMatch:
    """Where the rows keep the table's order, settle those that just fill the room between two."""
    sure, places = np.flatnonzero(found.sure), np.arange(len(found.ids))
    if len(sure) < MIN_ORDERED_ROWS:
        return found
    # A filled gap may make a row another's twin. Its neighbours then disagree with it.
    skipped = found.ids[sure] - sure
    usual = np.median(sliding_window_view(np.pad(skipped, 2, "edge"), 5), axis=1)
    sure, skipped = sure[skipped == usual], skipped[skipped == usual]
    if len(sure) < MIN_SHARE_IN_ORDER * len(usual) or (np.diff(skipped) < 0).any():
        return found
    before, after = np.searchsorted(sure, places, "right") - 1, np.searchsorted(sure, places)
    skipped = np.append(skipped, -1)  # For the rows beyond either end.
    is_settled = (skipped[before] == skipped[after]) & (before >= 0)
    ids = np.where(is_settled, places + skipped[before], found.ids)
    return RowMatch(ids, found.sure | is_settled)


def _slack(known: DistinctValues) -> float:
    return float(known.distinct[-1] - known.distinct[0]) * SCALING_ERROR


def _shape(column: Floats) -> Floats:
    """Ten standardised quantiles, which scaling does not change."""
    quantiles = np.nanquantile(column, np.linspace(0.05, 0.95, 10))
    return np.asarray((quantiles - quantiles.mean()) / (quantiles.std() or 1.0))


def _similar_columns(column: Floats, table: ReferenceTable) -> list[int]:
    shape, distinct = _shape(column), len(DistinctValues.of(column).distinct)
    if distinct < MIN_ALTERED_VALUES:
        return []
    enough = [k for k in table.numeric if len(table.columns[k].distinct) >= distinct]
    enough.sort(key=lambda k: np.abs(_shape(table.values[:, k]) - shape).sum())
    return enough[:MAX_SCALED_SOURCES]


def _find_affine(ours: Floats, known: DistinctValues) -> AffineMap | None:
    """Try our smallest and largest values against the column's, and keep what fits the rest."""
    lows, highs = np.meshgrid(known.distinct[:END_RANKS], known.distinct[::-1][:END_RANKS])
    lows, highs = lows[highs > lows], highs[highs > lows]
    places = (ours - ours[0]) / (ours[-1] - ours[0])
    for place in places[1:-1][
        np.random.default_rng(0).permutation(len(places) - 2)[:SCALED_VALUES]
    ]:
        fits = known.codes(lows + place * (highs - lows), _slack(known)) >= 0
        lows, highs = lows[fits], highs[fits]
        if not len(lows):
            return None
    scale = (highs[0] - lows[0]) / (ours[-1] - ours[0])
    return AffineMap(float(lows[0] - ours[0] * scale), float(scale))
