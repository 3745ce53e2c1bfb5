"""A trace is untrusted: whatever it holds, reading it gives facts."""

import io
import json
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.evidence import events as ev
from grader.evidence.trace import Trace
from grader.execution.runner import Runner
from grader.grading import marking
from grader.grading.setting import Setting
from grader.intake.reading import read_notebook
from tests.marking.preludes import PRELUDES
from tests.notebooks import write_notebook

QUICK = settings(max_examples=150, derandomize=True, deadline=None, database=None)
WORK = """
# %%
df, X, y = df[:120], X[:120], y[:120]
df.describe(); df.isna().sum(); plt.imshow(X.corr()); df.sex.value_counts().plot.bar()
a, b, c, d = split(StandardScaler().fit_transform(X), y)
model = make().fit(a, c)
error = mean_squared_error(d, model.predict(b)) ** 0.5
cross_val_score(make_pipeline(SelectKBest(k=3), TransformedTargetRegressor()), X, y, cv=2)
"""
JSON = st.recursive(
    st.none() | st.booleans() | st.integers(-2, 40) | st.floats() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=3),
    max_leaves=3,
)


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    setting = Setting("insurance", data="practice", python=None, cell_timeout=None, memory=None)
    path = write_notebook(tmp_path_factory.mktemp("t") / "a.ipynb", PRELUDES["insurance"] + WORK)
    notebook = read_notebook(path.read_bytes(), path.name)
    with Runner(setting.environment, "if-available") as runner:
        run = runner.run(setting.job(notebook, {}))
    assert run.errors == []

    def result_of(trace):
        changed = run.model_copy(update={"trace": trace})
        facts = marking.gather(notebook, changed, setting.rubric, setting.dataset, [])
        return marking.mark(facts, setting.rubric, "sample", path.name)

    return run.trace, result_of


def records_of(trace):
    stream, records = io.BytesIO(trace), []
    while line := stream.readline():
        event = json.loads(line)
        records.append([event, stream.read(event["size"]) if event["event"] == "array" else b""])
    return records


def trace_of(records):
    return b"".join(json.dumps(event).encode() + b"\n" + payload for event, payload in records)


def leaves(value):
    for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
        if key != "settings":
            yield value, key
            if isinstance(inner, dict | list) and key != "steps":
                yield from leaves(inner)


@QUICK
@given(st.binary(max_size=200))
def test_any_bytes_read_as_an_empty_trace(content):
    assert Trace(content).events(ev.Fit) == []


@settings(QUICK, max_examples=40)
@given(st.floats(0, 1))
def test_a_cut_trace_keeps_what_came_before(recorded, share):
    trace, result_of = recorded
    cut = Trace(trace[: int(len(trace) * share)]).events(ev.Fit)
    assert cut == Trace(trace).events(ev.Fit)[: len(cut)]
    assert result_of(trace[: int(len(trace) * share)]).status == "graded"


@QUICK
@given(st.data())
def test_a_trace_with_any_fields_changed_is_still_marked(recorded, data):
    trace, result_of = recorded
    records = records_of(trace)
    places = [place for event, _ in records for place in leaves(event) if place[1] != "size"]
    for _ in range(data.draw(st.integers(1, 4))):
        holder, key = places[data.draw(st.integers(0, len(places) - 1))]
        holder[key] = data.draw(st.integers(0, 40) | JSON)
    result = result_of(trace_of(records))
    assert 0 <= result.score <= 100
    json.dumps(result.model_dump(mode="json"), allow_nan=False)


@pytest.mark.filterwarnings("ignore:Degrees of freedom")
@settings(QUICK, max_examples=80)
@given(st.data(), st.sampled_from([np.nan, np.inf, 0.0, -1.0, 1e300]), st.sampled_from([1, 7]))
def test_a_trace_with_any_array_spoiled_is_still_marked(recorded, data, value, step):
    trace, result_of = recorded
    records = records_of(trace)
    record = data.draw(st.sampled_from([record for record in records if record[1]]))
    array, saved = np.load(io.BytesIO(record[1])), io.BytesIO()
    array[::step] = value if array.dtype == float else 0
    np.save(saved, array)
    record[1] = saved.getvalue()
    assert 0 <= result_of(trace_of(records)).score <= 100


def test_a_pickle_in_place_of_an_array_is_never_loaded(tmp_path):
    class Trap:
        def __reduce__(self):
            return (open, (str(tmp_path / "opened"), "w"))

    saved = io.BytesIO()
    np.save(saved, np.array([Trap()], dtype=object))
    for payload in (saved.getvalue(), pickle.dumps(Trap())):
        header = {"event": "array", "cell": 1, "id": 0, "size": len(payload)}
        with pytest.raises(KeyError):
            Trace(trace_of([(header, payload)])).values(0)
    assert not (tmp_path / "opened").exists()
