"""A former name, until its user has moved."""

from grader.execution.pytest_bridge.driver.suite_run import SuiteRun as Examination

__all__ = ["Examination"]
