"""Runs one test of an imported assignment on a namespace, in the kernel or outside it."""

from __future__ import annotations

import ast
import contextlib
import io
import re
import sys
import traceback
import warnings
from typing import Any, Dict

FILE = "<test>"
MAX_TEXT = 300
# NumPy 2 shows `np.True_` and `np.float64(0.5)` where NumPy 1 showed `True` and `0.5`.
_NUMPY_SCALAR = re.compile(r"np\.(True|False)_|np\.(?:u?int\d+|float\d+|str_)\(([^()]*)\)")

Json = Dict[str, Any]


class _Mismatch(AssertionError):
    """A doctest's example showed something other than was expected."""


def run_case(style: str, code: str, names: dict[str, Any]) -> Json:
    """The fields of a `Verdict`."""
    printed, complaints = io.StringIO(), io.StringIO()
    shown, warnings.showwarning = warnings.showwarning, lambda *args, **kwargs: None
    try:
        with contextlib.redirect_stdout(printed), contextlib.redirect_stderr(complaints):
            earned = _STYLES[style](code, names)
        # A test cell may report a failure by writing to standard error.
        if style == "cell" and complaints.getvalue().strip():
            raise _Mismatch(f"It reported: {complaints.getvalue().strip()[-MAX_TEXT:]}")
    except (Exception, SystemExit) as error:
        return {"outcome": "failed", "exception": _known(error), "detail": _detail(error, code)}
    finally:
        warnings.showwarning = shown
    return {"outcome": "passed", "earned": earned}


def _cell(code: str, names: dict[str, Any]) -> float | None:
    """Run a cell in the notebook's own namespace. A number at its end is the points earned."""
    tree = ast.parse(code, FILE)
    is_shown = tree.body and isinstance(tree.body[-1], ast.Expr) and code.rstrip()[-1:] != ";"
    last: Any = tree.body.pop() if is_shown else None
    exec(compile(tree, FILE, "exec"), names)
    value = eval(compile(ast.Expression(last.value), FILE, "eval"), names) if last else None
    with contextlib.suppress(ValueError):
        if 0 <= (earned := float(_plain(repr(value)))) < float("inf"):
            return earned
    return None


def _function(code: str, names: dict[str, Any]) -> None:
    tree: Any = ast.parse(code, FILE)
    own: dict[str, Any] = {}
    exec(compile(tree, FILE, "exec"), own)
    wanted = [each.arg for each in (*tree.body[-1].args.args, *tree.body[-1].args.kwonlyargs)]
    own[tree.body[-1].name](**{n: names if n == "env" else names.get(n) for n in wanted})


def _doctest(code: str, names: dict[str, Any]) -> None:
    """Run the examples on a copy of the namespace, as doctest does, but with no debugger."""
    import doctest

    names, checker = dict(names), doctest.OutputChecker()
    for example in doctest.DocTestParser().get_examples(code):
        flags = sum(flag for flag, on in example.options.items() if on)
        if flags & doctest.SKIP:
            continue
        expected, printed = example.want, io.StringIO()
        hook, sys.displayhook = sys.displayhook, lambda v: None if v is None else print(repr(v))
        try:
            with contextlib.redirect_stdout(printed):
                exec(compile(example.source, "<example>", "single"), names)
            got = printed.getvalue()
        except Exception as error:
            if example.exc_msg is None:
                error.__dict__["example"] = example.source
                raise
            expected, got = example.exc_msg, traceback.format_exception_only(type(error), error)[-1]
            if flags & doctest.IGNORE_EXCEPTION_DETAIL:
                expected, got = expected.partition(":")[0], got.partition(":")[0]
        finally:
            sys.displayhook = hook
        got += "\n" if got and not got.endswith("\n") else ""
        if not checker.check_output(_plain(expected), _plain(got), flags):
            source, expected, got = (t.strip()[:MAX_TEXT] for t in (example.source, expected, got))
            raise _Mismatch(f"`{source}` gave {_quoted(got)}, not {_quoted(expected)}.")


_STYLES = {"cell": _cell, "doctest": _doctest, "function": _function}


def _plain(text: str) -> str:
    return _NUMPY_SCALAR.sub(lambda found: found[1] or found[2], text)


def _quoted(text: str) -> str:
    return f"`{text}`" if text else "nothing"


def _known(error: BaseException) -> str:
    """The built-in class of an error. The name of any other is the notebook's own text."""
    return next(kind for kind in type(error).__mro__ if kind.__module__ == "builtins").__name__


def _detail(error: BaseException, code: str) -> str:
    if isinstance(error, _Mismatch):
        return str(error)
    frames = traceback.walk_tb(error.__traceback__)
    numbers = [number for frame, number in frames if frame.f_code.co_filename == FILE]
    lines = code.split("\n")[numbers[-1] - 1 : numbers[-1]] if numbers else []
    line = str(error.__dict__.get("example") or "".join(lines)).strip()[:MAX_TEXT]
    said = traceback.format_exception_only(type(error), error)[-1].strip()[:MAX_TEXT]
    return f"`{line}` failed with {said}" if line else said
