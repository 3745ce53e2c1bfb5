"""What each top-level statement of a cell reads and changes, from its syntax alone."""

import ast
import re
import warnings
from dataclasses import dataclass, field

MAX_SOURCE = 100_000
_FILE = "<student cell>"
_MAGIC = re.compile(r"^([ \t]*+)(?:%time(?:it)? +(?=\w)|(?:%[%a-z]|![^=]).*)", re.MULTILINE)
_ASSIGNED = re.compile(r"(?:def|class) +(\w+)|([\w, ]{1,200})=(?!=)")
_CHANGES = re.compile(r"(?:partial_)?fit\w*|append|extend|insert|update|pop|remove|add|compile")

warnings.filterwarnings("ignore", module=_FILE)


@dataclass
class Statement:
    last_line: int
    text: str
    reads: set[str] = field(default_factory=set)
    binds: set[str] = field(default_factory=set)
    """`*` for a star import."""
    changes: set[str] = field(default_factory=set)
    """Changed in place: fitted, appended to, given a column."""
    reshapes: set[str] = field(default_factory=set)
    """Changed in ways that may rename or remove any column."""
    strings: set[str] = field(default_factory=set)
    """The columns and files that it may make."""
    defines: bool = False


def statements_of(source: str) -> list[Statement]:
    code = _MAGIC.sub(lambda m: m[1] + ("" if m[0].endswith(" ") else "pass"), source[:MAX_SOURCE])
    lines = code.split("\n")
    tree = _parse(code)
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


def _parse(code: str) -> ast.Module | None:
    try:
        return ast.parse(code, _FILE)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def _salvage(number: int, line: str) -> Statement:
    """One line of a cell that does not parse."""
    if tree := _parse(line):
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
    if len(nodes) == 1 and isinstance(nodes[0], ast.FunctionDef | ast.ClassDef):
        reads = statement.reads - statement.binds
        return Statement(last_line, text, reads, {nodes[0].name}, defines=True)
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
