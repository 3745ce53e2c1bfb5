"""Decides which hidden tests can run outside the kernel, where no notebook can read them.

There a test gets copies of plain values and calls the notebook's functions from afar. It is moved
only if that cannot change its result or what later cells see.
"""

import ast
import builtins
from collections.abc import Iterator

from grader.assignment.case_code import bound_names, free_names, tree_of
from grader.assignment.template import Case
from grader.importing.records import SourceCell, SourceNotebook
from grader.intake.labels import mapping
from grader.intake.python_source import parse

# These only compute, and the grader's own environment has them.
_MODULES = (
    *("math", "cmath", "statistics", "re", "string", "hashlib", "json", "itertools", "operator"),
    *("collections", "decimal", "fractions", "datetime", "numbers", "numpy", "pandas"),
    *("scipy.stats", "sklearn.metrics"),
)
_LOOKS_INSIDE = {
    *("callable", "hasattr", "getattr", "setattr", "dir", "vars", "globals", "locals", "id"),
    *("eval", "exec", "open", "input", "print", "display", "get_ipython", "env", "random"),
}
_NEEDS_THE_KERNEL = (ast.Delete, ast.Global, ast.With, ast.ClassDef, ast.Lambda, ast.Await)


def move_outside(source: SourceNotebook) -> None:
    """Set `outside` on each of a notebook's hidden tests that seems able to run there."""
    cells = [cell for cell in source.reference if cell.kind == "code"]
    trees = [parse(cell.source) or ast.Module([], []) for cell in cells]
    imports = dict(pair for tree in trees for pair in _imports(tree))
    # The instructor's own helpers would be handed the expected values.
    helpers = {
        node.name
        for cell, tree in zip(cells, trees, strict=True)
        for node in ast.walk(tree)
        if isinstance(node, ast.FunctionDef) and _is_instructors(cell)
    }
    needs = [free_names("cell", tree) for tree in trees]
    for question in source.questions:
        at = next((n for n, cell in enumerate(cells) if question.name in cell.labels), len(cells))
        later = set().union(*needs[at + 1 :])
        question.hidden = [
            case if question.instead else _moved(case, imports, helpers, later)
            for case in question.hidden
        ]


def _is_instructors(cell: SourceCell) -> bool:
    role = mapping(cell.metadata.get("nbgrader"))
    return bool(role.get("grade") or role.get("locked")) and not role.get("solution")


def _moved(case: Case, imports: dict[str, str], helpers: set[str], later: set[str]) -> Case:
    tree = tree_of(case.style, case.code)
    if tree is None or not tree.body:
        return case
    free = free_names(case.style, tree)
    own = {name for name in free - imports.keys() if not hasattr(builtins, name)}
    needed = [imports[name] for name in sorted(free & imports.keys())]
    modules = [line.split()[1] for line in (*needed, *dict(_imports(tree)).values())]
    stays = (
        free & (helpers | _LOOKS_INSIDE)
        or not all(f"{module}.".startswith(tuple(f"{m}." for m in _MODULES)) for module in modules)
        or any(_needs_the_kernel(node) for node in ast.walk(tree))
        or _may_be_changed(tree, own)
        or (case.style == "cell" and (bound_names(tree) & later or _gives_points(tree)))
    )
    return (
        case if stays else case.model_copy(update={"outside": True, "imports": "\n".join(needed)})
    )


def _imports(tree: ast.AST) -> Iterator[tuple[str, str]]:
    """Each imported name, with a statement that imports just it."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            start = f"from {node.module} import" if isinstance(node, ast.ImportFrom) else "import"
            for alias in node.names:
                yield alias.asname or alias.name.partition(".")[0], f"{start} {ast.unparse(alias)}"


def _needs_the_kernel(node: ast.AST) -> bool:
    match node:
        case ast.Name(name):
            return name in _LOOKS_INSIDE
        case ast.Attribute(ctx=ast.Store()) | ast.Subscript(ctx=ast.Store()):
            return True
        case ast.Attribute(attr=name):
            return name.startswith(("_", "read_", "load", "random", "pop", "append", "sample"))
        case ast.keyword("inplace"):
            return True
        case ast.Compare(ops=operators, comparators=others):
            pairs = zip(operators, others, strict=True)
            return any(isinstance(o, ast.Is | ast.IsNot) and _is_object(x) for o, x in pairs)
    return isinstance(node, _NEEDS_THE_KERNEL)


def _is_object(node: ast.expr) -> bool:
    return not isinstance(node, ast.Constant) and not hasattr(builtins, ast.unparse(node))


def _may_be_changed(tree: ast.Module, own: set[str]) -> bool:
    """Whether a variable is passed to the notebook's function and also used elsewhere."""
    uses = [n.id for n in ast.walk(tree) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load)]
    turns = [n.target for n in ast.walk(tree) if isinstance(n, ast.For | ast.comprehension)]
    counters = {name for target in turns for name in bound_names(target)}
    passed = [
        argument.id
        for call in ast.walk(tree)
        if isinstance(call, ast.Call) and ast.unparse(call.func).partition(".")[0] in own
        for argument in (*call.args, *(keyword.value for keyword in call.keywords))
        if isinstance(argument, ast.Name) and argument.id not in counters
    ]
    return any(uses.count(name) > passed.count(name) for name in passed)


def _gives_points(tree: ast.Module) -> bool:
    """Whether a test cell may end in the number of points that it gives."""
    last = tree.body[-1]
    return isinstance(last, ast.Expr) and "assert" not in ast.unparse(last).partition("(")[0]
