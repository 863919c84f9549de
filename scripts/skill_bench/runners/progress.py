"""The line that shows how unattended work is going."""

import time
from typing import TextIO

from ..views.text import one_line, plural, printable
from .pool import Progress

_LOG_EVERY_SECONDS = 15


class ProgressLine:
    """Shows progress: redrawn in place on a terminal, and printed now and then in a log."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._drawn = 0  # the width of the unfinished line on the terminal
        self._started: dict[str, float] = {}
        self._logged = time.monotonic()

    def say(self, line: str) -> None:
        self.clear()
        print(printable(one_line(line, 400)), file=self._stream, flush=True)

    def begin(self, title: str) -> None:
        """Announces the next of several benches, whose time left is reckoned afresh."""
        self._started.clear()
        self.say(title)

    def show(self, noun: str, progress: Progress) -> None:
        now = time.monotonic()
        line = describe(noun, progress, now - self._started.setdefault(noun, now))
        if progress.done == progress.total or (not self._stream.isatty() and now - self._logged > _LOG_EVERY_SECONDS):
            self._logged = now
            self.say(line)
        elif self._stream.isatty():
            print(f"\r{line:<{self._drawn}}", end="", file=self._stream, flush=True)
            self._drawn = len(line)

    def clear(self) -> None:
        if self._drawn:
            print(f"\r{'':<{self._drawn}}\r", end="", file=self._stream, flush=True)
            self._drawn = 0


def describe(noun: str, progress: Progress, seconds: float) -> str:
    line = f"{progress.done:,} of {plural(progress.total, noun)} done"
    if progress.spent is not None:
        line += f", ${progress.spent:,.2f} spent"
    if not 0 < progress.done < progress.total:
        return line
    left = seconds / progress.done * (progress.total - progress.done)
    return f"{line}, about {f'{left / 60:.0f} min' if left >= 90 else f'{left:.0f} s'} left"
