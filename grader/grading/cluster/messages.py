"""What passes between the instructor's machine and a worker."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from grader.errors import GraderError
from grader.execution import bounds
from grader.execution.job import Job, SandboxPolicy
from grader.execution.run import Run
from grader.grading.cluster.recipe import Recipe

# Far above what an executor keeps of one notebook, even with every character escaped.
_MOST_BYTES = 512 * bounds.MB


AnswerKind = Literal["run", "refused", "fault"]
Answer = tuple[str, AnswerKind, object]
"""A worker's address, and a packed run or the reason why there is none."""


@dataclass(frozen=True)
class WorkerConfig:
    """What every worker of a batch must provide."""

    recipe: Recipe
    probe: dict[str, Any]
    """What the probe is to watch, which depends on the plug-ins that are installed."""
    sandbox: SandboxPolicy
    fork: bool
    private: tuple[str, ...]
    """The instructor's folders, which a notebook must not read even if the worker can."""
    packages: Mapping[str, str] | None = None
    """The rubric's packages. None if notebooks get the recipe's environment alone."""


def pack(run: Run) -> tuple[bytes, bytes]:
    return json.dumps(run.model_dump(mode="json", exclude={"trace"})).encode("ascii"), run.trace


def unpack(answer: object, job: Job, sandbox: SandboxPolicy) -> Run:
    """Read a worker's run. Raises `GraderError` unless it is of this job, sandboxed if required."""
    match answer:
        case (bytes(fields), bytes(trace)) if len(fields) + len(trace) <= _MOST_BYTES:
            try:
                run = Run(**json.loads(fields), trace=trace)
            except (TypeError, ValueError, RecursionError) as error:
                raise GraderError("Its answer is not a valid run.") from error
        case _:
            raise GraderError("Its answer is not a run.")
    sent, back = (
        [(cell.number, cell.kind, cell.source) for cell in cells]
        for cells in (job.notebook.cells, run.cells)
    )
    if sent != back:
        raise GraderError("Its answer is the run of another notebook.")
    if sandbox == "required" and not run.sandboxed:
        raise GraderError("It ran the notebook outside the sandbox.")
    return run
