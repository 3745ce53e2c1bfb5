"""Each sample in the demo class loses what its mistake should cost."""

import nbformat
import pytest

from tests.course.marks import NOTHING_HELD_OUT, ROOT, assert_loses

DEMO = ROOT / "grader" / "demo"
LOSSES = {
    "sample-cell-that-fails": {"runs": 5, "model-forest": 5, "score-forest": 3},
    "sample-default-svr": {"score-svm": 3},
    "sample-no-test-rows": NOTHING_HELD_OUT,
    "sample-scaled-before-split": {"leakage": 5},
    "sample-target-among-features": {"leakage": 10},
    "sample-wrong-winner": {"discussion": 5},
}


@pytest.mark.parametrize("sample", LOSSES)
def test_sample_loses_what_it_is_meant_to(checker, sample):
    result = checker("insurance", "practice").check(DEMO / f"{sample}.ipynb")
    assert_loses(result, LOSSES[sample])


def test_the_demo_holds_just_these_samples_without_outputs():
    paths = list(DEMO.glob("*.ipynb"))
    assert {path.stem for path in paths} == set(LOSSES)
    for path in paths:
        assert not any(cell.get("outputs") for cell in nbformat.read(path, as_version=4).cells)
