"""What the calls of a trace suggest about a matrix: its parent, its index and its target."""

from collections import defaultdict
from collections.abc import Sequence

from grader.assignment.scores import Ints
from grader.evidence import events as ev
from grader.evidence.events import ArrayId
from grader.evidence.trace import Trace

# How many pandas indexes and companions are tried for one matrix.
MAX_INDEXES, MAX_COMPANIONS = 3, 2


class Hints:
    """The links between a trace's matrices, and what was passed along with each root."""

    def __init__(self, trace: Trace) -> None:
        self._trace = trace
        self.parents: dict[ArrayId, tuple[ArrayId, Ints | None]] = {}
        """The input of the split or transformer that made a matrix, and the positions kept."""
        self.resampled: dict[ArrayId, ev.Resample] = {}
        self.indexes: dict[ArrayId, list[ArrayId]] = defaultdict(list)
        self.companions: dict[ArrayId, list[ArrayId]] = defaultdict(list)
        self.trained_on: dict[ArrayId, ArrayId] = {}
        """For a root that was predicted, the root that its model was fitted on."""
        self.targets: dict[ArrayId, ArrayId] = {}
        """For a root that a model was fitted on, the target that went with it."""
        self._link_outputs()
        self._link_models()
        for group in self._groups():
            matrices = [matrix for matrix in group if matrix]
            for matrix in matrices:
                self._add(matrix, matrices)

    def root(self, array: ArrayId) -> ArrayId:
        """The matrix that this one came from through splits and transformers."""
        while array in self.parents:
            array = self.parents[array][0]
        return array

    def _unsplit(self, array: ArrayId) -> ArrayId | None:
        """The root that has just this matrix's rows, unless a split lies between them."""
        while array in self.parents:
            array, positions = self.parents[array]
            if positions is not None:
                return None
        return array

    def _link_outputs(self) -> None:
        trace = self._trace

        def link(child: ArrayId, parent: ArrayId, positions: Ints | None) -> None:
            if parent < child:  # Arrays are numbered as they first appear, so this has no cycle.
                self.parents.setdefault(child, (parent, positions))

        for split in trace.events(ev.Split):
            for piece in split.pieces:
                link(piece.train, piece.whole.values, trace.positions(split.train))
                link(piece.test, piece.whole.values, trace.positions(split.test))
        for event in trace.events(ev.Transform):
            link(event.out.values, event.x.values, None)
        for made in trace.events(ev.Resample):
            if made.x.values < made.out.values:
                self.resampled.setdefault(made.out.values, made)

    def _link_models(self) -> None:
        trace = self._trace
        fits = {fit.id: fit for fit in trace.events(ev.Fit)}
        for split in trace.events(ev.Split):
            first, *others = (piece.whole.values for piece in split.pieces)
            if others and (root := self._unsplit(first)) is not None:
                self.targets.setdefault(root, others[0])
        fitted: list[ev.Fit | ev.CrossValidation] = [*fits.values()]
        for fit in [*fitted, *trace.events(ev.CrossValidation)]:
            if fit.y and (root := self._unsplit(fit.x.values)) is not None:
                self.targets.setdefault(root, fit.y.values)
        for event in trace.events(ev.Predict):
            if event.fit in fits:
                trained = self.root(fits[event.fit].x.values)
                self.trained_on.setdefault(self.root(event.x.values), trained)

    def _groups(self) -> list[Sequence[ev.Matrix | None]]:
        """The matrices that were passed together, row for row."""
        trace = self._trace
        inputs = {
            out.values: event.x
            for event in trace.events(ev.Predict)
            for out in (event.out, event.chances, event.scores)
            if out
        }
        return [
            *([piece.whole for piece in split.pieces] for split in trace.events(ev.Split)),
            *([event.x, event.y] for event in trace.events(ev.Fit)),
            *([event.x, event.y] for event in trace.events(ev.CrossValidation)),
            *([event.out, event.out_y] for event in trace.events(ev.Resample)),
            *([event.x] for event in trace.events(ev.Transform)),
            *([event.x] for event in trace.events(ev.Predict)),
            *(
                [inputs[call.second.values], call.first]
                for call in trace.events(ev.MetricCall)
                if call.second.values in inputs and call.first.values not in inputs
            ),
        ]

    def _add(self, matrix: ev.Matrix, group: list[ev.Matrix]) -> None:
        array = self._unsplit(matrix.values)
        if array is None:
            return
        indexes, companions = self.indexes[array], self.companions[array]
        for other in group:
            if (
                other.index is not None
                and other.index not in indexes
                and len(indexes) < MAX_INDEXES
            ):
                indexes.append(other.index)
            is_new = other.values != matrix.values and other.values not in companions
            if is_new and len(companions) < MAX_COMPANIONS:
                companions.append(other.values)
