"""The list of other libraries' private names stays complete."""

import ast
import re

from grader.execution.kernel_command import PACKAGE, RUNTIME

# Documented in spite of the underscore, or our own package.
NOT_PRIVATE = {"_exit", "_getframe", "_make", "_replace", "_source", "_grader_runtime"}
# Endings from which the code builds public names.
ENDINGS = {"_lower", "_upper", "_offdiag", "_port"}


def foreign_private_names(source):
    """The private attributes and names in strings that a file uses and does not define."""
    used, defined = set(), set()
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Attribute(value=ast.Name("self"), ctx=ast.Store()):
                defined.add(node.attr)
            case ast.Attribute():
                used.add(node.attr)
            case ast.Constant(str(text)) if " " not in text:
                used.update(text.split("."))
            case ast.FunctionDef(name=name) | ast.Name(name, ast.Store()):
                defined.add(name)
    return {name for name in used - defined if re.match("_[a-zA-Z]", name)}


def test_every_private_name_is_listed():
    files = [*RUNTIME.rglob("*.py"), PACKAGE / "execution" / "client.py"]
    used = set().union(*(foreign_private_names(file.read_text("utf-8")) for file in files))
    listed = set(re.findall(r"\w+", (RUNTIME / "private_names.md").read_text("utf-8")))
    assert "_fit_and_score" in used
    assert used - listed - NOT_PRIVATE - ENDINGS == set()
