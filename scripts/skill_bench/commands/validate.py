"""validate: lint a test set, and show it with its cost."""

import argparse
from dataclasses import replace
from pathlib import Path

from ..engine.arms import skill_arms
from ..errors import BenchError
from ..lint import validation
from ..lint.cost import ARMS, Mode, Plan
from ..lint.review import Review, review
from ..model import DEFAULT_RUNS, Problem
from ..testset.roster import read_roster
from ..views.text import command, plural
from . import DONE, REFUSED, Reply


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("set", type=Path, metavar="SET", help="a set's file, a skill's folder, or a folder of cases")
    benched = parser.add_mutually_exclusive_group()
    benched.add_argument("--skill", type=Path, metavar="DIR", help="the skill, unless the set is in its evals/")
    benched.add_argument("--entrants", type=Path, metavar="FILE", help="a board's entrants; no installer is run")
    parser.add_argument(
        "--runs", type=int, metavar="N", help="of each case in each arm (default 3; 1 if quick or smoke)"
    )
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--quick", action="store_true", help="show the cost of a quick bench")
    mode.add_argument("--smoke", action="store_true", help="show the cost of a smoke test")
    parser.add_argument(
        "--run-code", action="store_true", help="run the set's Python and command checks, for true values and examples"
    )


def execute(args: argparse.Namespace) -> Reply:
    mode: Mode = "smoke" if args.smoke else "quick" if args.quick else "full"
    runs = args.runs if args.runs is not None else DEFAULT_RUNS if mode == "full" else 1
    found = review(args.set, args.skill, run_code=args.run_code, runs=runs, mode=mode)
    roster = read_roster(args.entrants) if args.entrants else None
    plan = (
        Plan(runs, len(roster.entrants), inspectors=0)
        if roster
        else Plan(runs, ARMS if mode == "full" else 1, mode=mode)
    )
    problems = list(roster.problems) if roster else []
    try:
        if not roster:
            skill_arms(found)
    except BenchError as refusal:
        problems.append(Problem("approve-refuses", f"`approve` would refuse this. {refusal}"))
    found = replace(found, problems=(*found.problems, *problems))
    text = f"{validation.as_text(found, plan, roster=roster)}\n{_next_step(found, args)}"
    return Reply(text, validation.as_data(found, plan, roster), REFUSED if found.errors else DONE)


def _next_step(found: Review, args: argparse.Namespace) -> str:
    flags = ["--quick"] * args.quick + ["--smoke"] * args.smoke + ["--runs", args.runs] * (args.runs is not None)
    benched = ["--skill", args.skill] if args.skill else ["--entrants", args.entrants] if args.entrants else []
    again = command("validate", args.set, *benched, *flags)
    if found.errors:
        return f"Next: correct {plural(len(found.errors), 'error')}, then {again}{' --run-code' * args.run_code}"
    if (benched or found.skill) and any(problem.code == "approve-refuses" for problem in found.warnings):
        return f"Next: put right what `approve` would refuse, then {again}"
    approve = command("approve", args.set, *(benched if benched or found.skill else ["--skill", "SKILL_DIR"]), *flags)
    untried = "The set's Python has not been tried. If you trust it, add --run-code.\n"
    step = f"Next: once the user says yes to this, add any --workspace, --runner and --model to {approve}"
    return untried + step if found.modules and not args.run_code else step
