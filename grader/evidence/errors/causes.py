"""Why one error happened, in plain words, and whether the grading machine is to blame."""

import re

from grader.evidence.errors.failure import Cause, Failure
from grader.evidence.errors.packages import import_cause
from grader.evidence.errors.spelling import meant, meant_attribute
from grader.evidence.errors.version_rules import version_cause

_STOPPED = {
    "timeout": "The cell was stopped because it ran too long. Look for a loop that never ends, "
    "or make the search smaller.",
    "memory": "The cell ran out of memory. Look for a list or array that grows without end, or a "
    "merge or encoding that makes a huge table.",
    "died": "Python itself stopped in this cell, so the rest could not run. Remove any exit(), "
    "quit() or os._exit(); otherwise a library crashed.",
    "limit": "The notebook reached one of the grader's limits here. Make it do less: smaller "
    "searches, less output, fewer files.",
}
_MACHINE = (
    (
        r"^(?:URLError|gaierror|ConnectionError|MaxRetryError)|urlopen error|Network is unreach"
        r"|name resolution|^OSError: \[Errno 95\]",
        "Notebooks are graded without a network, so nothing can be downloaded.",
    ),
    (
        r"^TclError|no display name|Cannot load backend|not a recogni[sz]ed (?:GUI|backend)",
        "The grading machine has no screen for windows. Use %matplotlib inline.",
    ),
    (
        r"^ExecutableNotFound|GraphViz's executables|\"dot\" not found",
        "The grading machine lacks Graphviz. sklearn.tree.plot_tree() draws a tree without it.",
    ),
    (
        r"cannot open shared object|DLL load failed|binary incompatibility|Library not loaded",
        "A package is not installed properly on the grading machine.",
    ),
)
# Mistakes that a notebook makes on any version, often by running cells out of order.
_MISTAKES = (
    (
        r"^StdinNotImplementedError|^EOFError: EOF when reading|raw_input was called",
        "input() waits for someone to type, and nobody is there during grading. Put the value in "
        "the code instead.",
    ),
    (
        r"^(?:Indentation|Tab)Error",
        "The indentation is uneven, so nothing in this cell ran. Line up the lines of each block.",
    ),
    (
        r"^SyntaxError",
        "Python could not read this cell, so nothing in it ran. Look for an unclosed bracket or "
        "quote, a missing colon or comma, or text that belongs in a Markdown cell.",
    ),
    (r"^SystemExit", "exit() ends the notebook's work. Remove it."),
    (
        r"^NotFittedError|no attribute '\w+[^_]_'",
        "The model or scaler is used before it has been fitted, or has no such result. Call fit() "
        "on this very object first.",
    ),
    (
        r"^FileNotFoundError",
        "This file was not handed in, and no earlier cell makes it. Hand it in, or make it in the "
        "notebook.",
    ),
    (
        r"^KeyError|Could not interpret (?:value|input)|not a column of",
        "There is no such column or key at this point. Check its spelling and capitals, and "
        "whether an earlier cell dropped, renamed or encoded it.",
    ),
    (
        r"could not convert string to float",
        "Text reached a step that needs numbers. Encode the categorical columns first.",
    ),
    (
        r"contains (?:NaN|infinity)",
        "The data has gaps here. Drop or fill them, and check that map() covered every value.",
    ),
    (
        r"inconsistent numbers of samples|Length of values|same (?:size|length|first dim)"
        r"|could not be broadcast|Shape of passed values",
        "Two things that must match have different lengths. Check that they come from the same "
        "split; train_test_split returns X_train, X_test, y_train, y_test in that order.",
    ),
    (
        r"features, but \w+ is expecting|feature names should match|[Ff]eature.names mismatch",
        "The model is given other columns than it was trained on. Prepare both in the same way.",
    ),
    (
        r"Expected (?:a )?2.?[Dd]",
        "scikit-learn wants a table here, not one column. Use df[['name']] or reshape(-1, 1).",
    ),
    (
        r"Unknown label type.{0,4}continuous|mix of .*continuous|continuous is not supported",
        "A classifier or a classification metric was given continuous values. Use a regressor, "
        "with R², MAE or RMSE.",
    ),
    (
        r"values to unpack",
        "The number of names left of = is not the number of values on its right.",
    ),
    (
        r"'NoneType' object",
        "A variable holds None. Methods called with inplace=True return None, so do not assign "
        "their result.",
    ),
    (
        r"object is not callable",
        "This is a value, not a function. Drop the brackets, or check whether a variable has "
        "taken the function's name.",
    ),
    (
        r"missing \d+ required positional",
        "An argument is missing. Check too that the model was made with brackets, as in SVR().",
    ),
    (r"truth value of an?", "Combine conditions on columns with & and |, each in brackets."),
    (r"^IndexError", "The position lies beyond the end. Positions count from 0."),
    (r"^ZeroDivisionError", "Something was divided by zero."),
    (r"^RecursionError", "A function calls itself without end."),
    (r"^AssertionError", "An assert statement found its condition false."),
)
_INTERFACE = re.compile(
    r"^(?:ImportError|ModuleNotFoundError|InvalidParameterError|UsageError)|unexpected keyword"
    r"|^AttributeError: (?:module|'(?!DataFrame|Series|numpy\.|list|dict|str|int|float|tuple))"
)
# Looking for a near miss among more names than this takes too long.
_MAX_NAMES = 1000
_UNKNOWN_NAME = re.compile(r"(?:no attribute|cannot import name|keyword argument) '(\w+)'")


def cause_of(failure: Failure, defined: set[str]) -> Cause:
    """The cause of an error. `defined` holds every name that any cell binds."""
    if failure.error.kind != "exception":
        return Cause(_STOPPED[failure.error.kind])
    if failure.error.name == "NameError":
        return version_cause(failure) or Cause(_undefined(failure.quoted, defined))
    cause = (
        version_cause(failure)
        or import_cause(failure)
        or _look_up(_MACHINE, failure, environment=True)
        or _different_data(failure)
        or _misspelling(failure)
        or _look_up(_MISTAKES, failure, environment=False)
        or _unknown(failure)
    )
    if cause.environment and failure.failed_for_student:
        note = "The saved notebook shows the same error, so it failed before it was handed in."
        return Cause(note if cause.package else f"{cause.explanation} {note}")
    return cause


def _look_up(
    table: tuple[tuple[str, str], ...], failure: Failure, environment: bool
) -> Cause | None:
    found = (advice for pattern, advice in table if re.search(pattern, failure.text))
    return next((Cause(advice, environment) for advice in found), None)


def _undefined(name: str, defined: set[str]) -> str:
    if name in defined:
        return (
            f"{name} does not exist yet when this line runs. Cells are run once, from top to "
            "bottom: move its definition up, then restart the kernel and run all cells to check."
        )
    guess = meant(name, defined) if len(defined) < _MAX_NAMES else None
    return (
        f"No cell defines {name or 'this name'}. "
        + (f"Did you mean {guess}? " if guess else "An import may be missing. ")
        + "A name from a deleted cell lives on until you restart the kernel and run all cells."
    )


def _different_data(failure: Failure) -> Cause | None:
    if not (failure.extra_column and "contains NaN" in failure.text):
        return None
    return Cause(
        f"The course's data file has gaps in the column `{failure.extra_column}`, which your copy "
        "seems to lack. Drop or fill that column, or hand in your copy.",
        environment=True,
    )


def _misspelling(failure: Failure) -> Cause | None:
    match = _UNKNOWN_NAME.search(failure.text)
    if match and match[1] in failure.statement and (guess := meant_attribute(match[1])):
        return Cause(f"{match[1]} does not exist. Did you mean {guess}?")
    return None


def _unknown(failure: Failure) -> Cause:
    no_attribute = failure.error.name == "AttributeError" and not _INTERFACE.search(failure.text)
    from_library = _INTERFACE.search(failure.text) or (failure.in_library and not no_attribute)
    if failure.worked_for_student and from_library:
        return Cause(
            "The saved notebook shows this cell working, so the library's version on the grading "
            "machine is the likely cause.",
            environment=True,
        )
    if no_attribute or _INTERFACE.search(failure.text):
        return Cause(
            "The name or value is not one that this object knows. Check its spelling, and that "
            "the variable holds what you think it does."
        )
    return Cause("The cell stopped at this error, so the lines after it did not run.")
