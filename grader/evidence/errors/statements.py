"""What each top-level statement of a cell reads and changes, from its syntax alone."""

import ast
import re
from dataclasses import dataclass, field

from grader.intake.python_source import parse, without_comments, without_magics

MAX_SOURCE = 100_000
_ASSIGNED = re.compile(r"(?:def|class) +(\w+)|([\w, ]{1,200})=(?!=)")
_CALL = re.compile(r"\b([^\W\d]\w{0,79})\(")
_CHANGES = re.compile(r"(?:partial_)?fit\w*|append|extend|insert|update|pop|remove|add|compile")


@dataclass
class Statement:
    """A top-level statement of a cell, or several that start on one line."""

    last_line: int
    text: str
    reads: set[str] = field(default_factory=set)
    binds: set[str] = field(default_factory=set)
    """The names that it assigns or imports, with `*` for a star import."""
    replaces: set[str] = field(default_factory=set)
    """Those of `binds` whose old value is certainly gone."""
    changes: set[str] = field(default_factory=set)
    """The names changed in place: fitted, appended to, given a column."""
    reshapes: set[str] = field(default_factory=set)
    """The names changed in ways that may rename or remove any column."""
    strings: set[str] = field(default_factory=set)
    """The columns and files that it may make."""
    defines: bool = False
    """Whether it is a `def` or a `class`."""
    changes_inputs: bool = False
    """Whether it changes a value through another name: a loop's variable or a parameter."""
    alias_of: str = ""
    """The `b` of `a = b`."""


def statements_of(source: str) -> list[Statement]:
    code = source[:MAX_SOURCE]
    lines = without_comments(without_magics(code)).split("\n")
    tree = parse(code)
    if tree is None:
        return [_salvage(number, line.strip()) for number, line in enumerate(lines, 1)]
    by_line: dict[int, list[ast.stmt]] = {}
    for node in tree.body:
        by_line.setdefault(node.lineno, []).append(node)
    found = []
    for first, nodes in by_line.items():
        last = nodes[-1].end_lineno or first
        found.append(_describe(nodes, last, "\n".join(lines[first - 1 : last])))
    return found


def names_bound(text: str) -> set[str]:
    """The names that a text would bind as code. Prose, and code that is fenced, bind none."""
    statements = statements_of(text) if parse(text[:MAX_SOURCE]) else []
    return {name for statement in statements for name in statement.binds}


def calls_in(statements: list[Statement]) -> tuple[str, ...]:
    """The last part of the name of all that these statements call."""
    return tuple(sorted({name for each in statements for name in _CALL.findall(each.text)}))


def _salvage(number: int, line: str) -> Statement:
    """What can be told of one line of a cell that does not parse."""
    if tree := parse(line):
        return _describe(tree.body, number, line)
    statement = Statement(number, line, strings=set(re.findall(r"""['"](\w+)['"]""", line)))
    if match := _ASSIGNED.match(line):
        statement.binds = set(re.findall(r"\w+", match[1] or match[2]))
    elif "import" in line:
        statement.binds = set(re.findall(r"\w+", line))
    elif match := re.match(r"(\w+)(?:\.fit|\[)", line):
        statement.changes = {match[1]}
    return statement


def _describe(nodes: list[ast.stmt], last_line: int, text: str) -> Statement:
    statement = Statement(last_line, text)
    counters: set[str] = set()
    for top in nodes:
        for node in ast.walk(top):
            _note(node, statement)
            if isinstance(node, ast.For | ast.comprehension):
                counters |= {n.id for n in ast.walk(node.target) if isinstance(n, ast.Name)}
    statement.reads -= counters
    changed = statement.changes | statement.reshapes
    statement.changes_inputs = bool(changed & counters)
    match nodes:
        case [ast.FunctionDef(name=name) | ast.ClassDef(name=name)]:
            reads = statement.reads - statement.binds
            return Statement(
                last_line, text, reads, {name}, {name}, defines=True, changes_inputs=bool(changed)
            )
        case [ast.Assign(targets=targets, value=value)]:
            parts = [part for target in targets for part in getattr(target, "elts", [target])]
            statement.replaces = {part.id for part in parts if isinstance(part, ast.Name)}
            if isinstance(value, ast.Name) and len(targets) == len(statement.replaces) == 1:
                statement.alias_of = value.id
    return statement


def _note(node: ast.AST, statement: Statement) -> None:
    match node:
        case ast.Name(id=name, ctx=ast.Store()) | ast.FunctionDef(name=name) | ast.arg(arg=name):
            statement.binds.add(name)
        case ast.Name(id=name):
            statement.reads.add(name)
        case ast.alias(name=name, asname=alias):
            statement.binds.add(alias or name.partition(".")[0])
        case ast.Constant(value=str(text)):
            statement.strings.add(text)
        case ast.Attribute(attr="columns", ctx=ast.Store()) | ast.Subscript(ctx=ast.Del()):
            statement.reshapes |= _root(node)
        case ast.Attribute(ctx=ast.Store()) | ast.Subscript(ctx=ast.Store()):
            statement.changes |= _root(node)
        case ast.Call(func=ast.Attribute(attr=method) as function, keywords=keywords):
            if any(keyword.arg == "inplace" for keyword in keywords):
                statement.reshapes |= _root(function)
            elif _CHANGES.fullmatch(method):
                statement.changes |= _root(function)


def _root(node: ast.AST) -> set[str]:
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return {node.id} if isinstance(node, ast.Name) else set()
