"""Does the parts of a large piece of work on several cores."""

import os
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress

RUNS_PER_CORE, MAX_CORES = 250, 4  # with fewer runs a process gains nothing; with more cores the disk is the limit

Part = Callable[[], None]
_parts: Sequence[Part] = ()  # in a forked process: the parts, which it inherits, so that none need be pickled


def cores_for(runs: int) -> int:
    """How many processes are worth using. Only Linux forks safely, and only while there is no other thread."""
    if sys.platform != "linux" or threading.active_count() > 1:
        return 1
    return max(1, min(runs // RUNS_PER_CORE, os.cpu_count() or 1, MAX_CORES))


def side_by_side(parts: Sequence[Part], cores: int) -> None:
    """Does the first part here and, given cores, the others in forked processes, which share this one's locks.

    A process hands back only the files that it writes. If it dies its part is done again here, so that must be safe.
    """
    left = dict(enumerate(parts))
    if cores > 1:
        from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor  # slow to import
        from multiprocessing import get_context

        with ProcessPoolExecutor(cores - 1, get_context("fork"), _start, (parts,)) as pool, suppress(BrokenProcessPool):
            others = {index: pool.submit(_do, index) for index in range(1, len(parts))}
            left.pop(0)()
            for index, other in others.items():
                other.result()
                del left[index]
    for part in left.values():
        part()


def _start(parts: Sequence[Part]) -> None:
    """Sets up a forked process to end when its parent does. An orphan would hold the parent's locks for ever."""
    from multiprocessing import parent_process

    def wait() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    global _parts
    _parts = parts
    threading.Thread(target=wait, daemon=True).start()


def _do(index: int) -> None:
    _parts[index]()
