"""`report`: take in grades and write the reports."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Optional

from ..engine import prompts
from ..engine.state import state
from ..report import gates, report_text, reporting, sharing
from ..report.record import Report
from ..views.text import command, plural
from ..workspace.iteration import Iteration
from . import DONE, PENDING, REFUSED, Reply
from .options import add_gates


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("iteration", type=Path, metavar="ITER")
    add_gates(parser)
    add_share(parser)


def add_share(parser: ArgumentParser) -> None:
    purpose = "also write a page and a badge for buyers, with no skill, key, prompt or answer"
    parser.add_argument("--share", type=Path, metavar="DIR", help=purpose)


def execute(args: Namespace) -> Reply:
    return reply(Iteration(args.iteration), args, share=args.share)


def reply(
    iteration: Iteration, asked: Optional[Namespace] = None, *, step: str = "", share: Optional[Path] = None
) -> Reply:
    """Writes the reports, and holds them to the gates that were `asked` for."""
    with iteration.holding_records():
        report = reporting.finish(iteration)
        if report is None:
            return unfinished(iteration)
        step = step or _next(iteration, report)
    unmet = gates.unmet(report, min_score=asked.min_score, require_ready=asked.require_ready) if asked else []
    lines = [report_text.terminal(report), *(f"GATE {reason}" for reason in unmet)]
    shared = _share(share, iteration, report) if share else None
    lines += [f"For buyers: {shared}"] * bool(shared)
    text = "\n".join([*lines, f"Report: {iteration.view('report.html')}", f"Next: {step}"])
    data = {
        **reporting.data(iteration, report),
        "unmet": unmet,
        "next": step,
        **({"shared": str(shared)} if shared else {}),
    }
    return Reply(text, data, REFUSED if unmet or report.arms_without_runs else DONE)


def _share(folder: Path, iteration: Iteration, report: Report) -> Path:
    if not report.is_board:
        return sharing.publish(folder, iteration, sharing.of_report(report, iteration))
    from ..board import publishing  # slow to import, and only a board has a use for it

    return sharing.publish(folder, iteration, publishing.for_buyers(publishing.build(iteration, report), iteration))


def unfinished(iteration: Iteration) -> Reply:
    waiting = state(iteration)
    return Reply(prompts.as_text(waiting), prompts.as_data(waiting), PENDING)


def _next(iteration: Iteration, report: Report) -> str:
    if report.arms_without_runs:
        again = _approve_again(iteration, same_scope=True)
        return f"put right the harness errors that the report lists, and approve again: {again}"
    if report.smoke:
        return "bench it with sub-agents, in Claude Code, to learn whether it beats no skill"
    if report.packets.ungraded:
        return regrade(iteration, report)
    if report.is_board:
        return command("board", iteration.path)
    if (now := state(iteration)).step != "report":
        return now.next_command
    if report.earlier:
        from ..regression.caveats import standard_for  # slow to import, and a first bench has no use for it

        if old := standard_for(iteration):
            return command("rebench", old, iteration.path)
    if report.summary.failures or any(bug.is_open for bug in report.assessment.bugs):
        return command("brief", iteration.path)
    if report.summary.unscored:
        return 'read "Not scored" in the report'
    if report.quick or report.partial:
        return f"approve a full bench in the same workspace, to learn whether it is ready: {_approve_again(iteration)}"
    if report.assessment.readiness == "review":
        return f"put right why it is not ready ({report.assessment.reason}), then {_approve_again(iteration)}"
    return "read a few answers; nothing needs a fix"


def _approve_again(iteration: Iteration, *, same_scope: bool = False) -> str:
    from .approve import again  # slow to import, and seldom needed

    return again(iteration, same_scope=same_scope)


def regrade(iteration: Iteration, report: Report) -> str:
    refused, again = plural(report.packets.ungraded, "packet"), command("blind", "--force", iteration.path)
    return f'the grades of {refused} were refused, as "Not scored" in the report tells. To ask again, {again}'
