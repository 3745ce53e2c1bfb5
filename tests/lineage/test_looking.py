"""What counts as a look at the data, on each side of every threshold."""

import numpy as np
import pytest

from grader.evidence.exploration import explore
from grader.evidence.text import Text
from grader.intake.notebook import Cell
from tests.lineage.recording import Recording, normal

DATA = normal(1000, 2) * [5, 50] + [30, 500]
CLASSES = (np.arange(1000) < 300).astype(float)


@pytest.fixture
def work():
    return Recording(a=DATA[:, 0], b=DATA[:, 1], y=CLASSES)


def explored(work, source="", shown="", load=True):
    if load:
        work.add("look", kind="load", table=work.sample(DATA[:20], 1000))
    outputs = [{"output_type": "stream", "name": "stdout", "text": shown}]
    text = Text([Cell(number=1, kind="code", source=source, outputs=outputs)])
    return explore(work.lineage(), text, [], [], CLASSES)


@pytest.mark.parametrize(
    ("rows", "real", "other", "touched"),
    [
        *[(20, 20, 0, True), (19, 19, 0, False)],
        *[(500, 17, 3, True), (500, 16, 4, False)],
        *[(500, 5, 0, True), (500, 4, 0, False)],
    ],
)
def test_how_much_of_the_data_a_table_must_hold(work, rows, real, other, touched):
    sample = np.concatenate([DATA[:real, 0], normal(other)])
    work.add("look", kind="summary", table=work.sample(sample, rows))
    found = explored(work, load=False)
    assert (found.touched, "summary_statistics" in found.ways) == (touched, touched)


def shows_correlations(work, cells):
    work.add("plot", kind="heatmap", tables=[work.sample(cells)], values=[work.array(cells)])
    return "correlation_heatmap" in explored(work).ways


@pytest.mark.parametrize(("largest", "found"), [(1.0009, True), (1.0011, False)])
def test_the_largest_correlation(work, largest, found):
    assert shows_correlations(work, np.array([[1, largest], [largest, 1]])) == found


@pytest.mark.parametrize(
    ("others", "decimals", "found"), [(4, 9, True), (5, 9, False), (0, 3, True), (0, 4, False)]
)
def test_cells_of_a_heatmap_that_must_be_computed_correlations(work, others, decimals, found):
    computed = np.tanh(normal(100, 1))
    table = work.sample(DATA[:20], 1000)
    work.add("look", kind="correlation", table=table, result=work.array(computed))
    cells = np.vstack([computed[others:], normal(others, 1, seed=1)]).round(decimals)
    assert shows_correlations(work, cells) == found


@pytest.mark.parametrize(("count", "digits", "found"), [(3, 3, True), (2, 3, False), (3, 2, False)])
def test_statistics_that_a_summary_by_hand_must_show(work, count, digits, found):
    numbers = [DATA[:, 0].mean(), DATA[:, 0].std(), DATA[:, 1].std()][:count]
    shown = " ".join(f"{number:#.{digits}g}".rstrip(".") for number in numbers)
    assert ("summary_statistics" in explored(work, "X.mean(), X.std()", shown).ways) == found


@pytest.mark.parametrize(
    ("counts", "cell"), [([120, 280], 1), ([120, 279], None), ([359, 641], 1), ([361, 639], None)]
)
def test_counts_that_are_those_of_the_classes(work, counts, cell):
    work.add("counts", name="", counts=counts)
    assert explored(work).balance_cell == cell


@pytest.mark.parametrize(("numbers", "cell"), [(60, 1), (61, None)])
def test_a_long_output_shows_the_classes_counts_by_chance(work, numbers, cell):
    shown = " ".join(map(str, [300, 700, *range(1000, 998 + numbers)]))
    assert explored(work, "print(table)", shown).balance_cell == cell


@pytest.mark.parametrize(
    ("points", "counts"),
    [([1, 7, 100], True), ([1, 7, 99], False), ([0.5, 0.7, 0.8], True), ([0.5, 0.7], False)],
)
def test_a_plot_of_a_few_points(work, points, counts):
    work.add("plot", kind="line", tables=[work.sample(points)], values=[])
    assert ("line" in explored(work, "plt.plot(scores)").plots) == counts


@pytest.mark.parametrize(("shown", "cell"), [("0.300 55 66", 1), ("0.300 55 66 77", None)])
def test_a_mean_among_few_numbers_is_a_classs_share(work, shown, cell):
    assert explored(work, "print(labels.mean())", shown).balance_cell == cell


@pytest.mark.parametrize(("groups", "found"), [(8, True), (9, False)])
def test_a_summary_by_hand_may_be_of_eight_groups(groups, found):
    kind = np.arange(1000) % groups
    work, part = Recording(a=DATA[:, 0], b=DATA[:, 1], kind=kind, y=CLASSES), DATA[kind == 0]
    shown = f"{part[:, 0].mean():.5f} {part[:, 1].mean():.5f} {part[:, 0].std():.5f}"
    ways = explored(work, "df.groupby('kind').agg(['mean', 'std'])", shown).ways
    assert ("summary_statistics" in ways) == found
