"""The options of grading, as one value that the API, the commands and the hosts all pass on."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypedDict

from pydantic import ValidationError

from grader.assignment.rubric import Limits
from grader.errors import InputError
from grader.execution.job import SandboxPolicy


class Keywords(TypedDict, total=False):
    """The fields of `Options` that the Python API takes as keyword arguments."""

    data: str | Path | None
    python: str | Path | None
    cell_timeout: float | None
    memory: int | None
    sandbox: bool
    fork: bool


@dataclass(frozen=True, kw_only=True)
class Options:
    """How notebooks are run. `None` means the assignment's own value."""

    data: str | Path | None = None
    python: str | Path | None = None
    cell_timeout: float | None = None
    memory: int | None = None
    sandbox: bool = True
    fork: bool = True
    require_sandbox: bool = False
    """Whether to refuse a machine that has no sandbox, unless `sandbox` is false."""
    scheduler: str | None = None
    """The address of a Dask cluster that runs the notebooks."""
    resume: bool = False
    """Whether to keep checkpoints, from which an edited notebook runs on."""
    unused: frozenset[str] = frozenset()
    """Libraries that kernels need not load before the first cell."""
    max_notebook_seconds: float = math.inf
    """The most CPU time that the host allows, whatever the rubric says."""
    max_memory_mb: float = math.inf
    """The most memory that the host allows, whatever the rubric says."""
    stand_in: Callable[[Path], Path] | None = None
    """Gives the program that the host starts in the place of an environment's Python."""

    @property
    def sandbox_policy(self) -> SandboxPolicy:
        if not self.sandbox:
            return "off"
        return "required" if self.require_sandbox else "if-available"

    def limits(self, default: Limits) -> Limits:
        """The rubric's limits with these options applied."""
        cell = default.cell_seconds if self.cell_timeout is None else self.cell_timeout
        # One cell can only have its time if the notebook has at least as much.
        notebook = max(default.notebook_seconds, self.cell_timeout or 0)
        memory = default.memory_mb if self.memory is None else self.memory
        values = {
            "cell_seconds": cell,
            "notebook_seconds": min(notebook, self.max_notebook_seconds),
            "memory_mb": min(memory, self.max_memory_mb),
        }
        try:
            return Limits.model_validate(values)
        except ValidationError as error:
            problem = error.errors()[0]
            name = "memory limit" if problem["loc"] == ("memory_mb",) else "cell timeout"
            raise InputError(
                f"The {name} cannot be {problem['input']}. {problem['msg']}."
            ) from None
