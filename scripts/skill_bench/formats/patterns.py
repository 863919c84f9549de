"""Runs an author's regular expressions so that none can hang the bench.

A timer's signal stops a search of a short text. Signals reach only the main thread, Windows has no such timer, and on a
long text `re` may not look for signals in time. Those searches run in a helper process, which is reused and which ends
itself when its time is up.
"""

import atexit
import contextlib
import marshal
import os
import re
import signal
import sys
import threading
import warnings
from functools import lru_cache
from itertools import islice
from subprocess import DEVNULL, PIPE, Popen
from typing import NoReturn, Optional

Span = tuple[int, int]

SECONDS = 2.0  # for one search, and as much again for each million characters
_SHORT_TEXT = 10_000  # characters
_SPACE_AT_START = re.compile(r"\\A(?:\[\^?)?(?:\\[nsS]|\n)(?![*?])")
_SPACE_AT_END = re.compile(r"(?:\\[ns]|\n)(?:[\])]*|\+|\{[\d,]+\})(?:\\Z|\$)")

# The timer counts processor time, so a busy machine stops no search, and its signal ends the process. Windows has no
# such timer. There faulthandler's watchdog does the same, at the cost of a thread for each search.
_HELPER = """
import faulthandler, itertools, marshal, re, signal, sys
def stop_after(seconds):
    if hasattr(signal, "setitimer"):
        signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
    elif seconds:
        faulthandler.dump_traceback_later(seconds, exit=True)
    else:
        faulthandler.cancel_dump_traceback_later()
while True:
    pattern, flags, text, limit, seconds = marshal.loads(marshal.load(sys.stdin.buffer))
    stop_after(seconds)
    found = [match.span() for match in itertools.islice(re.finditer(pattern, text, flags), limit)]
    stop_after(0)
    marshal.dump(marshal.dumps(found), sys.stdout.buffer)
    sys.stdout.buffer.flush()
"""


class RunawayPattern(Exception):
    """A search was stopped. That is a fault of the test set, never of the answer."""


def problem(pattern: object) -> Optional[str]:
    """Why a pattern cannot be used, or None if it can."""
    if not isinstance(pattern, str) or not pattern:
        return "must be a regular expression in a string"
    try:
        _compiled(pattern, 0)
    except (re.error, OverflowError, RecursionError, ValueError) as error:
        return f"is not a Python regular expression ({error}); put a backslash before a mark that is meant literally"
    return None


def trimmed(pattern: str, text: str) -> str:
    """The text without blank space at an end that the pattern anchors to, unless the pattern asks about that space."""
    at_start, at_end = _anchors(pattern)
    text = text.lstrip("\n") if at_start else text
    return text.rstrip() if at_end else text


@lru_cache(maxsize=1024)
def _anchors(pattern: str) -> tuple[bool, bool]:
    ends = "\\Z" in pattern or "(?-m:" in pattern
    return "\\A" in pattern and not _SPACE_AT_START.search(pattern), ends and not _SPACE_AT_END.search(pattern)


def search(pattern: str, text: str, flags: int = re.MULTILINE) -> Optional[Span]:
    """Where the pattern first matches. Raises RunawayPattern if that takes too long."""
    found = spans(pattern, text, flags, limit=1)
    return found[0] if found else None


def spans(
    pattern: str, text: str, flags: int = re.MULTILINE, limit: Optional[int] = None, written: str = ""
) -> list[Span]:
    """Where the pattern matches, up to `limit` times. Raises RunawayPattern if that takes too long.

    `written` is the pattern as its author knows it, for the message.
    """
    seconds = SECONDS * (1 + len(text) / 1e6)
    if pattern in _stopped:
        seconds /= 10  # or one bad pattern would cost the full wait on every answer
    try:
        if (
            len(text) <= _SHORT_TEXT
            and sys.platform != "win32"
            and threading.current_thread() is threading.main_thread()
        ):
            return _spans_here(_compiled(pattern, flags), text, limit, seconds)
        return _helper.spans(marshal.dumps((pattern, int(flags), text, limit, seconds)))
    except TimeoutError:
        _stopped.add(pattern)
        raise RunawayPattern(
            f"The pattern {(written or pattern)[:200]} took too long and was stopped. "
            "Rewrite it without a repeat inside a repeat, such as (a+)+, and without several .* in a row."
        ) from None


@lru_cache(maxsize=1024)
def _compiled(pattern: str, flags: int) -> re.Pattern[str]:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # "possible nested set" would reach the user with our file's name on it
        return re.compile(pattern, flags)


def _spans_here(compiled: re.Pattern[str], text: str, limit: Optional[int], seconds: float) -> list[Span]:
    """Searches in this process, under a timer."""
    if sys.platform == "win32":
        raise NotImplementedError("Windows has no such timer")
    signal.signal(signal.SIGVTALRM, _time_is_up)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
    try:
        return [match.span() for match in islice(compiled.finditer(text), limit)]
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


def _time_is_up(*_: object) -> NoReturn:
    raise TimeoutError


class _Helper:
    """The process that runs the searches, one at a time."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._process: Optional[Popen[bytes]] = None
        atexit.register(self.close)

    def spans(self, request: bytes) -> list[Span]:
        with self._lock:
            try:
                return self._ask(request)
            except (EOFError, BrokenPipeError):
                self.close()
                raise TimeoutError from None
            except BaseException:
                self.close()  # its late reply must not be taken for the next search's
                raise

    def _ask(self, request: bytes) -> list[Span]:
        if self._process is None or self._process.poll() is not None:
            self.close()
            self._process = Popen([sys.executable, "-I", "-S", "-c", _HELPER], stdin=PIPE, stdout=PIPE, stderr=DEVNULL)
        assert self._process.stdin and self._process.stdout
        marshal.dump(request, self._process.stdin)
        self._process.stdin.flush()
        found: list[Span] = marshal.loads(marshal.load(self._process.stdout))
        return found

    def close(self) -> None:
        process, self._process = self._process, None
        if process:
            with contextlib.suppress(OSError), process:
                process.kill()


_stopped: set[str] = set()
_helper = _Helper()
if sys.platform != "win32":
    os.register_at_fork(before=_helper.close)  # two processes must never share its pipes
