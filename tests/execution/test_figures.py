import base64
import io

import pytest
from PIL import Image

PLOT = """
import io, matplotlib.pyplot as plt
plt.barh(["{label}"], [1], label="series")
plt.legend(loc="upper left", bbox_to_anchor=(1.02, 1))
saved = io.BytesIO()
plt.savefig(saved, bbox_inches="tight")
print(*plt.imread(io.BytesIO(saved.getvalue())).shape[:2])
"""


@pytest.mark.parametrize("label", ["short", "a label far too long for the margin " * 2])
def test_a_figure_is_shown_whole_and_without_a_blank_margin(execute, label):
    printed, shown = execute(PLOT.format(label=label)).cells[0].outputs
    height, width = map(int, printed["text"].split())
    picture = Image.open(io.BytesIO(base64.b64decode(shown["data"]["image/png"])))
    assert picture.size == (pytest.approx(width, abs=8), pytest.approx(height, abs=8))
