"""How a matrix was made: the fitted transformers and the hand-made matrices behind it."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from grader.assignment.scores import Floats, Mask
from grader.evidence import events as ev
from grader.evidence.lineage.lineage import Lineage, Rows
from grader.evidence.lineage.table import spaced

MAX_EARLIER_OUTPUTS = 40
MAX_DEPTH = 60
COMPARED_ROWS = 60


@dataclass(frozen=True)
class Past:
    fits: frozenset[int] = frozenset()
    """The transformers and resamplers that shaped the matrix."""
    roots: frozenset[int] = frozenset()
    """The matrices behind it, or itself, that the notebook put together by hand."""

    def __or__(self, other: "Past") -> "Past":
        return Past(self.fits | other.fits, self.roots | other.roots)


class History:
    def __init__(self, lineage: Lineage) -> None:
        self.lineage, self.trace = lineage, lineage.trace
        self.fits = {fit.id: fit for fit in self.trace.events(ev.Fit)}
        self.borrowed: dict[int, Mask] = {}
        """For a root, the columns that were copied from a transformer's output."""
        self._makers: dict[int, list[tuple[int, int, int | None]]] = defaultdict(list)
        self._known: dict[tuple[int, int], Past] = {}
        for split in self.trace.events(ev.Split):
            for piece in split.pieces:
                for part in (piece.train, piece.test):
                    self._makers[part].append((split.order, piece.whole.values, None))
        made: list[ev.Transform | ev.Resample] = [*self.trace.events(ev.Transform)]
        for event in [*made, *self.trace.events(ev.Resample)]:
            if event.out.values != event.x.values:  # An imputer with nothing to fill did nothing.
                self._makers[event.out.values].append((event.order, event.x.values, event.fit))
        self.first_use = self._first_uses()

    def of(self, values: int, before: int, depth: int = 0) -> Past:
        """`before` is when the matrix was used: of two ways to make it, the later holds."""
        makers = [maker for maker in self._makers[values] if maker[0] < before]
        order, parent, fit = max(makers, key=lambda maker: maker[0], default=(-1, -1, None))
        if depth > MAX_DEPTH:
            return Past()
        if (values, order) not in self._known:
            if makers:
                past = self.of(parent, order, depth + 1) | _made_by(fit)
            else:
                past = self._of_root(values, depth)
            self._known[values, order] = past
        return self._known[values, order]

    def steps(self, past: Past) -> set[str]:
        return {
            step for fit in past.fits & self.fits.keys() for step in self.fits[fit].estimator.steps
        }

    def _first_uses(self) -> dict[int, ev.Event]:
        trace = self.trace
        uses: list[tuple[ev.Event, ev.Matrix]] = [
            *((e, piece.whole) for e in trace.events(ev.Split) for piece in e.pieces),
            *((e, m) for e in trace.events(ev.Fit) for m in (e.x, e.y) if m),
            *((e, m) for e in trace.events(ev.CrossValidation) for m in (e.x, e.y)),
            *((e, e.x) for e in trace.events(ev.Transform)),
            *((e, e.x) for e in trace.events(ev.Predict)),
            *((e, m) for e in trace.events(ev.MetricCall) for m in (e.first, e.second)),
        ]
        uses.sort(key=lambda use: -use[0].order)
        return {matrix.values: event for event, matrix in uses}

    def _of_root(self, number: int, depth: int) -> Past:
        """Look for columns that came out of a transformer, as in `df[columns] = scaled`."""
        past = Past(roots=frozenset([number]))
        rows, values = self.lineage.rows(number), self.trace.values(number)
        borrowed = self.borrowed[number] = np.zeros(values.shape[1], dtype=bool)
        if rows is None:
            return past
        when = self.first_use[number].order if number in self.first_use else 0
        earlier = [event for event in self.trace.events(ev.Transform) if event.order < when]
        earlier = earlier[::-1][:MAX_EARLIER_OUTPUTS]
        # An output of just these rows is a likelier source than one that only includes them.
        earlier.sort(key=lambda event: self.trace.length(event.out.values) != len(values))
        covered = np.zeros(values.shape, dtype=bool)
        for event in earlier:
            shared, copied = self._copied(values, rows, event)
            if copied.any() and not covered[np.ix_(shared, copied)].all():
                covered[np.ix_(shared, copied)] = True
                borrowed |= copied
                past |= self.of(event.out.values, event.order + 1, depth + 1)
        for resampled in self.trace.events(ev.Resample):
            if resampled.order < when and self._holds_synthetic(values, rows, resampled):
                past |= self.of(resampled.out.values, resampled.order + 1, depth + 1)
        for fit in self.fits.values():
            if fit.kept is not None and fit.order < when and self._is_choice(values, rows, fit):
                past |= _made_by(fit.id)
        return past

    def _line_up(self, values: Floats, rows: Rows, other: int) -> tuple[Mask, Floats, Floats]:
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
        shared, ours, made = self._line_up(values, rows, event.out.values)
        if len(ours) < 8:
            return shared, np.zeros(values.shape[1], dtype=bool)
        if any("Imputer" in step for step in event.estimator.steps):
            filled = self._filled(values, rows, event)
        else:
            filled = np.zeros(values.shape[1], dtype=bool)
        given = self._line_up(values, rows, event.x.values)[2]
        changed = _among(ours, made) & ~_among(ours, given)
        # Two values (a dummy column) look the same from any encoder or min-max scaler.
        telling = np.array([len(np.unique(column)) > 2 for column in ours.T])
        return shared, filled | (changed & telling)

    def _filled(self, values: Floats, rows: Rows, event: ev.Transform) -> Mask:
        """An imputer changes only the rows with gaps, which a sample of all rows would miss."""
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
                filled |= _among(np.vstack([ours, here]), np.vstack([made, there])[:, [column]])
        return filled

    def _holds_synthetic(self, values: Floats, rows: Rows, event: ev.Resample) -> bool:
        invented = values[rows.ids < 0][:COMPARED_ROWS]
        made = self.trace.values(event.out.values)
        return len(invented) > 0 and any(np.isin(column, made).all() for column in invented.T)

    def _is_choice(self, values: Floats, rows: Rows, fit: ev.Fit) -> bool:
        """Whether these are just the columns that a selector chose, picked out by hand."""
        _, ours, offered = self._line_up(values, rows, fit.x.values)
        kept = self.trace.positions(fit.kept) if fit.kept is not None else np.array([])
        if len(ours) < 8 or not values.shape[1] == len(kept) < offered.shape[1]:
            return False
        kept = kept[(kept >= 0) & (kept < offered.shape[1])]
        return bool(_among(ours, offered[:, kept]).all())


def _made_by(fit: int | None) -> Past:
    return Past() if fit is None else Past(fits=frozenset([fit]))


def _among(ours: Floats, theirs: Floats) -> Mask:
    """For each of our columns, whether one of theirs has the same numbers."""
    if len(ours) != len(theirs):
        return np.zeros(ours.shape[1], dtype=bool)
    a, b = ours[:, :, np.newaxis], theirs[:, np.newaxis, :]
    same = (np.abs(a - b) <= 2e-7 * np.abs(a) + 1e-12) | (np.isnan(a) & np.isnan(b))
    return np.asarray(np.any(same.all(axis=0), axis=1), dtype=bool)
