"""`approve`: freeze a set and a skill into a new iteration."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Optional

from ..board.entrants import Entry, approve_board
from ..engine import prompts
from ..engine.approval import Approval, Settings, approve, installs_for, narrowed
from ..engine.state import state
from ..errors import BenchError
from ..lint.review import SHOWN_AT_APPROVAL, review
from ..lint.roster_text import pinned
from ..lint.validation import problem_lines
from ..model import OLD_SKILL, WITH_SKILL
from ..report import sentences
from ..report.report_text import flag_lines
from ..testset.roster import read_roster
from ..views.text import command, plural
from ..workspace.iteration import Iteration
from ..workspace.layout import BENCH
from . import Reply, options


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("set", type=Path, metavar="SET")
    benched = parser.add_mutually_exclusive_group()
    benched.add_argument("--skill", type=Path, metavar="DIR", help="default: the skill that holds the set")
    benched.add_argument("--entrants", type=Path, metavar="FILE", help="fetch and bench the skills that it lists")
    options.add_scope(parser)
    parser.add_argument(
        "--runner", metavar="R", help="subagents, isolated-subagents, claude, command, batch, or a name of your own"
    )
    parser.add_argument("--model", metavar="M", help="the model that will answer")
    parser.add_argument(
        "--smoke", action="store_true", help="one arm and code checks only, for a chat with no sub-agents"
    )
    parser.add_argument("--no-reuse", action="store_true", help="reuse no earlier answer, and fetch entrants afresh")


def execute(args: Namespace) -> Reply:
    if args.entrants and (args.smoke or args.quick or args.against or args.ablate):
        raise BenchError("--entrants names the arms itself. Drop it, or drop --smoke, --quick, --against and --ablate.")
    roster = read_roster(args.entrants) if args.entrants else None
    runs = options.runs_of(args)
    settings = Settings(args.workspace, runs, args.runner, args.model, args.smoke, not args.no_reuse)
    settings = replace(settings, quick=args.quick, cases=args.case, against=args.against, ablate=args.ablate)
    reviewed = narrowed(review(args.set, args.skill, run_code=True, runs=max(runs, 1), mode=settings.mode), args.case)
    # This may be the first time that the set's Python has run, and the runs are not yet paid for.
    warnings = [problem for problem in reviewed.warnings if problem.code in SHOWN_AT_APPROVAL]
    if roster:
        return reply(*approve_board(reviewed, roster, settings), problem_lines([*roster.problems, *warnings]))
    return reply(approve(reviewed, installs_for(reviewed, settings), settings), remarks=problem_lines(warnings))


def reply(approval: Approval, entries: Sequence[Entry] = (), remarks: Sequence[str] = ()) -> Reply:
    iteration = approval.iteration
    manifest, waiting = iteration.manifest, state(iteration)
    lines = [f"Approved {iteration.path}", *[sentences.SMOKE] * manifest.smoke, *flag_lines(manifest.warnings)]
    lines += [*remarks, *(_entry_line(entry) for entry in entries if entry.arm.skills)]
    lines += [
        f"Reusing {plural(count, 'answer')} of {arm} from {approval.reused_from} (--no-reuse declines)."
        for arm, count in approval.reused.items()
    ]
    if manifest.sections:
        lines.append(
            f"{plural(len(manifest.sections), 'part')} will be left out in turn. More runs follow where an item moves."
        )
    if approval.lapsed:
        lines.append(f"{plural(approval.lapsed, 'overrule')} on those answers lapsed, since the test has changed.")
    data: dict[str, object] = {
        "iteration": str(iteration.path),
        "smoke": manifest.smoke,
        "pending": len(waiting.runs),
        "reused": dict(approval.reused),
        "warnings": [{"code": flag.code, "message": flag.message} for flag in manifest.warnings],
    }
    if entries:
        data["entrants"] = [_entry_data(entry) for entry in entries]
    return Reply("\n".join([*lines, prompts.as_text(waiting, waiting.first_step)]), {**data, "next": waiting.next_step})


def _entry_line(entry: Entry) -> str:
    line = f"{entry.arm.name}: {plural(len(entry.arm.skills), 'skill')}, {pinned(entry.arm)}."
    if entry.kept_from:
        return f"{line} Kept from {entry.kept_from}, not fetched again."
    return f"{line} CHANGED since {entry.changed_since}, so it runs afresh." if entry.changed_since else line


def _entry_data(entry: Entry) -> dict[str, object]:
    arm = entry.arm
    return {
        "id": arm.name,
        "skills": list(arm.skills),
        "source": arm.source,
        "pin": arm.pin,
        "digest": arm.digest,
        "kept_from": entry.kept_from or None,
        "changed_since": entry.changed_since or None,
    }


def again(iteration: Iteration, model: Optional[str] = None, *, same_scope: bool = False) -> str:
    """The command that approves today's files in this workspace: a full bench or, with `same_scope`, this very one."""
    manifest = iteration.manifest
    is_full = not (manifest.quick or manifest.smoke)
    skill = next((arm.source for arm in manifest.arms if arm.name == WITH_SKILL), None)
    options = {
        **({"--skill": skill} if skill else {"--entrants": "SKILLS_JSON"}),
        "--workspace": iteration.root,
        "--runs": manifest.runs if is_full or same_scope else None,
        "--runner": None if manifest.imported else manifest.runner,
        "--model": model or manifest.model,
    }
    words = [word for pair in options.items() if pair[1] for word in pair]
    return command("approve", manifest.set_path, *words, *(_scope(iteration) if same_scope else ()))


def _scope(iteration: Iteration) -> list[object]:
    """The flags that chose an iteration's arms and cases."""
    manifest = iteration.manifest
    switches = {"--quick": manifest.quick, "--smoke": manifest.smoke, "--ablate": manifest.sections}
    words: list[object] = [flag for flag, is_on in switches.items() if is_on]
    if not manifest.imported and any(run.stage == BENCH and run.arm == OLD_SKILL for run in iteration.plan()):
        words += ["--against", iteration.arm(OLD_SKILL).source]
    return words + [word for case in iteration.suite.cases if manifest.partial for word in ("--case", case.id)]
