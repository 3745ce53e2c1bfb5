"""How a matrix was made: the fitted transformers and the hand-made matrices behind it."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from grader.assignment.scores import Floats, Mask
from grader.evidence import events as ev
from grader.evidence.events import ArrayId
from grader.evidence.lineage.columns import MIN_ROWS
from grader.evidence.lineage.lineage import Lineage, Rows
from grader.evidence.lineage.reference import ROUNDING, DistinctValues, distinct_counts, spaced

# A copied column keeps its numbers, but for one conversion to float32.
COPY_TOLERANCE = 2e-7
# Features by hand beside a vectoriser's, such as a text's length. With more, sizes match by chance.
MAX_ADDED_COLUMNS = 20
# Two matrices that share more than this have the same rows, but for the data's own duplicates.
SAME_ROWS = 0.9
# These bound the time: the outputs that a root may have copied from, steps back, and rows.
MAX_EARLIER_OUTPUTS, MAX_DEPTH, COMPARED_ROWS = 40, 60, 60


@dataclass(frozen=True)
class Provenance:
    """Everything that went into a matrix."""

    fits: frozenset[int] = frozenset()
    """The transformers and resamplers that shaped the matrix."""
    roots: frozenset[ArrayId] = frozenset()
    """The matrices behind it, or itself, that the notebook put together by hand."""

    def __or__(self, other: "Provenance") -> "Provenance":
        return Provenance(self.fits | other.fits, self.roots | other.roots)


class History:
    """The provenance of each matrix of a trace, worked out when first asked for."""

    def __init__(self, lineage: Lineage) -> None:
        self.lineage, self.trace = lineage, lineage.trace
        self.fits = {fit.id: fit for fit in self.trace.events(ev.Fit)}
        self._copies: dict[ArrayId, list[tuple[ev.Transform, Mask]]] = {}
        self._makers: dict[ArrayId, list[tuple[int, ArrayId, int | None]]] = defaultdict(list)
        self._known: dict[tuple[ArrayId, int], Provenance] = {}
        for split in self.trace.events(ev.Split):
            for piece in split.pieces:
                for part in (piece.train, piece.test):
                    self._makers[part].append((split.order, piece.whole.values, None))
        made: list[ev.Transform | ev.Resample] = [*self.trace.events(ev.Transform)]
        for event in [*made, *self.trace.events(ev.Resample)]:
            if event.out.values != event.x.values:  # An imputer with nothing to fill did nothing.
                self._makers[event.out.values].append((event.order, event.x.values, event.fit))
        uses = self._uses()
        self.first_use = {matrix.values: event for event, matrix in uses}
        """For each matrix, the first event that was given it."""
        self.names = {matrix.values: matrix.names for _, matrix in uses if matrix.names}
        """The headers of each matrix that was a frame."""
        self.narrowed = {matrix.values: matrix.width for _, matrix in uses if matrix.width}
        """The full width of each matrix of which the trace holds only some columns."""

    def of(self, array: ArrayId, before: int, depth: int = 0) -> Provenance:
        """A matrix's provenance when it was used: of two ways to make it, the later holds."""
        makers = [maker for maker in self._makers[array] if maker[0] < before]
        order, parent, fit = max(makers, key=lambda maker: maker[0], default=(-1, array, None))
        if depth > MAX_DEPTH:
            return Provenance()
        if (array, order) not in self._known:
            self._known[array, order] = (
                self.of(parent, order, depth + 1) | _made_by(fit)
                if makers
                else self._of_root(array, depth)
            )
        return self._known[array, order]

    def steps(self, provenance: Provenance) -> set[str]:
        """The classes of the transformers and resamplers in a provenance."""
        fits = provenance.fits & self.fits.keys()
        return {step for fit in fits for step in self.fits[fit].estimator.steps}

    def copied_columns(self, root: ArrayId) -> Mask:
        """Which columns of a root came out of a transformer, as in `df[columns] = scaled`."""
        none = np.zeros(self.trace.values(root).shape[1], dtype=bool)
        return np.asarray(np.any([none, *(mask for _, mask in self._copies_in(root))], axis=0))

    def _uses(self) -> list[tuple[ev.Event, ev.Matrix]]:
        """Each event with each matrix that it was given, the latest first."""
        trace = self.trace
        uses: list[tuple[ev.Event, ev.Matrix]] = [
            *((e, piece.whole) for e in trace.events(ev.Split) for piece in e.pieces),
            *((e, m) for e in trace.events(ev.Fit) for m in (e.x, e.y) if m),
            *((e, m) for e in trace.events(ev.CrossValidation) for m in (e.x, e.y)),
            *((e, e.x) for e in trace.events(ev.Transform)),
            *((e, e.x) for e in trace.events(ev.Predict)),
            *((e, m) for e in trace.events(ev.MetricCall) for m in (e.first, e.second)),
        ]
        return sorted(uses, key=lambda use: -use[0].order)

    def _first_order(self, array: ArrayId) -> int:
        return self.first_use[array].order if array in self.first_use else 0

    def _of_root(self, root: ArrayId, depth: int) -> Provenance:
        found, rows = Provenance(roots=frozenset([root])), self.lineage.rows(root)
        if rows is None:
            return found
        values, when = self.trace.values(root), self._first_order(root)
        for event in [*(event for event, _ in self._copies_in(root)), *self._widened(root, rows)]:
            found |= self.of(event.out.values, event.order + 1, depth + 1)
        for resampled in self.trace.events(ev.Resample):
            if resampled.order < when and self._holds_synthetic(values, rows, resampled):
                found |= self.of(resampled.out.values, resampled.order + 1, depth + 1)
        for fit in self.fits.values():
            if fit.kept is not None and fit.order < when and self._is_choice(values, rows, fit):
                found |= _made_by(fit.id)
        return found

    def _widened(self, root: ArrayId, rows: Rows) -> list[ev.Transform]:
        """The latest output, if any, that is a root less a few columns, as `hstack` leaves it.

        Too few of a vectoriser's columns are in the trace to be compared.
        """
        width, when = self.narrowed.get(root, 0), self._first_order(root)
        for event in reversed(self.trace.events(ev.Transform)):
            added = width - event.out.width if event.out.width else 0
            if event.order < when and event.out.sparse and 0 < added <= MAX_ADDED_COLUMNS:
                theirs = self.lineage.rows(event.out.values)
                if theirs and len(theirs) == len(rows) and rows.share_among(theirs) > SAME_ROWS:
                    return [event]
        return []

    def _copies_in(self, root: ArrayId) -> list[tuple[ev.Transform, Mask]]:
        """The transformations that a root copied columns from, each with those columns."""
        rows = self.lineage.rows(root)
        if rows is None or root in self._copies:
            return self._copies.get(root, [])
        values, when = self.trace.values(root), self._first_order(root)
        earlier = [event for event in self.trace.events(ev.Transform) if event.order < when]
        earlier = earlier[::-1][:MAX_EARLIER_OUTPUTS]
        # An output of just these rows is a likelier source than one that only includes them.
        earlier.sort(key=lambda event: self.trace.length(event.out.values) != len(values))
        covered, copies = np.zeros(values.shape, dtype=bool), []
        for event in earlier:
            shared, copied = self._copied(values, rows, event)
            if copied.any() and not covered[np.ix_(shared, copied)].all():
                covered[np.ix_(shared, copied)] = True
                copies.append((event, copied))
        return self._copies.setdefault(root, copies)

    def _line_up(self, values: Floats, rows: Rows, other: ArrayId) -> tuple[Mask, Floats, Floats]:
        """Which of our rows `other` has too, and a sample of them from each side."""
        theirs = self.lineage.rows(other)
        place = np.full(len(self.lineage.data) + 1, -1)
        if theirs is not None:
            place[theirs.ids[theirs.sure]] = np.flatnonzero(theirs.sure)
        shared = rows.sure & (place[rows.ids] >= 0)
        chosen = np.flatnonzero(shared)
        chosen = chosen[spaced(len(chosen), COMPARED_ROWS)]
        return shared, values[chosen], self.trace.values(other)[place[rows.ids[chosen]]]

    def _copied(self, values: Floats, rows: Rows, event: ev.Transform) -> tuple[Mask, Mask]:
        """The rows shared with a transformer's output, and the columns that are copies of it."""
        shared, ours, made = self._line_up(values, rows, event.out.values)
        if self.lineage.series and (lags := self._lags_of(values, event)).any():
            return np.ones(len(values), dtype=bool), lags
        if len(ours) < MIN_ROWS:
            return shared, np.zeros(values.shape[1], dtype=bool)
        if any("Imputer" in step for step in event.estimator.steps):
            filled = self._filled(values, rows, event)
        else:
            filled = np.zeros(values.shape[1], dtype=bool)
        given = self._line_up(values, rows, event.x.values)[2]
        changed = _among(ours, made) & ~_among(ours, given)
        # Two values (a dummy column) look the same from any encoder or min-max scaler.
        telling = np.array([len(np.unique(column)) > 2 for column in ours.T])
        if any("TargetEncoder" in step for step in event.estimator.steps):
            telling |= (ours != ours.round()).any(axis=0)
        return shared, filled | (changed & telling)

    def _lags_of(self, values: Floats, event: ev.Transform) -> Mask:
        """The columns that were cut from a transformed series, at any lag."""
        made, given = (self.trace.values(matrix.values) for matrix in (event.out, event.x))
        sample = values[spaced(len(values), COMPARED_ROWS)]
        in_made, in_given = (
            (DistinctValues.of(table[:, 0]).codes(sample) >= 0).all(axis=0)
            for table in (made, given)
        )
        return np.asarray(in_made & ~in_given & (distinct_counts(sample) >= MIN_ROWS), dtype=bool)

    def _filled(self, values: Floats, rows: Rows, event: ev.Transform) -> Mask:
        """The columns that an imputer filled, seen in the rows that had gaps."""
        theirs = self.lineage.rows(event.x.values)
        gaps = np.isnan(self.trace.values(event.x.values))
        filled = np.zeros(values.shape[1], dtype=bool)
        if theirs is None or gaps.shape != self.trace.values(event.out.values).shape:
            return filled
        _, ours, made = self._line_up(values, rows, event.out.values)
        for column in np.flatnonzero(gaps.any(axis=0)):
            had_gap = np.isin(rows.ids, theirs.ids[gaps[:, column]])
            _, here, there = self._line_up(values[had_gap], rows[had_gap], event.out.values)
            if len(here):
                both, imputed = np.vstack([ours, here]), np.vstack([made, there])[:, [column]]
                for version in (imputed, np.trunc(imputed), imputed.round()):
                    filled |= _among(both, version)
        return filled

    def _holds_synthetic(self, values: Floats, rows: Rows, event: ev.Resample) -> bool:
        invented = values[rows.ids < 0][:COMPARED_ROWS]
        made = self.trace.values(event.out.values)
        return len(invented) > 0 and any(np.isin(column, made).all() for column in invented.T)

    def _is_choice(self, values: Floats, rows: Rows, fit: ev.Fit) -> bool:
        """Whether these are just the columns that a selector chose, picked out by hand."""
        _, ours, offered = self._line_up(values, rows, fit.x.values)
        kept = self.trace.positions(fit.kept) if fit.kept is not None else np.array([])
        if len(ours) < MIN_ROWS or not values.shape[1] == len(kept) < offered.shape[1]:
            return False
        kept = kept[(kept >= 0) & (kept < offered.shape[1])]
        return bool(_among(ours, offered[:, kept]).all())


def _made_by(fit: int | None) -> Provenance:
    return Provenance() if fit is None else Provenance(fits=frozenset([fit]))


def _among(ours: Floats, theirs: Floats) -> Mask:
    """For each of our columns, whether one of theirs has the same numbers."""
    if len(ours) != len(theirs):
        return np.zeros(ours.shape[1], dtype=bool)
    a, b = ours[:, :, np.newaxis], theirs[:, np.newaxis, :]
    same = (np.abs(a - b) <= COPY_TOLERANCE * np.abs(a) + ROUNDING) | (np.isnan(a) & np.isnan(b))
    return np.asarray(np.any(same.all(axis=0), axis=1), dtype=bool)
