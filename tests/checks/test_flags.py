"""The flag for results that only the saved outputs show."""

import pytest

from grader.checks.flags import raise_flags
from grader.evidence.explained_error import ExplainedError
from grader.evidence.facts import Facts, FittedModel

ERROR = ExplainedError(cell=2, kind="exception", message="NameError: name 'x' is not defined")


@pytest.mark.parametrize(
    ("named_again", "errors", "kinds"),
    [((), (), ["unreached"]), (("svm",), (), []), (("svm",), (ERROR,), ["unreached"])],
)
def test_a_saved_score_is_unreached_unless_a_whole_run_prints_its_label_too(
    named_again, errors, kinds
):
    facts = Facts(saved_scores={"svm": [0.8]}, named_in_outputs=named_again, errors=errors)
    assert [flag.kind for flag in raise_flags(facts)] == kinds


def test_a_fit_that_prints_its_summary_again_was_reached_despite_an_error():
    model = FittedModel.model_construct(family="linear", evaluations=(), variants=(), on_task=True)
    facts = Facts(saved_scores={"linear": [0.7]}, named_in_outputs=("linear",), errors=(ERROR,))
    assert raise_flags(facts.model_copy(update={"models": (model,)})) == []
