"""Runs one command to its end, for a probe, a `command` check or a case's setup."""

import os
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Optional

from ..formats.documents import decode
from .child import CannotStartError, Child, plain


@dataclass(frozen=True)
class Finished:
    """How a command ended. `exit_status` is None if it could not start or had to be stopped, and `problem` says why."""

    exit_status: Optional[int]
    stdout: str = ""
    stderr: str = ""  # the last 20,000 bytes
    seconds: float = 0.0
    problem: str = ""
    timed_out: bool = False
    started: bool = True


def execute(
    words: Sequence[str], folder: Path, timeout: float, *, stdin: str = "", env: Optional[Mapping[str, str]] = None
) -> Finished:
    """Runs `words` in `folder`, through no shell, and ends whatever it started.

    `env` replaces our environment. Git finds no repository above `folder`.
    """
    try:
        with Child(words, folder, os.environ if env is None else env, timeout) as child:
            child.send(stdin)
            child.close_input()
            stdout = plain(decode(child.read()))
    except CannotStartError as error:
        return Finished(None, problem=str(error), started=False)
    seconds = round(time.monotonic() - child.started, 3)
    status = None if child.problem else child.exit_code
    return Finished(status, stdout, child.errors, seconds, child.problem, child.timed_out)
