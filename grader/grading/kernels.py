"""Former names, until their users have moved to `grader.execution.executor`."""

from grader.execution.executor import LocalExecutor as Kernels
from grader.execution.job import Job
from grader.execution.run import Run

__all__ = ["Kernels", "run_job"]


def run_job(job: Job, kernels: Kernels) -> Run:
    return kernels.run(job)
