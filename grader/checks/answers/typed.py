"""Follows the values that are typed in a notebook's code to its outputs and variables."""

import ast
import builtins
import contextlib
import operator
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any

from grader.intake.python_source import parse

MAX_LITERALS = 300
# A choice among this many typed values, such as the best of some settings, is a result.
MIN_OPTIONS = 3
_SHOWS = {"print", "display", "pprint", "write", "info", "warning"}
_PASSES_ON = _SHOWS | {
    *("str", "repr", "float", "int", "round", "abs", "format", "join", "list", "tuple", "set"),
    *("dict", "zip", "enumerate", "items", "values", "keys", "array", "asarray", "float64"),
    *("int64", "Series", "DataFrame", "Markdown", "HTML", "tolist", "copy", "eval", "loads"),
}
# These may give back a number that was passed to them, or as many rows.
_MAY_RETURN = {"max", "min", "maximum", "minimum", "clip", "where", "head", "tail", "sample"}
_STORES = {"append", "extend", "add", "update", "insert"}
_READS = re.compile(r"read|load(?!s)|fetch|open|genfromtxt")
_ARITHMETIC: dict[type, Callable[[float, float], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
}


@dataclass(frozen=True)
class Flow:
    """What is known of an expression's value without running it."""

    literals: tuple[str | float, ...] = ()
    """The typed values that it may hold unchanged."""
    sums: tuple[float, ...] = ()
    """The typed numbers that it may equal, though work was done: `1 + 1`, `max(x, 2)`."""
    from_data: bool = False
    option: bool = False
    """It is a loop's turn among several typed values."""

    @property
    def number(self) -> float | None:
        held = (*self.literals, *self.sums)
        sole = held[0] if len(held) == 1 and not self.from_data else None
        return None if isinstance(sole, str) else sole


@dataclass(frozen=True)
class Statement:
    """Code that shows something, or that sets the variable `name`."""

    line: int
    code: str
    flow: Flow
    name: str = ""
    repeated: bool = False
    chosen: bool = False
    """A test of the data decides whether it runs."""


def _joined(flows: Iterable[Flow]) -> Flow:
    flows = list(flows)
    return Flow(
        tuple(literal for flow in flows for literal in flow.literals)[:MAX_LITERALS],
        tuple(number for flow in flows for number in flow.sums)[:MAX_LITERALS],
        any(flow.from_data for flow in flows),
    )


class LiteralTracer:
    """Reads a notebook's code cells in order."""

    def __init__(self) -> None:
        self._names: dict[str, Flow] = {}
        self._origins: dict[str, str] = {}
        self._functions: dict[str, ast.FunctionDef] = {}
        self._calling: list[str] = []
        self._returned: list[Flow] = []
        self._repeated = self._chosen = False
        self.absorbed: set[float] = set()
        """The typed numbers that went into work on the data so far."""

    def read(self, source: str) -> list[Statement] | None:
        """A cell's statements, or None if it cannot be followed."""
        self._found: list[Statement] = []
        self._calls_left = 200
        tree = parse(source)
        if tree is None or re.search(r"^\s*(!\s*(echo|printf)|%%(?!time))", source, re.MULTILINE):
            return None
        try:
            self._block(tree.body, last=tree.body[-1] if tree.body else None)
        except RecursionError:
            self._calling.clear()
            return None
        return self._found

    def _block(self, body: Iterable[ast.AST], last: ast.AST | None = None) -> None:
        for node in body:
            match node:
                case ast.FunctionDef():
                    self._functions[node.name] = node
                case ast.Import(names) | ast.ImportFrom(names=names):
                    self._names |= {(n.asname or n.name).partition(".")[0]: Flow() for n in names}
                case ast.Assign([ast.Name(name)], ast.Lambda(arguments, value)):
                    function = ast.FunctionDef(name, arguments, [ast.Return(value)], [])  # type: ignore[call-overload,unused-ignore]
                    self._functions[name] = function
                case ast.Assign(targets, value):
                    for target in targets:
                        self._assign(target, value, node)
                case ast.AnnAssign(target, _, ast.expr() as value):
                    self._assign(target, value, node)
                case ast.AugAssign(target, op, value):
                    flow = self._flow(ast.BinOp(target, op, value))
                    counted = Flow(from_data=flow.from_data or self._chosen)
                    self._set(target, counted if self._repeated else flow, node)
                case ast.Return(ast.expr() as value):
                    self._returned.append(self._picked(self._flow(value)))
                case ast.Expr(value):
                    flow = self._flow(value)
                    if node is last and _called(value) not in _SHOWS:
                        self._note(node, flow)
                case ast.For() | ast.While() | ast.If():
                    self._branch(node)
                case ast.ClassDef():
                    values = (each.value for each in node.body if isinstance(each, ast.Assign))
                    typed = _joined(map(self._flow, values))
                    self._names[node.name] = replace(typed, from_data=True)
                case ast.Assert():
                    pass
                case _:
                    self._block(ast.iter_child_nodes(node))

    def _branch(self, node: ast.For | ast.While | ast.If) -> None:
        before = self._repeated, self._chosen
        self._repeated |= not isinstance(node, ast.If)
        if isinstance(node, ast.For):
            self._turn(node.target, node.iter)
        else:
            test = self._flow(node.test)
            # With no other way to go, a test only guards what was typed.
            has_choice = bool(node.orelse) or self._repeated or bool(self._calling)
            self._chosen |= has_choice and _decides(node.test, test)
        self._block([*node.body, *node.orelse])
        self._repeated, self._chosen = before

    def _turn(self, target: ast.expr, over: ast.expr) -> None:
        flow = self._flow(over)
        for name in ast.walk(target):
            if isinstance(name, ast.Name):
                self._names[name.id] = replace(flow, option=len(set(flow.literals)) > 1)

    def _picked(self, flow: Flow) -> Flow:
        return Flow(from_data=True) if flow.option and self._chosen else flow

    def _assign(self, target: ast.expr, value: ast.expr, node: ast.AST) -> None:
        both = isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple)
        pairs = zip(target.elts, value.elts, strict=False) if both else [(target, value)]  # type: ignore[attr-defined]
        for part, flow in [(part, self._flow(each)) for part, each in pairs]:
            self._set(part, self._picked(flow), node)

    def _set(self, target: ast.expr, flow: Flow, node: ast.AST, *, adding: bool = False) -> None:
        match target:
            case ast.Name(name):
                if adding:
                    self._absorb(flow)
                    flow = _joined([self._flow(target), flow])
                self._names[name] = flow
                if not self._calling:
                    self._note(node, flow, name)
            case ast.Tuple(parts) | ast.List(parts):
                for part in parts:
                    self._set(part, flow, node)
            case ast.Subscript(owner) | ast.Attribute(owner):
                self._set(owner, flow, node, adding=True)

    def _note(self, node: Any, flow: Flow, name: str = "") -> None:
        line = self._line if self._calling else node.lineno
        code = ast.unparse(node)[:500]
        if name:
            self._origins[name] = code
        else:  # A variable that is shown as it is stands for the code that set it.
            code = " ".join([code, *(self._origins.get(each, "") for each in _shown_names(node))])
        self._found.append(Statement(line, code, flow, name, self._repeated, self._chosen))

    def _absorb(self, flow: Flow) -> Flow:
        self.absorbed |= {n for n in (*flow.literals, *flow.sums) if not isinstance(n, str)}
        texts = " ".join(text for text in flow.literals if isinstance(text, str))
        self.absorbed |= set(map(float, re.findall(r"\d{1,20}(?:\.\d+)?", texts)))
        return Flow(from_data=True)

    def _flow(self, node: ast.AST) -> Flow:
        match node:
            case ast.Constant(bool(value)):
                return Flow((str(value),))
            case ast.Constant(str(value)):
                return Flow((value,))
            case ast.Constant(int(value) | float(value)) if abs(value) < 1e300:
                return Flow((float(value),))
            case ast.Name(name):
                return self._names.get(name, Flow(from_data=not hasattr(builtins, name)))
            case ast.FormattedValue(value):
                return self._flow(value)
            case ast.Call():
                return self._call(node)
            case ast.BinOp(left, op, right):
                return self._arithmetic(self._flow(left), op, self._flow(right))
            case ast.Compare() | ast.Lambda():
                return Flow(from_data=True)
            case ast.Subscript(owner, index):
                flow, chooser = self._flow(owner), self._flow(index)
                is_choice = chooser.from_data and len(set(flow.literals)) > 1
                return Flow(from_data=True) if is_choice else flow
            case ast.IfExp(test, yes, no):
                flow = _joined([self._flow(yes), self._flow(no)])
                if not (self._flow(test).from_data and _called(test) != "len"):
                    return flow
                # The data chooses between two texts, so only numbers in them are typed.
                kept = (x for x in flow.literals if re.search(r"\d", str(x)))
                return Flow(tuple(kept), flow.sums, True)
            case ast.ListComp() | ast.SetComp() | ast.GeneratorExp() | ast.DictComp():
                for loop in node.generators:
                    self._turn(loop.target, loop.iter)
                if any(loop.ifs for loop in node.generators):
                    return Flow(from_data=True)
                parts = [node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt]
                return _joined(map(self._flow, parts))
        return _joined(map(self._flow, ast.iter_child_nodes(node)))

    def _arithmetic(self, left: Flow, op: ast.operator, right: Flow) -> Flow:
        both = _joined([left, right])
        if left.number is not None and right.number is not None:
            with contextlib.suppress(ArithmeticError, KeyError, TypeError):
                result = float(_ARITHMETIC[type(op)](left.number, right.number))
                same = result in both.literals
                return Flow((result,)) if same else Flow(sums=(result,))
        if any(isinstance(literal, str) for literal in both.literals):
            return replace(both, literals=left.literals) if isinstance(op, ast.Mult) else both
        if both.from_data and isinstance(op, ast.Add | ast.Sub):
            return self._may_return(both)
        return self._absorb(both) if both.from_data else Flow()

    def _may_return(self, flow: Flow) -> Flow:
        typed = (n for n in (*flow.literals, *flow.sums) if not isinstance(n, str) and n > 1)
        return replace(self._absorb(flow), sums=tuple(typed))

    def _call(self, node: ast.Call) -> Flow:
        name, function = _called(node), node.func
        owner = self._flow(function.value) if isinstance(function, ast.Attribute) else Flow()
        given = [self._flow(argument) for argument in node.args]
        named = {k.arg: self._flow(k.value) for k in node.keywords if k.arg not in ("sep", "end")}
        if isinstance(function, ast.Name) and name in self._functions:
            return self._enter(node, self._functions[name], given, named)
        if name == "round":  # Its last argument is a number of places.
            return _joined([owner, *given[: 0 if owner != Flow() else 1]])
        flow = _joined([owner, *map(self._picked, given), *named.values()])
        if name in _SHOWS:
            self._note(node, flow)
        elif name in _STORES and isinstance(function, ast.Attribute):
            self._set(function.value, _joined(map(self._picked, given)), node, adding=True)
        if name in _PASSES_ON:
            return flow
        if flow.from_data and name in _MAY_RETURN:
            return self._may_return(_joined(given))
        if flow.from_data and name == "len":
            return replace(self._absorb(flow), sums=flow.sums)
        if flow.from_data or _READS.match(name):
            return self._absorb(flow)
        is_result = name in ("range", "arange") or len(set(flow.literals)) >= MIN_OPTIONS
        return Flow() if is_result else flow

    def _enter(
        self, call: ast.Call, function: ast.FunctionDef, given: list[Flow], named: dict[Any, Flow]
    ) -> Flow:
        """Follow a call into one of the notebook's own functions."""
        self._calls_left -= 1
        if function.name in self._calling or self._calls_left < 0:
            return Flow(from_data=True)
        if not self._calling:
            self._line = call.lineno
        outer = self._names, self._returned
        names = [argument.arg for argument in function.args.args]
        defaults = zip(reversed(names), map(self._flow, function.args.defaults[::-1]), strict=False)
        self._names = self._names | dict(defaults) | dict(zip(names, given, strict=False)) | named
        self._returned = []
        self._calling.append(function.name)
        self._block(function.body)
        self._calling.pop()
        returned = self._returned
        self._names, self._returned = outer
        # With several ways out, such as a recursion's base case, the function decides.
        return returned[0] if len(returned) == 1 else self._absorb(_joined(returned))


def _decides(test: ast.expr, flow: Flow) -> bool:
    return _called(test) != "len" and (flow.from_data or not isinstance(test, ast.Constant))


def _shown_names(node: ast.AST) -> list[str]:
    match node:
        case ast.Name(name):
            return [name]
        case ast.Call(args=parts) if _called(node) in _PASSES_ON:
            return [name for part in parts for name in _shown_names(part)]
        case ast.Expr() | ast.JoinedStr() | ast.FormattedValue() | ast.Tuple():
            return [name for part in ast.iter_child_nodes(node) for name in _shown_names(part)]
    return []


def _called(node: ast.AST) -> str:
    function = getattr(node, "func", None)
    return str(getattr(function, "id", None) or getattr(function, "attr", ""))
