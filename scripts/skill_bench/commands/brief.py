"""`brief ITER`: draft the fix brief, or verify and render it."""

import argparse
from pathlib import Path

from ..brief import briefing as brief
from ..engine.state import state
from ..model import WITH_SKILL
from ..views.text import command, plural
from ..workspace.iteration import Iteration
from . import DONE, PENDING, REFUSED, Reply, approve


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "iteration", type=Path, metavar="ITER", help="the iteration whose bugs and failures are to be fixed"
    )


def execute(args: argparse.Namespace) -> Reply:
    iteration = Iteration(args.iteration)
    briefing = brief.advance(iteration)
    if briefing is None:
        step = state(iteration).next_command
        return Reply(f"Runs or grades are still pending.\nNext: {step}", {"state": "pending", "next": step}, PENDING)
    verified = briefing.state == "verified"
    lines, step = _verified(iteration, briefing) if verified else _unfinished(iteration, briefing)
    data = {
        "state": briefing.state,
        "brief": str(iteration.view(brief.SOURCE)),
        "markdown": str(iteration.view(brief.PAGE)) if verified else None,
        "patch": str(iteration.view(brief.PATCH)) if verified and briefing.brief.defects else None,
        "errors": list(briefing.faults),
        "warnings": list(briefing.warnings),
        "next": step,
    }
    text = "\n".join([*lines, *(f"warning: {warning}" for warning in briefing.warnings), f"Next: {step}"])
    return Reply(text, data, {"draft": PENDING, "refused": REFUSED, "verified": DONE}[briefing.state])


def _unfinished(iteration: Iteration, briefing: brief.Briefing) -> tuple[list[str], str]:
    source, again = iteration.view(brief.SOURCE), command("brief", iteration.path)
    if briefing.faults:
        heading = f"{source} has {plural(len(briefing.faults), 'fault')}:"
        return [heading, *(f"  {fault}" for fault in briefing.faults)], f"correct the file, then {again}"
    bugs = sum(bool(fix.bugs) for fix in briefing.brief.fixes)
    groups = plural(len(briefing.brief.fixes) - bugs, "group")
    found = f"{plural(bugs, 'bug')}, {groups} of other failures" if bugs else f"{groups} of failures"
    heading = f"Drafted {source}: {found}, {plural(briefing.notes, 'note')}."
    return [heading], f'fill it in as its "how" says, then {again}'


def _verified(iteration: Iteration, briefing: brief.Briefing) -> tuple[list[str], str]:
    page, fixes, defects = iteration.view(brief.PAGE), briefing.brief.fixes, briefing.brief.defects
    if not fixes:
        notes = f" Its {plural(briefing.notes, 'note')} can be read in {page}" if briefing.notes else ""
        if briefing.unscored:
            gap = f"{plural(briefing.unscored, 'item')} went unscored in some run, so a failure may be hidden."
            return [f"{gap}{notes}"], f"read why in {iteration.view(brief.SOURCE)}, put it right, and approve again"
        look = f"there is no failure to fix; to look for bugs that runs hide, {command('inspect', iteration.path)}"
        step = "nothing; there is no failure or bug to fix" if briefing.inspected else look
        return [f"No run with the skill failed an item.{notes}"], step
    others = sum(bool(fix.kind) for fix in fixes) - len(defects)
    lines = [
        f"Verified: {plural(len(defects), 'skill defect')}, {others} of other classes.",
        f"Brief: {page}",
    ]
    if defects:
        lines.append(f"Patch: {iteration.view(brief.PATCH)} (`git apply` it from {iteration.arm(WITH_SKILL).source})")
    again, rebench = approve.again(iteration), command("rebench", iteration.path, "NEW")
    return lines, f"show the user the brief. Once the changes are made, {again}; bench it; then {rebench}"
