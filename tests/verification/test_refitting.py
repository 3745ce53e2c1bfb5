import json

import numpy as np
import pytest

from grader.runtime import refitting
from grader.verification.refits import MAX_GAP


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("claimed", "accused"), [([1, 2], False), ([1, np.nan], False), ([1, 3], True)]
)
def test_only_a_gap_that_can_be_measured_accuses_a_model(tmp_path, capsys, claimed, accused):
    x = np.arange(4.0)[:, np.newaxis]
    model = json.dumps({"class": "sklearn.linear_model.LinearRegression"})
    case = {"x": x, "y": x[:, 0], "asked": x[1:3], "claimed": claimed}
    np.savez(tmp_path / "case.npz", model=model, reshaped=False, **case)
    refitting.run(str(tmp_path / "case.npz"), MAX_GAP)
    assert (float(capsys.readouterr().out.split()[-1]) > MAX_GAP) == accused
