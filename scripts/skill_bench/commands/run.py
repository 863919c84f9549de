"""`run`: do all that is pending, unattended. Given a skill or a folder of them, first ask for approval."""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import Optional, Union

from ..board.entrants import forecast_board, resume_or_approve_board
from ..collection.members import is_collection
from ..engine import approval, prompts, tasks, unattended
from ..engine.arm_notes import notes
from ..engine.state import State, noun_for
from ..errors import BenchError
from ..lint import validation
from ..lint.cost import Plan
from ..lint.review import Review
from ..report.report_text import flag_lines
from ..runners import agent_command, claude
from ..testset.roster import Roster, read_roster
from ..views.text import plural
from ..workspace import files
from ..workspace.iteration import Iteration
from ..workspace.layout import is_approved
from . import PENDING, REFUSED, Reply, board, consent, report
from .options import add_gates, add_scope, positive

_WHAT_TO_BENCH = ("skill", "workspace", "runs", "quick", "case", "against", "ablate", "base", "entrants")


def configure(parser: argparse.ArgumentParser) -> None:
    usual = unattended.Options()
    add = parser.add_argument
    add("target", type=Path, metavar="PATH", help="a skill or its set, a folder of skills, or an iteration")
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
    add("--base", metavar="REF", help="bench the skills that changed since this git commit, and exit by the bar")
    add("--entrants", type=Path, metavar="FILE", help="fetch and bench the skills that it lists, and rank them")
    add_scope(parser)
    add_gates(parser)


def execute(args: argparse.Namespace) -> Reply:
    options = _options(args)
    if is_approved(args.target):
        iteration: Union[Iteration, Reply] = _approved_earlier(args)
    elif args.base is not None or (not (args.skill or args.entrants) and is_collection(args.target)):
        from . import many_skills  # slow to import, and one skill's bench has no use for it

        return many_skills.run(args, options)
    else:
        iteration = _approved_now(args, options)
    if isinstance(iteration, Reply):
        return iteration
    with consent.working(options) as (line, pool):
        left = unattended.work(iteration, options, line, pool)
    reply = _finished(iteration, args) if left.is_scored else _stopped(left, pool.stopped)
    return reply._replace(data={**reply.data, "spent": pool.spent})


def _finished(iteration: Iteration, args: argparse.Namespace) -> Reply:
    mark = iteration.view(approval.UNDELIVERED)  # after a kill from here on, a repeat buys no new iteration
    files.write(mark, "")
    reply = report.reply(iteration, args)
    if args.entrants:
        ranked, gates = board.reply(iteration), [line for line in reply.text.splitlines() if line.startswith("GATE ")]
        reply = Reply("\n".join([*gates, ranked.text]), {**reply.data, **ranked.data}, max(reply.code, ranked.code))
    return reply._replace(once_printed=lambda: mark.unlink(missing_ok=True))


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
        agent=None if agent is None else agent_command.parse(agent, "--agent-command"),
        grader=None if grader is None else agent_command.parse(grader, "--grader-command"),
        inspector=None if inspector is None else agent_command.parse(inspector, "--inspector-command"),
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
    if any(getattr(args, name) for name in _WHAT_TO_BENCH):
        raise BenchError(
            f"{args.target} is approved already. Drop the options that say what to bench, or name the skill."
        )
    for line in flag_lines(tasks.route_notes(iteration, agent_command.NAME if args.agent_command else claude.NAME)):
        consent.tell(line)
    return iteration


def _approved_now(args: argparse.Namespace, options: unattended.Options) -> Union[Iteration, Reply]:
    """Shows the set and its cost, asks, and approves. The set's Python and any installer run only after the yes."""
    if args.entrants and (args.skill or args.quick or args.against or args.ablate):
        raise BenchError("--entrants names the arms itself. Drop it, or drop --skill, --quick, --against and --ablate.")
    settings, roster = consent.settings_of(args), read_roster(args.entrants) if args.entrants else None

    def reviewed(*, run_code: bool) -> Review:
        found = consent.reviewed(args.target, args.skill, settings, run_code=run_code)
        return replace(found, problems=(*found.problems, *roster.problems)) if roster else found

    found = reviewed(run_code=args.yes)
    if not found.errors:
        if not consent.agreed(_proposal(found, roster, settings, options), args):
            return consent.DECLINED
        found = found if args.yes else reviewed(run_code=True)
    if found.errors:
        text = "\n".join([*validation.problem_lines(found.errors), "Next: correct the set, then repeat the command"])
        return Reply(text, validation.as_data(found, Plan(settings.runs)), REFUSED)
    if roster:
        iteration, is_resumed = resume_or_approve_board(found, roster, settings)
    else:
        iteration, is_resumed = approval.resume_or_approve(found, approval.installs_for(found, settings), settings)
    consent.tell(f"{'Resuming' if is_resumed else 'Approved as'} {iteration.path}")
    return iteration


def _proposal(found: Review, roster: Optional[Roster], settings: approval.Settings, options: unattended.Options) -> str:
    if roster:
        plan = replace(forecast_board(found, roster, settings, resume=True), grouped=False)
        return validation.as_text(found, plan, "agent session", roster)
    plan = replace(approval.forecast(found, settings, resume=True), inspectors=int(options.inspects), grouped=False)
    remarks = flag_lines(notes(approval.installs_for(found, settings), settings.runner))
    return "\n".join([validation.as_text(found, plan, "agent session"), *remarks])
