"""`inspect`: have a fresh sub-agent read the skill and its runs for bugs, and take in what it finds."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..bugs import inspection
from ..bugs.assessment import assess
from ..bugs.subject import has_subject
from ..engine.verdicts import take_in_grades
from ..errors import BenchError
from ..views.text import command, plural
from ..workspace.iteration import Iteration
from ..workspace.layout import BENCH
from ..workspace.results import collect, has_deferred
from . import PENDING, Reply


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("iteration", type=Path, metavar="ITER")
    parser.add_argument("--force", action="store_true", help="set aside the inspection so far, and start a new one")


def execute(args: Namespace) -> Reply:
    iteration = Iteration(args.iteration)
    if not has_subject(iteration):
        raise BenchError(f"{iteration.path} is a leaderboard. To find one skill's bugs, approve it with --skill.")
    take_in_grades(iteration)
    if any(run.stage == BENCH for run in iteration.open_runs()) or any(map(has_deferred, collect(iteration))):
        step = command("status", iteration.path)
        text = f"The inspection comes after the runs and their grades, and some are not in yet.\nNext: {step}"
        return Reply(text, {"inspections": [], "refused": [], "next": step}, PENDING)
    refused = [] if args.force else inspection.take_in(iteration)
    jobs = inspection.start(iteration, force=args.force)
    lines = [f"Refused: {refusal}" for refusal in refused]
    data = {"inspections": [job.data() for job in jobs], "refused": refused}
    if jobs:
        again = command("inspect", iteration.path)
        step = f"start one fresh inspector on each line; when they have returned, {again}"
        lines += [f"{plural(len(jobs), 'inspection')} pending:", *(job.prompt for job in jobs), f"Next: {step}"]
        return Reply(
            "\n".join(lines), {**data, "jobs": [{"prompt": job.prompt} for job in jobs], "next": step}, PENDING
        )
    found, step = assess(iteration, collect(iteration)), command("report", iteration.path)
    lines += [*found.notes, found.headline, f"Next: {step}"]
    return Reply("\n".join(lines), {**data, "jobs": [], "readiness": found.readiness, "next": step})
