"""`validate`: lint a test set, and show it with what approving it would cost."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, Optional

from ..board.entrants import forecast_board
from ..collection.members import is_collection
from ..engine.approval import Settings, forecast, installs_for, narrowed, workspace_for
from ..engine.arm_notes import notes
from ..errors import BenchError
from ..lint import validation
from ..lint.cost import ARMS, Plan
from ..lint.review import Review, review
from ..model import Flag, Problem
from ..report.report_text import flag_lines
from ..testset.roster import Roster, read_roster
from ..views.text import command, plural
from . import DONE, REFUSED, Reply, options

_REFUSAL = "approve-refuses"
_TAKEN_BY_APPROVE = (
    "skill",
    "entrants",
    "workspace",
    "against",
    "runner",
    "model",
    "runs",
    "case",
    "quick",
    "smoke",
    "ablate",
    "no_reuse",
)
_TAKEN_BY_RUN = ("workspace", "model", "runs", "quick")


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("set", type=Path, metavar="SET", help="a set's file, a skill's folder, or a folder of cases or of skills")
    benched = parser.add_mutually_exclusive_group()
    benched.add_argument("--skill", type=Path, metavar="DIR", help="the skill, unless the set is in its evals/")
    benched.add_argument("--entrants", type=Path, metavar="FILE", help="a board's entrants; no installer is run")
    options.add_scope(parser)
    add("--smoke", action="store_true", help="as for approve; these flags change the cost that is shown")
    add("--runner", metavar="R", help="as for approve")
    add("--model", metavar="M", help="as for approve")
    add("--no-reuse", action="store_true", help="as for approve")
    add("--run-code", action="store_true", help="run the set's Python and command checks, for true values and examples")


def execute(args: Namespace) -> Reply:
    if args.entrants and (args.smoke or args.quick or args.against or args.ablate):
        raise BenchError("--entrants names the arms itself. Drop it, or drop --smoke, --quick, --against and --ablate.")
    settings = Settings(args.workspace, options.runs_of(args), args.runner, args.model, args.smoke, not args.no_reuse)
    settings = replace(settings, quick=args.quick, cases=args.case, against=args.against, ablate=args.ablate)
    if not (args.skill or args.entrants) and is_collection(args.set):
        from . import many_skills  # slow to import, and one set has no use for it

        return many_skills.validate(args, settings, _flags(args, _TAKEN_BY_RUN))
    found = review(args.set, args.skill, run_code=args.run_code, runs=settings.runs, mode=settings.mode)
    found = narrowed(found, args.case)
    roster = read_roster(args.entrants) if args.entrants else None
    ahead = _board_preview(found, roster, settings) if roster else _preview(found, settings)
    found = replace(found, problems=(*found.problems, *ahead.problems))
    args.workspace = args.workspace or ahead.workspace  # the default depends on the folder that one is in
    lines = [validation.as_text(found, ahead.plan, roster=roster), *flag_lines(ahead.notes), _next_step(found, args)]
    data = validation.as_data(found, ahead.plan, roster)
    data["notes"] = [{"code": flag.code, "message": flag.message} for flag in ahead.notes]
    return Reply("\n".join(lines), data, REFUSED if found.errors else DONE)


class _Preview(NamedTuple):
    plan: Plan
    problems: Sequence[Problem] = ()
    notes: Sequence[Flag] = ()  # what comes along with the skill, is left out, or is done otherwise on this route
    workspace: Optional[Path] = None


def _preview(found: Review, settings: Settings) -> _Preview:
    """What approval would start. If it would refuse: the cost with nothing reused, and a warning with the reason."""
    unapproved = Plan(settings.runs, ARMS if settings.mode == "full" else 1, mode=settings.mode)
    if found.errors:
        return _Preview(unapproved)
    try:
        installs = installs_for(found, settings)
        plan = forecast(found, settings, installs=installs)
        return _Preview(plan, (), notes(installs, settings.runner), workspace_for(found, installs, settings))
    except BenchError as refusal:
        return _Preview(unapproved, [_refused(refusal)])


def _board_preview(found: Review, roster: Roster, settings: Settings) -> _Preview:
    unapproved = _Preview(Plan(settings.runs, len(roster.entrants), inspectors=0), roster.problems)
    if found.errors or any(problem.is_error for problem in roster.problems):
        return unapproved
    try:
        return _Preview(forecast_board(found, roster, settings), roster.problems)
    except BenchError as refusal:
        return unapproved._replace(problems=[*roster.problems, _refused(refusal)])


def _refused(refusal: BenchError) -> Problem:
    return Problem(_REFUSAL, f"`approve` would refuse this. {refusal}")


def _next_step(found: Review, args: Namespace) -> str:
    flags = _flags(args, _TAKEN_BY_APPROVE)
    again = command("validate", args.set, *flags)
    if found.errors:
        return f"Next: correct {plural(len(found.errors), 'error')}, then {again}{' --run-code' * args.run_code}"
    if not (found.skill or args.entrants):
        flags = ["--skill", "SKILL_DIR", *flags]
    elif any(problem.code == _REFUSAL for problem in found.warnings):
        return f"Next: put right what `approve` would refuse, then {again}"
    untried = "The set's Python has not been tried. If you trust it, add --run-code.\n"
    step = f"Next: once the user says yes to this, {command('approve', args.set, *flags)}"
    return untried + step if found.modules and not args.run_code else step


def _flags(args: Namespace, names: Sequence[str]) -> list[object]:
    """Those of the named flags that were given, so that the next command starts the bench that was shown."""
    words: list[object] = []
    for name in names:
        flag, given = f"--{name.replace('_', '-')}", getattr(args, name)
        for value in given if isinstance(given, list) else filter(None, [given]):
            words += [flag] if value is True else [flag, value]
    return words
