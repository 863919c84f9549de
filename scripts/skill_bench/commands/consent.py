"""Asks for the one approval that `run` needs, and watches the work that follows it."""

import signal
import sys
import threading
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Optional

from ..engine import approval, unattended
from ..errors import BenchError
from ..lint.review import Review, review
from ..lint.route import agent_settings
from ..model import Problem
from ..runners import agent_command, claude
from ..runners.pool import Pool
from ..runners.progress import ProgressLine
from ..views.text import printable
from . import REFUSED, Reply
from .options import runs_of

DECLINED = Reply("Nothing was run.", {"approved": False}, REFUSED)
_ABOUT_SUB_AGENTS = ("needs-run", "refused-name")  # warnings that do not apply to `run`


def settings_of(args: Namespace) -> approval.Settings:
    """What `run` approves. Behind the same command there may now be another agent, so its answers are not reused."""
    is_claude = args.agent_command is None
    runner = claude.NAME if is_claude else agent_command.NAME
    settings = approval.Settings(args.workspace, runs_of(args), runner, args.model, reuse=is_claude)
    return replace(settings, quick=args.quick, cases=args.case, against=args.against, ablate=args.ablate)


def reviewed(test_set: Path, skill: Optional[Path], settings: approval.Settings, *, run_code: bool) -> Review:
    """Loads and lints a set, with the warnings that bear on the agent that will run it."""
    found = review(test_set, skill, run_code=run_code, runs=settings.runs, mode=settings.mode)
    found = approval.narrowed(found, settings.cases)
    problems = [each for each in found.problems if each.is_error or each.code not in _ABOUT_SUB_AGENTS]
    for case in found.suite.cases if settings.runner == agent_command.NAME else ():
        if ignored := agent_settings(case):
            problems.append(Problem("not-honoured", f"a command cannot honour {', '.join(ignored)}.", case.id))
    return replace(found, problems=tuple(problems))


def agreed(shown: str, args: Namespace) -> bool:
    """Shows what is to be approved and on what terms, and asks unless --yes was given."""
    limit = f"It stops at ${args.budget:g}." if args.budget else "No --budget limits what it spends."
    tell(f"{shown}\n{limit}\nThis is no sandbox: the skill and the agent can run commands with your rights.")
    if args.yes:
        return True
    if not (sys.stdin and sys.stdin.isatty()):
        raise BenchError("There is no terminal to ask on, so nothing was run. To approve this set and cost, add --yes.")
    print("Run it? [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def tell(text: str) -> None:
    print(printable(text), file=sys.stderr, flush=True)


@contextmanager
def working(options: unattended.Options) -> Iterator[tuple[ProgressLine, Pool]]:
    """The progress line and the one pool of a command.

    A cancelled CI job or a closed terminal acts as Ctrl-C does, since the agents are in process groups of their own.
    """
    for name in ("SIGTERM", "SIGHUP") if threading.current_thread() is threading.main_thread() else ():
        number = getattr(signal, name, None)
        if number and signal.getsignal(number) == signal.SIG_DFL:  # under nohup, a hang-up stays ignored
            signal.signal(number, signal.default_int_handler)
    line = ProgressLine(sys.stderr)
    with unattended.open_pool(options) as pool:
        try:
            yield line, pool
        finally:
            line.clear()
