"""How far below par correct work falls on an unlucky seed, and so how wide a margin must be."""

import contextlib
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from grader.assignment.dataset import Dataset
from grader.assignment.par import Par
from grader.assignment.pipelines import Pipeline, encode, filled, reproducibly
from grader.assignment.predicting import Features, class_scores, fit_and_predict, unknown
from grader.assignment.scores import Floats, Ints, score_of
from grader.authoring.variations import default_pipelines, solution_pipelines, text_pipelines
from grader.checks.model import Model, meets
from grader.checks.score import Score
from grader.definitions import (
    ANY,
    FAMILIES,
    METRICS,
    Lazy,
    Metric,
    Predictions,
    column_kind,
    task_named,
)
from grader.evidence.clustering import cluster_scores
from grader.evidence.facts import Facts, FittedModel

PASS_RATE = 0.99
# Harmless choices that no pipeline covers, such as dropping a weak column, cost about this much.
LEAST_MARGIN = 0.02
# The same harm, as a share of an error.
LEAST_SHARE = 0.1

# The work for one pipeline, in values learned from. It is no clock, so every machine agrees.
BUDGET = 2_000_000
SLOW_BUDGET = 250_000
# A row costs about the same up to this many columns.
FEWEST_COLUMNS = 30
FEWEST_FITS, MOST_FITS = 4, 120
FEWEST_ROWS, MOST_ROWS = 2000, 10_000
# Each fit to a text learns its vocabulary again.
TEXT_FITS = 8
TEST_SETS = 600
# A second look takes this many fits, and so is for data of at most this many values.
RECOUNTS, MOST_RECOUNTED = 400, 50_000

Comparison = tuple[float | None, float, float]
"""A test share, a pipeline's score, and par's score on the same rows."""


@dataclass(frozen=True)
class ScoreSpread:
    """One pipeline's scores, and par's on the same rows, over many seeds at one test share."""

    pipeline: Pipeline
    metric: Metric
    share: float | None
    """None for a clustering, which holds nothing out."""
    scores: Floats
    pars: Floats
    logged: bool = False

    @property
    def shortfalls(self) -> Floats:
        return np.array(list(map(self.metric.shortfall, self.scores, self.pars)))

    def gap(self, rate: float = PASS_RATE) -> float:
        """The margin that passes this share of the seeds."""
        return float(np.quantile(self.shortfalls, rate, method="higher"))

    def passing(self, criterion: Score) -> float:
        """The share of the seeds that meet the criterion."""
        floor = -math.inf if criterion.at_least is None else criterion.at_least
        return float(np.mean((self.shortfalls <= criterion.within + 1e-9) & (self.scores >= floor)))


def margin_for(spreads: list[ScoreSpread]) -> float:
    """The tightest round margin that passes them all, with a little for the estimate's error."""
    widest = max((spread.gap((1 + PASS_RATE) / 2) for spread in spreads), default=0)
    is_share = any(spread.metric.margin == "share" for spread in spreads)
    return rounded_up(max(widest, LEAST_SHARE if is_share else LEAST_MARGIN))


def rounded_up(margin: float) -> float:
    return math.ceil(margin * 100 - 1e-6) / 100


def best_model(facts: Facts, family: str, metric: str) -> tuple[FittedModel, float] | None:
    """The solution's model that a `score` criterion rests on, and how far it falls short of par."""
    relative = METRICS[metric].relative
    chosen = [
        (model, METRICS[metric].shortfall(found.scores[metric], found.par[family][metric]))
        for model in facts.evaluated(family)
        for evaluation in model.evaluations
        for found in (evaluation.score_sets[:1] if relative else evaluation.score_sets[-1:])
        if evaluation.is_honest and metric in found.scores.keys() & found.par.get(family, {})
    ]
    # A polynomial model counts as linear too, but it is the plain one that students will write.
    plain = [pair for pair in chosen if pair[0].family == family and not pair[0].variants]
    return min(plain or chosen, key=lambda pair: pair[1], default=None)


class Calibration:
    """Trains correct pipelines on many splits of one data set, and compares them with par."""

    def __init__(
        self, dataset: Dataset, task: str | None, *, effort: float = 1, logged: bool = False
    ) -> None:
        """`effort` multiplies the number of fits. `logged` trains on the target's logarithm."""
        self.dataset, self.task = dataset, task_named(task)
        self.effort, self.logged = effort, logged
        self.par = Par(dataset, self.task)
        has_zero = bool((self.par.target == 0).any())
        self._unlog: np.ufunc
        log, self._unlog = (np.log1p, np.expm1) if has_zero else (np.log, np.exp)
        self.target = log(self.par.target) if logged else self.par.target
        known = np.flatnonzero(np.isfinite(self.target) | self.task.finds_clusters)
        self._rows = np.sort(np.random.default_rng(0).permutation(known)[:MOST_ROWS])
        self._has_text = any(dataset.kinds[name].learner for name in dataset.features)
        self._classes = int(np.nanmax(self.target)) + 1 if self.task.has_classes else 0

    def spreads(
        self, family: str, metric: str, solution: Facts | None, required: Sequence[Model] = ()
    ) -> list[ScoreSpread]:
        """Measure the solution's settings, and the defaults unless the rubric rules them out.

        A series has one split and no seeds, and `any` has no defaults: neither gives a spread.
        """
        if self.dataset.time or family == ANY:
            return []
        pipelines = self._defaults(family, required)
        best = best_model(solution, family, metric) if solution else None
        on_logarithm = self._logged_spreads(family, metric, solution, required)
        if on_logarithm and METRICS[metric].relative:
            # Unlogged, a linear model can predict zero, and one such row decides a relative error.
            return on_logarithm
        if self.task.finds_clusters:
            pipelines = _with_counts(pipelines, best[0], solution) if best and solution else []
        with reproducibly():
            own = solution_pipelines(best[0], self.task) if best else []
            if len(own) > 1:  # They are guesses, and the likeliest is the one that works best.
                tried = [s for each in own for s in self._measure(each, family, metric, 1)[-1:]]
                own = [spread.pipeline for spread in sorted(tried, key=ScoreSpread.gap)[:1]]
            pipelines += [pipeline for pipeline in own if pipeline not in pipelines]
            found = [s for pipeline in pipelines for s in self._measure(pipeline, family, metric)]
        if on_logarithm:  # The solution's own settings were chosen for that scale alone.
            found = [s for s in found if s.pipeline.label not in {each.label for each in own}]
        return found + on_logarithm

    def like(self, solution: Facts | None, family: str, metric: str) -> "Calibration":
        """The calibration on the solution's scale: the logarithm, if it reshaped the target."""
        best = best_model(solution, family, metric) if solution else None
        reshaped = best and any(len(each.score_sets) > 1 for each in best[0].evaluations)
        can_log = not self.logged and self.task.has_numeric_target and np.nanmin(self.target) >= 0
        return self._on_logarithm() if reshaped and can_log else self

    def score(self, metric: str, rows: Ints, predicted: Predictions) -> float | None:
        """The score of predictions for these rows. A relative error is in the data's units."""
        truth = self.target[rows]
        if self.logged and METRICS[metric].relative:
            truth, predicted = self.par.target[rows], Predictions(self._unlog(predicted.labels))
        return score_of(METRICS[metric], truth, predicted, self._classes)

    def recount(self, spread: ScoreSpread, family: str, metric: str) -> ScoreSpread:
        """Measure again with a fit for every test set, if that is quick.

        Test sets that share fits overstate bad luck.
        """
        if spread.logged and not self.logged:
            return self._on_logarithm().recount(spread, family, metric)
        pipeline, share, size = spread.pipeline, spread.share, len(self._rows)
        features = self._features(pipeline)
        is_large = size > FEWEST_ROWS or features.numbers.size > MOST_RECOUNTED or self._has_text
        if share is None or pipeline.family.slow or is_large:
            return spread
        par, random = self.par.predictions(family, self.target), np.random.default_rng(1)
        pairs: list[tuple[float, float]] = []
        with reproducibly():
            for seed in range(RECOUNTS):
                test, train = np.split(random.permutation(self._rows), [math.ceil(share * size)])
                with contextlib.suppress(ValueError):  # A split with one class.
                    predicted = self._fit(pipeline, features, train, test, seed, metric)
                    pairs += self._compare(predicted, par, [test], metric)
        if not pairs:
            return spread
        scores, pars = np.array(pairs).T
        return replace(spread, scores=scores, pars=pars)

    def _defaults(self, family: str, required: Sequence[Model]) -> list[Pipeline]:
        columns = (self.dataset.table[name] for name in self.dataset.features)
        labels = any(column_kind(column).is_label and column.nunique() > 2 for column in columns)
        pipelines = default_pipelines(FAMILIES[family], self.task, has_categories=labels)
        if self._has_text and self.task.supervised:
            has_numbers = not all(self.dataset.kinds[n].learner for n in self.dataset.features)
            pipelines = pipelines[:has_numbers] + text_pipelines(FAMILIES[family], self.task)
        return [
            pipeline
            for pipeline in pipelines
            if all(
                meets(pipeline.estimator().get_params().get(name), wanted)
                for model in required
                for name, wanted in model.settings.items()
            )
        ]

    def _logged_spreads(
        self, family: str, metric: str, solution: Facts | None, required: Sequence[Model]
    ) -> list[ScoreSpread]:
        logged = self.like(solution, family, metric)
        found = [] if logged is self else logged.spreads(family, metric, solution, required)
        labelled = (replace(s.pipeline, label=f"{s.pipeline.label}, target logged") for s in found)
        return [replace(s, pipeline=p, logged=True) for s, p in zip(found, labelled, strict=True)]

    def _on_logarithm(self) -> "Calibration":
        return Calibration(self.dataset, self.task.name, effort=self.effort, logged=True)

    def _features(self, pipeline: Pipeline) -> Features:
        if self._has_text and self.task.supervised:
            features = Features.of(self.dataset, self.dataset.features)
            texts = [(column, pipeline.vectoriser or step) for column, step in features.texts]
            return replace(features, texts=texts)
        return Features(filled(encode(self.dataset, codes=pipeline.codes)))

    def _measure(
        self, pipeline: Pipeline, family: str, metric: str, fits: int | None = None
    ) -> list[ScoreSpread]:
        features = self._features(pipeline)
        rows, affordable = self._affordable(pipeline, features.numbers.shape[1])
        affordable = min(affordable, TEXT_FITS) if features.texts else affordable
        fits, quicker = fits or affordable, _capped(pipeline)
        if self.task.finds_clusters:
            comparisons = self._cluster(quicker, features.numbers, fits, metric)
        else:
            par = self.par.predictions(family, self.target)
            comparisons = self._predict(quicker, features, rows, fits, par, metric)
        found: dict[float | None, list[tuple[float, float]]] = {}
        try:
            for share, score, standard in comparisons:
                found.setdefault(share, []).append((score, standard))
        except ValueError:  # Settings that suit only the solution's own features.
            return []
        columns = {share: np.array(pairs).T for share, pairs in found.items()}
        return [
            ScoreSpread(pipeline, METRICS[metric], share, scores, pars)
            for share, (scores, pars) in columns.items()
        ]

    def _affordable(self, pipeline: Pipeline, columns: int) -> tuple[int, int]:
        """The rows and the fits that keep to the budget. Fewer rows only widen a margin."""
        family = pipeline.family
        budget = self.effort * (SLOW_BUDGET if family.slow else BUDGET)
        all_rows = budget / max(columns, FEWEST_COLUMNS)
        # Where par learns from a sample, a fair rival needs no more rows than that.
        most = (family.max_training_rows or MOST_ROWS) * 5 // 4
        rows = min(len(self._rows), most, max(FEWEST_ROWS, int(all_rows)))
        return rows, int(np.clip(all_rows / rows, FEWEST_FITS, MOST_FITS * self.effort))

    def _predict(
        self,
        pipeline: Pipeline,
        features: Features,
        rows: int,
        fits: int,
        par: Predictions,
        metric: str,
    ) -> Iterator[Comparison]:
        """Score at test shares of 0.1, 0.2 and 0.3.

        Fits are dear and test sets cheap, so each fit's held-out rows give many test sets.
        """
        random, size = np.random.default_rng(0), len(self._rows)
        for seed in range(fits):
            share = 0.3 if seed % 4 == 3 else 0.2
            held, train = np.split(random.permutation(self._rows), [math.ceil(share * size)])
            train = train[: int(rows * (1 - share))]
            if len(np.unique(self.target[train])) < 2:
                continue
            predicted = self._fit(pipeline, features, train, held, seed, metric)
            draws = math.ceil(TEST_SETS / fits) if share == 0.2 else 0
            tenths = [random.permutation(held)[: math.ceil(size / 10)] for _ in range(draws)]
            yield from ((share, *pair) for pair in self._compare(predicted, par, [held], metric))
            yield from ((0.1, *pair) for pair in self._compare(predicted, par, tenths, metric))

    def _cluster(
        self, pipeline: Pipeline, features: Floats, fits: int, metric: str
    ) -> Iterator[Comparison]:
        for seed in range(fits):
            labels = pipeline.build(features.shape[1], seed).fit_predict(features[self._rows])
            ours, theirs = cluster_scores(labels, self._rows, self.par)
            if metric in ours and metric in theirs:
                yield None, ours[metric], theirs[metric]

    def _fit(
        self,
        pipeline: Pipeline,
        features: Features,
        train: Ints,
        test: Ints,
        seed: int,
        metric: str,
    ) -> Predictions:
        """Predictions for all rows, which are NaN outside `test`."""
        task, found = self.task, unknown(self.task, self.target)
        needs_scores = METRICS[metric].needs == "scores"
        if features.texts:  # Texts are prepared as for par, so only the estimator differs.
            family = replace(pipeline.family, par={task.name: pipeline.estimator})
            found[test] = fit_and_predict(features, task, family, self.target, train, test)
        else:
            numbers = features.numbers
            model = pipeline.build(numbers.shape[1], seed).fit(numbers[train], self.target[train])
            found[test, 0] = model.predict(numbers[test])
            if needs_scores:
                found[test, 1:] = class_scores(model, numbers[test], self._classes)
        return Predictions(found[:, 0], found[:, 1:] if needs_scores else None)

    def _compare(
        self, predicted: Predictions, par: Predictions, tests: Iterable[Ints], metric: str
    ) -> Iterator[tuple[float, float]]:
        for test in tests:
            ours, theirs = (self.score(metric, test, each[test]) for each in (predicted, par))
            if ours is not None and theirs is not None:
                yield ours, theirs


def _with_settings(pipeline: Pipeline, **settings: int) -> Pipeline:
    estimator = pipeline.estimator
    return replace(pipeline, estimator=Lazy(estimator.path, **{**estimator.keywords, **settings}))


def _capped(pipeline: Pipeline) -> Pipeline:
    settings, caps = pipeline.estimator().get_params(), pipeline.family.calibration_caps
    return _with_settings(pipeline, **{n: min(settings[n], caps[n]) for n in caps if n in settings})


def _with_counts(pipelines: list[Pipeline], model: FittedModel, solution: Facts) -> list[Pipeline]:
    """The pipelines with the solution's K, which after a sweep may be read a step off.

    Empty for a model with no K, since a radius has no sensible default either.
    """
    count = model.settings.get("n_clusters")
    if not isinstance(count, int):
        return []
    swept = len(solution.tried.get(model.family, {}).get("n_clusters", [])) > 1
    return [
        replace(_with_settings(pipeline, n_clusters=k), label=f"{pipeline.label}, K = {k}")
        for k in (range(max(2, count - 1), count + 2) if swept else [count])
        for pipeline in pipelines
    ]
