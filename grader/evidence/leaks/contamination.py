"""Training rows that were scored as a test, directly or as copies made by oversampling."""

import re

import numpy as np

from grader.assignment.scores import Floats
from grader.evidence import events as ev
from grader.evidence.facts import Leak
from grader.evidence.leaks.finding import leak
from grader.evidence.lineage.history import History
from grader.evidence.lineage.table import row_set
from grader.evidence.models.metrics_by_hand import lines_showing, possible_values
from grader.evidence.models.scoring import Scorer
from grader.evidence.models.trials import NEGLIGIBLE, Trial
from grader.evidence.text import Text

_TEST = re.compile(r"test|held.?out|unseen|validat", re.IGNORECASE)
_TRAIN = re.compile(r"train|in.sample|fitted|seen rows", re.IGNORECASE)
_ALL_ROWS = re.compile(r"\b(all|full|whole|entire|complete)\b|refit|deploy|sanity", re.IGNORECASE)
_RESAMPLING = r"resample|replace\s*=\s*True|concat|repeat"


def oversampled(trial: Trial, history: History, text: Text) -> Leak | None:
    """Copies or blends of one row ended up on both sides of the split."""
    model, rows = trial.model, trial.rows
    if rows is None or model.rows is None or trial.kind == "training":
        return None
    past, trained = (history.of(e.x.values, e.order).fits for e in (trial.event, model.event))
    samplers = [e for e in history.trace.events(ev.Resample) if e.fit in past & trained]
    whole = history.lineage.rows(rows.root) or rows
    certain = whole.ids[whole.sure]
    copies = len(certain) - len(row_set(certain)) if rows.root == model.rows.root else 0
    invented = int((whole.ids < 0).sum()) if samplers else 0
    if copies + invented <= NEGLIGIBLE * len(whole):
        return None
    cell = samplers[0].cell if samplers else text.last_cell_with(_RESAMPLING, model.event.cell)
    what = (
        "rows were oversampled before the split, so the test rows include copies of training rows"
    )
    return leak("resampling", cell, trial, what)


def trained_on_test(trial: Trial, scorer: Scorer, text: Text) -> Leak | None:
    model, rows = trial.model, trial.rows
    if not trial.scored or rows is None or model.rows is None or trial.seen.mean() <= NEGLIGIBLE:
        return None
    own_rows = trial.seen.mean() > 0.98 and model.rows.share_among(rows) > 0.98
    if model.is_tested and own_rows:
        return None  # A training score, beside a real test.
    if _is_test_part(trial, scorer):
        what = "the model was fitted on rows that include the test set"
    elif model.is_tested:
        return None  # An overall score, beside a real test.
    elif len(rows) <= 0.5 * trial.train_rows and trial.seen.mean() > 0.5 and len(rows) >= 30:
        what = "the model was fitted on the rows that it is then scored on"
    elif trial.is_mixed and trial.compared_with is not None:
        what = "the model was fitted on some of the rows that it is then scored on"
    elif own_rows and _is_called_a_test(trial, scorer, text):
        what = "the model was fitted on the rows whose score is then called a test score"
    elif own_rows and _stands_as_the_result(trial, scorer, text):
        what = "the model was refitted on all rows, and its score on them is given as the result"
    else:
        return None
    return leak("train_on_test", model.event.cell, trial, what)


def unlabelled_training_score(trials: list[Trial], text: Text) -> Leak | None:
    """Where nothing was held out, a training score stands as the result unless it is named so."""
    for trial in trials:
        cells = {trial.event.cell, *trial.metrics.values()}
        if trial.scored and not any(_TRAIN.search(text.output.get(cell, "")) for cell in cells):
            what = "the model was fitted on the rows that it is then scored on"
            return leak("train_on_test", trial.model.event.cell, trial, what)
    return None


def _is_test_part(trial: Trial, scorer: Scorer) -> bool:
    """Whether these are the rows that the latest split of them set aside."""
    lineage, rows = scorer.models.lineage, trial.rows
    for split in reversed(scorer.models.trace.events(ev.Split)):
        if rows is None or split.order > trial.event.order:
            continue
        for part, is_test in ((split.pieces[0].test, True), (split.pieces[0].train, False)):
            if lineage.trace.length(part) == len(rows):
                theirs = lineage.rows(part)
                if theirs and np.mean(theirs.ids == rows.ids) > 0.9:
                    # With the outputs unpacked the other way round, the larger one is for training.
                    return is_test and len(rows) <= lineage.trace.length(split.pieces[0].train)
    return False


def _stands_as_the_result(trial: Trial, scorer: Scorer, text: Text) -> bool:
    """The notebook's last score, after real tests, with nothing to say that it is not one."""
    scored = [other for other in scorer.models.trials if other.scored]
    last = max(scored, key=lambda other: other.event.order)
    tests = [other.rows for other in scored if other.kind == "holdout" and other.rows]
    if last.model is not trial.model or trial.rows is None:
        return False
    if not any(test.share_among(trial.rows) > 0.9 for test in tests):
        return False
    cells = range(trial.event.cell - 1, max([trial.event.cell, *trial.metrics.values()]) + 1)
    said = " ".join(text.sources.get(cell, "") + text.output.get(cell, "") for cell in cells)
    values = possible_values(scorer, trial)
    shown = (lines_showing(text, c, name, values[name], 3) for c in cells for name in values)
    return not (_TRAIN.search(said) or _ALL_ROWS.search(said)) and any(
        line in text.output.get(cell, "") for lines in shown for line in lines for cell in cells
    )


def _is_called_a_test(trial: Trial, scorer: Scorer, text: Text) -> bool:
    values = possible_values(scorer, trial)
    values.pop("confusion_matrix", None)
    others = [t for t in scorer.models.trials if t.held_out][-40:]
    for cell in (cell for cell in text.code if cell >= trial.event.cell):
        if not _TEST.search(text.output[cell]):
            continue
        tables = "\n".join(
            output["data"].get("text/plain", "")
            for output in text.cells[cell].outputs
            if "text/html" in output.get("data", {})
        )
        for name in values:
            digits = 3 if cell in trial.metrics.values() else 5
            for line in lines_showing(text, cell, "", values[name], digits):
                context = tables if line in tables else line
                if not _TEST.search(context) or _TRAIN.search(context):
                    continue
                honest = (possible_values(scorer, t).get(name, np.array([])) for t in others)
                if not any(_overlap(text, cell, values[name], other) for other in honest):
                    return True
    return False


def _overlap(text: Text, cell: int, ours: Floats, theirs: Floats) -> bool:
    """Whether a number shown could equally be an honest score."""
    shown = text.shown(cell)
    return bool((shown.showing(ours) & shown.showing(theirs) & (shown.digits >= 3)).any())
