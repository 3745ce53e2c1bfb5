"""Support vector machines that predict many rows several times faster than libsvm does.

The fit is libsvm's, and the predictions are its own to about twelve digits.
"""

from typing import Any

import numpy as np
from sklearn import svm

from grader.assignment.scores import Floats

# So that a block of the kernel matrix stays in the processor's cache.
ROWS_AT_ONCE = 32


class SVR(svm.SVR):  # type: ignore[misc]
    def predict(self, rows: Any) -> Any:
        return _decisions(self, rows) if _is_plain(self, rows) else super().predict(rows)


class SVC(svm.SVC):  # type: ignore[misc]
    def decision_function(self, rows: Any) -> Any:
        return _decisions(self, rows) if _is_plain(self, rows) else super().decision_function(rows)

    def predict(self, rows: Any) -> Any:
        if _is_plain(self, rows):
            return self.classes_[(_decisions(self, rows) >= 0).astype(int)]
        return super().predict(rows)


def _is_plain(model: Any, rows: Any) -> bool:
    """Whether it has one decision function, with the usual kernel on dense rows."""
    is_dense = isinstance(rows, np.ndarray) and isinstance(model.support_vectors_, np.ndarray)
    return is_dense and model.kernel == "rbf" and len(model.dual_coef_) == 1


def _decisions(model: Any, rows: Floats) -> Floats:
    vectors, gamma = model.support_vectors_, model._gamma
    # One product gives -gamma * |row - vector|^2, as each side carries its own square.
    left = np.column_stack([rows, (rows**2).sum(axis=1), np.ones(len(rows))])
    right = -gamma * np.vstack([-2 * vectors.T, np.ones(len(vectors)), (vectors**2).sum(axis=1)])
    found = np.empty(len(rows))
    for start in range(0, len(rows), ROWS_AT_ONCE):
        block = left[start : start + ROWS_AT_ONCE] @ right
        found[start : start + ROWS_AT_ONCE] = np.exp(block, out=block) @ model.dual_coef_[0]
    return found + float(model.intercept_[0])
