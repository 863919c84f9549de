"""`report`: take in grades and write the reports."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..engine import prompts
from ..engine.state import state
from ..report import report_text, reporting
from ..report.record import Report
from ..views.text import command, plural
from ..workspace.iteration import Iteration
from ..workspace.layout import CONFIRM
from . import DONE, PENDING, REFUSED, Reply


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("iteration", type=Path, metavar="ITER")


def execute(args: Namespace) -> Reply:
    return reply(Iteration(args.iteration))


def reply(iteration: Iteration) -> Reply:
    report = reporting.finish(iteration)
    if report is None:
        return unfinished(iteration)
    text = f"{report_text.terminal(report)}\nReport: {iteration.view('report.html')}\nNext: {_next(iteration, report)}"
    return Reply(text, reporting.data(iteration, report), REFUSED if report.arms_without_runs else DONE)


def unfinished(iteration: Iteration) -> Reply:
    waiting = state(iteration)
    return Reply(prompts.as_text(waiting), prompts.as_data(waiting), PENDING)


def _next(iteration: Iteration, report: Report) -> str:
    if report.arms_without_runs:
        return "put right the harness errors that the report lists, and approve again"
    if report.smoke:
        return "bench it with sub-agents, in Claude Code, to learn whether it beats no skill"
    if report.packets.ungraded:
        return regrade(iteration, report)
    if report.is_board:
        return command("board", iteration.path)
    if report.earlier:
        from ..regression.caveats import standard_for  # slow to import, and a first bench has no use for it

        if old := standard_for(iteration):
            confirming = any(run.stage == CONFIRM for run in iteration.plan())
            return command("rebench", old, iteration.path, *["--confirm"] * confirming)
    if report.summary.failures:
        return command("brief", iteration.path)
    if report.summary.unscored:
        return 'read "Not scored" in the report'
    return "read a few answers; nothing needs a fix"


def regrade(iteration: Iteration, report: Report) -> str:
    refused, again = plural(report.packets.ungraded, "packet"), command("blind", "--force", iteration.path)
    return f'the grades of {refused} were refused, as "Not scored" in the report tells. To ask again, {again}'
