"""Finds a matrix's rows in a table by their values alone."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from grader.assignment.scores import Floats, Ints, Mask
from grader.evidence.lineage.columns import Line, line_between, sources
from grader.evidence.lineage.table import Table, Values, distinct_counts, spaced

# Oversampling may leave the real rows in a minority.
MIN_SHARE = 0.3
MAX_ANCHORS = 8
# How far from a column's ends the smallest and largest value of a sample may lie.
END_RANKS = 60

UNDO: tuple[Callable[[Floats], Floats], ...] = (np.asarray, np.exp, np.expm1, np.square)


@dataclass(frozen=True)
class Match:
    ids: Ints
    """The table's row for each of the matrix's, or -1."""
    sure: Mask
    """False where several rows of the table fit equally."""


@dataclass(frozen=True)
class Pair:
    """A column of the matrix and one of the table, both as codes of the same values."""

    column: int
    source: int
    ours: Ints
    theirs: Ints
    distinctive: bool = False
    """So few numbers are values of this column that finding ours there is proof."""


@dataclass(frozen=True)
class Keys:
    ours: Ints
    theirs: Ints

    def plus(self, pair: "Pair | Keys") -> "Keys":
        width = max(int(pair.theirs.max()), int(pair.ours.max())) + 2
        joined = np.concatenate(
            [self.ours * width + pair.ours + 1, self.theirs * width + pair.theirs + 1]
        )
        codes = np.unique(joined, return_inverse=True)[1]
        unknown = (self.ours < 0) | (pair.ours < 0)
        return Keys(np.where(unknown, -1, codes[: len(unknown)]), codes[len(unknown) :])

    @property
    def share(self) -> float:
        return float(np.mean((self.ours >= 0) & np.isin(self.ours, self.theirs)))


@np.errstate(all="ignore")
def match(values: Floats, table: Table) -> Match | None:
    """By exact values, also through a logarithm or a square root."""
    return _join(values, table, list(_exact_pairs(values, table)))


def match_scaled(values: Floats, table: Table) -> Match | None:
    """By columns that were scaled by hand, with an unknown centre and scale."""
    for column in _anchors(values)[:3]:
        for source in _similar_columns(values[:, column], table):
            line = _find_line(Values.of(values[:, column]).distinct, table.columns[source])
            if line:
                undone = line.invert(values[:, column])
                pair = _pair(column, undone, source, table, _slack(table.columns[source]))
                found = _join(values, table, [pair])
                if found:
                    return found
    return None


def _anchors(values: Floats) -> list[int]:
    distinct = distinct_counts(values[spaced(len(values), 500)])
    return [int(j) for j in np.argsort(-distinct, kind="stable")[:MAX_ANCHORS] if distinct[j] > 2]


def _exact_pairs(values: Floats, table: Table) -> Iterator[Pair]:
    rows = spaced(len(values), 80)
    for column in _anchors(values):
        yield from _rounded_pairs(column, values[:, column], table)
        for undo in UNDO:
            undone = undo(values[:, column])
            sample = undone[rows]
            if table.pooled.share(sample) < MIN_SHARE:
                continue
            shares = {k: table.columns[k].share(sample) for k in table.numeric}
            likely = [k for k in shares if shares[k] >= max(MIN_SHARE, max(shares.values()) - 0.05)]
            middle = np.nanmedian(sample)
            likely.sort(key=lambda k: abs(np.nanmedian(table.values[:, k]) - middle))
            yield from (_pair(column, undone, source, table) for source in likely[:3])
            if likely and max(shares.values()) > 0.9:
                break


def _rounded_pairs(column: int, numbers: Floats, table: Table) -> Iterator[Pair]:
    """For a column that was rounded, or cut to whole numbers."""
    sample = numbers[np.isfinite(numbers)][:200]
    decimals = next((d for d in range(4) if np.array_equal(sample, sample.round(d))), None)
    if decimals is None or len(np.unique(sample)) < 15:
        return
    if any(table.columns[source].share(sample) > 0.95 for source in table.numeric):
        return
    for source in table.numeric:
        theirs = table.values[:, source]
        if abs(np.nanmedian(theirs) - np.median(sample)) > sample.std() / 2:
            continue
        for cut in (theirs.round(decimals), np.trunc(theirs)):
            rounded = Table(cut[:, np.newaxis])
            if rounded.numeric and rounded.columns[0].share(sample) > 0.98:
                yield replace(_pair(column, numbers, 0, rounded), source=source)


def _pair(column: int, numbers: Floats, source: int, table: Table, slack: float = 0.0) -> Pair:
    known = table.columns[source]
    ours = known.codes(numbers, slack)
    found = known.distinct[np.unique(ours[ours >= 0])]
    # Whole numbers from 18 to 64 fit any column of ages. Their neighbours fit as well.
    distinctive = len(found) >= 10 and all(
        known.share(found + step, step / 100) < 0.6
        for step in (np.diff(known.distinct).min(), np.diff(found).min())
    )
    return Pair(column, source, ours, known.codes(table.values[:, source]), distinctive)


def _join(values: Floats, table: Table, pairs: list[Pair]) -> Match | None:
    for first in sorted(pairs, key=lambda pair: not pair.distinctive)[:4]:
        used, levels = [first], [Keys(first.ours, first.theirs)]
        for pair in pairs:
            if all(pair.column != p.column and pair.source != p.source for p in used):
                keys = levels[-1].plus(pair)
                if keys.share >= 0.85 * levels[-1].share:
                    used.append(pair)
                    levels.append(keys)
        others = _all_of(used[1:])
        found = _assign(levels)
        encoded = _encoded_pairs(values, table, found, used)
        alone = first.distinctive and (levels[0].share > 0.9 or values.shape[1] == 1)
        if levels[-1].share < MIN_SHARE or not (alone or encoded or _beats_chance(levels, others)):
            continue
        for pair in encoded:
            levels.append(levels[-1].plus(pair))
        return _with_edited_rows(_assign(levels), _all_of([*used[1:], *encoded]))
    return None


def _all_of(pairs: list[Pair]) -> Keys | None:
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


def _encoded_pairs(values: Floats, table: Table, found: Match, used: list[Pair]) -> list[Pair]:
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
        line = line_between(theirs[ids[rows]], ours[rows])
        if line:
            slack = _slack(table.columns[source])
            pairs.append(_pair(int(column), line.invert(ours), source, table, slack))
            continue
        seen, firsts = np.unique(theirs[ids[rows]], return_index=True)
        codes = Values.of(ours).codes(ours)
        place = Values(seen[np.isfinite(seen)]).codes(theirs)
        expected = np.where(place >= 0, codes[rows][firsts][place], -1)
        if np.mean(place >= 0) > 0.98:
            pairs.append(Pair(int(column), source, codes, expected))
    return pairs


def _assign(levels: list[Keys]) -> Match:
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
    return Match(ids, sure)


def _with_edited_rows(found: Match, others: Keys | None) -> Match:
    """Rows whose main column was capped or filled in may still be known by the others."""
    if others is None or (found.ids >= 0).all():
        return found
    second = _assign([others])
    return Match(np.where((found.ids < 0) & second.sure, second.ids, found.ids), found.sure)


def _slack(known: Values) -> float:
    return float(known.distinct[-1] - known.distinct[0]) * 3e-7


def _shape(column: Floats) -> Floats:
    quantiles = np.nanquantile(column, np.linspace(0.05, 0.95, 10))
    return np.asarray((quantiles - quantiles.mean()) / (quantiles.std() or 1.0))


def _similar_columns(column: Floats, table: Table) -> list[int]:
    shape, distinct = _shape(column), len(Values.of(column).distinct)
    enough = [k for k in table.numeric if len(table.columns[k].distinct) >= distinct >= 15]
    return sorted(enough, key=lambda k: np.abs(_shape(table.values[:, k]) - shape).sum())[:30]


def _find_line(ours: Floats, known: Values) -> Line | None:
    """Try our smallest and largest values against the column's, and keep what fits the rest."""
    lows, highs = np.meshgrid(known.distinct[:END_RANKS], known.distinct[::-1][:END_RANKS])
    lows, highs = lows[highs > lows], highs[highs > lows]
    places = (ours - ours[0]) / (ours[-1] - ours[0])
    for place in places[1:-1][np.random.default_rng(0).permutation(len(places) - 2)[:40]]:
        fits = known.codes(lows + place * (highs - lows), _slack(known)) >= 0
        lows, highs = lows[fits], highs[fits]
        if not len(lows):
            return None
    scale = (highs[0] - lows[0]) / (ours[-1] - ours[0])
    return Line(float(lows[0] - ours[0] * scale), float(scale))
