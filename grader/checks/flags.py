"""Reasons for the instructor to look at a submission."""

from grader.checks.phrases import cells, listed, sentence
from grader.checks.pytest_tests import first_few
from grader.definitions import FAMILIES
from grader.evidence.facts import Facts
from grader.results.result import Flag

LIMITS = {"timeout": "time", "memory": "memory", "limit": "resource"}


def raise_flags(facts: Facts) -> list[Flag]:
    flags = []
    causes = [error for error in facts.errors if error.environment and error.follows is None]
    if causes:
        where = sentence(cells(error.cell for error in causes[:5]))
        message = f"{where} failed because of this machine's packages, so the mark may be too low."
        parts = (message, causes[0].explanation, facts.not_installed)
        flags.append(Flag(kind="environment", message=" ".join(filter(None, parts))))
    elif facts.not_installed:
        message = f"The mark may be too low. {facts.not_installed}"
        flags.append(Flag(kind="environment", message=message))
    reached = {family for m in facts.models for family in (m.family, *m.variants) if m.evaluations}
    if reached & {"linear", "logistic"}:  # Outputs name these loosely.
        reached |= {"linear", "logistic", "polynomial", "regularised"}
    reached |= {model.family for model in facts.models if not model.on_task}
    # A loose label on another model's score is printed again here, and so is a fit's own summary.
    fitted = {model.family for model in facts.models}
    reached |= {each for each in facts.named_in_outputs if each in fitted or not facts.errors}
    unreached = sorted(facts.saved_scores.keys() - reached - {"other"})
    if unreached:
        names = listed(FAMILIES.label(family) for family in unreached)
        message = f"The saved outputs show results that this run never reached: {names}."
        flags.append(Flag(kind="unreached", message=message))
    for error in [error for error in facts.errors if error.kind in LIMITS][:1]:
        message = f"Cell {error.cell} reached a {LIMITS[error.kind]} limit: {error.message}"
        flags.append(Flag(kind="limit", message=message))
    if not facts.trace_complete:
        message = "The record of this run reached its size limit, so later work was not seen."
        flags.append(Flag(kind="limit", message=message))
    if facts.probe_faults:
        message = f"Some work could not be watched, and may be unmarked ({facts.probe_faults[0]})."
        flags.append(Flag(kind="unobserved", message=message))
    for each in facts.unverified[:3]:
        flags.append(Flag(kind="unverified", message=f"In cell {each.cell}, {each.what}."))
    if facts.copied and not facts.evaluated():
        message = (
            f"The predictions scored in cell {facts.copied[0][0]} come from no model that was "
            "seen, and seem to be made from the true values. They earn nothing."
        )
        flags.append(Flag(kind="unverified", message=message))
    flags += [Flag(kind="too-good", message=message) for message in facts.too_good[:1]]
    faults = [
        f"{v.test.partition('[')[0]}: {v.detail}" for v in facts.verdicts if v.outcome == "fault"
    ]
    if faults:
        message = f"A test has a fault, so the mark may be too low. {first_few(faults)}"
        flags.append(Flag(kind="faulty-test", message=message))
    return flags
