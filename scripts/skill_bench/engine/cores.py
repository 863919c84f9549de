"""Using more than one core on a large bench."""

import os
import sys
import threading
from collections.abc import Callable, Sequence
from typing import Optional

RUNS_PER_CORE, MAX_CORES = 250, 4  # with fewer runs a fork gains nothing; with more cores the disk is the limit

Job = Callable[[], None]


def worth_using(runs: int) -> int:
    return max(1, min(runs // RUNS_PER_CORE, os.cpu_count() or 1, MAX_CORES))


def side_by_side(first: Job, others: Sequence[Job]) -> None:
    """Does `first` here, and the others in forked copies of this process, which share its lock on the workspace.

    A copy hands back nothing but the files that it writes. Where there can be no copy, or one fails, its job is done
    here, so a job must be safe to repeat, and any error reaches the user in the usual way.
    """
    copies = [_fork(job) for job in others]
    try:
        first()
    finally:
        done = [copy is not None and os.waitpid(copy, 0)[1] == 0 for copy in copies]
    for job, is_done in zip(others, done):
        if not is_done:
            job()


def _fork(job: Job) -> Optional[int]:
    if sys.platform == "win32" or threading.active_count() > 1:  # a copy could inherit a lock that nobody will free
        return None
    try:
        copy = os.fork()
    except OSError:
        return None
    if copy:
        return copy
    try:
        job()
        os._exit(0)
    finally:
        os._exit(1)
