"""Which of the listed packages a notebook needs. Its text can name no others."""

import functools
import re
from collections.abc import Iterable, Mapping

from grader.execution.job import Job
from grader.execution.run import CellError

_IMPORT = re.compile(
    r"(?:^|[;:])[ \t]{0,80}(?:from[ \t]+(\w+)[\w.]*[ \t]+import\b|import[ \t]+([\w., \t]+))",
    re.MULTILINE,
)
_COMMENT = re.compile(r"#.*")
# How libraries ask for another: pandas for openpyxl, say.
_ASKED_FOR = re.compile(
    r"(?:No module named|optional dependency|[`']import|requires(?: the)?|[Ii]nstall(?: the)?"
    r"|tried using:) ['`\"]?(\w+)"
)


@functools.cache
def curated_packages() -> dict[str, tuple[str, ...]]:
    """The requirements of each listed package, by the name under which it is imported."""
    from grader.environments.library_sets import read_data  # It brings in pandas.

    return {name: tuple(each) for name, each in read_data("packages.yaml").items()}


def listed_packages(of_rubric: Mapping[str, str]) -> dict[str, tuple[str, ...]]:
    return curated_packages() | {name: (each,) for name, each in of_rubric.items()}


def imported_by(job: Job) -> set[str]:
    """The top-level modules that the notebook imports, itself or through its own, less those.

    A script that merely lies beside it counts for nothing. One that runs in another way asks for
    its packages by failing.
    """
    sources = [cell.source for cell in job.notebook.cells if cell.kind == "code"]
    unread = {name for name in job.files if name.endswith(".py")}
    found: set[str] = set()
    while sources:
        for source in sources:
            for module, several in _IMPORT.findall(_COMMENT.sub("", source)):
                found |= {module} if module else set(re.findall(r"(?:^|,)\s*(\w+)", several))
        used = {name for name in unread if _module_of(name) in found}
        sources, unread = [job.files[name].decode(errors="replace") for name in used], unread - used
    return found - _own_modules(job)


def asked_for(errors: Iterable[CellError], job: Job) -> set[str]:
    """The modules that failed imports name, also those inside libraries."""
    messages = (
        e.message[:2000] for e in errors if e.name in ("ImportError", "ModuleNotFoundError")
    )
    return {name for text in messages for name in _ASKED_FOR.findall(text)} - _own_modules(job)


def _own_modules(job: Job) -> set[str]:
    return {_module_of(name) for name in job.files if name.endswith(".py")}


def _module_of(file: str) -> str:
    return file.partition("/")[0].removesuffix(".py")
