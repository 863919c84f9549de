"""`demo`: replay a recorded bench, with no key or network."""

import tempfile
from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..engine.replay import Recording
from ..shipping import demos
from ..views.text import command
from . import Reply, board, brief, rebench, report


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--workspace", type=Path, metavar="W", help="default: a new temporary folder")
    parser.add_argument("--board", action="store_true", help="rebuild the recorded pivot-saas leaderboard instead")


def execute(args: Namespace) -> Reply:
    workspace = (args.workspace or Path(tempfile.mkdtemp(prefix="skill-bench-demo-"))).resolve()
    if args.board:
        replayed = demos.board(workspace)
        ranked = board.reply(replayed.iteration)
        text = f"{_notice(replayed.recording)}\n\n{ranked.text}"
        return Reply(text, {**ranked.data, "recorded": _recorded(replayed.recording)}, ranked.code)
    before, after = demos.bench_and_rebench(workspace)
    old, new = before.iteration, after.iteration
    benched, briefed = report.reply(old), brief.execute(Namespace(iteration=old.path))
    held = rebench.execute(Namespace(old=old.path, new=new.path, confirm=False, strict=False, renamed=False))
    steps = {
        f"1. A quick bench of {old.manifest.name}, a small skill with bugs": benched,
        "2. Write the fix brief, and make its changes to a copy of the skill": briefed,
        "3. The full bench, with and without the fixed skill": report.reply(new),
        "4. Hold it to the brief and the regression bar": held,
    }
    told = [f"{title}\n{step.text.rpartition('Next: ')[0].rstrip()}" for title, step in steps.items()]
    ending = (
        f"Report: {old.view('report.html')}\nNext: open it; then, for your own skill, {command('audit', 'SKILL_DIR')}"
    )
    data = {**benched.data, "rebench": held.data, "recorded": _recorded(before.recording)}
    return Reply("\n\n".join([_notice(before.recording), *told, ending]), data, held.code)


def _notice(recording: Recording) -> str:
    return (
        f"The answers, grades and inspections are recordings of real sub-agents, made on {recording.date}.\n"
        f"Model: {recording.model}. The probes, checks, blinding, quote checks and reports run now. No model is called."
    )


def _recorded(recording: Recording) -> dict[str, str]:
    return {"model": recording.model, "date": recording.date}
