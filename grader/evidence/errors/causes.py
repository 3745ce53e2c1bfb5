"""Why one error happened, in plain words, and whether the grading machine is to blame."""

import re

from grader.evidence.errors.failure import EVERY_SET, Cause, Failure, version_numbers
from grader.evidence.errors.packages import import_cause
from grader.evidence.errors.spelling import meant, meant_attribute
from grader.evidence.errors.version_rules import read_rules, version_cause

UNKNOWN_CHANGE = (
    "The saved notebook shows this cell working, so the library's version on the grading machine "
    "is the likely cause."
)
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
_EXITS = re.compile(r"exit\b|quit\b|kill\(|abort\(")
_ON_ANY_LIBRARIES = re.compile(r"^(?:FileNotFound|Stdin|EOF|Indentation|Tab|SystemExit|Usage)")
_FEW_SETS = 3
_OLDEST_SET_PYTHON = (3, 7)
# Looking for a near miss among more names than this takes too long.
_MAX_NAMES = 1000
_UNKNOWN_NAME = re.compile(r"(?:no attribute|cannot import name|keyword argument) '(\w+)'")


def cause_of(failure: Failure, defined: set[str]) -> Cause:
    """The cause of an error. `defined` holds every name that any cell binds."""
    if failure.error.kind != "exception":
        crashed = failure.error.kind == "died" and not _EXITS.search(failure.statement)
        return Cause(_STOPPED[failure.error.kind], sets=int(crashed and failure.worked_for_student))
    if failure.error.name == "NameError":
        return version_cause(failure) or _elsewhere(failure) or _undefined_name(failure, defined)
    cause = (
        version_cause(failure)
        or import_cause(failure)
        or _look_up("machine", failure)
        or _elsewhere(failure)
        or _different_data(failure)
        or _misspelling(failure)
        or _mistake(failure)
        or _unknown(failure)
    )
    if not failure.failed_for_student:
        return cause
    if not cause.environment:
        return Cause(cause.explanation)
    note = "The saved notebook shows the same error, so it failed before it was handed in."
    return Cause(note if cause.package else f"{cause.explanation} {note}")


def _elsewhere(failure: Failure) -> Cause | None:
    if not failure.ran_elsewhere:
        return None
    return Cause(
        "This line runs on other versions of the libraries, but other lines then fail.",
        environment=True,
    )


def _undefined_name(failure: Failure, defined: set[str]) -> Cause:
    if failure.text_cell:
        return Cause(
            f"{failure.quoted} is made in cell {failure.text_cell}, but that is a text cell, so "
            "its code never runs. Change the cell's type to Code."
        )
    # What a star import brings differs between versions.
    from_star = "*" in defined and failure.quoted not in defined and failure.worked_for_student
    return Cause(_undefined(failure.quoted, defined), sets=_FEW_SETS if from_star else 0)


def _mistake(failure: Failure) -> Cause | None:
    cause = _look_up("mistakes", failure)
    if not (cause and failure.worked_for_student) or _ON_ANY_LIBRARIES.search(failure.text):
        return cause
    if failure.error.name == "SyntaxError":
        newer = failure.python > version_numbers(failure.versions.get("python", "999"))
        return cause._replace(sets=int(newer))
    return cause._replace(sets=_FEW_SETS)


def _look_up(section: str, failure: Failure) -> Cause | None:
    """The first entry that fits in a section of advice.yaml."""
    entries = read_rules("advice.yaml")[section]
    found = (
        entry["advice"]
        for entry in entries
        if re.search(entry["error"], failure.text)
        and re.search(entry.get("statement", ""), failure.statement)
    )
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
    if not (failure.extra_column and "contains NaN" in failure.error.message):
        return None
    return Cause(
        f"The course's data file has gaps in the column `{failure.extra_column}`, which your copy "
        "seems to lack. Drop or fill that column, or hand in your copy.",
        environment=True,
    )


def _misspelling(failure: Failure) -> Cause | None:
    match = _UNKNOWN_NAME.search(failure.text)
    if match and match[1] in failure.statement and (guess := meant_attribute(match[1])):
        advice = f"{match[1]} does not exist. Did you mean {guess}?"
        return Cause(advice, sets=int(failure.worked_for_student))
    return None


def _unknown(failure: Failure) -> Cause:
    interface = bool(_INTERFACE.search(failure.text))
    no_attribute = failure.error.name == "AttributeError" and not interface
    from_library = interface or (failure.in_library and not no_attribute)
    if failure.worked_for_student:
        sets = EVERY_SET if interface else _FEW_SETS
    else:
        sets = _FEW_SETS - 1 if from_library else 0
    # Saved outputs can be older than the last edit. Other sets tell, if they go back far enough.
    too_old = () < failure.python < _OLDEST_SET_PYTHON
    if (
        failure.worked_for_student
        and from_library
        and (too_old or len(failure.also_on) < _FEW_SETS)
    ):
        return Cause(UNKNOWN_CHANGE, environment=True, sets=sets)
    if no_attribute or interface:
        return Cause(
            "The name or value is not one that this object knows. Check its spelling, and that "
            "the variable holds what you think it does.",
            sets=sets,
        )
    return Cause("The cell stopped at this error, so the lines after it did not run.", sets=sets)
