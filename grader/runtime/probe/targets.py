"""Attaches the observers to their targets: the functions that the adapters and the setup name."""

from __future__ import annotations

import functools
import sys
from types import ModuleType
from typing import Any, Mapping, Sequence

from .. import patching
from .adapter import Adapter, all_adapters
from .calls import Observer, watch
from .observers import estimators
from .observers.metric_functions import cluster_metric, metric
from .recorder import recorder

Names = Mapping[str, Sequence[str]]
"""The names of the metrics that each function computes, by its import path."""

attached: set[tuple[str, str]] = set()
"""The targets that were found, each as its module and its path there."""
_checked: set[str] = set()


def install(metrics: Names, cluster_metrics: Names, estimator_packages: Sequence[str]) -> None:
    """Watch the libraries that are loaded, and the others when they are."""
    adapters = all_adapters()
    adapted = {adapter.package for adapter in adapters}
    declared = [package for adapter in adapters for package in adapter.estimators]
    for package in sorted({*declared, *(set(estimator_packages) - adapted)}):
        patching.when_any_imported(package, estimators.watch_classes)

    unnamed: Names = {path: [] for adapter in adapters for path in adapter.metric_functions}
    functions = {
        **{path: metric(names) for path, names in {**unnamed, **metrics}.items()},
        **{path: cluster_metric(names) for path, names in cluster_metrics.items()},
    }
    targets: dict[str, dict[str, Observer]] = {}
    for path, observer in functions.items():
        module, _, name = path.rpartition(".")
        targets.setdefault(module, {})[name] = observer
    for adapter in adapters:
        for module, observers in adapter.observers.items():
            targets.setdefault(module, {}).update(observers)
        for module, patch in adapter.patches.items():
            patching.when_imported(module, patch)
    for module, observers in targets.items():
        patching.when_imported(module, functools.partial(_attach, module, observers))


def missing(adapter: Adapter) -> list[str]:
    """The targets in the loaded modules that should be watched and are not."""
    found = []
    for name, paths in adapter.observers.items():
        module = sys.modules.get(name)
        for path in paths if module else ():
            class_name, _, attribute = path.rpartition(".")
            owner = getattr(module, class_name, None) if class_name else module
            exists = owner is not None and hasattr(owner, attribute)
            is_private = "._" in f"{name}.{path}".replace(".__", ".")
            if (name, path) not in attached and (exists or is_private):
                found.append(f"{name}.{path}")
    return found


def check_imported() -> None:
    """Flag the notebook if it has imported an optional library that cannot be watched."""
    for adapter in all_adapters():
        if adapter.optional and adapter.package in sys.modules and adapter.package not in _checked:
            _checked.add(adapter.package)
            for target in missing(adapter)[:1]:
                recorder.missed(f"{target} cannot be watched in this version of the library")


def _attach(module_name: str, observers: Mapping[str, Observer], module: ModuleType) -> None:
    functions = []
    for path, observer in observers.items():
        class_name, _, name = path.rpartition(".")
        owner = patching.definer(vars(module).get(class_name), name) if class_name else module
        if name in getattr(owner, "__dict__", ()) and watch(owner, name, observer):
            attached.add((module_name, path))
            functions += [] if class_name else [vars(module)[name]]
    if functions:
        patching.rebind(functions, _holders(module_name.partition(".")[0]))


def _holders(package: str) -> list[Any]:
    """What may have taken a function of this package before it was wrapped."""
    own = [adapter for adapter in all_adapters() if adapter.package == package]
    return [*patching.loaded_modules(package), *(each for a in own for each in a.holders())]
