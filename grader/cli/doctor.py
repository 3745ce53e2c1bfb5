"""`grader doctor`: what this machine can protect."""

import sys


def doctor() -> None:
    """Show which protections this machine has."""
    import platform

    from grader.assignment.cache import cache_folder
    from grader.execution.protections import protections

    print(f"System  {platform.platform()}")
    print(f"Python  {platform.python_version()} ({sys.executable})")
    print(f"Cache   {cache_folder()}\n")
    found = protections()
    width = max(len(protection.name) for protection in found)
    for protection in found:
        state = "yes" if protection.available else "NO"
        print(f"{protection.name:<{width}}  {state:<3}  {protection.detail}")
