"""Each criterion in words for students."""

from grader.assignment import criteria as c
from grader.assignment.families import FAMILY_NAMES, METRIC_NAMES
from grader.checks.exploring import WAYS
from grader.checks.outcome import a, listed

_FIXED = {
    "runs": "Run from the first cell to the last without an error.",
    "missing_values": "Look for missing values, and deal with any that you find.",
    "class_balance": "Count or plot how many rows each class has.",
    "encoding": "Turn the text columns into numbers for your models.",
    "split": "Score on rows that the model was not trained on, and train on more rows than you "
    "test on. Cross-validation counts.",
    "elbow": "Plot the within-cluster sum of squares against the number of clusters.",
    "cluster_count": "Choose the number of clusters, say so, and fit K-means with it.",
}
_EXAMPLES = {
    "polynomial": " (a linear model with squares or products of the features)",
    "regularised": " (such as ridge)",
}


def asked(criterion: c.Criterion, *, clustering: bool) -> str:
    """What earns the points, as an instruction. It never gives away a result."""
    match criterion:
        case c.Explored(any_of=ways):
            named = listed((WAYS[way] for way in ways), "or")
            return "View the data with PCA." if ways == ["pca"] else f"Show {named}."
        case c.Plots(kinds=kinds, at_least=count):
            return f"Draw at least {count} of these kinds of plot: {', '.join(kinds)}."
        case c.Scaling(family=family):
            model = FAMILY_NAMES[family] if family else "models"
            return f"Give your {model} features on comparable scales."
        case c.Leakage() if clustering:
            return "Keep the labels out of the features that you cluster."
        case c.Leakage():
            return "Learn nothing from the test rows, and keep the target out of the features."
        case c.Model(family=family):
            name = a(FAMILY_NAMES[family]) + _EXAMPLES.get(family, "")
            return f"Fit {name} to the data." if clustering else f"Train and evaluate {name}."
        case c.Sweep(family=family, setting=setting, at_least=count):
            return f"Fit the {FAMILY_NAMES[family]} with at least {count} values of `{setting}`."
        case c.Score(family=family, metric=metric):
            rows = "" if clustering else " on held-out rows"
            return f"Bring your {FAMILY_NAMES[family]}'s {METRIC_NAMES[metric]}{rows} near par."
        case c.Metrics(metrics=metrics):
            return f"Report these for your models: {listed(METRIC_NAMES[m] for m in metrics)}."
        case c.Discussion(metric=metric, winner_points=points, within=within):
            verdict = (
                f"In a Markdown cell, name the model with the best {METRIC_NAMES[metric]} in your "
                f"run, or one within {within:g} of it"
            )
            if points == criterion.points:
                return f"{verdict}."
            return f"{verdict} ({points:g} points), and explain why in your own words."
        case c.Explanation(words=words):
            return (
                f"In a Markdown cell, discuss your results in at least {words} words of your own."
            )
    return _FIXED[criterion.check]
