"""`grader doctor`: what this machine can protect, and which libraries the probe can watch."""

import contextlib
import sys

from grader.cli.arguments import Python


def doctor(python: Python = None) -> None:
    """Show which protections this machine has, and test the probe on its libraries."""
    import platform

    from grader.assignment.cache import cache_folder
    from grader.errors import InputError
    from grader.execution.environment import find_environment
    from grader.execution.executor import LocalExecutor
    from grader.execution.protections import protections
    from grader.execution.self_test import pass_file, refusal, run_self_test

    print(f"System  {platform.platform()}")
    print(f"Python  {platform.python_version()} ({sys.executable})")
    print(f"Cache   {cache_folder()}\n")
    _table([(each.name, "yes" if each.available else "NO", each.detail) for each in protections()])

    environment = find_environment(python, None)
    print(f"\nLibraries that the probe watches in {environment.python}", flush=True)
    with LocalExecutor(environment, "if-available") as executor:
        reports = run_self_test(executor.run_unchecked)
    _table(
        [
            (each.library, "NO" if each.problems else "?" if each.untested else "yes", "")
            for each in reports
        ]
    )
    for report in reports:
        for reason in report.untested:
            print(f"Not tested in {report.library}: {reason}")
    if message := refusal(reports, environment):
        with contextlib.suppress(OSError):  # A library may have been edited since it passed.
            pass_file(environment).unlink()
        raise InputError(message)


def _table(rows: list[tuple[str, str, str]]) -> None:
    width = max((len(name) for name, _, _ in rows), default=0)
    for name, state, detail in rows:
        print(f"{name:<{width}}  {state:<3}  {detail}".rstrip())
