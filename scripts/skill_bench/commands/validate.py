"""validate: lint a test set, and show it with its cost."""

import argparse
from dataclasses import replace
from pathlib import Path

from ..lint import validation
from ..lint.review import Review, review
from ..model import DEFAULT_RUNS
from ..testset.roster import read_roster
from ..views.text import command, plural
from . import DONE, REFUSED, Reply


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("set", type=Path, metavar="SET", help="a set's file, a skill's folder, or a folder of cases")
    benched = parser.add_mutually_exclusive_group()
    benched.add_argument("--skill", type=Path, metavar="DIR", help="the skill, unless the set is in its evals/")
    benched.add_argument("--entrants", type=Path, metavar="FILE", help="a board's entrants; no installer is run")
    parser.add_argument("--runs", type=int, default=DEFAULT_RUNS, metavar="N", help="runs of each case in each arm")
    parser.add_argument("--run-code", action="store_true", help="run the set's Python, for true values and examples")


def execute(args: argparse.Namespace) -> Reply:
    found = review(args.set, args.skill, run_code=args.run_code, runs=args.runs)
    roster = read_roster(args.entrants) if args.entrants else None
    if roster:
        found = replace(found, problems=(*found.problems, *roster.problems))
    text = f"{validation.as_text(found, args.runs, roster=roster)}\n{_next_step(found, args)}"
    return Reply(text, validation.as_data(found, args.runs, roster), REFUSED if found.errors else DONE)


def _next_step(found: Review, args: argparse.Namespace) -> str:
    runs = ["--runs", args.runs] if args.runs != DEFAULT_RUNS else []
    benched = ["--skill", args.skill] if args.skill else ["--entrants", args.entrants] if args.entrants else []
    again = command("validate", args.set, *benched, *runs)
    if found.errors:
        return f"Next: correct {plural(len(found.errors), 'error')}, then {again}{' --run-code' * args.run_code}"
    approve = command("approve", args.set, *(benched if benched or found.skill else ["--skill", "SKILL_DIR"]), *runs)
    untried = "The set's Python has not been tried. If you trust it, add --run-code.\n"
    step = f"Next: once the user says yes to this, add any --workspace, --runner and --model to {approve}"
    return untried + step if found.modules and not args.run_code else step
