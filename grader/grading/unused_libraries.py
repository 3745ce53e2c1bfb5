"""Which of the usual libraries one notebook can do without, so that its kernel starts sooner.

A wrong guess costs only time: the executor then runs the notebook again with all of them.
"""

import re
import sys
from collections.abc import Iterable

from grader.environments.packages import imported_by
from grader.execution.job import Job

_SIGNS = {
    "pandas": "pandas|numpy|scipy|plot|pylab|seaborn|sklearn",  # The probe reads arrays with it.
    "scipy": "scipy|seaborn|sklearn|spearman|kendall|kde|density|interpolate|[Ss]parse",
    "sklearn": "sklearn",
    "matplotlib": r"matplotlib|seaborn|pylab|plot|\.hist|\.style|Display",
    "seaborn": "seaborn",
}
"""Words that show that a library will be imported, by the code itself or by another library."""
_KNOWN = {*_SIGNS, "numpy", "IPython", *sys.stdlib_module_names}


def unused_libraries(job: Job, tests: Iterable[bytes]) -> frozenset[str]:
    """Those of which the code and the tests show no sign. Any other package may need them all."""
    if imported_by(job) - _KNOWN:
        return frozenset()
    files = [*tests, *(content for name, content in job.files.items() if name.endswith(".py"))]
    texts = [cell.source for cell in job.notebook.cells if cell.kind == "code"]
    code = "\n".join([*texts, *(content.decode(errors="replace") for content in files)])
    return frozenset(name for name, signs in _SIGNS.items() if not re.search(signs, code))
