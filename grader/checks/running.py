"""Whether the notebook runs."""

from grader.assignment.criteria import Runs
from grader.checks.outcome import Outcome, cells
from grader.evidence.facts import Facts


def runs(criterion: Runs, facts: Facts) -> Outcome:
    causes = [error for error in facts.errors if error.follows is None] or facts.errors
    own = [error for error in causes if not error.environment]
    if own:
        first = own[0]
        others = [error.cell for error in own[1:] if error.cell != first.cell][:5]
        message = f"Cell {first.cell} failed: {first.message.rstrip('.')}."
        if others:
            message += f" So did {cells(others)}."
        message += " Whoever runs your notebook gets stuck at the same place."
        hint = "Restart the kernel, run all cells in order, and fix the first one that fails."
        return Outcome(0, message, f"{first.explanation} {hint}".strip(), [first.cell, *others])
    if not facts.own_work and not (causes and facts.own_code):
        return Outcome(
            0,
            "There is no work of your own to run yet: nothing that you wrote reached the data."
            if facts.data.rows
            else "There is no code of your own to run yet.",
            "Work through the steps of the handout, starting with the first.",
        )
    if causes:
        where = [error.cell for error in causes][:5]
        return Outcome(
            1,
            f"The error in {cells(where)} comes from the grading machine's packages, which is not "
            f"your mistake. {causes[0].explanation}".strip(),
            "Work that depends on it could not be seen, so try to do without it.",
            where,
            review=True,
        )
    return Outcome(1, "Every cell ran without an error.")
