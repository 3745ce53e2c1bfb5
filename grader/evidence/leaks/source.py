"""The notebook's statements, by which a leak is quoted and work done by hand is understood."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from grader.evidence import events as ev
from grader.evidence.text import Text
from grader.intake.python_source import parse

MAX_QUOTED = 160
# How many assignments back a value is followed.
MAX_STEPS_BACK = 3
_NAME = re.compile(r"(?<![\w.'\"])[^\W\d]\w*")
_RELABELS = re.compile(r"\w+\.(index|columns|name) ?=")


@dataclass(frozen=True)
class Statement:
    """A statement with no others inside it."""

    cell: int
    line: int = 0
    end: int = 0
    code: str = ""
    node: ast.stmt | None = None
    function: str = ""
    """The function whose body it is in."""

    @property
    def place(self) -> dict[str, Any]:
        """The fields by which a leak points at it."""
        code = self.code if len(self.code) <= MAX_QUOTED else self.code[: MAX_QUOTED - 1] + "…"
        return {"cell": self.cell, "line": self.line, "code": code}

    @cached_property
    def assigned(self) -> set[str]:
        """The variables that it sets or writes into."""
        targets = self.node.targets if isinstance(self.node, ast.Assign) else []
        parts = [part for each in targets for part in getattr(each, "elts", [each])]
        return {base_name(part) for part in parts}

    @property
    def value(self) -> str:
        """The code after an assignment's `=`."""
        return re.split(r"(?<![=!<>])=(?!=)", self.code, maxsplit=1)[-1]

    def holds(self, event: ev.Event) -> bool:
        return event.cell == self.cell and self.line <= event.line <= self.end


class Source:
    """The statements of a notebook's code, parsed when first asked for."""

    def __init__(self, text: Text) -> None:
        self._text = text

    @cached_property
    def statements(self) -> list[Statement]:
        found: list[Statement] = []
        for cell in self._text.cells:
            source = self._text.sources[cell]
            if tree := parse(source):
                found += _statements(cell, tree, self._text.code[cell].split("\n"))
        return found

    def of(self, event: ev.Event, pattern: str = "") -> Statement:
        """The statement behind an event: if that calls a function, its line with `pattern`."""
        here = [each for each in self.statements if each.holds(event)]
        inside = [each for call in here for each in self.called_by(call)]
        matching = (each for each in [*here, *inside] if re.search(pattern, each.code))
        return next(matching, here[0] if here else Statement(event.cell))

    def before(self, event: ev.Event) -> list[Statement]:
        """The statements up to that of an event, in order."""
        end = (event.cell, event.line or float("inf"))
        return [each for each in self.statements if (each.cell, each.line) <= end]

    def last(self, event: ev.Event, *patterns: str) -> Statement:
        """The last statement up to an event with the first pattern that any has."""
        earlier = self.before(event)[::-1]
        found = (each for p in patterns for each in earlier if re.search(p, each.code))
        return next(found, None) or self.of(event)

    def called_by(self, statement: Statement) -> list[Statement]:
        """The bodies of the notebook's own functions that a statement names."""
        names = set(_NAME.findall(statement.code))
        return [each for each in self.statements if each.function in names]

    def makers(
        self, code: str, statement: Statement, skip: str = "", steps: int = MAX_STEPS_BACK
    ) -> list[Statement]:
        """The assignments that some code of a statement takes its variables from, but `skip`."""
        found: list[Statement] = []
        pending = [(code, statement)]
        for _ in range(steps):
            latest = (
                self._assignment(name, user)
                for text, user in pending
                for name in sorted(set(_NAME.findall(text)) - {skip})
            )
            new = [each for each in dict.fromkeys(latest) if each and each not in found]
            found += new
            pending = [(each.value, each) for each in new]
        return found

    def behind(self, code: str, statement: Statement, skip: str = "") -> str:
        """Some code of a statement, with the code that its variables come from."""
        return " ".join([code, *(each.value for each in self.makers(code, statement, skip))])

    def reads(self, statement: Statement, earlier: Statement) -> bool:
        """Whether a statement uses a variable that an earlier one set."""
        return bool(earlier.assigned & set(_NAME.findall(statement.value)))

    @cached_property
    def _assignments(self) -> dict[str, list[Statement]]:
        found = defaultdict(list)
        for statement in self.statements:
            # New labels leave a variable's values as they were.
            for name in () if _RELABELS.match(statement.code) else statement.assigned:
                found[name].append(statement)
        return dict(found)

    def _assignment(self, name: str, user: Statement) -> Statement | None:
        """The statement that last set a variable before `user`, in its function or outside any."""
        for each in reversed(self._assignments.get(name, [])):
            if each.function in ("", user.function) and (each.cell, each.line) < (
                user.cell,
                user.line,
            ):
                return each
        return None


def base_name(node: ast.AST) -> str:
    """The variable that an expression starts from: `df` in `df["age"].median()`."""
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Call):
        node = node.func if isinstance(node, ast.Call) else node.value
    return node.id if isinstance(node, ast.Name) else ""


def naming(column: str) -> str:
    """A pattern for code that names a column."""
    return rf"""['"]{re.escape(column)}['"]|\.{re.escape(column)}\b(?!\()"""


def _statements(cell: int, tree: ast.Module, lines: list[str]) -> Iterator[Statement]:
    pending: list[tuple[ast.AST, str]] = [(tree, "")]
    while pending:
        node, function = pending.pop()
        if isinstance(node, ast.FunctionDef):
            function = function or node.name
        inner = [
            child
            for child in ast.iter_child_nodes(node)
            if isinstance(child, ast.stmt | ast.ExceptHandler | ast.match_case)
        ]
        pending += [(child, function) for child in reversed(inner)]
        if isinstance(node, ast.stmt) and not inner:
            end = node.end_lineno or node.lineno
            own = [line.encode(errors="replace") for line in lines[node.lineno - 1 : end]]
            if own and b";" in own[0] + own[-1]:  # Offsets count bytes.
                own[-1] = own[-1][: node.end_col_offset]
                own[0] = own[0][node.col_offset :]
            code = " ".join(b" ".join(own).decode(errors="replace").split())
            yield Statement(cell, node.lineno, end, code, node, function)
