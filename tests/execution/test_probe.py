"""The probe's adapters, its self-test and the patching layer that it shares with the shims."""

import dataclasses
import os
import re
import shutil
import site
import sysconfig
import venv
from pathlib import Path

import pytest
import sklearn

from grader.definitions import FAMILIES, METRICS, Lazy
from grader.errors import InputError
from grader.evidence import events
from grader.evidence.trace import Trace
from grader.execution import kernel_command, self_test
from grader.execution.environment import find_environment
from grader.execution.executor import LocalExecutor
from tests.execution.jobs import errors, job, printed


@pytest.fixture
def cache(tmp_path, monkeypatch):
    """An empty cache, and a process that has run no self-test."""
    monkeypatch.setenv("GRADER_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(self_test, "_refusals", {})
    return tmp_path / "cache"


@pytest.fixture(scope="module")
def passing_run(warm_executor):
    return warm_executor.run_unchecked(self_test.JOB)


def test_every_installed_library_passes_with_events_that_the_grader_reads(passing_run):
    reports = self_test.run_self_test(lambda _: passing_run)
    assert {"scikit-learn", "pandas", "seaborn"} <= {each.library.split()[0] for each in reports}
    assert [each for each in reports if each.problems or each.untested] == []
    assert Trace(passing_run.trace).complete


@pytest.mark.parametrize("writable", [True, False])
def test_a_pass_is_remembered_for_each_environment(own_environment, passing_run, cache, writable):
    def require(environment):
        self_test.require_working_probe(environment, lambda job: runs.append(job) or passing_run)
        return len(runs)

    runs = []
    if not writable:
        cache.write_text("a file, where the cache's folder should be")
    assert [require(own_environment), require(own_environment)] == [1, 1]
    self_test._refusals.clear()  # As in a later process.
    assert require(own_environment) == (1 if writable else 2)
    other = dataclasses.replace(own_environment, fingerprint="upgraded")
    assert require(other) == (2 if writable else 3)


def python_with_renamed(folder, old, new):
    """A Python with our packages, but a scikit-learn in which one name has been changed."""
    venv.create(folder, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": str(folder)}))
    (packages / "others.pth").write_text("\n".join(site.getsitepackages()))
    source = Path(sklearn.__file__).parent

    def link_or_rename(file, target):
        if file.endswith(".py") and old in (code := Path(file).read_text(encoding="utf-8")):
            Path(target).write_text(code.replace(old, new), encoding="utf-8")
        else:
            Path(target).symlink_to(file)

    shutil.copytree(source, packages / "sklearn", copy_function=link_or_rename)
    for libraries in source.parent.glob("scikit_learn.libs"):
        (packages / libraries.name).symlink_to(libraries)
    return folder


@pytest.mark.skipif(os.name == "nt", reason="needs symbolic links")
def test_a_renamed_private_function_stops_grading(tmp_path, cache):
    python = python_with_renamed(tmp_path / "venv", "_fit_and_score", "_fit_then_score")
    with LocalExecutor(find_environment(python, None), "off") as executor:
        for _ in range(2):
            with pytest.raises(InputError) as raised:
                executor.run(job("print(1)"))
    message = str(raised.value)
    assert "sklearn.model_selection._validation._fit_and_score was not found" in message
    assert "`cross_val_score(" in message and "cross_val_predict" not in message
    assert not (cache / "self-tests").exists()


OWN_LIBRARY = {
    "own_models.py": b"class Mean:\n    def fit(self, X, y): return self\n",
    "own_scores.py": b"def worst_error(true, predicted): return 0\n",
}
USES_DEFINITIONS = """
from own_models import Mean
from own_scores import worst_error
from sklearn.metrics import max_error
Mean().fit([[1], [2]], [1, 2])
max_error([1, 2], [1, 3]), worst_error([1, 2], [1, 4])
"""


def test_a_new_metric_and_a_new_family_are_watched(own_environment, monkeypatch):
    functions = ("max_error", "own_scores.worst_error")
    metric = dataclasses.replace(METRICS["mae"], name="worst", functions=functions)
    family = dataclasses.replace(FAMILIES["knn"], par={"regression": Lazy("own_models.Mean")})
    for reader in (kernel_command, events):
        monkeypatch.setattr(reader, "METRICS", {"worst": metric})
    monkeypatch.setattr(kernel_command, "FAMILIES", {"mean": family})
    with LocalExecutor(own_environment, "if-available") as executor:
        trace = Trace(executor.run_unchecked(job(USES_DEFINITIONS, OWN_LIBRARY)).trace)
    assert [fit.estimator.classes for fit in trace.events(events.Fit)] == [["Mean"]]
    assert [call.names for call in trace.events(events.MetricCall)] == [["worst"], ["worst"]]


def test_a_cell_whose_variables_are_lost_has_a_fault(execute):
    run = execute(["class Odd(float):\n    __float__ = None", "odd = Odd(1)", "del odd; r2 = 0.5"])
    assert errors(run) == []
    assert run.trace.count(b'"event": "fault"') == 1 and b'"fault", "cell": 2' in run.trace
    assert [each.numbers for each in Trace(run.trace).events(events.Variables)] == [{"r2": 0.5}]


def test_a_students_own_module_counts_as_the_student_and_a_library_does_not(execute):
    helper = b"import os\ndef look(table): table.describe(); return os.listdir('/content')\n"
    run = execute(
        """
import helper, pandas
table = pandas.DataFrame({"x": range(20)})
print(helper.look(table))
table.apply(pandas.isna)
""",
        {"helper.py": helper},
    )
    assert printed(run) == "['insurance.csv']"
    assert [each.kind for each in Trace(run.trace).events(events.Inspection)] == ["summary"]


def test_work_without_a_target_leaves_no_unreadable_event(execute):
    run = execute("""
import numpy
from sklearn.cluster import KMeans
from sklearn.model_selection import cross_val_score
from sklearn.preprocessing import FunctionTransformer
X = numpy.arange(40.0).reshape(20, 2)
cross_val_score(KMeans(2), X, cv=2)
FunctionTransformer(lambda table: table[:5]).fit_transform(X)
""")
    assert errors(run) == [] and Trace(run.trace).complete
    assert b'"cv"' not in run.trace and b'"transform"' not in run.trace


def test_the_speed_ups_can_be_turned_off_and_change_no_trace(execute, own_environment, monkeypatch):
    code = """
import numpy, seaborn, sys
from sklearn.ensemble import BaggingRegressor
X = numpy.random.rand(20, 2)
BaggingRegressor().fit(X, X[:, 0]).predict(X), seaborn.heatmap(X)
print("_grader_runtime.speedups" in sys.modules)
"""
    fast = execute(code)
    monkeypatch.setenv("GRADER_NO_SPEEDUPS", "1")
    with LocalExecutor(own_environment, "if-available") as executor:
        plain = executor.run(job(code))
    assert (printed(fast), printed(plain)) == ("True", "False")
    first, second = (re.sub(rb'"seal": "\w*"', b"", run.trace) for run in (fast, plain))
    assert first == second != b""


NEW_ADAPTER = """
from ..adapter import Adapter
from ..observers.estimators import importances_of

ADAPTER = Adapter(
    "dice",
    observers={"dice": dict.fromkeys(["explain", "Later.__init__", "_gone"], importances_of)},
    seeders={"dice": lambda module: setattr(module, "seeded", True)},
    imports="import dice",
    examples={"assert dice.seeded": "", "dice.explain(dice)": "importances", "dice.roll()": "fit"},
)
"""


def test_a_new_library_is_one_new_file(own_environment, tmp_path, monkeypatch):
    runtime = shutil.copytree(kernel_command.RUNTIME, tmp_path / "runtime")
    (runtime / "probe" / "adapters" / "dice.py").write_text(NEW_ADAPTER)
    monkeypatch.setattr(kernel_command, "RUNTIME", runtime)
    files = {"dice.py": b"def explain(model): pass\ndef roll(): pass\n"}
    with LocalExecutor(own_environment, "off") as executor:
        code = self_test.CODE.replace("run()", "run(['dice'], required=False)")
        tested, used, unused = (
            executor.run_unchecked(job(c, files)) for c in (code, "import dice", "1")
        )
    assert "dice._gone cannot be watched" in Trace(used.trace).unobserved[0]
    assert Trace(unused.trace).unobserved == ()
    reports = self_test.run_self_test(lambda _: tested)
    (report,) = (each for each in reports if each.library == "dice")
    assert report.problems == ["dice._gone was not found", "`dice.roll()` was not recorded"]
    assert report.untested == []
