"""One call that joblib was given, and whether a fork would do the same with it as the kernel."""

from __future__ import annotations

import dis
import io
import math
import pickle
from collections.abc import Iterator
from types import BuiltinFunctionType, CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

FOLDS = {"_fit_and_score", "_fit_and_predict", "_permutation_test_score"}
"""Tasks that work on their own copy of the rows."""
# Their models keep nothing outside themselves, and draw only on the generators that we seed.
LIBRARIES = {
    *("sklearn", "imblearn", "xgboost", "lightgbm", "category_encoders", "numpy", "scipy"),
    *("pandas", "math", "re", "string", "builtins", "collections", "functools", "copyreg", "abc"),
    *("uuid", "datetime"),
}
# By these names, a notebook's function could leave something behind, or see what another left.
REACHING_OUT = {
    *("open", "exec", "eval", "globals", "vars", "type", "__class__", "display", "get_ipython"),
    *("plot", "hist", "boxplot", "to_csv", "save", "savetxt", "set_option", "seterr"),
}
CHANGES = {"STORE_GLOBAL", "DELETE_GLOBAL", "IMPORT_NAME"}
CONSTANTS = (type(None), bool, int, float, str, bytes, range, frozenset)


class Task(NamedTuple):
    """A function with its arguments."""

    function: Any
    args: tuple[Any, ...]
    kwargs: dict[str, Any]
    seed: int = 0
    shares_numbers: bool = True
    """Whether it finds the global generators as the notebook left them, or seeded anew."""

    @property
    def name(self) -> str:
        """The function's name, if it is scikit-learn's."""
        return (
            getattr(self.function, "__name__", "") if _package(self.function) == "sklearn" else ""
        )

    @property
    def cells(self) -> int:
        """The size of the largest table."""
        shapes = (getattr(each, "shape", ()) for each in (*self.args, *self.kwargs.values()))
        return max((math.prod(shape) for shape in shapes if type(shape) is tuple), default=0)


def shared_objects(tasks: list[Task]) -> dict[int, Any] | None:
    """By id, what the tasks are given and need not send back. None if they must not be forked."""
    arguments = [each for task in tasks for each in (*task.args, *task.kwargs.values())]
    survey = _Survey(on_copies=tasks[0].name in FOLDS)
    try:
        survey.dump(arguments)
    except Exception:
        return None
    # Not the estimator, which comes back fitted. A candidate is known by its dictionary.
    return {**survey.found, **{id(each): each for each in arguments if type(each) is dict}}


class _Survey(pickle.Pickler):
    """Visits every object as pickling would, and fails at one that could have a side effect."""

    def __init__(self, *, on_copies: bool) -> None:
        super().__init__(io.BytesIO(), pickle.HIGHEST_PROTOCOL)
        self._on_copies = on_copies
        self.found: dict[int, Any] = {}

    def persistent_id(self, value: Any) -> int | None:
        if id(value) in self.found:
            return 0
        if isinstance(value, (type, FunctionType)):
            if not (_package(value) in LIBRARIES or (self._on_copies and _is_pure(value, set()))):
                raise pickle.PicklingError
        elif type(value) is dict:  # Perhaps the attributes of an estimator.
            overwrites = value.get("copy") is False or value.get("copy_X") is False
            if "_skl_callbacks" in value or (overwrites and not self._on_copies):
                raise pickle.PicklingError
            return None
        elif not (_package(type(value)) in LIBRARIES and hasattr(type(value), "shape")):
            return None
        self.found[id(value)] = value
        return 0


def _package(value: Any) -> str:
    name = value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", "")
    return str(name).partition(".")[0]


def _is_pure(value: Any, seen: set[int]) -> bool:
    """Whether a notebook's function or class can reach nothing that changes, but its arguments."""
    if id(value) in seen or isinstance(value, CONSTANTS):
        return True
    seen.add(id(value))
    if isinstance(value, (ModuleType, type, FunctionType, BuiltinFunctionType)):
        if _package(value) in LIBRARIES:
            return True
    elif isinstance(value, tuple):
        return all(_is_pure(each, seen) for each in value)
    elif isinstance(value, (staticmethod, property)):
        return _is_pure(getattr(value, "fget", None) or getattr(value, "__func__", ...), seen)
    else:  # Such as `np.log`, or the `set_fit_request` that scikit-learn adds to a class.
        return type(value).__name__ in ("ufunc", "_ArrayFunctionDispatcher", "RequestMethod")
    if isinstance(value, type):
        own = [v for name, v in vars(value).items() if callable(v) or not _is_bookkeeping(name)]
        return all(_is_pure(each, seen) for each in (*value.__bases__, *own))
    return isinstance(value, FunctionType) and _is_pure_function(value, seen)


def _is_bookkeeping(name: str) -> bool:
    return name.startswith(("__", "_abc_", "_sklearn_"))


def _is_pure_function(function: FunctionType, seen: set[int]) -> bool:
    code, package = function.__code__, function.__globals__["__name__"].partition(".")[0]
    if package in LIBRARIES and "__wrapped__" in vars(function):  # As around every `transform`.
        return _is_pure(vars(function)["__wrapped__"], seen)
    steps = list(_instructions(code))
    names = {step.argval for step in steps if step.opcode in dis.hasname}
    if names & REACHING_OUT or any(
        step.opname in CHANGES or (step.opname == "STORE_DEREF" and step.argval in code.co_freevars)
        for step in steps
    ):
        return False
    cells = dict(zip(code.co_freevars, function.__closure__ or ()))
    reached = [
        *(function.__globals__.get(step.argval) for step in steps if step.opname == "LOAD_GLOBAL"),
        *(cell.cell_contents for name, cell in cells.items() if name != "__class__"),
        *(function.__defaults__ or ()),
        *(function.__kwdefaults__ or {}).values(),
    ]
    # A function could count its calls on a class of the notebook's, or on another function.
    holders = [e for e in reached if isinstance(e, (type, FunctionType))]
    holders = [each for each in holders if _package(each) not in LIBRARIES]
    if holders and any(step.opname == "STORE_ATTR" for step in steps):
        return False
    return all(_is_pure(each, seen) for each in reached)


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _instructions(inner)
