"""Rows and provenance of the matrices in a trace."""

import numpy as np
import pytest

from grader.evidence.lineage import lineage as tracing
from grader.evidence.lineage.history import History
from tests.lineage.recording import Recording, normal, standardised

DATA = normal(100, 2) * [5, 50] + 100


def recording():
    return Recording(a=DATA[:, 0], b=DATA[:, 1])


@pytest.mark.parametrize(("error", "copied"), [(1.8e-7, True), (2.2e-7, False)])
def test_a_column_copied_from_a_transformer_is_known_before_any_other_question(error, copied):
    work = recording()
    scaler = work.transform(work.matrix(DATA), standardised(DATA))
    mixed = work.matrix(np.column_stack([standardised(DATA)[:, 0] * (1 + error), DATA[:, 1]]))
    work.fit(mixed)
    history = History(work.lineage())
    assert history.copied_columns(mixed["values"]).tolist() == [copied, False]
    assert history.of(mixed["values"], before=99).fits == ({scaler} if copied else set())


@pytest.mark.parametrize(("twins", "found"), [(4, True), (5, False)])
def test_share_of_a_slice_that_must_be_unique_in_a_transformers_output(twins, found):
    work, projected = recording(), normal(100, 2, seed=1)
    projected[100 - twins :] = projected[:twins]
    work.transform(work.matrix(DATA), projected, "PCA")
    part = work.matrix(projected[:50][::-1])
    assert (work.lineage().rows(part["values"]) is not None) == found


@pytest.mark.parametrize(("strangers", "complete"), [(2, True), (3, False)])
def test_a_search_that_gives_up_says_so_and_leaves_the_trace_alone(
    monkeypatch, strangers, complete
):
    monkeypatch.setattr(tracing, "MAX_EFFORT", 2 * tracing.FAILURE_EFFORT)
    work = recording()
    arrays = [work.array(normal(20, 2, seed=1 + seed)) for seed in range(strangers)]
    ours = work.array(DATA[:20])
    lineage = work.lineage()
    assert not any(map(lineage.rows, arrays))
    assert (lineage.rows(ours) is not None) == lineage.complete == complete
    assert lineage.trace.complete


@pytest.mark.parametrize(("added", "found"), [(0, False), (1, True), (20, True), (21, False)])
def test_a_vectorisers_output_is_known_beside_a_few_more_columns(added, found):
    work = recording()
    texts = work.matrix(DATA)
    fit, estimator = work.fit(texts, "CountVectorizer")
    words = work.matrix(normal(100, 2, seed=1)) | {"sparse": True, "width": 500}
    work.add("transform", fit=fit, estimator=estimator, x=texts, out=words)
    stacked = work.matrix(DATA[:, ::-1]) | {"width": 500 + added}
    work.fit(stacked)
    assert (fit in History(work.lineage()).of(stacked["values"], before=99).fits) == found
