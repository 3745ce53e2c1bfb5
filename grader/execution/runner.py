"""Former names, until their users have moved to `executor`."""

from grader.execution.executor import PACKAGE, RUNTIME
from grader.execution.executor import LocalExecutor as Runner

__all__ = ["PACKAGE", "RUNTIME", "Runner"]
