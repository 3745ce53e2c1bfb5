"""How a notebook looked at the data: summaries, gaps, class balance and plots."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from grader.assignment.scores import Floats, Ints, Mask
from grader.evidence import events as ev
from grader.evidence.lineage.lineage import Lineage, Rows
from grader.evidence.lineage.reference import TOLERANCE
from grader.evidence.models import kinds
from grader.evidence.text import Text

# A frame that is a smaller part of the data than this says little about it.
MIN_SHARE_OF_ROWS = 0.02
# A column is the data's if more than this share of it is the data's numbers, and if it has this
# many different fractions: whole numbers fit any data.
MIN_SHARE_OF_VALUES, MIN_FRACTIONS = 0.8, 5
# A heatmap shows computed correlations if more than this share of its cells are among them.
MIN_SHARE_OF_CELLS = 0.95
# The (factor, decimals) with which correlations are drawn: as they are, rounded, or as percentages.
ROUNDINGS = ((1, 9), (1, 3), (1, 2), (1, 1), (100, 0), (100, 6))
# The largest correlation, with room for rounding.
MAX_CORRELATION = 1.001
# A summary by hand shows this many statistics, to this many digits. Fewer match by chance.
MIN_STATISTICS, STATISTIC_DIGITS = 3, 3
# Counts are those of the classes if they cover this share of the rows, as a training set does,
# and if each class's share is nearer than this to the data's.
MIN_SHARE_COUNTED, MAX_BALANCE_GAP = 0.4, 0.06
# An output with more numbers than this shows any count somewhere.
MAX_SHOWN_NUMBERS = 60
# Among more numbers than this, one may be a class's share by chance.
FEW_NUMBERS = 3
# Whole numbers below this are easily typed in as an example, and fewer points are no plot.
SMALL_NUMBER, MIN_POINTS = 100, 3
# Bounds the time.
MAX_FITS = 20

# A column with no more values than this makes groups, each with statistics of its own.
MAX_GROUPS = 8

# A test for gaps that no library call shows: in numpy, in SQL, by counting or in a file's own text.
_TESTS_FOR_GAPS = re.compile(
    r"""\b(?:isnan|isfinite|hasnans|null_count)\b|(?i:\bis (?:not )?null\b)"""
    r"""|(?:len\(\w+\)|shape\[0\]) ?(?:-|[=!]=) ?\S+\.count\("""
    r"""|\(pd\.is(?:na|null)\)|dropna=False|isin\(\[[^]]*(?:""|''|["'](?:\?|NA)["'])"""
    r"""|(?:[=!]=|\bin [(\[{]) ?(?:""|'')(?!["'])"""
)
# Each kind of statistic, under the words by which code asks for it. Extremes are data too.
_STATISTICS: dict[str, Callable[[Floats], Sequence[Floats]]] = {
    "mean|average|describe": lambda values: [np.nanmean(values, axis=0)],
    "median|quantile|percentile": lambda values: [np.nanmedian(values, axis=0)],
    "quantile|percentile": lambda values: [*np.nanquantile(values, [0.25, 0.75], axis=0)],
    r"std|\bvar|describe": lambda values: [
        np.nanstd(values, axis=0, ddof=ddof) ** power for ddof in (0, 1) for power in (1, 2)
    ],
    r"\bmax\b|describe": lambda values: [np.nanmin(values, axis=0), np.nanmax(values, axis=0)],
}
_WEIGHTS = re.compile(r"\.(coef_|scores_|params)\b|\b(mutual_info_\w+|f_classif|f_regression)\(")
_ASSIGNS = re.compile(r"[\w, \t]+=(?!=)")
_RANDOM = re.compile(r"\.(rand|randn|randint|normal|uniform|random|standard_normal)\(")


@dataclass(frozen=True)
class DataExploration:
    """What a notebook did to get to know the data, with the first cell that does each thing."""

    touched: bool
    """Whether the notebook got hold of the assignment's data at all."""
    ways: Mapping[str, int]
    plots: Mapping[str, int]
    gaps_cell: int | None
    balance_cell: int | None


def explore(
    lineage: Lineage,
    text: Text,
    traced_models: Sequence[ev.Fit | ev.CrossValidation],
    evaluated: Sequence[Rows],
    classes: Floats | None,
) -> DataExploration:
    """Find how the data was explored. `classes` is the target, where the task has classes."""
    search = _Search(lineage, text, traced_models, evaluated)
    if not search.touched:
        return DataExploration(False, {}, {}, None, None)
    plots = [plot for plot in lineage.trace.events(ev.Plot) if search.shows_data(plot)]
    return DataExploration(
        touched=True,
        ways=search.ways(plots),
        plots={plot.kind: plot.cell for plot in reversed(plots) if plot.kind != "other"},
        gaps_cell=search.gaps_cell(),
        balance_cell=None if classes is None else search.balance_cell(classes),
    )


def _plain(name: str) -> str:
    """A header's words in sorted order, so that `mean radius` and `radius_mean` are one."""
    return "".join(sorted(re.findall(r"[a-z0-9]+", name.lower())))


class _Search:
    """The events of a trace that concern the assignment's data, and what they show."""

    def __init__(
        self,
        lineage: Lineage,
        text: Text,
        models: Sequence[ev.Fit | ev.CrossValidation],
        evaluated: Sequence[Rows],
    ) -> None:
        self.models, self.text, self.trace, self.data = models, text, lineage.trace, lineage.data
        self._names = {_plain(name) for name in self.data.names}
        fits = [fit for fit in self.trace.events(ev.Fit) if lineage.rows(fit.x.values)]
        self._fits = {fit.id: fit for fit in fits}
        self._lengths = {len(self.data), *(self.trace.length(fit.x.values) for fit in fits)}
        self._lengths |= set(map(len, evaluated))
        # The first model's training rows, and those with its test rows: the data after cleaning.
        parts = [*filter(None, (lineage.rows(model.x.values) for model in models[:1]))]
        places = (np.isin(np.arange(len(self.data)), rows.ids) for rows in [*parts, *evaluated[:1]])
        self._used = [rows for rows in accumulate(places, np.logical_or) if not rows.all()]
        looks = self.trace.events(ev.Inspection)
        loads = [look for look in looks if look.kind == "load"]
        others = [look.table for look in loads if not self._holds_data(look.table)]
        self._foreign = {_plain(name) for table in others for name in table.names}
        self._looks = [look for look in looks if self._is_about_data(look.table)]
        plotted = [table for plot in self.trace.events(ev.Plot) for table in plot.tables]
        self.touched = bool(self._looks or fits or models or any(map(self._holds_data, plotted)))

    def _holds_data(self, table: ev.TableSample) -> bool:
        """Whether a table has the data's values or, where those were changed, its headers."""
        sample = self.trace.values(table.sample)
        found = self.data.pooled.codes(sample) >= 0
        for column in sample.T[found.mean(axis=0) > MIN_SHARE_OF_VALUES]:
            if len(np.unique(column[column % 1 != 0])) >= MIN_FRACTIONS:
                return True
        names = {_plain(name) for name in table.names}
        return len(names & self._names) > min(len(names), len(self._names)) / 2

    def _is_about_data(self, table: ev.TableSample) -> bool:
        if table.rows < MIN_SHARE_OF_ROWS * len(self.data) or self._is_foreign(table):
            return False
        return table.rows in self._lengths or self._holds_data(table)

    def _is_foreign(self, table: ev.TableSample) -> bool:
        names = {_plain(name) for name in table.names}
        return bool(names - self._names) and names <= self._foreign

    def _first_look(self, kind: str) -> int | None:
        return next((look.cell for look in self._looks if look.kind == kind), None)

    def gaps_cell(self) -> int | None:
        cells = [self._first_look("gaps")]
        cells += [f.cell for f in self._fits.values() if kinds.IMPUTERS & set(f.estimator.steps)]
        # Nothing records such a test, so the cell must show what came of it.
        cells += [
            cell
            for cell, code in self.text.code.items()
            if _TESTS_FOR_GAPS.search(code) and self._ran(cell, code)
        ]
        return min((cell for cell in cells if cell), default=None)

    def _ran(self, cell: int, code: str) -> bool:
        failed = any(out.get("output_type") == "error" for out in self.text.cells[cell].outputs)
        return not failed and bool(self.text.output[cell].strip() or "assert" in code)

    def ways(self, plots: list[ev.Plot]) -> dict[str, int]:
        importances = [e.cell for e in self.trace.events(ev.Importances) if e.fit in self._fits]
        importances += [plot.cell for plot in plots if self._ranks_features(plot)]
        fits = [*self._fits.values(), *self.models]
        pca = [fit.cell for fit in fits if kinds.PROJECTIONS & set(fit.estimator.steps)]
        heatmaps = [plot.cell for plot in plots if self._shows_correlations(plot)]
        cells = {
            "correlation_heatmap": min(heatmaps, default=None),
            "feature_importance": min(importances, default=None),
            "summary_statistics": self._first_look("summary") or self._summary_by_hand(),
            "pca": min(pca, default=None),
            "series_analysis": self._first_look("series"),
        }
        return {way: cell for way, cell in cells.items() if cell}

    def _ranks_features(self, plot: ev.Plot) -> bool:
        """Whether it charts coefficients or a selector's scores, which the cell calls important."""
        code = self.text.code
        is_named = plot.kind == "bar" and "importan" in code.get(plot.cell, "").lower()
        return is_named and any(_WEIGHTS.search(code[cell]) for cell in code if cell <= plot.cell)

    def _shows_correlations(self, plot: ev.Plot) -> bool:
        if plot.kind != "heatmap" or not plot.values:
            return False
        values = np.abs(self.trace.values(plot.values[0]))
        rows, columns = values.shape
        shown = values[np.isfinite(values) & (values != 0)]
        if rows == columns > 1 and 0 < shown.max(initial=0) < MAX_CORRELATION:
            is_whole = np.allclose(np.diag(values), 1) and np.allclose(
                values, values.T, equal_nan=True
            )
            # No call of numpy's is recorded, and half of its matrix may be blanked.
            if is_whole or any("corrcoef(" in code for code in self.text.code.values()):
                return True
        for look in self._looks:
            if look.result is not None and look.order < plot.order and len(shown) > 1:
                computed = np.abs(self.trace.values(look.result)).ravel()
                for scale, decimals in ROUNDINGS:
                    near = np.round(shown, decimals)
                    found = np.isin(near, np.round(computed * scale, decimals)).mean()
                    if found > MIN_SHARE_OF_CELLS and np.allclose(shown, near, atol=TOLERANCE):
                        return True
        return False

    def _summary_by_hand(self) -> int | None:
        """The cell by which two kinds of statistic are shown: of columns, or of one by group."""
        rich = [k for k in self.data.numeric if len(self.data.columns[k].distinct) > 2]
        found: dict[float, str] = {}
        for cell, code in self.text.code.items() if rich else ():
            asked = [words for words in _STATISTICS if re.search(words, code)]
            shown = self.text.shown(cell)
            precise = shown.digits >= STATISTIC_DIGITS
            for rows in self._groups(code) if asked and precise.any() else ():
                values = self.data.values[rows][:, rich]
                values = values[:, (~np.isnan(values)).sum(axis=0) > 1]
                for words in asked if values.size else ():
                    hits = shown.showing(np.concatenate(_STATISTICS[words](values))) & precise
                    found = dict.fromkeys(shown.values[hits].tolist(), words) | found
            if len(found) >= MIN_STATISTICS and len(set(found.values())) > 1:
                return cell
        return None

    def _groups(self, code: str) -> Iterator[Mask]:
        """All rows, those that the models use, and the groups of each column that a cell names."""
        yield np.ones(len(self.data), dtype=bool)
        yield from self._used
        for k, name in enumerate(self.data.names if re.search("(?i)group|pivot", code) else ()):
            column = self.data.values[:, k]
            if name in code and len(groups := np.unique(column[~np.isnan(column)])) <= MAX_GROUPS:
                yield from (column == group for group in groups)

    def balance_cell(self, truth: Floats) -> int | None:
        data = self.data
        counts = np.sort(np.unique(truth[np.isfinite(truth)], return_counts=True)[1])
        if data.target is None:
            return None
        features = {_plain(data.names[k]) for k in data.features}
        cells = []
        for event in self.trace.events(ev.Counts):
            theirs, name = np.sort(event.counts), _plain(event.name)
            too_few = theirs.sum() < MIN_SHARE_COUNTED * counts.sum()
            if len(theirs) != len(counts) or too_few or name in features:
                continue
            alike = np.abs(theirs / theirs.sum() - counts / counts.sum()).max() < MAX_BALANCE_GAP
            if alike or name == _plain(data.names[data.target]):
                cells.append(event.cell)
        tallies = [counts] + [
            np.unique(self.trace.column(fit.y.values), return_counts=True)[1]
            for fit in list(self._fits.values())[:MAX_FITS]
            if fit.y
        ]
        tallies = [tally for tally in tallies if len(tally) == len(counts)]
        cells += [cell for cell in self.text.code if self._shows_any(cell, tallies)]
        for plot in (plot for plot in self.trace.events(ev.Plot) if plot.kind == "pie"):
            slices = [np.sort(self.trace.values(array).ravel()) for array in plot.values[:1]]
            cells += [plot.cell for each in slices if np.array_equal(each, counts)]
        # The target's own mean is a class's share, however round it is and whatever else is shown.
        mean = (
            rf"""\b(?:y|{re.escape(data.names[data.target])})(?:["']\])?(?: ?== ?\S+\))?\.mean\("""
        )
        shares = np.outer(counts / counts.sum(), (1, 100)).ravel()
        for cell, code in self.text.code.items() if len(counts) == 2 else ():
            lines = [line for line in code.splitlines() if "group" not in line]
            if re.search(mean, "\n".join(lines)) and self.text.shown(cell).showing(shares).any():
                cells.append(cell)
        return min(cells, default=None)

    def _shows_any(self, cell: int, tallies: list[Ints]) -> bool:
        """Whether a cell shows each class's count or share, as from numpy or `Counter`."""
        shown = self.text.shown(cell)
        if len(shown.values) > MAX_SHOWN_NUMBERS:  # The counts may be printed above a wide table.
            shown = shown[np.flatnonzero([not header for header in shown.headers])]
        # A classification report's "support" is no look at balance.
        if not 0 < len(shown.values) <= MAX_SHOWN_NUMBERS or "support" in self.text.output[cell]:
            return False
        for tally in tallies:
            if all(np.sum(shown.values == count) >= np.sum(tally == count) for count in tally):
                return True
            if (
                len(tally) == 2
                and tally.sum() in shown.values
                and np.isin(tally, shown.values).any()
            ):
                return True
            shares = tally / tally.sum()
            hits = [shown.showing(np.array([s, 100 * s])) & (shown.digits >= 2) for s in shares]
            # Of two classes, one share tells both.
            is_exact = len(tally) == 2 and (np.any(hits, axis=0) & (shown.digits > 2)).any()
            if is_exact and "mean(" in self.text.code[cell] and len(shown.values) <= FEW_NUMBERS:
                return True
            named = re.search(r"mean\(|bincount|unique|Counter|sum\(", self.text.code[cell])
            if (
                named
                and all(hit.any() for hit in hits)
                and np.any(hits, axis=0).sum() >= len(tally)
            ):
                return True
        return False

    def _is_random(self, plot: ev.Plot) -> bool:
        """Whether a plot's call is given random numbers, or a variable that its cell made so."""
        statements = re.split(r"[;\n]", self.text.code.get(plot.cell, ""))
        made = " ".join(
            each.partition("=")[0]
            for each in statements
            if _RANDOM.search(each) and _ASSIGNS.match(each)
        )
        line = re.sub(r"\b(?:c|color)=[^;]*", "", self.text.line(plot.cell, plot.line))
        return bool(
            _RANDOM.search(line) or {*re.findall(r"\w+", made)} & {*re.findall(r"\w+", line)}
        )

    def shows_data(self, plot: ev.Plot) -> bool:
        """Whether a plot is of the data: not empty, another data set's, or of made-up numbers."""
        if any(map(self._is_foreign, plot.tables)):
            return False
        if any(map(self._is_about_data, plot.tables)):
            return not _RANDOM.search(self.text.line(plot.cell, plot.line)) or any(
                map(self._holds_data, plot.tables)
            )
        if self._is_random(plot):
            return False
        last = self.trace.values(plot.tables[-1].sample)
        whole_numbers = bool(((last % 1 == 0) & (np.abs(last) < SMALL_NUMBER)).all())
        typed = all(self.text.typed_in.get(abs(v), plot.cell + 1) <= plot.cell for v in last.flat)
        if plot.kind in ("bar", "heatmap", "pie"):
            return not (whole_numbers and typed) and bool(np.isfinite(last).any())
        if plot.tables[-1].rows > len(last):  # Too long to have been typed, but perhaps a range.
            return bool(np.diff(last, n=2, axis=0).any())
        return not (whole_numbers or typed) and plot.tables[-1].rows >= MIN_POINTS
