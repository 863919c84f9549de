"""Atomic writes and the workspace's lock."""

import os
import sys
import time
from _thread import RLock, get_ident
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, Union

from ..errors import BenchError
from ..formats.ignored_paths import IGNORED_NAMES
from ..processes.file_lock import try_lock

Location = Union[str, Path]  # what is done once for each run uses strings: pathlib is slow
TEMPORARY = ".tmp-"
_PATIENCE_SECONDS = 300
_BUFFER = 8192  # naming a size spares `open` from asking whether the file is a terminal
_BUSY_PAUSES = (0.01, 0.05, 0.2, 0.5, 1.0) if sys.platform == "win32" else ()
_threads = RLock()
_held: set[Path] = set()


def is_ignored(parts: Iterable[str]) -> bool:
    """Whether a path is one that tools leave behind, and that says nothing of anyone's work."""
    return any(map(is_ignored_name, parts))


def is_ignored_name(name: str) -> bool:
    return name in IGNORED_NAMES or name.startswith(TEMPORARY)


def encoded(content: Union[str, bytes]) -> bytes:
    """Text as UTF-8. Half of a surrogate pair, which JSON can carry and UTF-8 cannot, becomes `?`."""
    return content.encode("utf-8", "replace") if isinstance(content, str) else content


def read(path: Location) -> bytes:
    with open(path, "rb", buffering=0) as file:
        return file.readall()


def write(path: Location, content: Union[str, bytes], *, sync: bool = False) -> None:
    """Replaces a file whole or not at all. `sync` is for what cannot be rebuilt: it is slow."""
    folder, name = os.path.split(path)
    temporary = os.path.join(folder, f"{TEMPORARY}{os.getpid()}-{get_ident():x}")
    try:
        with _created(temporary) as file:
            file.write(encoded(content))
            if sync:
                file.flush()
                os.fsync(file.fileno())
        replace(temporary, path)
    except OSError as error:
        with suppress(OSError):
            os.unlink(temporary)
        raise OSError(error.errno, error.strerror, os.path.join(folder, name)) from error


def replace(source: Location, target: Location) -> None:
    """Renames `source` over `target`, trying again for a moment if that is refused.

    Windows refuses while another program, such as a virus scanner, has either open.
    """
    for pause in _BUSY_PAUSES:
        with suppress(PermissionError):
            return os.replace(source, target)
        time.sleep(pause)
    return os.replace(source, target)


def _created(path: str) -> BinaryIO:
    try:
        return open(path, "wb", _BUFFER)
    except FileNotFoundError:
        os.makedirs(os.path.dirname(path), exist_ok=True)
        return open(path, "wb", _BUFFER)


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Holds the lock on `path`, after waiting for any other command that has it.

    The system frees a lock when its holder dies, so none is ever stale.
    """
    with _threads:
        if path in _held:
            yield
            return
        with open(path, "ab") as file:
            deadline = time.monotonic() + _PATIENCE_SECONDS
            while not try_lock(file):
                if time.monotonic() > deadline:
                    raise BenchError(f"{path.parent}: another command is using this workspace. Wait for it to end.")
                time.sleep(0.02)
            _held.add(path)
            try:
                yield
            finally:
                _held.discard(path)
