"""Lets scikit-learn read a class's parameter names once.

It inspects the constructor anew for every tree of a forest and every fit of a search, which can
take a tenth of their time.
"""

from __future__ import annotations

import functools
from typing import Any

from ..patching import when_imported


def install() -> None:
    when_imported("sklearn.base", _remember_names)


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
