"""Former names, until their users have moved to `executor`."""

from grader.execution.executor import LocalExecutor as Runner
from grader.execution.kernel_command import PACKAGE, RUNTIME

__all__ = ["PACKAGE", "RUNTIME", "Runner"]
