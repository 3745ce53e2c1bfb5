"""Shortens what scikit-learn repeats for every tree of a forest and every fit of a search.

It inspects the constructor anew, asks whether an array is one of a dozen kinds of data frame, and
seeds each generator twice. That can take a fifth of their time.
"""

from __future__ import annotations

import functools
from typing import Any

from ..patching import Function, loaded_modules, rebind, when_imported, wrap
from ..probe.adapter import entropy


def install() -> None:
    when_imported("sklearn.base", _remember_names)
    when_imported("sklearn.utils.validation", _know_arrays)
    when_imported("sklearn.utils.validation", _seed_once)


def _seed_once(validation: Any) -> None:
    """`RandomState(seed)` first fills its state from the system's entropy, and then replaces it."""
    from numpy import random, zeros

    state = zeros(624, "uint32")

    class Zeros(random.bit_generator.ISeedSequence):
        def generate_state(self, *args: Any, **kwargs: Any) -> Any:
            return state

    def make(original: Function) -> Function:
        def check_random_state(seed: Any) -> Any:
            if type(seed) is not int:
                return original(seed)
            entropy.getrandbits(128)  # As NumPy would, so that later numbers are the same.
            generator = random.RandomState(random.MT19937(Zeros()))
            generator.seed(seed)
            return generator

        return check_random_state

    if wrap(validation, "check_random_state", make):
        rebind([validation.check_random_state], loaded_modules("sklearn"))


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
