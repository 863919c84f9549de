"""`inspect`: have a fresh sub-agent read the skill and its runs for bugs, and take in what it finds."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..bugs import inspection
from ..bugs.assessment import assess
from ..engine import prompts
from ..engine.loop import advance
from ..engine.state import state
from ..errors import BenchError
from ..workspace.iteration import Iteration
from ..workspace.results import collect
from . import PENDING, Reply


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("iteration", type=Path, metavar="ITER")
    parser.add_argument("--force", action="store_true", help="set aside the inspection so far, and start a new one")


def execute(args: Namespace) -> Reply:
    iteration = Iteration(args.iteration)
    if not iteration.has_subject:
        raise BenchError(f"{iteration.path} is a leaderboard. To find one skill's bugs, approve it with --skill.")
    now = advance(iteration)
    if not now.bench_is_scored:
        return Reply(prompts.as_text(now), prompts.as_data(now), PENDING)
    inspection.start(iteration, force=args.force)
    now = state(iteration)
    if now.inspections:
        refused = [f"Refused: {job.refusals[-1]}" for job in now.inspections if job.refusals]
        return Reply("\n".join([*refused, prompts.as_text(now)]), prompts.as_data(now), PENDING)
    found = assess(iteration, collect(iteration))
    text = "\n".join([*found.notes, found.headline, prompts.as_text(now)])
    return Reply(text, {**prompts.as_data(now), "readiness": found.readiness})
