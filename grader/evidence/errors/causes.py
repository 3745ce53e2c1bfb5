"""Why one error happened, in plain words, and whether the grading machine is to blame."""

import re

from grader.evidence.errors.failure import Cause, Failure
from grader.evidence.errors.packages import import_cause
from grader.evidence.errors.spelling import meant, meant_attribute
from grader.evidence.errors.version_rules import read_rules, version_cause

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
        or _look_up("machine", failure)
        or _different_data(failure)
        or _misspelling(failure)
        or _look_up("mistakes", failure)
        or _unknown(failure)
    )
    if cause.environment and failure.failed_for_student:
        note = "The saved notebook shows the same error, so it failed before it was handed in."
        return Cause(note if cause.package else f"{cause.explanation} {note}")
    return cause


def _look_up(section: str, failure: Failure) -> Cause | None:
    """The first entry that fits in a section of advice.yaml."""
    entries = read_rules("advice.yaml")[section]
    found = (entry["advice"] for entry in entries if re.search(entry["error"], failure.text))
    return next((Cause(advice, environment=section == "machine") for advice in found), None)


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
