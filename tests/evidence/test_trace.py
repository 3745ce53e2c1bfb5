"""A trace is untrusted: whatever it holds, reading it gives facts."""

import io
import json
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.evidence import events as ev
from grader.evidence.trace import MAX_LINE_BYTES, Trace
from grader.execution.environment import find_environment
from grader.execution.executor import LocalExecutor
from grader.grading import marking
from grader.grading.loaded_assignment import LoadedAssignment
from grader.grading.options import Options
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
    loaded = LoadedAssignment("insurance", Options(data="practice"))
    path = write_notebook(tmp_path_factory.mktemp("t") / "a.ipynb", PRELUDES["insurance"] + WORK)
    notebook = read_notebook(path.read_bytes(), path.name)
    with LocalExecutor(find_environment(None, None), "if-available") as executor:
        run = executor.run(loaded.job(notebook, {}))
    assert run.errors == []

    def result_of(trace):
        changed = run.model_copy(update={"trace": trace})
        facts = marking.gather(notebook, changed, loaded.rubric, loaded.dataset, [])
        return marking.mark(facts, loaded.rubric, "sample", path.name)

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
    assert Trace(trace[: int(len(trace) * share)]).unobserved == ()
    assert result_of(trace[: int(len(trace) * share)]).status == "graded"


@pytest.mark.parametrize(
    ("kind", "change"),
    [
        ("fit", {"event": "train"}),
        ("fit", {"x": None}),
        ("fit", {"padding": "x" * MAX_LINE_BYTES}),
        ("predict", {"out": {"values": 10_000}}),
        ("metric", {"names": ["undefined"]}),
        ("cv", {"fold_sizes": [1]}),
        ("view", {"of": 10_000}),
        ("array", {"id": "first"}),
    ],
)
def test_a_dropped_event_is_flagged(recorded, kind, change):
    trace, result_of = recorded
    assert "unobserved" not in [flag.kind for flag in result_of(trace).flags]
    records = records_of(trace)
    next(event for event, _ in records if event["event"] == kind).update(change)
    assert "unobserved" in [flag.kind for flag in result_of(trace_of(records)).flags]


def test_the_events_after_a_dropped_one_are_read(recorded):
    trace, _ = recorded
    damaged = Trace(b"{not an event}\n" + trace)
    assert len(damaged.unobserved) == 1
    assert len(damaged.events(ev.Fit)) == len(Trace(trace).events(ev.Fit)) > 0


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


@pytest.mark.filterwarnings("error::RuntimeWarning")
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


UNUSUAL = [
    "cross_val_score(KMeans(2, n_init=1), X, cv=2)",
    "GridSearchCV(KMeans(n_init=1), {'n_clusters': [2, 3]}, cv=2).fit(X)",
    "GridSearchCV(PCA(), {'n_components': [1, 2]}, cv=2).fit(X)",
    "cross_val_predict(make(), X, y, cv=2)",
    "cross_validate(make(), X.to_numpy().tolist(), list(y), cv=2)",
    "cross_val_score(make(), X, y, cv=ShuffleSplit(2))",
    "df[df.age < 0].describe(); df[df.age < 0].isna().sum(); df[[]].isna()",
    "df[['age']][:1].corr(); df.select_dtypes('datetime').count()",
    "df[df.age < 0].age.hist(); plt.plot([]); plt.bar([], []); plt.scatter(1, 2)",
    "plt.boxplot([df.age, []]); plt.imshow(np.zeros((2, 2, 3)))",
    "df.groupby('sex').count(); df.groupby('sex').size(); df.sex.value_counts(normalize=True)",
    "SelectKBest(k=0).fit_transform(X, y > y.mean())",
    "ColumnTransformer([('none', 'drop', ['age'])]).fit_transform(X)",
    "FunctionTransformer(lambda rows: rows[:50]).fit_transform(X)",
    "FunctionTransformer(lambda rows: rows.mean()).transform(X)",
    "LabelEncoder().fit(df.sex).transform(['male']); LabelBinarizer().fit_transform(df.region)",
    "CountVectorizer().fit_transform(df.region); TfidfVectorizer().fit(df.sex).transform(['male'])",
    "train_test_split(X, X[[]], y); train_test_split(list(range(20)))",
    "train_test_split(np.ones((20, 2)), np.ones(20), shuffle=False)",
    "make().fit(X, np.column_stack([y, y])).score(X, np.column_stack([y, y]))",
    "make().fit(X[:1], y[:1]).predict(X[:1])",
    "KMeans(2, n_init=1).fit(X).score(X); silhouette_score(X, df.sex)",
    "accuracy_score(df.sex, df.sex); r2_score(y_true=y, y_pred=y); r2_score(range(3), (1, 2, 4))",
    "nothing, endless = float('nan'), float('inf')",
    "list(KFold(2).split(X)); plt.bar(*np.unique(df.sex, return_counts=True))",
]


def test_an_honest_run_drops_no_event(tmp_path):
    imports = (
        "from sklearn.cluster import KMeans\n"
        "from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer\n"
        "from sklearn.model_selection import ShuffleSplit\n"
        "df, X, y = df[:120], X[:120], y[:120]"
    )
    text = "\n# %%\n".join([PRELUDES["insurance"] + imports, *UNUSUAL])
    path = write_notebook(tmp_path / "a.ipynb", text)
    loaded = LoadedAssignment("insurance", Options(data="practice"))
    with LocalExecutor(find_environment(None, None), "if-available") as executor:
        run = executor.run(loaded.job(read_notebook(path.read_bytes(), path.name), {}))
    assert run.errors == []
    assert Trace(run.trace).unobserved == ()
