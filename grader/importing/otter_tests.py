"""otter-grader's tests and their points. Test files are parsed, and never run."""

import ast
import textwrap
from dataclasses import dataclass
from typing import Any, Literal

from grader.assignment.case_code import tree_of
from grader.assignment.template import Case
from grader.importing.records import Question, SourceNotebook
from grader.intake.labels import mapping


@dataclass(frozen=True)
class OtterCase:
    style: Literal["doctest", "function"]
    code: str
    hidden: bool
    points: object = None
    hint: object = None


@dataclass(frozen=True)
class OtterTests:
    """One question's tests, as otter-grader states them."""

    name: str
    cases: list[OtterCase]
    points: object = None
    all_or_nothing: object = False


def question_of(source: SourceNotebook, tests: OtterTests, title: str) -> Question:
    worth = _points(source, tests)
    question = Question(tests.name, title, round(sum(worth), 6), partial=not tests.all_or_nothing)
    for each, points in zip(tests.cases, worth, strict=True):
        if tree_of(each.style, each.code) is None:
            source.note(f"a test of `{tests.name}` is not valid Python, so no notebook passes it.")
        case = Case(style=each.style, code=each.code, points=points, hint=str(each.hint or ""))
        (question.hidden if each.hidden else question.visible).append(case)
    return question


def _points(source: SourceNotebook, tests: OtterTests) -> list[float]:
    """Each test's points. Those that state none share what is left of the question's."""
    total: object = tests.points
    given, of = [case.points for case in tests.cases], f"`{tests.name}`"
    if isinstance(total, dict):
        total = source.points(total.get("each", 1), of) * len(given)
    elif isinstance(total, list):
        if len(total) != len(given):
            source.refuse(f"{of} lists {len(total)} points for {len(given)} tests.")
        given, total = total, None
    stated = [None if points is None else source.points(points, of) for points in given]
    taken = sum(filter(None, stated))
    left = (0 if taken else 1) if total is None else source.points(total, of) - taken
    if left < -1e-9:
        source.refuse(f"the tests of {of} have more points than the question has.")
    source.points(taken, of)
    return [max(left, 0) / stated.count(None) if each is None else each for each in stated]


def read_tests(source: SourceNotebook, entry: object, where: str) -> OtterTests | None:
    """The tests in a file's text or a notebook's metadata. None if the text holds no tests."""
    if not isinstance(entry, str):
        return _from_ok_format(source, mapping(entry), where)
    tree = tree_of("cell", entry)
    if tree is None:
        source.refuse(f"{where} is not valid Python.")
    settings = {
        target.id: node.value
        for node in tree.body
        if isinstance(node, ast.Assign)
        for target in node.targets
        if isinstance(target, ast.Name)
    }
    if "test" in settings:
        return _from_ok_format(source, mapping(_literal(source, settings["test"], where)), where)
    tests = [(node, call) for node in tree.body if (call := _test_case(node))]
    if not tests:
        return None
    shared = [
        ast.unparse(node)
        for node in tree.body
        if not _test_case(node) and not ast.unparse(node).startswith(("from otter", "import otter"))
    ]
    cases = []
    for node, call in tests:
        keys = ("name", "points", "hidden", "success_message", "failure_message")
        nodes = dict(zip(keys, call.args, strict=False)) | {k.arg: k.value for k in call.keywords}
        given = {key: _literal(source, value, where) for key, value in nodes.items()}
        assert isinstance(node, ast.FunctionDef)
        bare = ast.parse(ast.unparse(node)).body[0]
        del bare.decorator_list[0]  # type: ignore[attr-defined]
        code = "\n".join([*shared, ast.unparse(bare)])
        hidden, hint = bool(given.get("hidden")), given.get("failure_message")
        cases.append(OtterCase("function", code, hidden, given.get("points"), hint))
    name, points, whole = (
        _literal(source, settings[key], where) if key in settings else None
        for key in ("name", "points", "all_or_nothing")
    )
    return OtterTests(question_name(source, name, where), cases, points, whole)


def question_name(source: SourceNotebook, name: object, where: str) -> str:
    if not isinstance(name, str | int | float) or not str(name) or not str(name).isprintable():
        source.refuse(f"{where} gives its question no name.")
    return str(name)


def _test_case(node: ast.stmt) -> ast.Call | None:
    match node:
        case ast.FunctionDef(decorator_list=[ast.Call(func) as call, *_]):
            return call if ast.unparse(func).endswith("test_case") else None
    return None


def _literal(source: SourceNotebook, node: ast.expr, where: str) -> Any:
    try:
        return ast.literal_eval(node)
    except (ValueError, TypeError, RecursionError):
        source.refuse(
            f"{where}, line {node.lineno}: write the value out, as test files are not run."
        )


def _from_ok_format(source: SourceNotebook, test: dict[str, Any], where: str) -> OtterTests:
    name, cases = question_name(source, test.get("name"), where), []
    suites = test.get("suites")
    if not isinstance(suites, list):
        source.refuse(f"{where} has no list of suites.")
    for suite in map(mapping, suites):
        listed = suite.get("cases")
        if not isinstance(listed, list) or suite.get("type", "doctest") != "doctest":
            source.refuse(f"{where} has a suite that is not a list of doctests.")
        for case in map(mapping, listed):
            if not isinstance(case.get("code"), str):
                source.refuse(f"{where} has a test with no code.")
            parts = (suite.get("setup"), case["code"], suite.get("teardown"))
            code = "\n".join(textwrap.dedent(str(part)) for part in parts if part)
            hidden, hint = bool(case.get("hidden", True)), case.get("failure_message")
            cases.append(OtterCase("doctest", code, hidden, case.get("points"), hint))
    return OtterTests(name, cases, test.get("points"), test.get("all_or_nothing"))
