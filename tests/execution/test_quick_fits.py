from tests.execution.jobs import printed

OWN_ESTIMATOR = """
from sklearn.base import BaseEstimator, clone
class Own(BaseEstimator):
    def __init__(self, depth=1):
        self.depth = depth
print(clone(Own(2)).get_params())
def wider(self, depth=1, width=3):
    self.depth, self.width = depth, width
Own.__init__ = wider
Own._get_param_names().clear()
print(clone(Own(2)).get_params())
"""


def test_an_estimators_parameters_follow_its_constructor(execute):
    shown = printed(execute(OWN_ESTIMATOR))
    assert shown.splitlines() == ["{'depth': 2}", "{'depth': 2, 'width': 3}"]


SEEDED = """
import pickle, numpy as np
from sklearn.utils import check_random_state
entropy = np.random.bit_generator.randbits.__self__.generator
for make in (check_random_state, np.random.RandomState):
    entropy.seed(1)
    generator = pickle.loads(pickle.dumps(make(7)))
    print(generator.normal(), generator.randint(10**9), np.random.default_rng().random())
"""


def test_a_seeded_generator_is_numpys_own(execute):
    ours, theirs = printed(execute(SEEDED)).splitlines()
    assert ours == theirs


WEIGHTED = """
import numpy as np
from sklearn.ensemble import RandomForestRegressor
from sklearn.tree import DecisionTreeRegressor
X = np.arange(24.0).reshape(12, 2) % 7
print(RandomForestRegressor(5, random_state=1).fit(X, X[:, 0], X[:, 1]).predict(X).tolist())
for weights in (X[:, 1], X[:, 1].copy(), np.ones(12, int), np.ones(11), np.full(12, np.nan)):
    try:
        print(DecisionTreeRegressor(random_state=0).fit(X, X[:, 0], weights).predict(X).tolist())
    except ValueError as error:
        print(error)
"""


def test_trees_and_their_errors_are_scikit_learns_own(execute, capsys):
    exec(WEIGHTED, {})
    assert printed(execute(WEIGHTED)) == capsys.readouterr().out.strip()
