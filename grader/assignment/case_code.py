"""Reads the code of an imported test without running it."""

import ast
import warnings
from collections.abc import Iterator


def tree_of(style: str, code: str) -> ast.Module | None:
    """The syntax tree of a test, or None if it is not plain Python."""
    try:
        if style == "doctest":
            import doctest

            code = "".join(each.source for each in doctest.DocTestParser().get_examples(code))
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(code)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def bound_names(tree: ast.AST) -> set[str]:
    return {name for node in ast.walk(tree) for name in _bound_by(node)}


def free_names(style: str, tree: ast.Module | None) -> set[str]:
    """The names that code takes from the notebook."""
    if tree is None:
        return set()
    if style == "function":
        test = tree.body[-1] if tree.body else None
        return {each.arg for each in test.args.args} if isinstance(test, ast.FunctionDef) else set()
    return {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)} - bound_names(tree)


def _bound_by(node: ast.AST) -> Iterator[str]:
    match node:
        case ast.Name(name, ast.Store()) | ast.arg(name) | ast.ExceptHandler(name=str(name)):
            yield name
        case ast.FunctionDef(name) | ast.ClassDef(name):
            yield name
        case ast.alias(name, alias):
            yield alias or name.partition(".")[0]
