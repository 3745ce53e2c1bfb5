"""What the sandbox's canary adds to a batch: `python benchmarks/canary.py`."""

import statistics
import time

import psutil

from grader.execution.canary import failure, run_canary
from grader.execution.environment import find_environment
from grader.execution.executor import EMPTY_JOB, LocalExecutor

REPEATS = 7


def cpu_seconds():
    """Of this process and the fork server, with the kernels that it has ended."""
    own = psutil.Process()
    return sum(sum(each.cpu_times()[:4]) for each in (own, *own.children()))


def main():
    with LocalExecutor(find_environment(None, None), "required") as executor:
        executor.run_unchecked(EMPTY_JOB)  # Every batch waits for the fork server anyway.
        wall, cpu = [], []
        for _ in range(REPEATS):
            began, used = time.perf_counter(), cpu_seconds()
            assert not failure(run_canary(executor.run_unchecked))
            wall.append(time.perf_counter() - began)
            cpu.append(cpu_seconds() - used)
    print(f"{statistics.median(wall):.2f} s, and {statistics.median(cpu):.2f} s of CPU")


if __name__ == "__main__":
    main()
