"""Temporary folders that are cleared away even after a kill."""

import os
import shutil
import stat
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from .file_lock import try_lock

PREFIX = "sbw-"  # a run sees its own path, so this says nothing of benches or arms
_LOCK = ".in-use"


@contextmanager
def temporary_folder() -> Iterator[Path]:
    """An empty folder in the system's temporary space, far from the test set. Its parent is private too."""
    top = Path(tempfile.mkdtemp(prefix=PREFIX)).resolve()
    try:
        with open(top / _LOCK, "wb", buffering=0) as lock:
            if try_lock(lock):
                lock.write(b"locked")  # only now may `clear_abandoned` try the lock
            (top / "project").mkdir()
            yield top / "project"
    finally:
        _remove(top)


def clear_abandoned() -> int:
    """Removes the temporary folders whose command has died, and counts them. A live command holds its folder's lock."""
    cleared = 0
    for path in Path(tempfile.gettempdir()).glob(f"{PREFIX}*"):
        with suppress(OSError):  # another user's, not ours at all, or just removed
            if not path.is_symlink() and _is_abandoned(path):
                _remove(path)
                cleared += 1
    return cleared


def _is_abandoned(top: Path) -> bool:
    if sys.platform != "win32" and top.stat().st_uid != os.getuid():
        return False
    with open(top / _LOCK, "r+b") as lock:
        return os.fstat(lock.fileno()).st_size > 0 and try_lock(lock)


def _remove(top: Path) -> None:
    """Removes a folder, also if a run left read-only files in it, as git and Go do."""
    shutil.rmtree(top, ignore_errors=True)
    for folder, folders, names in os.walk(top):
        for name in folders + (names if sys.platform == "win32" else []):
            path = os.path.join(folder, name)
            with suppress(OSError):
                if not os.path.islink(path):
                    os.chmod(path, stat.S_IRWXU)
    shutil.rmtree(top, ignore_errors=True)
