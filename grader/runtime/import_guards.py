"""Lets a cell run on after a failed import, so that one missing name costs only itself."""

from __future__ import annotations

import ast
import copy

HANDLER = "try: pass\nexcept Exception: __import__('IPython').get_ipython().import_failed()"


def guard_imports(statements: list[ast.stmt]) -> list[ast.stmt]:
    """Give each imported name a `try` of its own.

    Imports in a function or in the student's own `try` stay as they are: code may count on the
    exception there.
    """
    guarded: list[ast.stmt] = []
    for statement in statements:
        if isinstance(statement, ast.If):
            statement.body = guard_imports(statement.body)
            statement.orelse = guard_imports(statement.orelse)
        if isinstance(statement, (ast.Import, ast.ImportFrom)) and not _is_future(statement):
            guarded += [_guard(statement, name) for name in statement.names]
        else:
            guarded.append(statement)
    return guarded


def _is_future(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.ImportFrom) and statement.module == "__future__"


def _guard(statement: ast.Import | ast.ImportFrom, name: ast.alias) -> ast.stmt:
    attempt = ast.parse(HANDLER).body[0]
    assert isinstance(attempt, ast.Try)
    for node in ast.walk(attempt):
        ast.copy_location(node, statement)
    single = copy.copy(statement)
    single.names = [name]
    attempt.body = [single]
    return attempt
