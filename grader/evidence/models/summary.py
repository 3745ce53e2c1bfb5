"""The facts about models that are found in the same way for every task."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from grader.evidence import events as ev
from grader.evidence.facts import FittedModel
from grader.evidence.models import kinds
from grader.evidence.models.features import features_of
from grader.evidence.models.fitted import OWN, TracedModel
from grader.evidence.traced_run import TracedRun

MAX_VALUES_TRIED = 200


def describe(run: TracedRun, model: TracedModel) -> FittedModel:
    """A model's class, hyperparameters and features, as yet without evaluations."""
    event = model.event
    if model.family == OWN:
        unknown = {"train_rows": 0, "scaled": False, "training_seen": False}
        place = {"cell": event.cell, "line": event.line}
        return FittedModel(family=OWN, estimator=model.name, on_task=True, **place, **unknown)
    features = features_of(event, model.rows, run.history)
    variants = kinds.variants_of(event.estimator, model.family, features.steps)
    if model.family == "linear" and "polynomial" not in variants and features.has_products():
        variants.append("polynomial")
    categoricals, coded = features.categoricals()
    splits_seeded = all(s.seeded for s in run.trace.events(ev.Split) if s.order < event.order)
    seeded_globally = any("random.seed(" in code for code in run.text.code.values())
    return FittedModel(
        family=model.family,
        variants=variants,
        estimator=model.name,
        settings=event.estimator.settings,
        cell=event.cell,
        line=event.line,
        on_task=model.target is not None,
        train_rows=run.trace.length(event.x.values),
        scaled=features.are_scaled(),
        stacked=features.from_a_model,
        from_search=isinstance(event, ev.CrossValidation) and event.search,
        columns_seen=features.complete,
        has_gaps=bool(np.isnan(features.values).any()),
        seeded=seeded_globally
        or (splits_seeded and kinds.is_seeded(event.estimator, model.family)),
        categoricals=categoricals,
        integer_coded=coded,
    )


def values_tried(models: Iterable[TracedModel]) -> dict[str, dict[str, list[str]]]:
    """The different values that these models were fitted with, by family and hyperparameter."""
    tried: dict[str, dict[str, list[str]]] = defaultdict(dict)
    for model in models:
        searched = model.event.searched if isinstance(model.event, ev.CrossValidation) else {}
        for name, value in model.event.estimator.settings.items():
            values = [*tried[model.family].get(name, []), value, *searched.get(name, [])]
            tried[model.family][name] = list(dict.fromkeys(map(str, values)))[:MAX_VALUES_TRIED]
    return tried


def split_fraction(run: TracedRun) -> float | None:
    """The share of test rows in the first split of the data that a library made."""
    for split in run.trace.events(ev.Split):
        if run.lineage.rows(split.pieces[0].whole.values):
            train, test = (len(run.trace.positions(part)) for part in (split.train, split.test))
            return round(test / (train + test), 2)
    return None
