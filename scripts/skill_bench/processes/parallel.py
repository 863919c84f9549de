"""Spreads a long list of work over the machine's cores."""

import os
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TypeVar

T = TypeVar("T")
ITEMS_PER_CORE, MAX_CORES = 250, 4  # with fewer items a process gains nothing; with more cores the disk is the limit


def head_start(work: Callable[[Sequence[T]], None], items: Sequence[T]) -> None:
    """Calls `work` on shares of the items in several processes, or does nothing where that would not pay.

    The processes are forked, so they share the caller's locks. They hand back only the files that they write, and
    one may die, so the caller must still do whatever it finds undone.
    """
    count = min(len(items) // ITEMS_PER_CORE, os.cpu_count() or 1, MAX_CORES)
    if count < 2 or sys.platform != "linux" or threading.active_count() > 1:  # a fork would copy other threads' locks
        return
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor  # slow to import, and seldom needed
    from multiprocessing import get_context

    with ProcessPoolExecutor(count - 1, get_context("fork"), _end_with_parent) as pool, suppress(BrokenProcessPool):
        others = [pool.submit(work, items[start::count]) for start in range(1, count)]
        work(items[::count])
        for other in others:
            other.result()


def _end_with_parent() -> None:
    """Ends this process when its parent ends. An orphan would hold the parent's locks for ever."""
    from multiprocessing import parent_process

    def wait() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=wait, daemon=True).start()
