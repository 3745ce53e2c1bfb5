"""A cluster in the place of this machine's kernels."""

import dataclasses
import pickle
import threading
import time
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from grader.errors import GraderError, InputError
from grader.execution.environment import Environment
from grader.execution.executor import Stopped
from grader.execution.job import Job, SandboxPolicy
from grader.execution.run import Run
from grader.grading.cluster.crew import Crew, Worker
from grader.grading.cluster.link import Link, Lost
from grader.grading.cluster.messages import Terms, unpack
from grader.grading.cluster.recipe import describe

ATTEMPTS = 3
PATIENCE_SECONDS = 30.0
"""How long a cluster may be without workers, as while they start or restart."""
_LOOK_SECONDS = 0.5
_FEWEST_JOBS = 8
_GO_ON = "Finished work is kept: run the same command to go on."


class ClusterExecutor:
    """Shared by the batch's threads. Workers may come and go at any time."""

    def __init__(
        self,
        address: str,
        environment: Environment,
        sandbox: SandboxPolicy,
        *,
        fork: bool,
        private: Sequence[Path],
    ) -> None:
        self._address, self.environment = address, environment
        self._sandbox: SandboxPolicy = sandbox
        self._fork, self._private = fork, private
        self._crew = Crew()
        self._known: dict[str, Worker] = {}
        """Every worker that is there: admitted, being admitted or refused."""
        self._admitting: set[Worker] = set()
        self._refused: dict[str, str] = {}
        self._lost: set[str] = set()
        self._ever_admitted = False
        self._closed = threading.Event()
        self._lock = threading.Lock()
        self._watcher: threading.Thread | None = None
        self._link = Link(address)

    @property
    def capacity(self) -> int:
        """Twice the cluster's threads, so that the next notebook is ready when one is free."""
        return max(2 * sum(self._threads().values()), _FEWEST_JOBS)

    @property
    def warnings(self) -> list[str]:
        lost = [f"The worker {each} was lost. Its notebooks were run again." for each in self._lost]
        return [*self._refusals(), *sorted(lost)]

    def start(self) -> None:
        """Nothing to do yet: the workers need the data, which is loaded later."""

    def run(self, job: Job) -> Run:
        self._watch_once(job)
        message = pickle.dumps(dataclasses.replace(job, data=None, data_files={}))
        tried: list[Worker] = []
        faults: list[str] = []
        died_before = False
        while len(faults) < ATTEMPTS:
            with self._crew.borrow(avoid=tried) as worker:
                try:
                    answer = self._link.call(worker.address, "run", message)
                    if answer is None:
                        raise Lost
                    run = unpack(answer, job, self._sandbox)
                except Lost:
                    self._crew.raise_if_disbanded()
                    self._threads()  # Without the scheduler, every worker would seem lost.
                    self._lost.add(worker.address)
                    self._forget(worker)
                    faults.append(f"{worker.address} was lost.")
                except GraderError as error:
                    faults.append(f"{worker.address}: {error}")
                else:
                    # A machine that shuts down kills the kernel first, which looks like the
                    # student's crash. Theirs happens again.
                    if died_before or all(error.kind != "died" for error in run.errors):
                        return run
                    died_before = True
                tried.append(worker)
        raise GraderError(" ".join(faults))

    def close(self) -> None:
        self._crew.disband(Stopped)
        with self._lock:
            if self._closed.is_set():
                return
            self._closed.set()
        self._link.close()

    def _threads(self) -> dict[str, int]:
        try:
            return self._link.threads()
        except Lost:
            raise self._no_scheduler() from None

    def _watch_once(self, job: Job) -> None:
        with self._lock:
            if self._watcher is None:
                terms = Terms(
                    recipe=describe(self.environment, self.environment.requirements),
                    sandbox=self._sandbox,
                    fork=self._fork,
                    private=tuple(map(str, self._private)),
                    data=job.data,
                )
                self._watcher = threading.Thread(
                    target=self._watch, args=(pickle.dumps(terms),), daemon=True
                )
                self._watcher.start()

    def _watch(self, terms: bytes) -> None:
        failure, manned = self._no_scheduler, time.monotonic()
        try:
            while not self._closed.is_set():
                self._look(terms)
                if self._admitting or len(self._crew):
                    manned = time.monotonic()
                elif time.monotonic() - manned > PATIENCE_SECONDS or (
                    self._refused and not self._ever_admitted
                ):
                    failure = self._no_worker
                    return
                self._closed.wait(_LOOK_SECONDS)
        except Lost:
            pass
        finally:
            self._crew.disband(failure)
            self._link.give_up_on(lambda address: True)

    def _look(self, terms: bytes) -> None:
        present = self._link.threads()
        for worker in list(self._known.values()):
            if worker.address not in present:
                self._forget(worker)
        self._link.give_up_on(lambda address: address not in present)
        for address in present.keys() - self._known.keys():
            worker = self._known[address] = Worker(address, present[address])
            self._admitting.add(worker)
            threading.Thread(target=self._admit, args=(worker, terms), daemon=True).start()

    def _admit(self, worker: Worker, terms: bytes) -> None:
        try:
            self._link.admit(worker.address, terms)
        except GraderError as error:
            self._refused[worker.address] = str(error)
        except Lost as error:
            if not self._closed.is_set():
                self._refused[worker.address] = f"It did not answer: {error.__cause__!r:.300}"
        else:
            self._ever_admitted = True
            self._crew.add(worker)
        finally:
            self._admitting.discard(worker)

    def _forget(self, worker: Worker) -> None:
        """If it is still there, or comes back, it is admitted afresh."""
        self._crew.remove(worker)
        with self._lock:
            if self._known.get(worker.address) is worker:
                del self._known[worker.address]

    def _refusals(self) -> list[str]:
        """One line for each reason, which a hundred workers may share."""
        by_reason = defaultdict(list)
        for address, reason in sorted(self._refused.copy().items()):
            by_reason[reason].append(address)
        return [
            f"The worker {first} was refused{f', like {len(rest)} more' if rest else ''}. {reason}"
            for reason, (first, *rest) in by_reason.items()
        ]

    def _no_worker(self) -> InputError:
        why = self._refusals() or [f"It has had none for {PATIENCE_SECONDS:.0f} seconds."]
        start = f"The cluster at {self._address} has no worker that can run the notebooks."
        return InputError("\n".join([start, *why, *[_GO_ON] * self._ever_admitted]))

    def _no_scheduler(self) -> InputError:
        return InputError(f"The connection to the scheduler at {self._address} was lost. {_GO_ON}")
