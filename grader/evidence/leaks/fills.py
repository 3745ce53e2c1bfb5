"""The statements of a notebook that fill gaps, and what each fills them with."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass

from grader.evidence import events as ev
from grader.evidence.leaks.source import Source, Statement, base_name, naming
from grader.evidence.trace import Trace

FREQUENCIES = "frequencies"

_STATISTIC = re.compile(r"\b(?:nan)?(mean|median|mode)\b\s*[()'\"]|value_counts|most_common")
_DRAWING = re.compile(r"choice\(.*(count|dropna)|dropna\(\)\.sample\(")
_GAP_TEST = re.compile(r"\bis(null|na|nan)\(|replace\(\s*(np|numpy)\.n[aA][nN]|nan_to_num")
_RETURNS_A_VARIABLE = re.compile(r"(.*: )?return [\w.]+(\[.*\])?( if .*)?")
_SOME_ROWS = re.compile(r"train|\[\s*:\s*\w|\.i?loc\[|head\(")
_AVERAGES = {"mean", "median", "mode", "nanmean", "nanmedian", "value_counts", "transform"}


@dataclass(frozen=True)
class Fill:
    """One filling of gaps."""

    statement: Statement
    table: str
    """The variable that is filled."""
    statistic: str
    """`mean`, `median`, `mode` or `frequencies`. Empty where it fills with a constant."""
    groups: str
    """The code by which the statistic is grouped, if it is."""
    own: bool
    """The statistic is that of the very table that is filled."""
    sizes: frozenset[int]
    """The numbers of rows of the tables that its line was seen to fill."""

    def names(self, column: str) -> bool:
        """Whether it names this column as what is filled, and not only as a group."""
        node, code = self.statement.node, self.statement.code
        target = node.targets[0] if isinstance(node, ast.Assign) else None
        if isinstance(target, ast.Subscript | ast.Attribute):
            code = ast.unparse(getattr(getattr(target, "slice", None), "elts", [target])[-1])
        code = re.sub(r"groupby\([^()]*\)", "", code)
        return column in code and bool(re.search(naming(column), code))


def find_fills(source: Source, trace: Trace) -> Iterator[Fill]:
    looks = [look for look in trace.events(ev.Inspection) if look.kind == "gaps"]
    for statement in source.statements:
        for table, values in _parts(source, statement):
            written = " ".join(map(ast.unparse, values))
            code = source.behind(written, statement, table)
            found = _STATISTIC.search(code)
            statistic = (found[1] or "mode") if found else ""
            makers = [each.node for each in source.makers(written, statement, table) if each.node]
            yield Fill(
                statement,
                table,
                FREQUENCIES if _DRAWING.search(code) else statistic,
                " ".join(re.findall(r"groupby\([^()]*\)", f"{code} {statement.code}")),
                _is_own(table, [*values, *makers]),
                frozenset(look.table.rows for look in looks if statement.holds(look)),
            )


def _parts(source: Source, statement: Statement) -> Iterator[tuple[str, list[ast.AST]]]:
    """Each variable that a statement fills, with the code of the value that fills it."""
    node, code = statement.node, statement.code
    is_kept = isinstance(node, ast.Assign | ast.Return) or re.search("inplace|fit|split", code)
    if node is None or not is_kept:
        return
    if "fillna" in code:
        for call in ast.walk(node):
            if isinstance(call, ast.Call) and getattr(call.func, "attr", "") == "fillna":
                yield base_name(call.func), [*call.args, *(each.value for each in call.keywords)]
    elif isinstance(node, ast.Assign):
        table = base_name(node.targets[0])
        if not isinstance(node.targets[0], ast.Name) and _GAP_TEST.search(code):
            yield table, [node.value]
        elif ".apply(" in code:  # A function may return a statistic for each gap.
            body = source.called_by(statement)
            # It may be one that was worked out beforehand, and is returned as it is.
            kept = " ".join(each.code for each in body if _RETURNS_A_VARIABLE.fullmatch(each.code))
            code = " ".join([*(each.code for each in body), source.behind(kept, statement, table)])
            if _STATISTIC.search(code):
                yield table, [each.node for each in body if each.node]


def _is_own(table: str, nodes: list[ast.AST]) -> bool:
    """Whether every average in this code is taken of all the rows of `table`."""
    averaged = [
        call.args[0] if base_name(call.func) in ("np", "numpy") and call.args else call.func
        for node in nodes
        for call in ast.walk(node)
        if isinstance(call, ast.Call) and getattr(call.func, "attr", "") in _AVERAGES
    ]
    return bool(averaged) and all(
        base_name(each) == table and not _SOME_ROWS.search(ast.unparse(each).removeprefix(table))
        for each in averaged
    )
