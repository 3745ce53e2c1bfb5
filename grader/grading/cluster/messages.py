"""What passes between the instructor's machine and a worker."""

import json
from dataclasses import dataclass

from grader.errors import GraderError
from grader.execution import bounds
from grader.execution.job import Job, SandboxPolicy
from grader.execution.run import Run
from grader.grading.cluster.recipe import Recipe

# Far above what a runner keeps of one notebook, even with every character escaped.
_MOST_BYTES = 512 * bounds.MB


@dataclass(frozen=True)
class Terms:
    """Sent once to each worker, which must meet them all."""

    recipe: Recipe
    sandbox: SandboxPolicy
    fork: bool
    private: tuple[str, ...]
    """The instructor's folders, in case the worker can see them after all."""
    data: bytes | None
    """The jobs then travel without it."""


def pack(run: Run) -> tuple[bytes, bytes]:
    return json.dumps(run.model_dump(mode="json", exclude={"trace"})).encode("ascii"), run.trace


def unpack(answer: object, job: Job, sandbox: SandboxPolicy) -> Run:
    """Raises `GraderError` unless this is a run of that very notebook, on those terms."""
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
