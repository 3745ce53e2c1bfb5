"""How far below par correct work falls on an unlucky seed, and so how wide a margin must be."""

import contextlib
import math
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from sklearn.impute import SimpleImputer
from threadpoolctl import threadpool_limits

from grader.assignment.criteria import Model, Score
from grader.assignment.dataset import Dataset
from grader.assignment.families import Task
from grader.assignment.par import Par
from grader.assignment.par_models import MAX_TRAINING_ROWS, encode
from grader.assignment.scores import Floats, classification_scores, regression_scores
from grader.authoring.pipelines import Recipe, default_recipes, own_recipes
from grader.checks.settings import meets
from grader.evidence.clustering import silhouettes
from grader.evidence.facts import Facts, ModelFact

SHARES = (0.1, 0.2, 0.3)
PASS_RATE = 0.99
# Harmless choices that no recipe covers, such as dropping a weak column, cost about this much.
LEAST_MARGIN = 0.02

# For each recipe: the time to aim for, the fits, and the test sets drawn from their held-out rows.
SECONDS = 1.5
FEWEST_FITS, MOST_FITS = 4, 120
TEST_SETS = 600
MAX_ROWS = 10_000
FEWEST_TREES = 20
# For a second look at one recipe and share, with a split and a fit for every seed.
RECOUNT_SECONDS = 25
FEWEST_RECOUNTS, MOST_RECOUNTS = 100, 400


@dataclass(frozen=True)
class Spread:
    """One recipe's scores, and par's on the same rows, over many seeds at one test share."""

    recipe: Recipe
    share: float | None
    """None for a clustering, which holds nothing out."""
    scores: Floats
    pars: Floats
    logged: bool = False

    def gap(self, rate: float = PASS_RATE) -> float:
        """The margin that passes this share of the seeds."""
        return float(np.quantile(self.pars - self.scores, rate, method="higher"))

    def passing(self, criterion: Score) -> float:
        floor = -math.inf if criterion.at_least is None else criterion.at_least
        return float(np.mean(self.scores >= np.maximum(self.pars - criterion.within - 1e-9, floor)))


def margin_for(spreads: list[Spread]) -> float:
    """The tightest round margin that passes them all, with a little for the estimate's error."""
    widest = max((spread.gap((1 + PASS_RATE) / 2) for spread in spreads), default=0)
    return rounded_up(max(widest, LEAST_MARGIN))


def rounded_up(margin: float) -> float:
    return math.ceil(margin * 100 - 1e-6) / 100


def best_model(facts: Facts, family: str, metric: str) -> tuple[ModelFact, float] | None:
    """The solution's model that a `score` criterion rests on, and how far it is below par."""
    chosen = [
        (model, reading.par[family][metric] - reading.scores[metric])
        for model in facts.evaluated(family)
        for evaluation in model.evaluations
        for reading in evaluation.readings[-1:]
        if evaluation.is_honest and metric in reading.scores.keys() & reading.par.get(family, {})
    ]
    # A polynomial model counts as linear too, but it is the plain one that students will write.
    plain = [pair for pair in chosen if pair[0].family == family and not pair[0].variants]
    return min(plain or chosen, key=lambda pair: pair[1], default=None)


class Calibration:
    def __init__(
        self, dataset: Dataset, task: Task, *, effort: float = 1, logged: bool = False
    ) -> None:
        """`effort` multiplies the number of fits. `logged` trains on the target's logarithm."""
        self.dataset, self.task, self.effort, self.logged = dataset, task, effort, logged
        self.par = Par(dataset, task)
        self.target = np.log(self.par.target) if logged else self.par.target
        known = np.flatnonzero(np.isfinite(self.target) | (task == "clustering"))
        self._rows = np.sort(np.random.default_rng(0).permutation(known)[:MAX_ROWS])
        self._classes = int(np.nanmax(self.target)) + 1 if task == "classification" else 0

    def spreads(
        self, family: str, metric: str, solution: Facts | None, required: list[Model] | None = None
    ) -> list[Spread]:
        """Of the solution's own settings, and of the defaults unless the rubric rules them out."""
        has_categories = any(self._text[name].nunique() > 2 for name in self._text)
        recipes = [
            recipe
            for recipe in default_recipes(self.task, family, has_categories=has_categories)
            if all(
                meets(recipe.model().get_params().get(name), wanted)
                for model in required or []
                for name, wanted in model.settings.items()
            )
        ]
        best = best_model(solution, family, metric) if solution else None
        if self.task == "clustering":
            recipes = _with_counts(recipes, best[0], solution) if best and solution else []
        with warnings.catch_warnings(action="ignore"), threadpool_limits(1):
            own = self._likeliest(own_recipes(self.task, best[0]), family, metric) if best else []
            recipes += [recipe for recipe in own if recipe not in recipes]
            found = [each for recipe in recipes for each in self._measure(recipe, family, metric)]
        reshaped = best and any(len(each.readings) > 1 for each in best[0].evaluations)
        if reshaped and not self.logged and np.nanmin(self.target) > 0:
            logged = Calibration(self.dataset, self.task, effort=self.effort, logged=True)
            for spread in logged.spreads(family, metric, solution, required):
                recipe = replace(spread.recipe, label=f"{spread.recipe.label}, target logged")
                found.append(replace(spread, recipe=recipe, logged=True))
            # Its own settings were chosen for that scale alone.
            found = [s for s in found if s.recipe.label not in {recipe.label for recipe in own}]
        return found

    def recount(self, spread: Spread, family: str, metric: str) -> Spread:
        """Test sets that share fits overstate bad luck. Count it exactly, if that is affordable."""
        recipe, share, size = spread.recipe, spread.share, len(self._rows)
        features = self._coded if recipe.codes else self._one_hot
        fits = int(RECOUNT_SECONDS / recipe.seconds(size, features.shape[1], self._classes))
        if share is None or fits < FEWEST_RECOUNTS:
            return spread
        target = np.log(self.target) if spread.logged else self.target
        par, random, pairs = self.par.afresh(family, target), np.random.default_rng(1), []
        with warnings.catch_warnings(action="ignore"), threadpool_limits(1):
            for seed in range(min(fits, MOST_RECOUNTS)):
                test, train = np.split(random.permutation(self._rows), [math.ceil(share * size)])
                with contextlib.suppress(ValueError, KeyError):  # A split with one class or value.
                    model = recipe.pipeline(features.shape[1], seed)
                    ours = model.fit(features[train], target[train]).predict(features[test])
                    pairs.append([self._scores(target[test], p)[metric] for p in (ours, par[test])])
        if not pairs:
            return spread
        scores, pars = np.array(pairs).T
        return replace(spread, scores=scores, pars=pars)

    def _likeliest(self, recipes: list[Recipe], family: str, metric: str) -> list[Recipe]:
        """Of the guesses at a solution's model, the one that works best."""
        if len(recipes) < 2:
            return recipes
        tried = [each for r in recipes for each in self._measure(r, family, metric, fits=1)[-1:]]
        return [spread.recipe for spread in sorted(tried, key=Spread.gap)[:1]]

    def _measure(
        self, recipe: Recipe, family: str, metric: str, fits: int | None = None
    ) -> list[Spread]:
        features = self._coded if recipe.codes else self._one_hot
        lighter, rows, affordable = self._affordable(recipe, features.shape[1])
        found: dict[float | None, list[tuple[float, float]]] = {}
        if self.task == "clustering":
            tests = self._cluster(lighter, features, fits or affordable)
        else:
            par = self.par.afresh(family, self.target)
            tests = self._predict(lighter, features, rows, fits or affordable, par, metric)
        try:
            for share, score, standard in tests:
                found.setdefault(share, []).append((score, standard))
        except ValueError:  # Settings that suit only the solution's own features.
            return []
        columns = {share: np.array(pairs).T for share, pairs in found.items()}
        return [Spread(recipe, share, both[0], both[1]) for share, both in columns.items()]

    def _affordable(self, recipe: Recipe, columns: int) -> tuple[Recipe, int, int]:
        """The recipe, training rows and fits that keep to the time. Less only widens a margin."""
        seconds = SECONDS * self.effort
        # Where par learns from a sample, a fair rival needs no more rows than that.
        rows = min(len(self._rows), MAX_TRAINING_ROWS.get(recipe.family, MAX_ROWS) * 5 // 4)

        def fits() -> float:
            return seconds / recipe.seconds(rows * 3 // 4, columns, self._classes)

        while recipe.family == "forest" and fits() < 4 * FEWEST_FITS:
            trees = recipe.model().n_estimators // 2
            if trees < FEWEST_TREES:
                break
            recipe = replace(recipe, settings={**recipe.settings, "n_estimators": trees})
        # Rows matter more than time: a fit may take twice its share before they are cut.
        while fits() < FEWEST_FITS / 2 and rows > 2000:
            rows = rows * 4 // 5
        return recipe, rows, int(np.clip(fits(), FEWEST_FITS, MOST_FITS * self.effort))

    def _predict(
        self, recipe: Recipe, features: Floats, rows: int, fits: int, par: Floats, metric: str
    ) -> Iterator[tuple[float | None, float, float]]:
        """Fits are dear and test sets cheap, so each fit's held-out rows give many test sets."""
        random, target, size = np.random.default_rng(0), self.target, len(self._rows)
        for seed in range(fits):
            held_share = 0.3 if seed % 4 == 3 else 0.2
            order = random.permutation(self._rows)
            held, train = np.split(order, [math.ceil(held_share * size)])
            train = train[: int(rows * (1 - held_share))]
            if len(np.unique(target[train])) < 2:
                continue
            model = recipe.pipeline(features.shape[1], seed).fit(features[train], target[train])
            predicted = np.full(len(target), np.nan)
            predicted[held] = model.predict(features[held])
            tests = [(held_share, held)]
            if held_share == 0.2:
                draws = math.ceil(TEST_SETS / fits)
                smaller = (random.permutation(held)[: math.ceil(size / 10)] for _ in range(draws))
                tests += [(0.1, test) for test in smaller]
            for share, test in tests:
                ours, theirs = (self._scores(target[test], p[test]) for p in (predicted, par))
                if metric in ours and metric in theirs:
                    yield share, ours[metric], theirs[metric]

    def _cluster(
        self, recipe: Recipe, features: Floats, fits: int
    ) -> Iterator[tuple[float | None, float, float]]:
        for seed in range(fits):
            labels = recipe.pipeline(features.shape[1], seed).fit_predict(features[self._rows])
            score, standard = silhouettes(labels, self._rows, self.par)
            if score is not None and standard is not None:
                yield None, score, standard

    def _scores(self, truth: Floats, predicted: Floats) -> dict[str, float]:
        if self._classes:
            return classification_scores(truth, predicted, self._classes)
        return regression_scores(truth, predicted)

    @cached_property
    def _text(self) -> pd.DataFrame:
        features = self.dataset.table[list(self.dataset.features)]
        return features.select_dtypes(exclude=["number", "bool"])

    @cached_property
    def _one_hot(self) -> Floats:
        return _filled(self.dataset)

    @cached_property
    def _coded(self) -> Floats:
        table = self.dataset.table.copy()
        for name, column in self._text.items():
            table[name] = pd.factorize(column, sort=True)[0]
        return _filled(replace(self.dataset, table=table))


def _with_counts(recipes: list[Recipe], model: ModelFact, solution: Facts) -> list[Recipe]:
    """Neither K nor a radius has a sensible default. After a sweep, K may be read a step off."""
    count = model.settings.get("n_clusters")
    if not isinstance(count, int):
        return []
    swept = len(solution.tried.get("kmeans", {}).get("n_clusters", [])) > 1
    return [
        replace(recipe, label=f"{recipe.label}, K = {k}", settings={"n_clusters": k})
        for k in (range(max(2, count - 1), count + 2) if swept else [count])
        for recipe in recipes
    ]


def _filled(dataset: Dataset) -> Floats:
    return np.asarray(SimpleImputer(strategy="median").fit_transform(encode(dataset)), dtype=float)
