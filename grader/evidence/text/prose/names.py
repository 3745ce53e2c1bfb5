"""The names that students give to model families, misspelt or not."""

import re
from typing import NamedTuple

LINEAR_OR_LOGISTIC = "lr"
"""Stands for whichever of the two the notebook trains."""

_REG = r"reg\w{0,9}"
_SVM = r"(?:sv[mrc]s?|su?p+o?r?t? ?vec\w{0,5})"
_KERNEL = r"(?:linear|poly\w{0,7}|rbf|gaussian|sigmoid|radial)"

# Tried in order at each word. The empty family is for look-alikes that name no model.
_NAMES = (
    ("svm", rf"(?:{_KERNEL} (?:kernel )?|linear|nu ?)?{_SVM}|{_KERNEL} kernal|{_KERNEL} kernel"),
    ("svm", r"rbf|vector machines?"),
    ("boosting", r"\w{0,10}boost\w{0,14}(?: (?:decision )?trees?)?|xgb\w{0,10}|l?gbm\w{0,10}"),
    ("boosting", r"light ?gbm|gb(?:r|c|dt|t|rt)?|lgb|hgb|ada"),
    ("other", r"extra ?tre+s?\w{0,10}"),
    ("forest", r"ran\w{1,4} ?(?:for|fro)\w{1,14}|forr?ests?|rf[rc]?"),
    ("", r"(?:many|multiple|several|more|its|\d+|hundreds of|lots of) (?:\w+ )?(?:\w+ )?trees"),
    ("", r"(?:ensemble|number|collection|average|group|set|bunch) of (?:\w+ )?trees"),
    (
        "",
        r"(?:decision )?tree (?:based|ensembles?|methods|models)|(?:each|every) tree",
    ),
    ("tree", r"d[ei][cs]\w{3,7} ?tre+\w{0,11}|trees?|dt[rc]?|dtree|cart"),
    ("logistic", rf"log\w{{2,7}} ?{_REG}|lo[gj]i?s?ti?cs?|log ?reg|logit"),
    ("polynomial", rf"poly\w{{0,7}} (?:linear )?(?:{_REG}|model|fit)|quadratic (?:model|{_REG})"),
    ("regularised", r"ridge|lass?o|elastic ?net"),
    ("", r"non ?linear \w+"),
    ("linear", rf"l[ie]n\w{{0,4}} ?{_REG}|ols|least squares|mlr|multiple regression"),
    (LINEAR_OR_LOGISTIC, r"lr|linear (?:model|one|classifier|baseline|fit)"),
    (LINEAR_OR_LOGISTIC, r"linear(?= ?(?:[,.:;>|)]|$)| (?:and|is|was|did|has|had|wins|won)\b)"),
    ("knn", r"k ?nn|(?:k ?)?nearest ?neigh\w{2,6}|k ?neigh\w{2,16}|k nearest"),
    ("bayes", r"na[iï]ve ?bay\w{1,3}|(?:gaussian ?|bernoulli ?|multinomial ?|g)nb|nb|bayes"),
    ("mlp", r"mlp\w{0,10}|neural ?net\w{0,6}|[ad]?nn|(?:multi ?layer )?perceptron"),
    ("kmeans", r"k ?means?"),
    ("dbscan", r"h?db ?scan"),
    ("other", r"bagging|sgd|[lq]da|(?:stacking|voting) (?:\w{0,10}r|model|ensemble)"),
    ("other", r"agglomerative|hierarchical clustering|gaussian mixture|discriminant analysis"),
)
_NAME = re.compile(r"\b(?:" + "|".join(f"({pattern})" for _, pattern in _NAMES) + r")\b")
_JOINT = re.compile(r"(?<=[a-z])(?=[A-Z][a-z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})|(?<=\w)[-_](?=\w)")


class Mention(NamedTuple):
    family: str
    start: int
    end: int


def fold(text: str) -> str:
    """Lower case, with `RandomForest`, `random_forest` and `random-forest` as two words."""
    return _JOINT.sub(" ", text).lower().replace("\u2019", "'")


def mentions(folded: str, lr: str = "linear") -> list[Mention]:
    """The families named in folded text. `lr` is what "LR" means in this notebook."""
    found = []
    for match in _NAME.finditer(folded):
        if family := _NAMES[(match.lastindex or 1) - 1][0]:
            found.append(Mention(lr if family == LINEAR_OR_LOGISTIC else family, *match.span()))
    return found


def families(text: str, lr: str = "linear") -> list[str]:
    return list(dict.fromkeys(mention.family for mention in mentions(fold(text), lr)))
