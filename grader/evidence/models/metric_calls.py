"""Credits each call of a library's metric to the predictions that it was given, if rightly."""

import math
import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from grader.assignment.scores import Floats
from grader.definitions import METRICS, Predictions
from grader.evidence import events as ev
from grader.evidence.facts import Mismatch, MismatchCause, Remark
from grader.evidence.models.evaluations import Evaluations, TracedEvaluation
from grader.evidence.models.metrics_by_hand import DIGITS_NAMED_ELSEWHERE, SAME_SCORE
from grader.evidence.models.origins import Origin, given_values, origin_of
from grader.evidence.models.pairing import Pairing, is_target, pairing_of
from grader.evidence.text import Text
from grader.evidence.traced_run import TracedRun

# A metric is given recent predictions. Looking further back would make long loops quadratic.
MAX_RECENT = 40
# Of a sweep over thresholds, this many become evaluations. The rest credit the one they are of.
MAX_THRESHOLDS = 200
_HALF = r"\*\*\s*\(?\s*(?:0?\.5|1\s*/\s*2)"
_ROOT = re.compile(rf"sqrt\s*\(|{_HALF}")
_MSE = r"[\w.]{0,40}mean_squared_error\("
_ROOT_AT_ONCE = re.compile(rf"sqrt\({_MSE}")
_ROOT_LATER = re.compile(rf"\b(\w+) ?= ?{_MSE}(?s:.{{0,400}}?)(?:sqrt\(\1\)|\b\1 ?{_HALF})")
_OTHER_ERROR = r"[\w.]*(?:absolute|mae)\w*"
_ROOT_OF_ANOTHER = re.compile(
    rf"sqrt\s*\(\s*{_OTHER_ERROR}|\b{_OTHER_ERROR}(?:\([^()]*\))?\s*{_HALF}", re.IGNORECASE
)


class EvaluationIndex:
    """The evaluations as the calls so far have left them, to be looked up by time and output."""

    def __init__(self, run: TracedRun, evaluations: Evaluations) -> None:
        self.run = run
        self.latest = {each.identity: each for each in evaluations}
        self._in_time = sorted(evaluations, key=_order)
        self._by_output: dict[ev.ArrayId, list[TracedEvaluation]] = defaultdict(list)
        self._derived: dict[object, object] = {}
        self._counts: Counter[object] = Counter()
        for each in self._in_time:
            for output in each.outputs:
                self._by_output[output].append(each)

    def recent(self, order: int, output: ev.ArrayId | None = None) -> list[TracedEvaluation]:
        """The evaluations before this place in the trace, the latest first."""
        among = self._in_time if output is None else self._by_output[output]
        end = bisect_left(among, order, key=_order)
        return [self.latest[e.identity] for e in reversed(among[max(0, end - MAX_RECENT) : end])]

    def readings(self, call: ev.MetricCall) -> Iterator[tuple[ev.Matrix, ev.Matrix, list[Origin]]]:
        """Each way to read a call as true values and predictions, with where those came from."""
        ways = ((call.first, call.second), (call.second, call.first))
        exact = [self.recent(call.order, predicted.values) for _, predicted in ways]
        for (true, predicted), found in zip(ways, exact, strict=True):
            if found:
                yield true, predicted, [Origin([each]) for each in found]
            elif not any(exact) and true.values != predicted.values:
                origin = origin_of(self.run, true, predicted, self.recent(call.order))
                yield from [(true, predicted, [origin])] if origin else []

    def derived(self, parent: TracedEvaluation, child: TracedEvaluation) -> TracedEvaluation:
        """A slice of an evaluation, or its classes at another threshold, as one of its own."""
        part = b"" if child.part is None else child.part.tobytes()
        key = (parent.identity, part, child.predicted.labels.tobytes())
        if key not in self._derived:
            if self._counts[parent.identity] >= MAX_THRESHOLDS:
                return self.latest[parent.identity]
            self._counts[parent.identity] += 1
            self._derived[key] = child.identity
            self.latest[child.identity] = child
        return self.latest[self._derived[key]]


def _order(evaluation: TracedEvaluation) -> int:
    return evaluation.event.order


def credit_metric_calls(
    run: TracedRun, evaluations: Evaluations
) -> tuple[Evaluations, list[Remark]]:
    """The evaluations with their metrics, and a remark for each call with swapped arguments."""
    index, remarks = EvaluationIndex(run, evaluations), []
    for call in run.trace.events(ev.MetricCall):
        for true, predicted, origins in index.readings(call):
            found = [
                e for origin in origins for e in _credited(index, call, origin, true, predicted)
            ]
            if found:
                index.latest |= {each.identity: each for each in found}
                if true is not call.first and not all(METRICS[n].symmetric for n in call.names):
                    remarks.append(Remark(topic="swapped", cell=call.cell))
                break
    return evaluations.updated(index.latest.values()), remarks


def _credited(
    index: EvaluationIndex,
    call: ev.MetricCall,
    origin: Origin,
    true: ev.Matrix,
    predicted: ev.Matrix,
) -> Iterator[TracedEvaluation]:
    run, whole, owners = index.run, origin.whole, origin.evaluations
    truth, given = run.trace.column(true.values), given_values(run, predicted)
    compared = whole
    if origin.positions is not None:
        found = origin.positions >= 0
        compared, truth, given = whole.sliced(origin.positions[found]), truth[found], given[found]
        # A part of a test is still that test. A part of all rows may be a test, or may be none.
        if len(owners) == 1 and whole.seen.any() and compared.size < whole.size:
            owners = [index.derived(whole, compared)]
    pairing = _mispairing(run, whole, truth) if origin.mispaired else None
    if not origin.mispaired and len(truth) == compared.size:
        pairing = pairing_of(run, compared, truth, given)
    if origin.blended and pairing and pairing.fault != "mispaired":
        pairing = Pairing(rescaled=pairing.rescaled)  # Its score is none of this model's own.
    # Predictions compared with themselves, or with another model's, are no evaluation.
    is_output = true.values == predicted.values or index.recent(call.order, true.values)
    if pairing is None or (is_output and (pairing.fault or pairing.truth is None)):
        return
    is_one_set = len(owners) == 1 and (origin.positions is None or owners[0] is not whole)
    if pairing.labels is not None and is_one_set and owners[0].size == compared.size:
        owners = [index.derived(whole, owners[0].with_classes(pairing.labels))]
    names = metrics_of(run, call)
    names += ["rmsle"] if "rmse" in names and pairing.logged else []
    is_hard = len(np.unique(given)) <= len(run.class_sizes)
    is_hard &= run.trace.values(predicted.values).shape[1] == 1
    mismatches = list(_mismatches(run, call, names, pairing, true is not call.first, is_hard))
    earned = [name for name in names if not any(m.costs and m.metric == name for m in mismatches)]
    for each in owners:
        if is_hard and any(METRICS[name].needs == "scores" for name in earned):
            each = _with_classes_as_scores(run, each)
        yield replace(
            each.credited(earned, call.cell, call.line),
            compared_with=(true.values, call.order),
            mismatches=(*each.mismatches, *mismatches)[:MAX_RECENT],
            in_data_units=each.in_data_units.union(() if pairing.rescaled else earned),
        )


def _mispairing(run: TracedRun, evaluation: TracedEvaluation, true: Floats) -> Pairing | None:
    rows, target = evaluation.rows, evaluation.model.target
    if rows is None or target is None or not is_target(run, target, true):
        return None
    if target.back is None:
        return Pairing("mispaired")
    ours = replace(evaluation.predicted, labels=target.back(evaluation.predicted.labels))
    return Pairing("mispaired", run.truth(rows.ids), ours)


def metrics_of(run: TracedRun, call: ev.MetricCall) -> list[str]:
    """The metrics that a call gives. A curve gives its area only if the notebook asks for that."""
    code = "\n".join(run.text.code.values())
    names = [
        name
        for name in call.names
        if call.value is not None or re.search(METRICS[name].area_pattern, code)
    ]
    return [*names, "rmse"] if "mse" in names and _is_root_taken(run.text, call) else names


def _is_root_taken(text: Text, call: ev.MetricCall) -> bool:
    """Whether the code takes the square root of a call's result, or its cell shows that root."""
    line = text.line(call.cell, call.line)
    if _ROOT.search(_ROOT_OF_ANOTHER.sub("", line)):
        return True
    # The line of a call inside a function is the one that called that function.
    is_inside = "squared_error" not in line
    for cell, code in text.code.items():
        is_near = cell == call.cell or (is_inside and cell < call.cell and "def " in code)
        if is_near and (_ROOT_LATER.search(code) or (is_inside and _ROOT_AT_ONCE.search(code))):
            return True
    shown = text.shown(call.cell)
    roots = shown.showing(np.sqrt(np.abs([] if call.value is None else [call.value])))
    return bool((roots & (shown.digits >= DIGITS_NAMED_ELSEWHERE)).any())


def _mismatches(
    run: TracedRun,
    call: ev.MetricCall,
    names: Sequence[str],
    pairing: Pairing,
    swapped: bool,
    is_hard: bool,
) -> Iterator[Mismatch]:
    """How the notebook's number differs from the one that the grader gets, if it does."""
    scores = {}
    if pairing.truth is not None and pairing.predicted is not None:
        known = np.isfinite(pairing.truth)
        if known.any() and (known.all() or pairing.fault):
            scores = run.scores(pairing.truth[known], pairing.predicted[known])
    for name in names:
        metric, ours = METRICS[name], scores.get(name)
        theirs = call.value if [name] == call.names else None
        cause: MismatchCause | None = pairing.fault
        if cause is None and metric.needs == "scores" and is_hard:
            cause = "classes_as_scores"
        elif cause is None and theirs is not None and ours is not None:
            cause = _cause_of_difference(name, theirs, ours, swapped)
        if cause:
            place = {"cell": call.cell, "line": call.line}
            yield Mismatch(metric=name, cause=cause, theirs=theirs, ours=ours, **place)


def _cause_of_difference(
    name: str, theirs: float, ours: float, swapped: bool
) -> MismatchCause | None:
    metric = METRICS[name]
    # One function gives the square of an error that another gives as it is.
    if any(math.isclose(theirs, value, rel_tol=SAME_SCORE) for value in (ours, ours**2)):
        return None
    if name == "roc_auc" and theirs < ours and math.isclose(theirs, 1 - ours, rel_tol=SAME_SCORE):
        return "wrong_class"
    if swapped and not metric.symmetric:
        return "swapped"
    return "averaging" if "classification" in metric.tasks else "adjusted"


def _with_classes_as_scores(run: TracedRun, evaluation: TracedEvaluation) -> TracedEvaluation:
    """The evaluation with the scores that its classes stand for, if it has no better ones."""
    predicted, target = evaluation.predicted, evaluation.model.target
    if predicted.scores is not None or target is None or target.back is None:
        return evaluation
    certain = target.back(predicted.labels)[:, np.newaxis] == np.arange(len(run.class_sizes))
    return replace(evaluation, predicted=Predictions(predicted.labels, certain.astype(float)))
