"""A lock on a file, which the system frees when its holder dies."""

import sys
from typing import BinaryIO


def try_lock(file: BinaryIO) -> bool:
    """Locks an open file until it is closed, unless another holder has it."""
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    return True
