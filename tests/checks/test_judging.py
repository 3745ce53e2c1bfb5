"""Judging made-up facts: faulty checks, and each side of the thresholds that cost points."""

import sys
from typing import Any, Literal

import pytest

from grader.assignment.rubric import Rubric
from grader.checks.judging import judge_all
from grader.evidence.facts import Facts
from grader.plugins import Check, Outcome


class Scripted(Check):
    check: Literal["scripted"]
    script: Any

    def judge(self, context):
        return self.script(context)


def judged(*criteria, facts=None, files=None):
    entries = [
        {"id": f"c{number}", "title": "C", "points": 4} | criterion
        for number, criterion in enumerate(criteria)
    ]
    rubric = Rubric(
        format=1,
        name="homes",
        title="Homes",
        task="regression",
        data={"file": "homes.csv", "target": "price"},
        criteria=[Scripted(**e, check="scripted") if "script" in e else e for e in entries],
    )
    return judge_all(facts or Facts(own_work=True), rubric, files)


@pytest.mark.parametrize(
    "script",
    [
        lambda context: 1 / 0,
        lambda context: sys.exit(0),
        lambda context: None,
        lambda context: Outcome(1.5, "Too much."),
        lambda context: Outcome(float("nan"), "No number."),
        lambda context: Outcome(1, None),
        lambda context: context.outcome_of(context.rubric.criteria[0]),
    ],
)
def test_a_faulty_check_makes_the_mark_doubtful_and_spares_the_rest(script):
    (faulty, runs), (flag,) = judged({"script": script}, {"check": "runs"})
    assert (faulty.status, faulty.points, runs.points) == ("review", 0, 4)
    assert (flag.kind, flag.doubtful) == ("faulty-check", True)
    assert "`c0`" in flag.message


def test_a_check_reads_later_outcomes_and_the_instructors_files():
    def script(context):
        runs = context.outcome_of(context.rubric.criteria[1])
        return Outcome(runs.share / 2, context.files["key.txt"].decode())

    (result, _), flags = judged({"script": script}, {"check": "runs"}, files={"key.txt": b"42"})
    assert (result.status, result.points, result.message, flags) == ("partial", 2, "42", [])


def facts_of(scores, pars, test_rows=200, family="svm", scaled=True, leaky=False):
    evaluation = {"cell": 2, "kind": "holdout", "train_rows": 800, "test_rows": test_rows}
    evaluation |= {"leaky": leaky, "score_sets": [{"scores": scores, "par": {family: pars}}]}
    model = {"family": family, "estimator": "Model", "cell": 1, "on_task": True, "train_rows": 800}
    model |= {"scaled": scaled, "evaluations": [evaluation]}
    return Facts(data={"rows": 1000}, models=[model])


SCORE = {"check": "score", "family": "svm", "metric": "r2", "within": 0.1}


@pytest.mark.parametrize(
    ("test_rows", "lowest"),
    [(200, 0.7), (100, 0.7), (64, 0.675), (5, 0.64)],
    ids=["usual", "calibrated", "widened", "widest"],
)
def test_the_margin_widens_for_a_small_test_set_up_to_a_limit(test_rows, lowest):
    for score, status in ((lowest, "passed"), (lowest - 0.002, "failed")):
        (result,), _ = judged(SCORE, facts=facts_of({"r2": score}, {"r2": 0.8}, test_rows))
        assert result.status == status


@pytest.mark.parametrize(("error", "status"), [(20, "passed"), (55, "passed"), (56, "failed")])
def test_an_error_may_exceed_par_by_a_share_of_it(error, status):
    (result,), _ = judged(SCORE | {"metric": "mae"}, facts=facts_of({"mae": error}, {"mae": 50}))
    assert result.status == status


@pytest.mark.parametrize(("score", "status"), [(0.06, "review"), (0.04, "failed")])
def test_unscaled_features_cost_once_unless_the_model_learned_nothing(score, status):
    facts = facts_of({"r2": score}, {"r2": 0.8}, scaled=False)
    (result, scaling), _ = judged(SCORE, {"check": "scaling"}, facts=facts)
    assert (result.status, scaling.status) == (status, "failed")


@pytest.mark.parametrize(("score", "status"), [(0.01, "review"), (-0.01, "failed")])
def test_a_leak_excuses_a_low_score_but_not_a_negative_one(score, status):
    (result,), _ = judged(SCORE, facts=facts_of({"r2": score}, {"r2": 0.8}, leaky=True))
    assert result.status == status


def test_the_hint_on_scaling_the_target_assumes_nothing_of_its_size():
    (result,), _ = judged(SCORE, facts=facts_of({"r2": -0.1}, {"r2": 0.8}))
    assert "Scale the target" in result.hint
    assert "thousands" not in result.hint


@pytest.mark.parametrize(
    ("metric", "svm", "tree", "status"),
    [
        ("r2", 0.78, 0.8, "passed"),
        ("r2", 0.77, 0.8, "failed"),
        ("rmse", 50.9, 50, "passed"),
        ("rmse", 51.2, 50, "failed"),
    ],
)
def test_a_model_close_to_the_best_may_be_called_best(metric, svm, tree, status):
    models = [
        *facts_of({metric: svm}, {}).models,
        *facts_of({metric: tree}, {}, family="tree").models,
    ]
    facts = Facts(models=models, prose={"winner": "svm", "winner_cell": 3})
    (result,), _ = judged(
        {"check": "discussion", "metric": metric, "winner_points": 4}, facts=facts
    )
    assert result.status == status
    assert status == "passed" or f"is {tree:.3f} and it has {svm:.3f}" in result.message


@pytest.mark.parametrize(("saved", "status"), [(45.5, "review"), (44.5, "failed")])
def test_a_saved_error_bears_out_a_verdict_if_another_seed_could_give_it(saved, status):
    svm, tree = facts_of({"rmse": 60}, {}), facts_of({"rmse": 50}, {}, family="tree")
    models = [each.models[0].model_copy(update={"seeded": False}) for each in (svm, tree)]
    facts = Facts(models=models, prose={"winner": "svm"}, saved_scores={"svm": [saved]})
    criterion = {"check": "discussion", "metric": "rmse", "winner_points": 4}
    assert judged(criterion, facts=facts)[0][0].status == status


@pytest.mark.parametrize(
    ("rows", "held_out", "status"),
    [(29, 0.97, "passed"), (30, 0.97, "review"), (30, 0.98, "passed")],
)
def test_a_perfect_file_is_doubted_unless_it_is_short_or_a_model_did_as_well(
    rows, held_out, status
):
    answers = "id,price\n" + "".join(f"{row},{row}\n" for row in range(rows))
    models = facts_of({"r2": held_out}, {}).models
    facts = Facts(models=models, written={"files": {"out.csv": answers}})
    criterion = {"check": "predictions", "file": "out.csv", "key": "id", "metric": "r2"}
    criterion |= {"answers": "a.csv", "at_least": 0.5}
    assert judged(criterion, facts=facts, files={"a.csv": answers.encode()})[0][0].status == status
