"""The one error that a user sees."""

import errno


class BenchError(Exception):
    """Bad usage or input. The message names the file, the place and the remedy."""


def is_disk_full(error: BaseException) -> bool:
    """Whether the disk or the quota is full.

    That is no fault of a run or a check, so it stops the command and is never recorded as their error.
    """
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)
