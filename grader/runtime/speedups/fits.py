"""Shortens what scikit-learn repeats for every tree of a forest and every fit of a search.

It inspects the constructor anew, checks its own arrays, seeds each generator twice, and sets up
the warning filters that are in force already. On small data that takes a quarter of the time.
"""

from __future__ import annotations

import functools
import math
import warnings
from collections.abc import Callable
from typing import Any

from ..patching import Function, loaded_modules, rebind, replace, when_imported, wrap
from ..probe.adapter import entropy


def install() -> None:
    when_imported("sklearn.base", _remember_names)
    when_imported("sklearn.utils.validation", _know_arrays)
    when_imported("sklearn.utils.validation", _seed_once)
    when_imported("sklearn.utils.validation", _pass_sound_weights)
    when_imported("sklearn.utils.parallel", _keep_settings)


def _pass_sound_weights(validation: Any) -> None:
    np = validation.np

    def make(original: Function) -> Function:
        def check(*args: Any, **kwargs: Any) -> Any:
            is_a_trees = len(args) == 2 and kwargs == {"dtype": np.float64}
            if is_a_trees and type(args[0]) is type(args[1]) is np.ndarray:
                weights, rows = args
                fit = weights.dtype in (np.float64, np.int64) and weights.shape == rows.shape[:1]
                if fit and 0 < weights.sum() < math.inf:
                    return np.ascontiguousarray(weights, np.float64)
            return original(*args, **kwargs)

        return check

    _wrap_everywhere(validation, "_check_sample_weight", make)


def _keep_settings(parallel: Any) -> None:
    """A task is given the caller's settings and filters, which in this thread it has anyway."""

    def call(original: Function, task: Any, /, *args: Any, **kwargs: Any) -> Any:
        given = vars(task).get("config"), vars(task).get("warning_filters")
        if given != (parallel.get_config(), warnings.filters):
            return original(task, *args, **kwargs)
        with warnings.catch_warnings():
            return task.function(*args, **kwargs)

    if hasattr(parallel, "_FuncWrapper"):
        replace(parallel._FuncWrapper, "__call__", call)


def _wrap_everywhere(module: Any, name: str, make: Callable[[Function], Function]) -> None:
    if wrap(module, name, make):
        rebind([getattr(module, name)], loaded_modules("sklearn"))


def _seed_once(validation: Any) -> None:
    """`RandomState(seed)` first fills its state from the system's entropy, and then replaces it."""
    from numpy import random

    state = [0] * 624  # It is read item by item, which is slow in an array.

    class Zeros(random.bit_generator.ISeedSequence):
        def generate_state(self, *args: Any, **kwargs: Any) -> Any:
            return state

    unseeded: Any = Zeros()

    def make(original: Function) -> Function:
        def check_random_state(seed: Any) -> Any:
            if type(seed) is not int:
                return original(seed)
            entropy.getrandbits(128)  # As NumPy would, so that later numbers are the same.
            generator = random.RandomState(random.MT19937(unseeded))
            generator.seed(seed)
            return generator

        return check_random_state

    _wrap_everywhere(validation, "check_random_state", make)


def _know_arrays(validation: Any) -> None:
    array, is_frame = validation.np.ndarray, vars(validation).get("_nw_into_df_or_series")
    if is_frame:
        validation._nw_into_df_or_series = lambda value: (
            type(value) is not array and is_frame(value)
        )


def _remember_names(base: Any) -> None:
    method = vars(base.BaseEstimator).get("_get_param_names")
    if not isinstance(method, classmethod):
        return

    @functools.lru_cache(maxsize=1024)
    def names(cls: Any, constructor: Any) -> Any:  # A notebook may replace a constructor.
        return method.__func__(cls)

    def remembered(cls: Any) -> list[str]:
        return list(names(cls, cls.__init__))

    base.BaseEstimator._get_param_names = classmethod(remembered)
