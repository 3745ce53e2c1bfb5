"""Checks on the settings that models were given."""

from grader.assignment.criteria import Bounds, Model, Sweep
from grader.assignment.families import FAMILY_NAMES
from grader.checks.outcome import Outcome, listed
from grader.evidence.facts import Facts, ModelFact


def unmet(criterion: Model, model: ModelFact) -> dict[str, str]:
    """Each required setting that the model lacks, with the requirement in words."""
    return {
        name: _in_words(name, wanted)
        for name, wanted in criterion.settings.items()
        if name not in model.settings or not meets(model.settings[name], wanted)
    }


def meets(value: object, wanted: object) -> bool:
    if not isinstance(wanted, Bounds):
        return value == wanted
    if not isinstance(value, int | float):
        # `max_depth=None` means no limit.
        return value is None and wanted.at_most is None and wanted.odd is None
    return (
        (wanted.at_least is None or value >= wanted.at_least)
        and (wanted.at_most is None or value <= wanted.at_most)
        and (wanted.odd is None or (value % 2 == 1) == wanted.odd)
    )


def _in_words(name: str, wanted: object) -> str:
    if not isinstance(wanted, Bounds):
        return f"`{name}={wanted!r}`"
    parts = [] if wanted.odd is None else ["odd" if wanted.odd else "even"]
    parts += [] if wanted.at_least is None else [f"at least {wanted.at_least:g}"]
    parts += [] if wanted.at_most is None else [f"at most {wanted.at_most:g}"]
    return f"`{name}` {listed(parts)}"


def sweep(criterion: Sweep, facts: Facts) -> Outcome:
    name, setting = FAMILY_NAMES[criterion.family], f"`{criterion.setting}`"
    models = facts.evaluated(criterion.family)
    families = {model.family for model in models}
    values = {
        v for family in families for v in facts.tried.get(family, {}).get(criterion.setting, [])
    }
    cells = sorted({model.cell for model in models})[:3]
    if len(values) >= criterion.at_least:
        return Outcome(
            1, f"You tried the {name} with {len(values)} values of {setting}.", cells=cells
        )
    return Outcome(
        len(values) / criterion.at_least if len(values) > 1 else 0,
        f"We saw the {name} with {len(values)} of the {criterion.at_least} values of {setting} "
        "that are asked for. Only a comparison shows what the setting does.",
        f"Fit it in a loop over values of {setting}, and compare the results.",
        cells,
    )
