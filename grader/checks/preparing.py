"""Checks on how the data was prepared: encoding, the split and scaling."""

from grader.assignment.criteria import Encoding, Scaling, Split
from grader.checks.outcome import Outcome, listed
from grader.evidence.facts import Facts, ModelFact


def no_model(consequence: str) -> Outcome:
    return Outcome(
        0,
        f"No model was trained on the assignment's data and evaluated, so {consequence}.",
        "Train a model, and score its predictions on rows that it has not seen.",
    )


def never_held_out(models: list[ModelFact], consequence: str) -> Outcome:
    cell = models[0].evaluations[0].cell
    return Outcome(
        0,
        f"In cell {cell}, {models[0].estimator} predicts only rows that it was trained on, "
        f"so {consequence}.",
        "Set some rows aside before training and score on those, or use cross-validation.",
        [cell],
    )


def untraced(models: list[ModelFact]) -> Outcome | None:
    """Points with `review`, for a model whose test rows could not be identified."""
    cells = [e.cell for model in models for e in model.evaluations if e.kind == "untraced"]
    if not cells:
        return None
    message = (
        f"The rows predicted in cell {cells[0]} could not be matched to the data, so this could "
        "not be checked. The points are given."
    )
    return Outcome(1, message, cells=cells[:1], review=True)


def _trained(facts: Facts) -> list[ModelFact]:
    return [model for model in facts.models if model.on_task]


def encoding(criterion: Encoding, facts: Facts) -> Outcome:
    models, columns = _trained(facts), facts.data.categoricals
    if not models:
        return no_model("no encoding could be seen")
    best = max(models, key=lambda model: len(model.categoricals))
    if not columns:
        return Outcome(1, "The data has no text columns to encode.")
    if not best.categoricals:
        return Outcome(
            0,
            f"The model in cell {best.cell} gets none of {_quoted(columns)}. Models need numbers, "
            "and dropping these columns throws away what they know.",
            "Turn each text column into numbers, for example one 0/1 column for each value.",
            [best.cell],
        )
    message = f"The model in cell {best.cell} gets {_quoted(best.categoricals)} as numbers."
    outcome = Outcome(1, message, cells=[best.cell])
    if best.integer_coded:
        outcome.remarks.append(
            f"Integer codes for {_quoted(best.integer_coded)} suggest an order that the values may "
            "not have. One-hot columns avoid that."
        )
    return outcome


def _quoted(columns: list[str]) -> str:
    return listed(f"`{column}`" for column in columns)


def split(criterion: Split, facts: Facts) -> Outcome:
    models = facts.evaluated()
    if not models:
        return no_model("no split could be seen")
    # Training on the test rows is a leak, and costs there.
    tests = [e for m in models for e in m.evaluations if e.held_out or e.kind == "contaminated"]
    if not tests:
        return untraced(models) or never_held_out(models, "its score says nothing about new cases")
    tests.sort(key=lambda test: ["holdout", "cv", "contaminated"].index(test.kind))
    fair = [test for test in tests if test.kind != "holdout" or test.train_rows > test.test_rows]
    test = (fair or tests)[0]
    sizes = f"{test.train_rows} training rows and {test.test_rows} test rows"
    if not fair:
        return Outcome(
            0,
            f"Cell {test.cell} uses {sizes}. A model needs most of the data to learn from.",
            "Keep the larger part for training; a test share of 20% to 30% is usual.",
            [test.cell],
        )
    if test.kind == "contaminated":
        return Outcome(
            1, f"Cell {test.cell} scores a test set of {test.test_rows} rows.", cells=[test.cell]
        )
    how = "cross-validates, each fold with about" if test.kind == "cv" else "uses"
    return Outcome(1, f"Cell {test.cell} {how} {sizes}.", cells=[test.cell])


def scaling(criterion: Scaling, facts: Facts) -> Outcome:
    trained = _trained(facts)
    if not trained:
        return no_model("no scaling could be seen")
    wanted = [m for m in trained if criterion.family and m.belongs_to(criterion.family)]
    models = wanted or trained
    scaled = [model for model in models if model.scaled]
    if scaled:
        model = scaled[0]
        message = f"{model.estimator} in cell {model.cell} gets features on comparable scales."
        return Outcome(1, message, cells=[model.cell])
    return Outcome(
        0,
        f"{models[0].estimator} in cell {models[0].cell} gets features on very different scales. "
        "In a model that measures distances, the columns with the largest numbers then drown out "
        "the rest.",
        "Scale the features with what you learn from the training rows, and give the model the "
        "scaled ones.",
        [models[0].cell],
    )
