"""Code that a newer library runs without an error, but no longer as its author saw it run."""

import re
from collections.abc import Mapping

from grader.evidence.errors.failure import version_numbers
from grader.evidence.errors.statements import MAX_SOURCE
from grader.evidence.errors.version_rules import version_rules
from grader.execution.run import Note
from grader.intake.notebook import Notebook
from grader.intake.python_source import without_comments

# Reading the rules takes longer than a typical notebook's marking, so this comes first.
_POSSIBLE = re.compile(r"dtype|inplace|\]\[|\]\.i?loc\[")
_SAVED_ON_PANDAS_3 = re.compile(r"dtypes?: [\w(), ]{0,80}\bstr\b|dtype=.{1,2}str\b|  str {0,9}\\n")


def silent_changes(notebook: Notebook, versions: Mapping[str, str]) -> list[Note]:
    """Where the notebook counts on behaviour that these versions have dropped, with advice."""
    code = [c for c in notebook.cells if c.kind == "code" and _POSSIBLE.search(c.source)]
    if not code or version_numbers(versions.get("pandas", "")) < (3,):
        return []
    sources = {cell.number: without_comments(cell.source[:MAX_SOURCE]) for cell in code}
    found = [
        Note(cell=number, message=rule.advice)
        for number, source in sources.items()
        for rule in version_rules()
        if rule.silent and re.search(rule.earlier, source)
    ]
    if found and any(_SAVED_ON_PANDAS_3.search(str(cell.outputs)) for cell in notebook.cells):
        return []
    return found
