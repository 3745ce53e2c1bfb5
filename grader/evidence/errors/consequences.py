"""What failed cells left undone, and so which later errors only follow from them."""

import re

from grader.evidence.errors.failure import Failure
from grader.evidence.errors.spelling import meant, meant_attribute
from grader.evidence.errors.statements import Statement

_MISSING_COLUMN = re.compile(
    r"^KeyError|Could not interpret|not the name of a column|not a column of"
    r"|'(?:DataFrame|Series)' object has no attribute"
)
_OWN_CAUSE = re.compile(
    r"^(?:Syntax|Indentation|Tab|Import|ModuleNotFound|StdinNotImplemented|Usage)Error"
    r"|unexpected keyword|positional argument|^AttributeError: module|^InvalidParameter"
    r"|(?:DataFrame|Series|tuple|Index|ndarray)' object is not callable|No axis named"
    r"|^TypeError: '(?:method|function|builtin_function_or_method)' object"
    r"|^AttributeError: '(?:method|function)' object|is not a valid (?:value|plot kind|scoring)"
    r"|truth value of a"
)
_MAX_TEXT = 5000
_SETS_COLUMN = re.compile(r"""(\w+)\[['"]([^'"\n]+)['"]\] *[-+*/]?=(?!=)[^;]*""")
_COLUMNS = r"""\[\[?((?:\s*['"][^'"\n]*['"]\s*,?)+)\]"""


class Consequences:
    """The names that errors have affected, each with the index of the error to blame."""

    def __init__(self) -> None:
        self.unbound: dict[str, int] = {}
        self.stale: dict[str, int] = {}
        """Values that are not what the student had."""
        self.stale_columns: dict[str, set[str]] = {}
        """For a table that is stale only in some columns, those columns."""
        self.modules: set[str] = set()
        self.strings: set[str] = set()
        """Those of the statements that ran."""
        self.misshapen: dict[str, int] = {}
        """Stale values whose very columns or type may be wrong."""
        self.unmade: dict[str, int] = {}
        """The columns and files that were never made."""

    def ran(self, statement: Statement, reads: set[str]) -> None:
        """Pass the blame on to what a statement computed, and clear the names it made afresh."""
        self.strings |= statement.strings
        self.modules |= statement.binds if statement.text.startswith("import ") else set()
        stale = _earliest(self.stale, self._touched(reads, statement.text))
        misshapen = _earliest(self.misshapen, reads)
        for name in statement.binds:
            for damaged in (self.unbound, self.stale, self.misshapen):
                damaged.pop(name, None)
        if stale is not None and not statement.defines:
            self._spoil(statement.binds | statement.changes, statement, stale)
        if misshapen is not None and not statement.defines:
            self.misshapen |= dict.fromkeys(statement.binds, misshapen)

    def _spoil(self, names: set[str], statement: Statement, blame: int) -> None:
        column = _SETS_COLUMN.fullmatch(statement.text)
        for name in names - self.modules:  # A setting that was missed changes no data.
            if not (column and column[1] == name):
                self.stale_columns.pop(name, None)
            elif name not in self.stale:
                self.stale_columns[name] = {column[2]}
            elif name in self.stale_columns:
                self.stale_columns[name].add(column[2])
            self.stale.setdefault(name, blame)

    def _touched(self, reads: set[str], text: str) -> set[str]:
        """The names read, less the tables of which the code names only sound columns."""
        sound = set()
        for name in reads & self.stale_columns.keys():
            uses = re.findall(rf"\b{re.escape(name)}\b(?:{_COLUMNS})?", text[:_MAX_TEXT])
            named = {each for use in uses for each in re.findall(r"['\"]([^'\"]*)['\"]", use)}
            if uses and all(uses) and not named & self.stale_columns[name]:
                sound.add(name)
        return reads - sound

    def missed(self, statement: Statement, blame: int) -> None:
        for damaged, names in (
            (self.unbound, statement.binds),
            (self.misshapen, statement.binds | statement.reshapes),
        ):
            for name in names:
                damaged.setdefault(name, blame)
        self._spoil(statement.binds | statement.reshapes | statement.changes, statement, blame)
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
        stale = _earliest(self.stale, self._touched(reads, failure.statement))
        quoted = re.findall(r"['`]([^'`]+)['`]", text)
        if stale is None or (name == "AttributeError" and quoted and meant_attribute(quoted[-1])):
            return None
        if name == "AttributeError" and quoted and quoted[-1].endswith("_"):
            return stale
        if name == "AttributeError" or _MISSING_COLUMN.search(text):
            made = _earliest(self.unmade, set(quoted))
            if made is None and quoted and self._is_slip(quoted[-1]):
                return None
            by_position = stale if name == "KeyError" and not quoted else None
            blames = (made, _earliest(self.misshapen, reads), by_position)
            return next((blame for blame in blames if blame is not None), None)
        return stale

    def _is_slip(self, column: str) -> bool:
        """Whether it misspells a name in use. Encoding and renaming make near misses too."""
        known = {each.lower() for each in self.strings | self.unmade.keys()}
        plain = column.isalpha() and len(known) < _MAX_TEXT
        return plain and meant(column.lower(), {k for k in known if k.isalpha()}) is not None


def _earliest(damaged: dict[str, int], names: set[str]) -> int | None:
    return min((damaged[name] for name in names if name in damaged), default=None)
