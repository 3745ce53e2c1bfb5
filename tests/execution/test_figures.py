import base64
import io
import os
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageOps

from grader.execution.environment import find_environment
from grader.execution.executor import LocalExecutor
from tests.execution.jobs import job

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


AS_JUPYTER_DRAWS = """
import io, matplotlib.pyplot as plt
from IPython.display import Image
figure, axes = plt.subplots()
{plot}
saved = io.BytesIO()
with plt.rc_context({{"text.hinting": "no_hinting"}}):
    figure.savefig(saved, bbox_inches="tight")
display(Image(saved.getvalue()))
"""
POINTS = "axes.scatter([n % 30 for n in range(900)], [n % 31 for n in range(900)], {})"
PLOTS = {
    "plain labels": "axes.plot([-2, 5]); axes.set(title='Gypsy, (quay)', xlabel='x', ylabel='y')",
    "two lines, bold": "axes.set_title('One\\nand two', size=22, weight='bold', color='red')",
    "mathematics and accents": "axes.set(title='$R^2$ by région', xlabel='größe')",
    "blank labels": "axes.set(title=' ', xticks=[0, 1], xticklabels=['', '  a  '])",
    "faint text": "axes.text(0.1, 0.5, 'DRAFT', size=60, alpha=0.3)",
    "clipped text": "axes.text(0.7, 0.5, 'cut off here', size=40, clip_on=True)",
    "a title far above": "figure.suptitle('Above', y=1.3)",
    "a legend far aside": "axes.plot([1], label='a'); axes.legend(loc=2, bbox_to_anchor=(1.6, 1))",
    "an anchored legend": "axes.plot([1], label='a'); figure.legend(bbox_to_anchor=(1.1, 0.6))",
    "a caption": "axes.annotate('Note', (0.4, 0.02), xycoords='figure fraction')",
    "subfigures": "figure.clear(); [part.add_subplot() for part in figure.subfigures(1, 2)]",
    "a tight layout": "figure.colorbar(axes.imshow([[1, 2]])); figure.tight_layout()",
    "points of two colours": POINTS.format("c=['r', 'b', 'b'] * 300"),
    "faint points with edges": POINTS.format("c=['r', 'b', 'b'] * 300, alpha=0.2, edgecolor='k'"),
    "points of many colours": POINTS.format("c=range(900), s=9"),
    "a layout engine": "figure.set_layout_engine('constrained'); axes.set_title('Fitted')",
}


@pytest.fixture(scope="module", params=["own", "older"])
def draw(request, execute):
    if request.param == "own":
        yield execute
    elif python := os.environ.get("GRADER_TEST_OLD_PYTHON"):
        with LocalExecutor(find_environment(Path(python), None), "if-available") as runner:
            yield lambda source: runner.run(job(source))
    else:
        pytest.skip("set GRADER_TEST_OLD_PYTHON to a Python with older libraries")


def inked(output):
    picture = Image.open(io.BytesIO(base64.b64decode(output["data"]["image/png"]))).convert("L")
    return picture.crop(ImageOps.invert(picture).getbbox())


@pytest.mark.parametrize("plot", PLOTS.values(), ids=PLOTS)
def test_a_figure_looks_as_matplotlib_draws_it(draw, plot):
    theirs, ours = map(inked, draw(AS_JUPYTER_DRAWS.format(plot=plot)).cells[0].outputs)
    assert ours.size == pytest.approx(theirs.size, abs=3)
    # In coarse blocks, since a label may lie a fraction of a pixel aside.
    coarse = [np.asarray(each.resize((24, 18)), dtype=float) for each in (theirs, ours)]
    assert np.abs(coarse[0] - coarse[1]).max() < 12


@pytest.mark.parametrize("angle", [0, 45, 90])
def test_a_label_lies_where_matplotlib_puts_it(draw, angle):
    plot = f"axes.set(xticks=[], yticks=[]); axes.text(0.4, 0.6, 'Jump 10', rotation={angle})"
    pictures = map(inked, draw(AS_JUPYTER_DRAWS.format(plot=plot)).cells[0].outputs)
    theirs, ours = (ImageOps.invert(ImageOps.crop(each, 5)).getbbox() for each in pictures)
    assert ours == pytest.approx(theirs, abs=2)


def test_a_figures_legend_stays_beside_its_plot(draw):
    plot = "axes.plot([1], label='a'); figure.legend(loc='center right', frameon=False)"
    theirs, ours = map(inked, draw(AS_JUPYTER_DRAWS.format(plot=plot)).cells[0].outputs)
    assert ours.width == pytest.approx(theirs.width, abs=15)


def test_an_ordinary_figure_is_drawn_in_one_pass(draw):
    theirs, ours = draw(AS_JUPYTER_DRAWS.format(plot=PLOTS["plain labels"])).cells[0].outputs
    assert "Software" in inked(theirs).info and "Software" not in inked(ours).info


@pytest.mark.parametrize(
    ("name", "square", "rotation"), [("a", False, 0), ("a long name", False, 90), ("mid", True, 90)]
)
def test_a_heat_maps_labels_turn_only_where_they_would_overlap(draw, name, square, rotation):
    source = f"""
import numpy as np, seaborn as sns
axes = sns.heatmap(np.ones((30, 8)), xticklabels=[{name!r}] * 8, square={square})
print(axes.get_xticklabels()[0].get_rotation())"""
    assert float(draw(source).cells[0].outputs[0]["text"]) == rotation


def test_a_heat_map_can_be_drawn_in_a_subfigure(draw):
    source = """
import matplotlib.pyplot as plt, seaborn as sns
sns.heatmap([[1, 2]], ax=plt.figure().subfigures(1, 2)[0].add_subplot())"""
    assert draw(source).errors == []
