import subprocess
import sys

import pytest

from grader.execution.environment import find_environment
from grader.execution.executor import LocalExecutor
from grader.grading.unused_libraries import unused_libraries
from tests.execution.jobs import job, printed

ALL = {"pandas", "scipy", "sklearn", "matplotlib", "seaborn"}
LOADED = f"import sys; print(sorted({ALL} & set(sys.modules)))"


@pytest.mark.parametrize(
    ("code", "needed"),
    [
        ("import math", set()),
        ("import numpy as np", {"pandas"}),
        ("import pandas as pd", {"pandas"}),
        ("import pandas as pd\npd.Series([1]).hist()", {"pandas", "matplotlib"}),
        ("import pandas as pd\ntable.corr(method='spearman')", {"pandas", "scipy"}),
        ("from sklearn.svm import SVR", {"pandas", "scipy", "sklearn"}),
        ("import seaborn", ALL - {"sklearn"}),
        ("import xgboost", ALL),
    ],
)
def test_a_library_is_left_out_only_if_nothing_points_to_it(code, needed):
    assert unused_libraries(job(code), []) == ALL - needed


def test_the_instructors_tests_may_need_a_library():
    assert "pandas" not in unused_libraries(job("0"), [b"import pandas"])


def test_watching_a_notebook_imports_nothing_that_was_left_out():
    work = job(
        "import numpy as np, matplotlib.pyplot as plt\n"
        "x = np.arange(30.0); plt.plot([1, 2]); plt.bar(['a'], [1]); print(np.polyval([1, 0], x))"
    )
    unused = unused_libraries(work, [])
    with LocalExecutor(find_environment(None, None), "if-available", unused=unused) as executor:
        assert executor.run_unchecked(work).errors == []
        assert "sklearn" not in printed(executor.run_unchecked(job(LOADED)))


def test_a_wrong_guess_gives_the_run_that_a_class_would_get(execute):
    late = "import numpy; __import__('sea' + 'born'); print(numpy.random.default_rng().random())"
    environment = find_environment(None, None)
    with LocalExecutor(environment, "if-available", unused=frozenset(ALL)) as executor:
        light = executor.run_unchecked(job(LOADED))
        again = executor.run_unchecked(job([LOADED, late]))
    usual = execute([LOADED, late])
    assert light.cells[0].outputs[0]["text"] == "[]\n"
    assert (again.cells, again.notes, again.errors) == (usual.cells, [], [])


def test_the_fork_server_need_not_wait_for_the_graders_own_pandas():
    code = "import sys, grader.cli.check_view; sys.exit('pandas' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
