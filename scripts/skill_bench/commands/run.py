"""run: do all that is pending, unattended. Given a skill, first show its set and ask for approval."""

import argparse
import signal
import sys
import threading
from dataclasses import replace
from pathlib import Path
from typing import Union

from ..engine import approval, prompts, tasks, unattended
from ..engine.arm_notes import notes
from ..engine.state import State, noun_for
from ..errors import BenchError
from ..lint import validation
from ..lint.cost import Plan
from ..lint.review import Review, review
from ..lint.route import agent_settings
from ..model import Problem
from ..report.report_text import flag_lines
from ..runners import claude, command
from ..runners.progress import ProgressLine
from ..views.text import plural, printable
from ..workspace import files
from ..workspace.iteration import Iteration
from ..workspace.layout import is_approved
from . import PENDING, REFUSED, Reply, report
from .options import add_gates, add_scope, positive, runs_of

_ABOUT_SUB_AGENTS = ("needs-run", "refused-name")  # warnings that do not apply here


def configure(parser: argparse.ArgumentParser) -> None:
    usual = unattended.Options()
    add = parser.add_argument
    add("target", type=Path, metavar="SKILL_DIR|ITER", help="a skill (or its set) to approve, or an iteration")
    add("--agent-command", metavar="CMD", help="another agent: the prompt is its stdin, the answer its stdout")
    add("--grader-command", metavar="CMD", help="another grader: the packet is its stdin, the grades its stdout")
    add("--inspector-command", metavar="CMD", help="another inspector: it reads stdin, and prints its findings")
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
    add_scope(parser)
    add_gates(parser)


def execute(args: argparse.Namespace) -> Reply:
    options = _options(args)
    iteration = _approved_earlier(args) if is_approved(args.target) else _approved_now(args, options)
    if isinstance(iteration, Reply):
        return iteration
    _stop_as_on_ctrl_c()
    line = ProgressLine(sys.stderr)
    with unattended.open_pool(options) as pool:
        try:
            left = unattended.work(iteration, options, line, pool)
        finally:
            line.clear()
    if not left.is_scored:
        reply = _stopped(left, pool.stopped)
    else:
        mark = iteration.view(approval.UNDELIVERED)  # after a kill from here on, a repeat buys no new iteration
        files.write(mark, "")
        reply = report.reply(iteration, args)._replace(once_printed=lambda: mark.unlink(missing_ok=True))
    return reply._replace(data={**reply.data, "spent": pool.spent})


def _stopped(left: State, why: str) -> Reply:
    why, step = why or "a grader failed twice", "put that right, then repeat the command to resume"
    count = plural(len(left.runs or left.packets), noun_for(left.jobs[0]))
    text = f"Stopped with {count} pending in {left.iteration.path}: {why}.\nNext: {step}"
    return Reply(text, {**prompts.as_data(left), "next": step, "stopped": why}, PENDING)


def _options(args: argparse.Namespace) -> unattended.Options:
    agent, grader, inspector = args.agent_command, args.grader_command, args.inspector_command
    if agent is not None and (args.budget or args.max_turns):
        raise BenchError("A command reports no cost or turns, so --budget and --max-turns cannot hold. Use --timeout.")
    return unattended.Options(
        agent=None if agent is None else command.parse(agent, "--agent-command"),
        grader=None if grader is None else command.parse(grader, "--grader-command"),
        inspector=None if inspector is None else command.parse(inspector, "--inspector-command"),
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
    if args.skill or args.workspace or args.runs or args.quick or args.case or args.against:
        raise BenchError(
            f"{args.target} is approved already. Drop the options that say what to bench, or name the skill."
        )
    for line in flag_lines(tasks.route_notes(iteration, command.NAME if args.agent_command else claude.NAME)):
        _tell(line)
    return iteration


def _approved_now(args: argparse.Namespace, options: unattended.Options) -> Union[Iteration, Reply]:
    """Shows the set and its cost, asks, and approves. The set's Python runs only after the yes."""
    runner = command.NAME if options.agent else claude.NAME
    # Behind the same command there may now be another agent, so its stored answers are not reused.
    settings = approval.Settings(args.workspace, runs_of(args), runner, args.model, reuse=options.agent is None)
    settings = replace(settings, quick=args.quick, cases=args.case, against=args.against)
    found = _reviewed(args, settings, run_code=args.yes)
    if not found.errors:
        plan = replace(approval.forecast(found, settings, resume=True), inspectors=int(options.inspects), grouped=False)
        remarks = flag_lines(notes(approval.installs_for(found, settings), runner))
        _tell("\n".join([validation.as_text(found, plan, "agent session"), *remarks, _terms(options)]))
        if not args.yes and not _asked():
            return Reply("Nothing was run.", {"approved": False}, REFUSED)
        found = found if args.yes else _reviewed(args, settings, run_code=True)
    if found.errors:
        text = "\n".join([*validation.problem_lines(found.errors), "Next: correct the set, then repeat the command"])
        return Reply(text, validation.as_data(found, Plan(settings.runs)), REFUSED)
    iteration, is_resumed = approval.resume_or_approve(found, approval.installs_for(found, settings), settings)
    _tell(f"{'Resuming' if is_resumed else 'Approved as'} {iteration.path}")
    return iteration


def _reviewed(args: argparse.Namespace, settings: approval.Settings, *, run_code: bool) -> Review:
    found = approval.narrowed(
        review(args.target, args.skill, run_code=run_code, runs=settings.runs, mode=settings.mode), args.case
    )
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
