"""`grader doctor`: what this machine can protect, and which libraries the probe can watch."""

import contextlib
import sys
from typing import Annotated

import typer

from grader.cli.arguments import Python


def doctor(
    python: Python = None,
    build_sets: Annotated[
        bool, typer.Option("--build-sets", help="Build every library set now, as for work offline.")
    ] = False,
) -> None:
    """Test this machine's sandbox, and the probe on its libraries."""
    import platform

    from grader.assignment.cache import cache_folder
    from grader.errors import InputError
    from grader.execution.canary import failure, run_canary
    from grader.execution.environment import find_environment
    from grader.execution.executor import LocalExecutor
    from grader.execution.protections import missing_sandbox, protections, ways_to_grade
    from grader.execution.self_test import pass_file, refusal, run_self_test

    print(f"System  {platform.platform()}")
    print(f"Python  {platform.python_version()} ({sys.executable})")
    print(f"Cache   {cache_folder()}\n")
    _table([(each.name, "yes" if each.available else "NO", each.detail) for each in protections()])

    environment = find_environment(python, None)
    with LocalExecutor(environment, "off" if missing_sandbox() else "required") as executor:
        if executor.sandboxed:
            print("\nA test notebook in the sandbox", flush=True)
            outcomes = run_canary(executor.run_unchecked)
            _table([(each.name, "yes" if each.available else "NO", "") for each in outcomes])
            if message := failure(outcomes):
                raise InputError(f"{message}\n`grade` will refuse to run. {ways_to_grade()}")
        else:
            print(f"\nWithout a sandbox, `grade` will refuse to run. {ways_to_grade()}")
        print(f"\nLibraries that the probe watches in {environment.python}", flush=True)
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
    if build_sets:
        _build_sets()


def _build_sets() -> None:
    from grader.environments.executor import ChoosingExecutor, build_library_sets
    from grader.errors import InputError
    from grader.execution.environment import find_environment
    from grader.execution.executor import LocalExecutor

    usual = find_environment(None, None)
    executor = ChoosingExecutor(usual, lambda each: LocalExecutor(each, "if-available"), {})
    with contextlib.closing(executor):
        if failures := build_library_sets(executor):
            raise InputError("\n".join(failures))
    print("\nEvery library set is built, and runs a notebook.")


def _table(rows: list[tuple[str, str, str]]) -> None:
    width = max((len(name) for name, _, _ in rows), default=0)
    for name, state, detail in rows:
        print(f"{name:<{width}}  {state:<3}  {detail}".rstrip())
