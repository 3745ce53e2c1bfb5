"""Reads an otter-grader master notebook."""

import ast
import re
from dataclasses import dataclass, field, replace
from typing import Any

from grader.assignment.case_code import tree_of
from grader.importing.otter_blocks import ANSWER_HERE, Marker, settings, with_markers
from grader.importing.otter_solutions import without_ignored, without_solutions
from grader.importing.otter_tests import OtterCase, OtterTests, question_name, question_of
from grader.importing.records import Question, SourceCell, SourceNotebook, code_of, title_from
from grader.intake.labels import mapping

_TEST_CONFIG = re.compile(
    r"\A[^\n]*# *BEGIN TEST CONFIG[^\n]*\n(.*?)^[^\n]*# *END TEST CONFIG[^\n]*",
    re.DOTALL | re.MULTILINE | re.IGNORECASE,
)
_CONDITIONS = (
    *("all", "any", "bool", "isinstance", "callable", "hasattr"),
    *("isclose", "allclose", "array_equal", "equals"),
)
_START = "import otter\ngrader = otter.Notebook()"
_NOT_CARRIED = {
    "plugins": "plug-ins",
    "environment": "the conda environment",
    "python_version": "the Python version",
    "save_environment": "grading from a log",
    "solutions_pdf": "the PDF of solutions",
    "template_pdf": "the PDF template",
    "pdf": "PDFs of submissions",
    "points_possible": "the rescaling to `points_possible`",
    "score_threshold": "the pass mark `score_threshold`",
}


@dataclass
class _Block:
    """A question as far as it has been read."""

    name: str
    config: dict[str, Any]
    title: str = ""
    cases: list[OtterCase] = field(default_factory=list)
    has_prompt: bool = False


def fits(source: SourceNotebook) -> bool:
    return any(isinstance(item, Marker) for item in with_markers(source.cells))


def read(source: SourceNotebook) -> None:
    config: dict[str, Any] = {}
    opened: list[Marker] = []
    question = _Block("", {})
    for item in with_markers(source.cells):
        if isinstance(item, SourceCell):
            block = opened[-1].block if opened else ""
            if block != "TESTS":
                _add_cell(source, without_ignored(source, item), block, question)
            elif item.kind == "code" and item.source.strip():
                is_doctest = mapping(config.get("tests")).get("ok_format", True)
                question.cases.append(_case(source, item, is_doctest=is_doctest))
        elif item.edge == "CONFIG":
            config |= settings(source, item.cell.source, item.cell)
            config = _shared_config(source, config, item.cell) | config
        elif item.edge == "BEGIN":
            if len(opened) != (item.block != "QUESTION"):
                where = f"inside {opened[-1].block}" if opened else "outside a question"
                source.refuse(f"BEGIN {item.block} comes {where}.", item.cell)
            opened.append(item)
            if item.block == "QUESTION":
                own = settings(source, item.cell.source, item.cell)
                name = question_name(source, own.get("name"), f"cell {item.cell.number}")
                question = _Block(name, own)
        elif not opened or opened.pop().block != item.block:
            source.refuse(f"END {item.block} does not close the block that is open.", item.cell)
        elif item.block == "QUESTION":
            _add_question(source, question)
    if opened:
        source.refuse(f"BEGIN {opened[-1].block} has no END {opened[-1].block}.", opened[-1].cell)
    _apply(source, config)


def _shared_config(source: SourceNotebook, own: dict[str, Any], cell: SourceCell) -> dict[str, Any]:
    if not own.get("config_file"):
        return {}
    try:
        text = (source.path.parent / str(own["config_file"])).read_text("utf-8-sig")
    except (OSError, ValueError):
        source.refuse(f"its config_file, {own['config_file']!s:.100}, cannot be read.", cell)
    return settings(source, text, cell)


def _add_cell(source: SourceNotebook, cell: SourceCell, block: str, question: _Block) -> None:
    source.reference.append(cell)
    question.has_prompt |= block == "PROMPT"
    if block == "QUESTION" and cell.kind == "markdown":
        question.title = question.title or title_from(cell.source, "")
    if cell.kind == "code":
        source.starter.append(cell.saying(without_solutions(source, cell)))
    elif block != "SOLUTION" or "otter_include" in str(cell.metadata.get("tags")):
        source.starter.append(cell)
    elif question.config.get("manual") and not question.has_prompt:
        source.starter.append(SourceCell("markdown", ANSWER_HERE))
        question.has_prompt = True


def _add_question(source: SourceNotebook, block: _Block) -> None:
    name, config, title = block.name, block.config, block.title or block.name
    if any(name == question.name for question in source.questions):
        source.refuse(f"two questions are named `{name}`.")
    place = {"otter": {"tests": [name]}}
    if block.cases:
        tests = OtterTests(name, block.cases, config.get("points"), config.get("all_or_nothing"))
        source.questions.append(question_of(source, tests, title))
        for cells in (source.starter, source.reference):
            cells.append(SourceCell("code", f"# The tests of {name} run here.", place))
        if config.get("manual"):
            source.note(f"`{name}` is manual but has tests, which give its points, as in otter.")
        return
    points = config.get("points")
    if points is None:
        source.note(f"`{name}` is marked by hand and states no points, so it has 0.")
    elif not config.get("manual"):
        source.note(f"`{name}` has no tests, so it is marked by hand.")
    source.questions.append(Question(name, title, source.points(points or 0, f"`{name}`")))
    for cells in (source.starter, source.reference):
        cells[-1:] = [replace(cell, metadata=cell.metadata | place) for cell in cells[-1:]]


def _case(source: SourceNotebook, cell: SourceCell, *, is_doctest: object) -> OtterCase:
    code, first = cell.source.lstrip("\n"), cell.source.lstrip().partition("\n")[0]
    hidden = first.startswith("#") and bool(re.search(r"\bhidden\b", first, re.IGNORECASE))
    config = {}
    if found := _TEST_CONFIG.match(code):
        config, code = settings(source, found[1], cell), code[found.end() :]
    tree = tree_of("cell", code)
    if tree is None:
        source.refuse("this test is not valid Python.", cell)
    rest = bool(config.get("hidden", hidden)), config.get("points"), config.get("failure_message")
    if not is_doctest:
        if not (tree.body and isinstance(tree.body[0], ast.FunctionDef)):
            source.refuse(
                "with `ok_format: false`, a test must begin by defining a function.", cell
            )
        return OtterCase("function", ast.unparse(tree.body[0]), *rest)
    shown = (cell.shown or "").rstrip("\n")
    if not shown and tree.body and _is_condition(tree.body[-1]) and code.rstrip()[-1] != ";":
        source.note(f"the test in cell {cell.number} has no saved output, so it must give True.")
        shown = "True"
    examples = [">>> " + ast.unparse(node).replace("\n", "\n... ") for node in tree.body]
    expected = [line if line.strip() else "<BLANKLINE>" for line in shown.splitlines()]
    return OtterCase("doctest", "\n".join(examples + expected), *rest)


def _is_condition(statement: ast.stmt) -> bool:
    match statement:
        case ast.Expr(ast.Compare() | ast.BoolOp() | ast.UnaryOp(ast.Not())):
            return True
        case ast.Expr(ast.Call(function)):
            return ast.unparse(function).rpartition(".")[2] in _CONDITIONS
    return False


def _apply(source: SourceNotebook, config: dict[str, Any]) -> None:
    def listed(*keys: str) -> list[str]:
        values = (config.get(key) or [] for key in keys)
        return [str(n) for value in values for n in (value if isinstance(value, list) else [value])]

    source.files, source.hidden_files = listed("files", "student_files"), listed("autograder_files")
    wanted = config.get("requirements")
    source.requirements = wanted if isinstance(wanted, str | None) else listed("requirements")
    generate, seed = mapping(config.get("generate")), mapping(config.get("seed"))
    variable = seed.get("variable") or generate.get("seed_variable")
    value = seed.get("autograder_value", generate.get("seed"))
    if isinstance(value, int) and str(variable).isidentifier() and variable:
        source.before_each_cell = f"{variable} = {value}"
        # otter sets the variable before each cell, and students see another value.
        own = re.compile(rf"^([ \t]*{variable} *= *).*", re.MULTILINE)
        if isinstance(theirs := seed.get("student_value"), int):
            source.starter = [
                c.saying(own.sub(rf"\g<1>{theirs}", c.source)) for c in source.starter
            ]
    elif isinstance(value, int):
        source.before_each_cell = (
            f"__import__('random').seed({value})\n__import__('numpy').random.seed({value})"
        )
    if lost := [words for key, words in _NOT_CARRIED.items() if (config | generate).get(key)]:
        source.note(f"these settings do not carry over: {', '.join(lost)}.")
    # otter would have added the cell that defines `grader`.
    code = code_of(source.reference)
    if re.search(r"^[^#\n]*\bgrader\.\w+\(", code, re.MULTILINE) and "otter.Notebook(" not in code:
        for cells in (source.starter, source.reference):
            cells.insert(0, SourceCell("code", _START))
