"""run: do all that is pending, unattended. Given a skill, first show its set and ask for approval."""

import argparse
import math
import signal
import sys
import threading
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Optional, Union

from ..engine import approval, arms, unattended
from ..engine.state import pending
from ..errors import BenchError
from ..lint import validation
from ..lint.review import Review, review
from ..lint.route import agent_settings
from ..model import DEFAULT_RUNS, Problem
from ..runners import claude, command
from ..runners.progress import ProgressLine
from ..views.text import plural, printable
from ..workspace.iteration import Iteration
from ..workspace.layout import is_approved
from . import PENDING, REFUSED, Reply, report

_ABOUT_SUB_AGENTS = ("needs-run", "refused-name")  # warnings that do not apply here


def configure(parser: argparse.ArgumentParser) -> None:
    usual = unattended.Options()
    add = parser.add_argument
    add("target", type=Path, metavar="SKILL_DIR|ITER", help="a skill (or its set) to approve, or an iteration")
    add("--agent-command", metavar="CMD", help="another agent: the prompt is its stdin, the answer its stdout")
    add("--grader-command", metavar="CMD", help="another grader: the packet is its stdin, the grades its stdout")
    add("--model", metavar="M", help="the model for runs")
    add("--grader-model", action="append", metavar="M", help="the model for grading; repeat it for several graders")
    add("--jobs", type=positive(int), default=usual.jobs, metavar="N", help="tasks at once (%(default)s)")
    add("--timeout", type=positive(float), default=usual.timeout, metavar="S", help="seconds a task (%(default)g)")
    add("--max-turns", type=positive(int), metavar="N", help="a limit on each run's turns")
    add("--budget", type=positive(float), metavar="DOLLARS", help="the most that this command may spend")
    add("--executor", metavar="MODULE:FUNCTION", help="returns a concurrent.futures.Executor, in place of threads")
    add = parser.add_argument_group("with a skill").add_argument
    add("--yes", action="store_true", help="approve the set, its code and its cost without being asked")
    add("--skill", type=Path, metavar="DIR", help="the skill, when the target is a set that lies elsewhere")
    add("--workspace", type=Path, metavar="W", help="where to keep iterations")
    add("--runs", type=positive(int), metavar="N", help="runs of each case in each arm (3)")


def positive(kind: Callable[[str], float]) -> Callable[[str], float]:
    def positive_number(text: str) -> float:
        if not 0 < kind(text) < math.inf:
            raise ValueError(text)
        return min(kind(text), 1_000_000)  # no limit in practice, and small enough for every timer

    return positive_number


def execute(args: argparse.Namespace) -> Reply:
    options = _options(args)
    iteration = _approved_earlier(args) if is_approved(args.target) else _approved_now(args, options)
    if isinstance(iteration, Reply):
        return iteration
    _stop_as_on_ctrl_c()
    line = ProgressLine(sys.stderr)
    try:
        spending = unattended.work(iteration, options, line)
    finally:
        line.clear()
    reply = _stopped(iteration, spending) or report.reply(iteration)
    return reply._replace(data={**reply.data, "spent": spending.dollars})


def _stopped(iteration: Iteration, spending: unattended.Spending) -> Optional[Reply]:
    waiting = pending(iteration)
    if not waiting.runs and not waiting.packets:
        return None
    left = plural(len(waiting.runs), "run") if waiting.runs else plural(len(waiting.packets), "packet")
    why, step = spending.stopped or "a grader failed twice", "put that right, then repeat the command to resume"
    text = f"Stopped with {left} pending in {iteration.path}: {why}.\nNext: {step}"
    return Reply(text, {**waiting.data(), "next": step, "stopped": why}, PENDING)


def _options(args: argparse.Namespace) -> unattended.Options:
    agent, grader = args.agent_command, args.grader_command
    if agent is not None and (args.budget or args.max_turns):
        raise BenchError("A command reports no cost or turns, so --budget and --max-turns cannot hold. Use --timeout.")
    return unattended.Options(
        agent=None if agent is None else command.parse(agent, "--agent-command"),
        grader=None if grader is None else command.parse(grader, "--grader-command"),
        model=args.model,
        grader_models=args.grader_model or (None,),
        jobs=args.jobs,
        timeout=args.timeout,
        max_turns=args.max_turns,
        budget=args.budget,
        executor=args.executor,
    )


def _approved_earlier(args: argparse.Namespace) -> Iteration:
    iteration = Iteration(args.target)
    if args.skill or args.workspace or args.runs:
        raise BenchError(f"{args.target} is approved already. Drop --skill, --workspace and --runs, or name the skill.")
    return iteration


def _approved_now(args: argparse.Namespace, options: unattended.Options) -> Union[Iteration, Reply]:
    """The set's Python runs only after the yes, so the set is reviewed again then."""
    runner = command.NAME if options.agent else claude.NAME
    # Behind the same command there may now be another agent, so its stored answers are not reused.
    runs = args.runs or DEFAULT_RUNS
    settings = approval.Settings(args.workspace, runs, runner, args.model, reuse=options.agent is None)
    found = _reviewed(args, settings.runs, run_code=args.yes)
    if not found.errors:
        installs = arms.skill_arms(found)
        _tell(f"{validation.as_text(found, settings.runs, 'agent session')}\n{_terms(options)}")
        if not args.yes and not _asked():
            return Reply("Nothing was run.", {"approved": False}, REFUSED)
        found = found if args.yes else _reviewed(args, settings.runs, run_code=True)
    if found.errors:
        text = "\n".join([*validation.problem_lines(found.errors), "Next: correct the set, then repeat the command"])
        return Reply(text, validation.as_data(found, settings.runs), REFUSED)
    twin = unattended.resumable_iteration(found, installs, settings)
    iteration = twin or approval.approve(found, installs, settings).iteration
    _tell(f"{'Resuming' if twin else 'Approved as'} {iteration.path}")
    return iteration


def _reviewed(args: argparse.Namespace, runs: int, *, run_code: bool) -> Review:
    found = review(args.target, args.skill, run_code=run_code, runs=runs)
    problems = [each for each in found.problems if each.is_error or each.code not in _ABOUT_SUB_AGENTS]
    for case in found.suite.cases if args.agent_command else ():
        if ignored := agent_settings(case):
            problems.append(Problem("not-honoured", f"a command cannot honour {', '.join(ignored)}.", case.id))
    return replace(found, problems=tuple(problems))


def _terms(options: unattended.Options) -> str:
    limit = f"It stops at ${options.budget:g}." if options.budget else "No --budget limits what it spends."
    return f"{limit}\nThis is no sandbox: the skill and the agent can run commands with your rights."


def _asked() -> bool:
    if not (sys.stdin and sys.stdin.isatty()):
        raise BenchError("There is no terminal to ask on, so nothing was run. To approve this set and cost, add --yes.")
    print("Run it? [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def _tell(text: str) -> None:
    print(printable(text), file=sys.stderr, flush=True)


def _stop_as_on_ctrl_c() -> None:
    """A cancelled CI job or a closed terminal must end the agents too, which are in process groups of their own."""
    for name in ("SIGTERM", "SIGHUP") if threading.current_thread() is threading.main_thread() else ():
        number = getattr(signal, name, None)
        if number and signal.getsignal(number) == signal.SIG_DFL:  # under nohup, a hang-up stays ignored
            signal.signal(number, signal.default_int_handler)
