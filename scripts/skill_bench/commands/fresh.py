"""`fresh ITER`: what has gone stale since approval."""

import argparse
from pathlib import Path

from ..report.staleness import Change, changes
from ..views.text import command, one_line, plural
from ..workspace.iteration import Iteration
from . import DONE, REFUSED, Reply, approve


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("iteration", type=Path, metavar="ITER")
    parser.add_argument("--model", metavar="M", help="the model in use today, to compare with the bench's")
    parser.add_argument("--links", action="store_true", help="also load each link in the set; this uses the network")


def execute(args: argparse.Namespace) -> Reply:
    iteration = Iteration(args.iteration)
    found = changes(iteration, model=args.model, load_links=args.links)
    stale, unchecked = [each for each in found if each.is_stale], [each for each in found if not each.is_stale]
    step = approve.again(iteration, args.model, same_scope=True) if stale else command("status", args.iteration)
    lines = [
        f"{plural(len(stale), 'change') if stale else 'Nothing has changed'} since {iteration.manifest.created[:10]}, "
        f"when {iteration.path.name} was approved.",
        *map(_line, [*stale, *unchecked]),
        f"Next: {step}",
    ]
    data = {"fresh": not stale, "stale": list(map(_data, stale)), "unchecked": list(map(_data, unchecked))}
    return Reply("\n".join(lines), data, REFUSED if stale else DONE)


def _line(change: Change) -> str:
    case = "" if change.case is None else f" case {change.case}:"
    return f"  {'stale' if change.is_stale else 'unchecked'} [{change.subject}]{case} {one_line(change.message, 400)}"


def _data(change: Change) -> dict[str, object]:
    return {"subject": change.subject, "case": change.case, "message": change.message}
