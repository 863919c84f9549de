"""A child process that can be talked to, and that ends with all it started: on time, or on Ctrl-C."""

import os
import queue
import re
import shutil
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import IO, Optional

GRACE_SECONDS = 3.0  # Claude Code ends its own shells when asked to stop, but not when killed
MAX_OUTPUT_BYTES = 64_000_000
_CHUNK_BYTES = 65_536
_KEPT_ERROR_BYTES = 20_000
_MARK = "SBW_FAMILY"  # inherited by all that a child starts
_GUARD = 'read word || { kill -s TERM -- "-$0" && sleep "$1" && kill -s KILL -- "-$0"; }'
_TERMINAL_CODE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")

GIT_LOCATORS = (  # each would point git at the repository from which we were started, as in a git hook
    "GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_NAMESPACE",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_CONFIG", "GIT_GRAFT_FILE", "GIT_SHALLOW_FILE", "GIT_PREFIX",
    "GIT_IMPLICIT_WORK_TREE", "GIT_QUARANTINE_PATH",
)  # fmt: skip

_living: set["Child"] = set()


class CannotStartError(Exception):
    """The program is missing, or the system would not run it."""


class Child:
    """A running program, for use in a `with` block. Git in its folder finds no repository above that folder.

    Threads serve its pipes, so a child that reads nothing cannot block us.
    """

    def __init__(self, argv: Sequence[str], folder: Path, env: Mapping[str, str], timeout: float) -> None:
        self.problem = ""  # why we had to end it
        self.timed_out = False
        self.started = time.monotonic()
        self._timeout, self._timeout_offset = timeout, 0.0
        self._errors = b""
        self._to_child: queue.SimpleQueue[Optional[bytes]] = queue.SimpleQueue()
        self._from_child: queue.SimpleQueue[Optional[bytes]] = queue.SimpleQueue()
        self._exited = threading.Event()
        self._folder, self._mark = os.path.realpath(folder), os.urandom(8).hex()
        self._process = _start(argv, folder, {**env, _MARK: self._mark})
        _living.add(self)
        threading.Thread(target=self._serve, daemon=True).start()

    def __enter__(self) -> "Child":
        return self

    def __exit__(self, *error: object) -> None:
        self.close_input()
        self.ask_to_end()
        self.kill_by(time.monotonic() + GRACE_SECONDS)
        _living.discard(self)

    @property
    def exit_code(self) -> Optional[int]:
        return self._process.returncode

    @property
    def errors(self) -> str:
        """The end of what it wrote to stderr."""
        return plain(self._errors.decode("utf-8", "replace")).strip()

    def send(self, text: str) -> None:
        self._to_child.put(text.encode("utf-8", "replace"))

    def allow_more_time(self, seconds: float) -> None:
        self._timeout_offset += seconds

    def close_input(self) -> None:
        self._to_child.put(None)

    def read(self) -> bytes:
        """Reads its output, until it exits or `problem` is set."""
        return b"".join(self._chunks())

    def lines(self) -> Iterator[bytes]:
        """Reads its output a line at a time, as it comes."""
        unfinished: list[bytes] = []
        for chunk in self._chunks():
            *ends, rest = chunk.split(b"\n")
            for end in ends:
                yield b"".join([*unfinished, end, b"\n"])
                unfinished.clear()
            unfinished.append(rest)
        if any(unfinished):
            yield b"".join(unfinished)

    def _chunks(self) -> Iterator[bytes]:
        while not self.problem:
            left = self.started + self._timeout + self._timeout_offset - time.monotonic()
            if left <= 0 and not self._exited.is_set():
                self.problem = f"no answer within {self._timeout:g} seconds"
                self.timed_out = True
                return
            with suppress(queue.Empty):
                chunk = self._from_child.get(timeout=left if left > 0 else None)
                if chunk is None:
                    return
                yield chunk

    def ask_to_end(self) -> None:
        if not self._exited.is_set():
            _signal_tree(self._process.pid, kill=False)

    def kill_by(self, deadline: float) -> None:
        if not self._exited.wait(max(0.0, deadline - time.monotonic())):
            _signal_tree(self._process.pid, kill=True)
            self._exited.wait(GRACE_SECONDS)

    def _serve(self) -> None:
        process = self._process
        pumps = ((self._write, process.stdin), (self._read, process.stdout), (self._read_errors, process.stderr))
        threads = [threading.Thread(target=pump, args=(pipe,), daemon=True) for pump, pipe in pumps]
        for thread in threads:
            thread.start()
        with _tied_to_us(process.pid):
            process.wait()
        if sys.platform != "win32":
            _signal_tree(process.pid, kill=True)  # a server that it left running would hold the pipes open
            for pid in _detached(self._folder, self._mark):
                with suppress(OSError):
                    os.kill(pid, signal.SIGKILL)
        self._exited.set()
        deadline = time.monotonic() + GRACE_SECONDS
        for reader in threads[1:]:
            reader.join(max(0.0, deadline - time.monotonic()))
        self._from_child.put(None)

    def _write(self, pipe: IO[bytes]) -> None:
        with suppress(OSError), pipe:  # it may exit without reading
            for data in iter(self._to_child.get, None):
                pipe.write(data or b"")
                pipe.flush()

    def _read(self, pipe: IO[bytes]) -> None:
        room = MAX_OUTPUT_BYTES
        for chunk in _drained(pipe):
            room -= len(chunk)
            if room < 0:
                self.problem = f"it printed more than {MAX_OUTPUT_BYTES:,} bytes"
                self._from_child.put(None)
                return
            self._from_child.put(chunk)

    def _read_errors(self, pipe: IO[bytes]) -> None:
        for chunk in _drained(pipe):
            self._errors = (self._errors + chunk)[-_KEPT_ERROR_BYTES:]


def end_all() -> None:
    """Ends every child of this process, whichever thread started it."""
    children = list(_living)
    for child in children:
        child.ask_to_end()
    deadline = time.monotonic() + GRACE_SECONDS
    for child in children:
        child.kill_by(deadline)


def plain(text: str) -> str:
    """Removes colour codes, which some programs print even into a pipe."""
    return _TERMINAL_CODE.sub("", text)


def _drained(pipe: IO[bytes]) -> Iterator[bytes]:
    """Yields bytes as they come. Waiting for whole lines would lose the last, if a daemon holds the pipe open."""
    with pipe:
        yield from iter(partial(os.read, pipe.fileno(), _CHUNK_BYTES), b"")


def _detached(folder: str, mark: str) -> Iterator[int]:
    """The processes that a child left in its folder, outside its group, as `nohup server &` does. Linux only."""
    with suppress(OSError):
        for pid in filter(str.isdigit, os.listdir("/proc")):
            with suppress(OSError):  # it has gone, or is another user's
                inside = f"{os.readlink(f'/proc/{pid}/cwd')}/".startswith(f"{folder}/")
                if inside and f"{_MARK}={mark}".encode() in Path(f"/proc/{pid}/environ").read_bytes():
                    yield int(pid)


def _start(argv: Sequence[str], folder: Path, env: Mapping[str, str]) -> "subprocess.Popen[bytes]":
    named = os.path.join(folder, argv[0]) if os.path.dirname(argv[0]) else argv[0]
    program = shutil.which(named, path=env.get("PATH"))  # on Windows, this is what finds claude.cmd
    if program is None:
        raise CannotStartError(f"{argv[0]} is not a program that can be run, here or on PATH")
    visible = {name: value for name, value in env.items() if name not in ("OLDPWD", *GIT_LOCATORS)}
    ceiling = os.path.dirname(os.path.realpath(folder))
    try:
        return subprocess.Popen(
            [os.path.abspath(program), *argv[1:]],
            cwd=folder,
            env={**visible, "PWD": str(folder), "GIT_CEILING_DIRECTORIES": ceiling},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,  # its own process group; ignored on Windows
        )
    except OSError as error:
        raise CannotStartError(f"{argv[0]} could not be started: {error.strerror}") from error
    except ValueError as error:  # a null character in a word
        raise CannotStartError(f"{argv[0]} could not be started: {error}") from error


@contextmanager
def _tied_to_us(pid: int) -> Iterator[None]:
    """Ends the child if we are killed outright: a guard shell sees its input close. The child would go on spending."""
    guard = None
    if sys.platform != "win32":  # there a shell, if one exists, numbers processes its own way: the child runs on
        with suppress(OSError):
            guard = subprocess.Popen(
                ["/bin/sh", "-c", _GUARD, str(pid), f"{GRACE_SECONDS:.0f}"],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )
    yield
    if guard:
        guard.communicate(b"done\n")


def _signal_tree(pid: int, *, kill: bool) -> None:
    with suppress(OSError):  # it has just gone
        if sys.platform == "win32":
            subprocess.run(["taskkill", "/F", "/T", "/PID", str(pid)], capture_output=True, check=False)
        else:
            os.killpg(pid, signal.SIGKILL if kill else signal.SIGTERM)
