"""Recognises a metric computed by hand: the notebook shows the number that we compute too."""

import functools
import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from itertools import islice

import numpy as np

from grader.assignment.scores import Floats
from grader.definitions import METRICS, Metric, Predictions
from grader.definitions.formulas import confusion, scores_by_class
from grader.evidence import events as ev
from grader.evidence.facts import Remark
from grader.evidence.models.evaluations import NEGLIGIBLE, Evaluations, TracedEvaluation
from grader.evidence.models.origins import Origin, is_made_from
from grader.evidence.models.pairing import pairing_of
from grader.evidence.models.scoring import converted
from grader.evidence.text import Numbers, Text
from grader.evidence.traced_run import TracedRun

MAX_EVALUATIONS_OF_A_FAMILY = 40
MAX_FOLDS = 50
MAX_LINES = 50
THOUSAND = 1000
# How many digits rule out chance. The further off the metric's name is, the more are needed.
DIGITS_NAMED_ON_LINE = 2
DIGITS_NAMED_IN_CELL = 3
DIGITS_NAMED_ELSEWHERE = 4
DIGITS_UNNAMED = 7
# Ratios of a few hundred rows are often equal by chance, and then need this many digits.
DIGITS_OF_A_RATIO = 5
# Among this few numbers, three digits rule out chance with no name at all.
FEW_NUMBERS = 16
# How far a few rows that were taken for their twins, or an interpolated target, move a score,
# as a share of it.
NEARLY = 0.05
# Two scores that are this near, as a share, look the same in a report. Rounded predictions, or
# an R² against the training mean, move a score by less.
SAME_SCORE = 0.002
# A grid of thresholds, or a sample of pairs, misses the area under a curve by less than this share.
SAME_AREA = 0.01
MAX_THRESHOLDS, MAX_VECTORS = 12, 12
_CHOOSES = re.compile(r"[<>]|thr|cut|^\s*for\b", re.IGNORECASE)
# A line that has no name for its number: digits and signs, or what numpy prints around them.
_NAMES = re.compile(r"(?<![a-z.])(?!np\b|float|array|tensor|e[-+]\d)[a-z]", re.IGNORECASE)
_FRACTION = re.compile(r"(?<![\w.])0?\.\d{1,9}")
_THRESHOLD = re.compile(r"thr|cut|tau|(^|_)t$", re.IGNORECASE)
_SHOWN_THRESHOLD = re.compile(r"(?:threshold|cut-?off)[^\d\n]{0,20}(0\.\d{1,9})", re.IGNORECASE)
# Two ratios that are this close look alike at three digits.
SAME_RATIO = 1e-3
# The one metric that is a table of counts, and not a number.
TABLE = "confusion_matrix"

MetricValues = Mapping[str, Floats]
"""For each metric, all the values that a student may rightly have got."""


def credit_shown_numbers(
    run: TracedRun, evaluations: Evaluations
) -> tuple[Evaluations, list[Remark]]:
    """The evaluations with the metrics that cells show, and a remark for each MSE called RMSE."""
    text = run.text

    @functools.cache
    def is_named(name: str, cell: int | None) -> bool:
        parts = text.code.values() if cell is None else [text.code[cell] + text.output[cell]]
        return bool(name_pattern(name).search("\n".join(parts)))

    def with_shown(evaluation: TracedEvaluation, values: MetricValues) -> TracedEvaluation:
        target = evaluation.model.target
        is_rough = evaluation.model.name in of_unsure_rows or (target and target.is_interpolated)
        gap = NEARLY if is_rough else SAME_SCORE
        event = evaluation.event
        # Folds that hand back no predictions give no other metric, but through the student's own
        # scorer. Their many scores match other numbers by chance, so its name must be near.
        is_closed = isinstance(event, ev.CrossValidation) and event.out is None

        def is_near(name: str, cell: int | None) -> bool:
            return is_named(name, event.cell if is_closed and name != "rmse" and not cell else cell)

        for cell in (cell for cell in cells if cell >= event.cell):
            for name in [name for name in values if name not in evaluation.metrics]:
                is_area = METRICS[name].needs == "scores"
                room = gap if run.task.has_numeric_target else SAME_AREA * is_area
                if _is_shown(run, cell, name, values, is_near) or (
                    room and is_nearly_shown(run, cell, name, values[name], room)
                ):
                    evaluation = evaluation.credited([name], cell, line_naming(text, cell, name))
        return evaluation

    of_unsure_rows = {
        e.model.name for e in evaluations if e.held_out and _has_unsure_target(run, e)
    }
    calls = (call for call in run.trace.events(ev.MetricCall) if "roc_auc" in call.names)
    areas = np.round([call.value for call in calls if call.value and call.value < 1], 9)
    credited, remarks = [], []
    cells = [cell for cell in text.code if len(text.shown(cell).values)]
    for evaluation, values in _values_by_evaluation(run, evaluations).items():
        wrong = {mismatch.metric for mismatch in evaluation.mismatches if mismatch.costs}
        # A network prints the loss that it is trained by, which is no evaluation.
        wrong |= {"log_loss"} if evaluation.kind == "training" else set()
        wanted = {name: each for name, each in values.items() if name not in wrong}
        if "recall" in wanted:  # The mean recall is also the AUC of predicted classes.
            wanted["recall"] = wanted["recall"][~np.isin(wanted["recall"].round(9), areas)]
        shown = with_shown(evaluation, wanted)
        credited.append(shown)
        for cell in cells if "mse" in values and "rmse" not in shown.metrics else ():
            lines = lines_showing(text, cell, values["mse"], DIGITS_NAMED_ELSEWHERE, "mse")
            if cell >= shown.event.cell and any(re.search("(?i)rmse|root", line) for line in lines):
                remarks.append(Remark(topic="mse_as_rmse", cell=cell))
        for other in _at_chosen_thresholds(run, evaluation):
            ratios = {
                name: value
                for name, value in possible_values(run, other).items()
                if name == TABLE or (METRICS[name].counts_rows and is_named(name, None))
            }
            other = with_shown(other, ratios)
            credited += [other] if other.metrics.keys() - shown.metrics.keys() else []
    return evaluations.updated(credited), remarks


def _at_chosen_thresholds(run: TracedRun, each: TracedEvaluation) -> Iterator[TracedEvaluation]:
    """The evaluation at each threshold that the notebook names, for either of two classes."""
    scores, target = each.predicted.scores, each.model.target
    if scores is None or scores.shape[1] != 2 or each.kind == "training" or not each.event.classes:
        return
    lines = (line for code in run.text.code.values() for line in code.splitlines())
    typed = [float(n) for line in filter(_CHOOSES.search, lines) for n in _FRACTION.findall(line)]
    named = [
        value
        for variables in run.trace.events(ev.Variables)
        for name, value in variables.numbers.items()
        if _THRESHOLD.search(name) or value in scores
    ]
    printed = [float(n) for out in run.text.output.values() for n in _SHOWN_THRESHOLD.findall(out)]
    candidates = dict.fromkeys([*named, *typed[::-1], *printed[::-1]])
    thresholds = [value for value in candidates if 0 < value < 1]
    if target and target.back:
        second = int(target.back(np.array(each.event.classes))[-1])
        for threshold in thresholds[:MAX_THRESHOLDS]:
            yield each.with_classes(np.where(scores[:, second] >= threshold, second, 1 - second))


def line_naming(text: Text, cell: int, name: str) -> int:
    """The first line of a cell's code that names a metric, or 0."""
    lines = enumerate(text.code.get(cell, "").split("\n"), 1)
    return next((number for number, line in lines if name_pattern(name).search(line)), 0)


def _is_shown(
    run: TracedRun,
    cell: int,
    name: str,
    values: MetricValues,
    is_named: Callable[[str, int | None], bool],
) -> bool:
    """Whether a cell shows a metric. `is_named` looks in one cell, or for None in all the code."""
    wanted, main, metric, text = values[name], run.task.main_metric, METRICS[name], run.text
    if name == TABLE:
        return _shows_table(text, cell, wanted, is_named=is_named(name, cell))
    if name == "recall" and "accuracy" in values and "weighted" in text.output[cell].lower():
        lines = lines_showing(text, cell, values["accuracy"], np.inf, name)
        if any("weighted" in line.lower() for line in lines):
            return True
    if not lines_showing(text, cell, wanted, DIGITS_NAMED_ON_LINE, name):
        return False
    digits = digits_needed(
        metric,
        in_cell=is_named(name, cell),
        elsewhere=is_named(name, None),
        is_main=name == main,
        like_main=main in values and np.abs(wanted - values[main][0]).min() < SAME_RATIO,
    )
    if lines_showing(text, cell, wanted, digits, name):
        return True
    if metric.relative or (metric.counts_rows and name != main) or metric.needs == "scores":
        return False
    # With no name, it stands among few numbers, or on a line with another of these scores.
    lines = lines_showing(text, cell, wanted, DIGITS_NAMED_IN_CELL)
    is_alone = len(text.shown(cell).values) <= FEW_NUMBERS
    others = [values[other] for other in values if other not in (name, TABLE)]
    beside = lines_showing(text, cell, np.concatenate([[], *others]), DIGITS_NAMED_ELSEWHERE)
    if not metric.counts_rows and set(beside) & set(lines_showing(text, cell, wanted, 2)):
        return True
    return is_alone and any(not _NAMES.search(line) for line in lines)


def _has_unsure_target(run: TracedRun, evaluation: TracedEvaluation) -> bool:
    rows = evaluation.rows
    return rows is not None and (~rows.sure).mean() > NEGLIGIBLE


def is_nearly_shown(run: TracedRun, cell: int, name: str, values: Floats, gap: float) -> bool:
    """Whether a number by hand, under this metric's name, is within a share `gap` of a value."""
    shown = run.text.shown(cell)
    near = np.isclose(shown.values[:, np.newaxis], np.abs(values[:MAX_LINES]), rtol=gap, atol=0)
    hits = np.flatnonzero(near.any(axis=1) & (shown.digits >= DIGITS_NAMED_ON_LINE))
    hits = hits[[is_labelled(shown, i, name) for i in hits.tolist()]]
    calls = run.trace.events(ev.MetricCall) if len(hits) else ()
    from_libraries = np.array([call.value for call in calls if call.value is not None])
    return not shown.showing(from_libraries)[hits].all()


def is_labelled(shown: Numbers, place: int, name: str) -> bool:
    return bool(name_pattern(name).search(f"{shown.headers[place]} {shown.lines[place]}"))


def digits_needed(
    metric: Metric, *, in_cell: bool, elsewhere: bool, is_main: bool, like_main: bool
) -> float:
    """How many digits show a metric on a line that does not name it, by where else it is named.

    A ratio with no name near is taken for the task's main metric, as is one of the same value.
    """
    if metric.counts_rows and not in_cell:
        return DIGITS_OF_A_RATIO if is_main else np.inf
    if metric.counts_rows and like_main and not is_main:
        return DIGITS_OF_A_RATIO
    if in_cell:
        return DIGITS_NAMED_IN_CELL
    return DIGITS_NAMED_ELSEWHERE if elsewhere else DIGITS_UNNAMED


def lines_showing(
    text: Text, cell: int, values: Floats, digits: float, name: str | None = None
) -> list[str]:
    """The lines of a cell's output that show one of these values to `digits` digits.

    Given a metric's name, fewer digits will do on a line that names it, and so may a percentage.
    """
    wanted = np.concatenate([values, values * 100]) if name and METRICS[name].percentage else values
    if name and METRICS[name].has_units:  # In thousands.
        wanted = np.concatenate([wanted, values[np.abs(values) >= THOUSAND] / THOUSAND])
    found: dict[int, str] = {}
    for shown in (text.shown(cell), text.shown(cell).unpadded):
        hits = np.flatnonzero(shown.showing(wanted) & (shown.digits >= DIGITS_NAMED_ON_LINE))
        found |= {
            i: shown.lines[i]
            for i in hits[:MAX_LINES]
            if (shown.digits[i] >= digits and shown.values[i] not in (1, 100))
            or (name and is_labelled(shown, i, name))
        }
    return list(found.values())


@functools.cache
def name_pattern(name: str) -> re.Pattern[str]:
    metric = METRICS[name]
    plain = "|".join(re.escape(word) for word in (metric.name, metric.label))
    return re.compile(metric.output_pattern or plain, re.IGNORECASE)


def _shows_table(text: Text, cell: int, counts: Floats, *, is_named: bool) -> bool:
    """Whether a cell shows all these counts. Only the largest must not be typed in the code.

    Where the cell has no name for the table, they must stand in its rows and columns.
    """
    shown, output = text.shown(cell).values, text.output[cell]
    if counts.max() not in shown:
        return False
    if is_named:
        return set(counts[counts > 0]) <= {*map(float, re.findall(r"\d{1,9}", output)), *shown}
    width = math.isqrt(len(counts))
    table = counts[: width * (width + 1)].astype(int).reshape(width, -1)[:, :width]
    ends = [sorted(map(int, re.findall(r"\d{1,9}", line)[-width:])) for line in output.splitlines()]
    return any(all(sorted(row) in ends for row in rows.tolist()) for rows in (table, table.T))


def _values_by_evaluation(
    run: TracedRun, evaluations: Evaluations
) -> dict[TracedEvaluation, MetricValues]:
    taken: Counter[str] = Counter()
    values: dict[TracedEvaluation, MetricValues] = {}
    loops: dict[object, list[TracedEvaluation]] = defaultdict(list)
    # The last evaluations of a long loop, and those after it, are the ones that get reported.
    for each in reversed(evaluations.all):
        taken[each.model.family] += 1
        if each.rows and taken[each.model.family] <= MAX_EVALUATIONS_OF_A_FAMILY:
            values[each] = possible_values(run, each)
            if isinstance(each.event, ev.Predict) and each.kind != "training":
                loops[each.statement].append(each)
                loops[each.statement, repr(each.model.event.estimator.settings)].append(each)
    own_values = dict(values)
    for turns in {tuple(turns) for turns in loops.values() if len(turns) > 1}:
        # The last turn also stands for the mean of all, and for all the folds put together.
        last, pooled = turns[0], Origin(turns).whole
        are_parts = last.kind == "cv" or all(each.model is last.model for each in turns)
        together = possible_values(run, pooled) if are_parts else {}
        more: dict[str, list[Floats]] = {
            name: [own, together.get(name, own[:0])] for name, own in values[last].items()
        }
        for name in own_values[last]:
            each_turn = [own_values[each].get(name, np.array([])) for each in turns]
            # Only some turns may have values of adjusted predictions, which come last.
            if name != TABLE and (shared := min(map(len, each_turn))):
                mean = np.mean([turn[:shared] for turn in each_turn], axis=0)
                more[name].append(mean)
                more.get("rmse", []).extend([np.sqrt(mean)] if name == "mse" else [])
        joined = {name: np.concatenate(parts) for name, parts in more.items() if name != TABLE}
        table = {TABLE: together[TABLE]} if TABLE in together and last.kind == "cv" else {}
        values[last] = {**values[last], **joined, **table}
    return values


def possible_values(
    run: TracedRun, evaluation: TracedEvaluation, *, in_data_units: bool = False
) -> MetricValues:
    """What a student may rightly have got for each metric: in either unit, by fold or overall."""
    target = evaluation.model.target
    if evaluation.rows is None or target is None:
        return {}
    truth = run.truth(evaluation.rows.ids)
    scales = [(truth, converted(evaluation.predicted, target.back))] if target.back else []
    if run.task.has_numeric_target and not in_data_units:
        scales.append((target.forward(truth), evaluation.predicted))
    if run.task.has_numeric_target:
        scales += [(truth, adjusted) for adjusted in _adjusted(run, evaluation, truth)]
    found: dict[str, list[float]] = defaultdict(list)
    for true, predicted in scales:
        by_fold = [_scores(run, true[f], predicted[f]) for f in evaluation.folds[:MAX_FOLDS]]
        overall = _scores(run, true, predicted) if len(by_fold) > 1 else by_fold[0]
        for name, value in overall.items():
            found[name] += value
            folds = [fold[name] for fold in by_fold if name in fold]
            if len(folds) > 1 and name != TABLE:
                mean = np.mean(folds, axis=0)
                found[name] += [*mean, *np.ravel(folds)]
                if name == "mse":
                    found["rmse"] += [*np.sqrt(mean)]
        if evaluation.is_mixed:
            unseen = ~evaluation.seen
            for name, value in _scores(run, true[unseen], predicted[unseen]).items():
                found[name] += value if name != TABLE else []
    return {name: np.array(values) for name, values in found.items()}


def _adjusted(run: TracedRun, each: TracedEvaluation, truth: Floats) -> Iterator[Predictions]:
    """The predictions as later variables hold them: turned back, corrected, rounded or clipped."""
    trace, labels = run.trace, each.predicted.labels
    if labels.min() < 0 <= np.nanmin(truth):
        yield Predictions(labels.clip(0))
    later = (v.values.values for v in trace.events(ev.Vector) if v.order > each.event.order)
    same = (array for array in later if trace.length(array) == each.size)
    for array in islice(same, MAX_VECTORS if each.held_out else 0):
        values = trace.column(array)
        if array not in each.outputs and is_made_from(values, each.predicted):
            pairing = pairing_of(run, each, truth, values)
            if pairing and not pairing.fault:
                yield Predictions(values)


def _scores(run: TracedRun, true: Floats, predicted: Predictions) -> dict[str, list[float]]:
    known = np.isfinite(true)
    if not known.any():
        return {}
    true, predicted = true[known], predicted[known]
    scores = {name: [value] for name, value in run.scores(true, predicted).items()}
    if "r2" in scores:  # pandas' variance divides by one row fewer.
        scores["r2"] += [1 - (1 - scores["r2"][0]) * (1 - 1 / len(true))]
    if run.task.has_classes:
        counts = confusion(true, predicted.labels, len(run.class_sizes))
        # Either class may have been taken as the positive one.
        shares = counts.sum(axis=1) / counts.sum()
        for name, each in scores_by_class(counts).items():
            # The weighted recall is the accuracy, and is sought as that.
            scores[name] = [*each, each.mean(), *([each @ shares] if name != "recall" else [])]
        scores[TABLE] = [float(count) for count in counts.flat]
    return scores
