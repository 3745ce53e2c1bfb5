"""Failed imports: a package that this machine lacks, a misspelling or the student's own file."""

import re
import sys

from grader.evidence.errors.failure import Cause, Failure
from grader.evidence.errors.spelling import meant, meant_attribute

_DISTRIBUTIONS = {
    "sklearn": "scikit-learn",
    "imblearn": "imbalanced-learn",
    "skimage": "scikit-image",
    "skopt": "scikit-optimize",
    "scikitplot": "scikit-plot",
    "cv2": "opencv-python",
    "PIL": "pillow",
    "yaml": "pyyaml",
    "bs4": "beautifulsoup4",
    "umap": "umap-learn",
    "dotenv": "python-dotenv",
    "pandas_profiling": "ydata-profiling",
    "bayes_opt": "bayesian-optimization",
    "pkg_resources": "setuptools",
}
_POPULAR = {"pandas", "numpy", "matplotlib", "seaborn", "sklearn", "scipy", "xgboost", "lightgbm"}
_POPULAR |= {"plotly", "statsmodels", "warnings", "pickle", "joblib", "tensorflow", "imblearn"}
# Real packages whose names look like a slip or like a student's file.
_LOOK_ALIKES = re.compile(
    r"sympy|cupy|numba|sktime|geopandas|pandasql|pandasgui|pandera|mplot\w*|pickle5|cPickle|ipympl"
    r"|mysql|mypy|sparse|scapy|spacy|cloudpickle|python_utils|more_itertools|scikeras|sklearnex"
    r"|(?:tensorflow|sklearn|plotly|seaborn|matplotlib)_[a-z]{3,}"
)
_OWN = re.compile(
    r"(?:^|_)(?:help(?:ers?|ing)|util\w*|tools|func(?:s|tions?)|src|common|config|settings|custom"
    r"|models?|scripts?|preprocess\w*|clean\w*|loader|eda|project|assignment\d*|hw\d*|homework\d*"
    r"|own)(?:_|$)|^my|^(?:data|main|lib|app|plots|plotting|pipeline|train)$",
    re.IGNORECASE,
)
_DATA_FILE = re.compile(r"\b([\w-]{1,80})\.(?:csv|tsv|xlsx?|parquet)\b")
_COLAB = re.compile(
    r"google\.colab|named 'google'|tensorflow_version|kaggle_secrets|/content/drive.*mount"
)
_OPTIONAL = re.compile(
    r"(?:optional dependency|[`']import|requires(?: the)?|[Ii]nstall(?: the)?) ['`\"]?"
    r"(openpyxl|xlrd|tabulate|pyarrow|jinja2|Jinja2|lxml|kaleido|nbformat|graphviz|statsmodels"
    r"|ipywidgets|pydot|anywidget)\b"
)


def import_cause(failure: Failure) -> Cause | None:
    if _COLAB.search(failure.text):
        return Cause(
            "This feature exists only in Google Colab or on Kaggle. Elsewhere, read the data with "
            "pd.read_csv from a file beside the notebook.",
            environment=True,
        )
    if optional := _OPTIONAL.search(failure.text):
        return _missing(optional[1].lower())
    match = re.search(r"No module named '([\w.]+)'", failure.text)
    if not match:
        return None
    top, _, inner = match[1].partition(".")
    if inner:
        guess = meant_attribute(inner.rpartition(".")[2])
        return Cause(f"{top} has no module {inner}. Did you mean {guess}?") if guess else None
    if top in sys.stdlib_module_names or top in {"distutils", "imp", "_tkinter"}:
        return Cause(f"The grading machine's Python comes without {top}.", True, sets=2)
    if top in _DISTRIBUTIONS or top in _POPULAR or _LOOK_ALIKES.fullmatch(top):
        return _missing(top)
    if guess := meant(top, _POPULAR):
        return Cause(f"There is no package called {top}. Did you mean {guess}?")
    installs = " ".join(re.findall(r"(?:pip3?|conda) install.*", failure.code)).replace("-", "_")
    if top not in installs and _looks_own(top, failure.code):
        return Cause(
            f"{top} looks like a file of your own that was not handed in. Hand in {top}.py with "
            "the notebook, or move its code into a cell."
        )
    return _missing(top)


def _looks_own(module: str, code: str) -> bool:
    """Whether a module is named like a student's file, or after data that the notebook reads."""
    subjects = set(re.findall(r"[a-z]{4,}", " ".join(_DATA_FILE.findall(code)).lower()))
    return bool(
        _OWN.search(module) or subjects & set(module.lower().split("_")) or "sys.path" in code
    )


def _missing(module: str) -> Cause:
    package = _DISTRIBUTIONS.get(module, module.replace("_", "-"))
    return Cause(f"The grading machine lacks the package {package}.", True, package)
