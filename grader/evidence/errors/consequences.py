"""What failed cells left undone, and so which later errors only follow from them."""

import re

from grader.evidence.errors.failure import Failure
from grader.evidence.errors.spelling import meant_attribute
from grader.evidence.errors.statements import Statement

_MISSING_COLUMN = re.compile(
    r"^KeyError|Could not interpret|not the name of a column|not a column of"
    r"|'(?:DataFrame|Series)' object has no attribute"
)
_OWN_CAUSE = re.compile(
    r"^(?:Syntax|Indentation|Tab|Import|ModuleNotFound|StdinNotImplemented|Usage)Error"
    r"|unexpected keyword|positional argument|^AttributeError: module|^InvalidParameter"
)


class Consequences:
    """The names that errors have affected, each with the index of the error to blame."""

    def __init__(self) -> None:
        self.unbound: dict[str, int] = {}
        self.stale: dict[str, int] = {}
        """Values that are not what the student had."""
        self.misshapen: dict[str, int] = {}
        """Stale values whose very columns or type may be wrong."""
        self.unmade: dict[str, int] = {}
        """The columns and files that were never made."""

    def ran(self, statement: Statement, reads: set[str]) -> None:
        """Pass the blame on to what a statement computed, and clear the names it made afresh."""
        for name in statement.binds:
            self.unbound.pop(name, None)
        for damaged in (self.stale, self.misshapen):
            blame = None if statement.defines else _earliest(damaged, reads)
            for name in statement.binds:
                damaged.pop(name, None)
            if blame is not None:
                changed = statement.changes if damaged is self.stale else set()
                for name in statement.binds | changed:
                    damaged.setdefault(name, blame)

    def missed(self, statement: Statement, blame: int) -> None:
        for damaged, names in (
            (self.unbound, statement.binds),
            (self.misshapen, statement.binds | statement.reshapes),
            (self.stale, statement.binds | statement.reshapes | statement.changes),
        ):
            for name in names:
                damaged.setdefault(name, blame)
        writes = re.search(r"\.to_\w+\(|dump\(|save\w*\(|open\(", statement.text)
        if writes or statement.binds or statement.changes or statement.reshapes:
            for text in statement.strings:
                self.unmade.setdefault(text, blame)

    def blame_for(self, failure: Failure, reads: set[str]) -> int | None:
        name, text = failure.error.name, failure.text
        if failure.error.kind != "exception" or _OWN_CAUSE.search(text):
            return None
        if name == "NameError":
            return self.unbound.get(failure.quoted, self.unbound.get("*"))
        if name == "FileNotFoundError":
            return self.unmade.get(failure.quoted)
        stale = _earliest(self.stale, reads)
        quoted = re.findall(r"['`]([^'`]+)['`]", text)
        if stale is None or (name == "AttributeError" and quoted and meant_attribute(quoted[-1])):
            return None
        if name == "AttributeError" and quoted and quoted[-1].endswith("_"):
            return stale
        if name == "AttributeError" or _MISSING_COLUMN.search(text):
            made = _earliest(self.unmade, set(quoted))
            by_position = stale if name == "KeyError" and not quoted else None
            blames = (made, _earliest(self.misshapen, reads), by_position)
            return next((blame for blame in blames if blame is not None), None)
        return stale


def _earliest(damaged: dict[str, int], names: set[str]) -> int | None:
    return min((damaged[name] for name in names if name in damaged), default=None)
