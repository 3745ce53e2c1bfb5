"""Turns the `assert`s on a solution's functions into pytest tests, and the functions into stubs."""

import ast
import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from grader.intake.notebook import Cell
from grader.intake.python_source import parse

Definition = ast.FunctionDef | ast.ClassDef


@dataclass(frozen=True)
class TestedFunction:
    """A function or class of the solution on which it asserts."""

    name: str
    cell: int
    stub: str
    """Its signature and docstring, for the starter."""
    tests: str
    """A pytest class named `test_class`, with a test for each `assert`."""

    @property
    def test_class(self) -> str:
        return f"Test_{self.name}"


def tested_functions(cells: Sequence[Cell]) -> list[TestedFunction]:
    """Each `assert` is credited to the latest defined of the functions that it rests on."""
    statements = [
        (cell.number, statement)
        for cell in cells
        if cell.kind == "code" and (module := parse(cell.source))
        for statement in module.body
    ]
    defined = {s.name: (cell, s) for cell, s in statements if isinstance(s, Definition)}
    others = [statement for _, statement in statements if not isinstance(statement, Definition)]
    bodies: dict[str, list[str]] = {}
    for position, statement in enumerate(others):
        if _asserts(statement):
            needed = [*_feeding(statement, others[:position]), statement]
            read = _names(needed, ast.Load)
            if called := [name for name in defined if name in read]:
                lines = [f"{name} = notebook[{name!r}]" for name in called]
                body = "\n".join([*lines, *map(ast.unparse, needed)])
                bodies.setdefault(called[-1], []).append(body)
    return [
        TestedFunction(name, cell, _stub(definition), _test_class(name, bodies[name]))
        for name, (cell, definition) in defined.items()
        if name in bodies
    ]


def _asserts(statement: ast.stmt) -> bool:
    """Whether it holds an `assert`, or a call such as `np.testing.assert_allclose`."""
    calls = (ast.unparse(node.func) for node in ast.walk(statement) if isinstance(node, ast.Call))
    return any(isinstance(node, ast.Assert) for node in ast.walk(statement)) or any(
        name.rpartition(".")[2].startswith("assert") for name in calls
    )


def _feeding(statement: ast.stmt, earlier: Sequence[ast.stmt]) -> list[ast.stmt]:
    """The earlier statements that make or change the values that a statement reads."""
    wanted, found = _names([statement], ast.Load), []
    for other in reversed(earlier):
        stored = _names([other], ast.Store) | _imported(other)
        if (stored | _changed(other)) & wanted and not _asserts(other):
            found.append(other)
            replaced = stored if isinstance(other, ast.Assign) else set()
            wanted = (wanted - replaced) | _names([other], ast.Load)
    return found[::-1]


def _names(statements: Iterable[ast.stmt], use: type[ast.expr_context]) -> set[str]:
    nodes = (node for statement in statements for node in ast.walk(statement))
    return {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, use)}


def _imported(statement: ast.stmt) -> set[str]:
    aliases = (node for node in ast.walk(statement) if isinstance(node, ast.alias))
    return {alias.asname or alias.name.partition(".")[0] for alias in aliases}


def _changed(statement: ast.stmt) -> set[str]:
    """The variable whose part is assigned, or whose method is called for its effect."""
    match statement:
        case ast.Assign(targets=[node, *_]) | ast.AugAssign(target=node):
            part: ast.expr = node
        case ast.Expr(value=ast.Call(func=ast.Attribute() as method)):
            part = method
        case _:
            return set()
    while isinstance(part, ast.Attribute | ast.Subscript):
        part = part.value
    return {part.id} if isinstance(part, ast.Name) else set()


def _test_class(name: str, bodies: Sequence[str]) -> str:
    tests = (
        f"def test_{number}(self, notebook):\n{textwrap.indent(body, '    ')}\n"
        for number, body in enumerate(bodies, 1)
    )
    return f"class Test_{name}:\n" + textwrap.indent("\n".join(tests), "    ")


def _stub(definition: Definition) -> str:
    head = type(definition)(**{**vars(definition), "body": [ast.Pass()], "decorator_list": []})
    docstring = ast.get_docstring(definition)
    parts = [f'"""{docstring}"""'] if docstring and '"""' not in docstring else []
    if isinstance(definition, ast.ClassDef):
        parts += [_stub(method) for method in definition.body if isinstance(method, Definition)]
    if isinstance(definition, ast.FunctionDef) or not parts:
        parts.append("...  # Your code here")
    body = textwrap.indent("\n".join(parts), "    ")
    return f"{ast.unparse(head).rpartition(chr(10))[0]}\n{body}"
