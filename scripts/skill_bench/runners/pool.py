"""Feeds tasks to an executor, a few at a time and within a budget, and hands back each result as it arrives."""

import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, CancelledError, Executor, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass, replace
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from typing import Optional, Protocol

from ..errors import BenchError, is_disk_full
from ..model import Trace
from ..processes import child
from .protocol import Result, Runner, Task

MAX_FAULTS_IN_A_ROW = 12  # an outage must not use up the tries of a whole bench
_RESUME = "Then repeat the command: finished work is kept."
_WAKE_SECONDS = 1.0  # for the progress line, and since Windows delivers no Ctrl-C to an endless wait


class PoolJob(Protocol):
    runner: Runner

    def task(self) -> Optional[Task]:
        """The task, or None if it is no longer wanted. It is asked for late, so only tasks in flight hold files."""

    def submit(self, result: Result) -> bool:
        """Takes in a result, and says whether to try again."""


@dataclass(frozen=True)
class Progress:
    done: int
    total: int
    spent: Optional[float]


class Pool:
    """Does jobs on an executor. `stopped` says why work was left undone: once it is set, nothing more starts."""

    def __init__(self, executor: Executor, width: int, budget: Optional[float]) -> None:
        self.spent: Optional[float] = None
        self.stopped = ""
        self._executor = executor
        self._width = width
        self._budget = budget
        self._need = 0.0  # the least that a task should be allowed: what the dearest so far has cost
        self._failing: list[PoolJob] = []  # one for each fault since the last try that worked
        self._faulty: set[int] = set()  # the ids of jobs that failed while others worked, which is no outage
        self._flying: dict[Future[Result], tuple[PoolJob, float]] = {}  # each with its allowance

    def work(self, jobs: Iterable[PoolJob], show: Callable[[Progress], None]) -> None:
        """Does the jobs in order, second tries last. Raises BenchError if none can work until the user acts."""
        waiting = deque(jobs)
        total = len(waiting)
        self._need = 0.0
        self._faulty.clear()
        try:
            while self._top_up(waiting):
                show(Progress(total - len(waiting) - len(self._flying), total, self.spent))
                for future in wait(self._flying, _WAKE_SECONDS, FIRST_COMPLETED).done:
                    self._land(future, waiting)
            show(Progress(total - len(waiting), total, self.spent))
        finally:
            self._abandon()

    def _top_up(self, waiting: deque[PoolJob]) -> bool:
        """Starts what can be started, and says whether anything is in flight."""
        while waiting and len(self._flying) < self._width and not self.stopped:
            if len(self._failing) >= MAX_FAULTS_IN_A_ROW:
                self.stopped = f"the last {len(self._failing)} tries all failed"
                break
            allowance = self._allowance(min(len(waiting), self._width - len(self._flying)))
            if allowance == 0:
                self.stopped = "" if self._flying else f"the budget of ${self._budget:g} will not cover more"
                break
            job = waiting.popleft()
            task = job.task()
            if task:
                self._flying[self._submit(job.runner, replace(task, budget=allowance))] = (job, allowance or 0.0)
        return bool(self._flying)

    def _submit(self, runner: Runner, task: Task) -> "Future[Result]":
        try:
            return self._executor.submit(runner, task)
        except Exception as error:  # a broken pool or a lost scheduler, in any executor's own words
            raise BenchError(f"The executor takes no more work: {_named(error)}. Restore it. {_RESUME}") from error

    def _allowance(self, starting: int) -> Optional[float]:
        """The dollars that the next task may spend. Those of the tasks in flight never add up to more than is left."""
        if self._budget is None:
            return None
        free = self._budget - (self.spent or 0.0) - sum(allowance for _, allowance in self._flying.values())
        return max(round(free / starting, 6), self._need) if free >= self._need and free > 0 else 0.0

    def _land(self, future: "Future[Result]", waiting: deque[PoolJob]) -> None:
        job, _ = self._flying[future]
        result = _result_of(future)
        cost = result.trace.cost
        if result.user_cost:
            cost = (cost or 0.0) + result.user_cost
        if cost is not None:
            self.spent = (self.spent or 0.0) + cost
            self._need = max(self._need, cost * 2 if result.status == "over_budget" else cost)
        elif self._budget is not None and result.trace.turns:  # ended by us, before it could say what it had cost
            self.spent = (self.spent or 0.0) + self._need
        if result.status == "halt":
            raise BenchError(f"{result.problem} {_RESUME}")
        if result.status == "over_budget":
            waiting.appendleft(job)
        elif job.submit(result):
            waiting.append(job)
        if result.status != "fault":
            self._faulty.update(map(id, self._failing))
            self._failing.clear()
        elif id(job) not in self._faulty:
            self._failing.append(job)
        del self._flying[future]  # last, so that Ctrl-C during a slow check does not lose the answer

    def _abandon(self) -> None:
        """Ends the tasks in flight, which counts as no try. An answer that had arrived is paid for, so it is kept."""
        flying, self._flying = self._flying, {}
        arrived = [future for future in flying if future.done()]
        for future in flying:
            future.cancel()
        while flying:
            child.end_all()  # again and again, since a thread may have been about to start its child
            if not isinstance(self._executor, ThreadPoolExecutor) or not wait(flying, 0.1).not_done:
                break
        for future in arrived:
            if _result_of(future).status == "answered":
                flying[future][0].submit(future.result())


def _result_of(future: "Future[Result]") -> Result:
    try:
        return future.result()
    except (Exception, CancelledError) as error:  # a lost worker, in any executor's own words
        if is_disk_full(error):
            return Result("halt", Trace(), problem=f"{error}. Make room.")
        return Result("fault", Trace(), problem=f"the task could not be done: {_named(error)}")


def _named(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}".rstrip(". ")


@contextmanager
def open_executor(name: Optional[str], width: int) -> Iterator[Executor]:
    """Threads, or whatever the function that `name` points at returns."""
    executor = _make_executor(name) if name else ThreadPoolExecutor(width)
    try:
        yield executor
    finally:
        executor.shutdown(wait=False)


def _make_executor(name: str) -> Executor:
    source, _, function = name.rpartition(":")
    if not source or not function:
        raise BenchError(f"--executor {name}: give it as module:function, or as file.py:function.")
    try:
        executor = getattr(_load(source), function)()
    except Exception as error:  # the user's own code
        raise BenchError(f"--executor {name}: {_named(error)}. Put that right.") from error
    if not isinstance(executor, Executor):
        kind = type(executor).__name__
        raise BenchError(f"--executor {name} returned a {kind}. It must return a concurrent.futures.Executor.")
    return executor


def _load(source: str) -> object:
    spec = spec_from_file_location(Path(source).stem, source) if source.endswith(".py") else None
    if spec is None or spec.loader is None:
        sys.path.append(str(Path.cwd()))  # last, so that the user's files shadow nothing
        return import_module(source)
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
