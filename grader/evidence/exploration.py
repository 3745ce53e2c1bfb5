"""How a notebook looked at the data: summaries, gaps, class balance and plots."""

import re

import numpy as np

from grader.assignment.scores import Floats, Ints
from grader.evidence import events as ev
from grader.evidence.models import kinds
from grader.evidence.models.trials import Models
from grader.evidence.text import Text

# A frame that is a smaller part of the data than this says little about it.
MIN_SHARE_OF_ROWS = 0.02
_RANDOM = re.compile(r"\.(rand|randn|randint|normal|uniform|random|standard_normal)\(")


def _plain(name: str) -> str:
    """Layouts of one data set spell their headers differently: `mean radius`, `radius_mean`."""
    return "".join(sorted(re.findall(r"[a-z0-9]+", name.lower())))


class Exploration:
    def __init__(self, models: Models, text: Text) -> None:
        self.models, self.text = models, text
        self.trace, self.lineage, self.data = models.trace, models.lineage, models.lineage.data
        self._names = {_plain(name) for name in self.data.names}
        fits = [fit for fit in self.trace.events(ev.Fit) if self.lineage.rows(fit.x.values)]
        self._fits = {fit.id: fit for fit in fits}
        self._lengths = {len(self.data), *(self.trace.length(fit.x.values) for fit in fits)}
        self._lengths |= {len(trial.rows) for trial in models.trials if trial.rows}
        looks = self.trace.events(ev.Look)
        loads = [look for look in looks if look.kind == "load"]
        others = [look.table for look in loads if not self._holds_data(look.table)]
        self._foreign = {_plain(name) for table in others for name in table.names}
        self._looks = [look for look in looks if self._is_about_data(look.table)]
        plotted = [table for plot in self.trace.events(ev.Plot) for table in plot.tables]
        traced = any(model.rows for model in models.all)
        self.touched = bool(self._looks or fits or traced or any(map(self._holds_data, plotted)))
        """Whether the notebook got hold of the assignment's data at all."""

    def _holds_data(self, table: ev.Glance) -> bool:
        """By its values, or by its headers where the values were changed."""
        sample = self.trace.values(table.sample)
        found = self.data.pooled.codes(sample) >= 0
        for column, hits in zip(sample.T, found.T, strict=True):
            if hits.mean() > 0.8 and len(np.unique(column[column % 1 != 0])) >= 5:
                return True
        names = {_plain(name) for name in table.names}
        return len(names & self._names) > min(len(names), len(self._names)) / 2

    def _is_about_data(self, table: ev.Glance) -> bool:
        if table.rows < MIN_SHARE_OF_ROWS * len(self.data) or self._is_foreign(table):
            return False
        return table.rows in self._lengths or self._holds_data(table)

    def _is_foreign(self, table: ev.Glance) -> bool:
        names = {_plain(name) for name in table.names}
        return bool(names - self._names) and names <= self._foreign

    def _first_look(self, kind: str) -> int | None:
        return next((look.cell for look in self._looks if look.kind == kind), None)

    def gaps_cell(self) -> int | None:
        cells = [self._first_look("gaps")]
        cells += [f.cell for f in self._fits.values() if kinds.IMPUTERS & set(f.estimator.steps)]
        # numpy's functions cannot be observed, so the cell must show what came of it.
        cells += [
            cell
            for cell, code in self.text.code.items()
            if self.touched and re.search(r"\b(isnan|isfinite)\b", code) and self._ran(cell, code)
        ]
        return min((cell for cell in cells if cell), default=None)

    def _ran(self, cell: int, code: str) -> bool:
        failed = any(out.get("output_type") == "error" for out in self.text.cells[cell].outputs)
        return not failed and bool(self.text.output[cell].strip() or "assert" in code)

    def ways(self) -> dict[str, int]:
        importances = [e.cell for e in self.trace.events(ev.Importances) if e.fit in self._fits]
        estimators = [(fit.cell, fit.estimator) for fit in self._fits.values()]
        estimators += [(m.event.cell, m.event.estimator) for m in self.models.all if m.rows]
        pca = [cell for cell, estimator in estimators if kinds.PROJECTIONS & set(estimator.steps)]
        heatmaps = [plot.cell for plot in self._plots() if self._shows_correlations(plot)]
        cells = {
            "correlation_heatmap": min(heatmaps, default=None),
            "feature_importance": min(importances, default=None),
            "summary_statistics": self._first_look("summary") or self._summary_by_hand(),
            "pca": min(pca, default=None),
        }
        return {way: cell for way, cell in cells.items() if cell}

    def _shows_correlations(self, plot: ev.Plot) -> bool:
        if plot.kind != "heatmap" or not plot.values:
            return False
        values = np.abs(self.trace.values(plot.values[0]))
        rows, columns = values.shape
        if rows == columns > 1 and np.allclose(np.diag(values), 1, equal_nan=False):
            return bool(np.allclose(values, values.T, equal_nan=True) and np.nanmax(values) < 1.001)
        shown = values[np.isfinite(values) & (values != 0)]
        for look in self._looks:
            if look.result is not None and look.order < plot.order and len(shown) > 1:
                computed = np.abs(self.trace.values(look.result)).ravel()
                for scale, decimals in ((1, 9), (1, 3), (1, 2), (1, 1), (100, 0), (100, 6)):
                    rounded = np.round(computed * scale, decimals)
                    near = np.round(shown, decimals)
                    if np.allclose(shown, near, atol=1e-6) and np.isin(near, rounded).mean() > 0.95:
                        return True
        return False

    def _summary_by_hand(self) -> int | None:
        """A cell that shows the mean and the spread of several columns, as `agg` or numpy do."""
        rich = [k for k in self.data.numeric if len(self.data.columns[k].distinct) > 2]
        if not rich or not self.touched:
            return None
        values = self.data.values[:, rich]
        means = np.nanmean(values, axis=0)
        spreads = [np.nanstd(values, axis=0, ddof=ddof) for ddof in (0, 1)]
        spreads += [np.nanmedian(values, axis=0)]
        for cell, code in self.text.code.items():
            if "mean" in code and re.search(r"std|median", code):
                shown = self.text.shown(cell)
                found = [
                    len(set(shown.values[shown.showing(wanted) & (shown.digits >= 3)]))
                    for wanted in (means, np.concatenate(spreads))
                ]
                if min(found) >= 1 and sum(found) >= 3:
                    return cell
        return None

    def balance_cell(self, truth: Floats) -> int | None:
        data = self.data
        counts = np.sort(np.unique(truth[np.isfinite(truth)], return_counts=True)[1])
        if data.target is None or not self.touched:
            return None
        features = {_plain(data.names[k]) for k in data.features}
        cells = []
        for event in self.trace.events(ev.Counts):
            theirs, name = np.sort(event.counts), _plain(event.name)
            if len(theirs) != len(counts) or theirs.sum() < 0.4 * counts.sum() or name in features:
                continue
            alike = np.abs(theirs / theirs.sum() - counts / counts.sum()).max() < 0.06
            if alike or name == _plain(data.names[data.target]):
                cells.append(event.cell)
        tallies = [counts] + [
            np.unique(self.trace.column(fit.y.values), return_counts=True)[1]
            for fit in list(self._fits.values())[:20]
            if fit.y
        ]
        tallies = [tally for tally in tallies if len(tally) == len(counts)]
        cells += [cell for cell in self.text.code if self._shows_any(cell, tallies)]
        return min(cells, default=None)

    def _shows_any(self, cell: int, tallies: list[Ints]) -> bool:
        """Counted with numpy or `Counter`: every class's count, or its share, is in the output."""
        shown = self.text.shown(cell)
        # A long table shows any number somewhere, and a report's "support" is no look at balance.
        if not 0 < len(shown.values) <= 60 or "support" in self.text.output[cell]:
            return False
        for tally in tallies:
            if all(np.sum(shown.values == count) >= np.sum(tally == count) for count in tally):
                return True
            shares = tally / tally.sum()
            hits = [shown.showing(np.array([s, 100 * s])) & (shown.digits >= 2) for s in shares]
            named = re.search(r"mean\(|bincount|unique|Counter|sum\(", self.text.code[cell])
            if (
                named
                and all(hit.any() for hit in hits)
                and np.any(hits, axis=0).sum() >= len(tally)
            ):
                return True
        return False

    def plots(self) -> dict[str, int]:
        return {plot.kind: plot.cell for plot in reversed(self._plots()) if plot.kind != "other"}

    def _plots(self) -> list[ev.Plot]:
        return [plot for plot in self.trace.events(ev.Plot) if self._shows_data(plot)]

    def _shows_data(self, plot: ev.Plot) -> bool:
        """Not empty, not another data set's, and not numbers that were made up for the purpose."""
        if not self.touched or any(map(self._is_foreign, plot.tables)):
            return False
        if any(map(self._is_about_data, plot.tables)):
            return not _RANDOM.search(self.text.line(plot.cell, plot.line)) or any(
                map(self._holds_data, plot.tables)
            )
        if _RANDOM.search(self.text.code.get(plot.cell, "")):
            return False
        last = self.trace.values(plot.tables[-1].sample)
        whole_numbers = bool(((last % 1 == 0) & (np.abs(last) < 100)).all())
        typed = all(self.text.typed_in.get(abs(v), plot.cell + 1) <= plot.cell for v in last.flat)
        if plot.kind in ("bar", "heatmap", "pie"):
            return not (whole_numbers and typed) and bool(np.isfinite(last).any())
        if plot.tables[-1].rows > len(last):  # Too long to have been typed, but perhaps a range.
            return bool(np.diff(last, n=2, axis=0).any())
        return not (whole_numbers or typed) and plot.tables[-1].rows >= 3
