"""Ties the verdicts of the instructor's tests to the cells that they are about."""

import re
from collections.abc import Sequence

from grader.evidence.explained_error import ExplainedError
from grader.evidence.facts import LocatedVerdict
from grader.execution.run import Run

_DEFINITION = re.compile(r"^(?:(?:def|class) +(\w+)|(\w+) *=(?!=))", re.MULTILINE)


def locate_verdicts(run: Run, errors: Sequence[ExplainedError]) -> list[LocatedVerdict]:
    if not run.verdicts:
        return []
    defined_in = {
        found[1] or found[2]: cell.number
        for cell in run.cells
        if cell.kind == "code"
        for found in _DEFINITION.finditer(cell.source)
    }
    failed = {error.cell for error in errors}
    machine_failed = any(error.environment for error in errors)
    facts = []
    for verdict in run.verdicts:
        cells = sorted({defined_in[name] for name in verdict.names if name in defined_in})
        lacks_name = verdict.exception == "NameError"
        facts.append(
            LocatedVerdict(
                **verdict.model_dump(),
                cells=cells,
                failed_cell=next((cell for cell in cells if lacks_name and cell in failed), None),
                environment=verdict.exception == "ModuleNotFoundError"
                or (lacks_name and machine_failed and bool(cells)),
            )
        )
    return facts
