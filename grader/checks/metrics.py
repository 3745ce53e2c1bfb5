"""Whether the required metrics were computed."""

from grader.assignment.criteria import Metrics
from grader.assignment.families import FAMILY_NAMES, METRIC_NAMES
from grader.checks.outcome import Outcome, listed
from grader.checks.preparing import no_model
from grader.evidence.facts import Facts


def metrics(criterion: Metrics, facts: Facts, required: list[str]) -> Outcome:
    """`required` lists the families that the rubric asks for."""
    if not facts.evaluated():
        return no_model("there are no metrics")
    wanted = list(dict.fromkeys(criterion.metrics))
    trained = {family: facts.evaluated(family) for family in required if facts.evaluated(family)}
    found = [name for name in wanted if name in facts.metrics]
    absent = [METRIC_NAMES[name] for name in wanted if name not in found]
    lacking = {
        name: [f for f, models in trained.items() if not any(name in m.metrics for m in models)]
        for name in found
    }
    gaps = [
        f"{METRIC_NAMES[name]} for the {listed(FAMILY_NAMES[family] for family in families)}"
        for name, families in lacking.items()
        if families
    ]
    earned: float = len(found)
    said = [f"You computed {listed(METRIC_NAMES[name] for name in found)}."] if found else []
    remarks = _remarks(facts, "rmse" in wanted)
    if criterion.each_model and gaps:
        # Half of a metric's share is for using it at all, so that a slip costs little.
        earned -= sum(len(families) / len(trained) / 2 for families in lacking.values())
        absent += gaps
    elif gaps:
        remarks.append(f"For a full comparison, add {'; '.join(gaps)}.")
    hint = ""
    if absent:
        said.append(f"We did not see: {'; '.join(absent)}. Each metric shows a different weakness.")
        hint = "Compute and show each metric for every model, from its test predictions."
    cells = sorted({facts.metrics[name] for name in found})
    return Outcome(earned / len(wanted), " ".join(said), hint, cells, remarks)


def _remarks(facts: Facts, wants_rmse: bool) -> list[str]:
    first = {remark.topic: remark.cell for remark in reversed(facts.remarks)}
    remarks = []
    if "mse_as_rmse" in first and wants_rmse:
        remarks.append(
            f"The number called RMSE in cell {first['mse_as_rmse']} is the MSE: its square root "
            "was never taken."
        )
    if "swapped" in first:
        remarks.append(
            f"Cell {first['swapped']} gives a metric the predictions first. The true values come "
            "first, and the order changes the answer. Your scores here are computed the right way."
        )
    return remarks
