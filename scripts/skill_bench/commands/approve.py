"""`approve`: freeze a set and a skill into a new iteration."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import Optional

from ..board.entrants import Entry, approve_board
from ..engine.approval import Approval, Settings, approve
from ..engine.arms import skill_arms
from ..engine.state import pending
from ..errors import BenchError
from ..lint.review import review
from ..lint.roster_text import pinned
from ..lint.validation import problem_lines
from ..model import WITH_SKILL
from ..report import sentences
from ..report.report_text import flag_lines
from ..testset.roster import read_roster
from ..views.text import command, plural
from ..workspace.iteration import Iteration
from . import Reply


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("set", type=Path, metavar="SET")
    benched = parser.add_mutually_exclusive_group()
    benched.add_argument("--skill", type=Path, metavar="DIR", help="default: the skill that holds the set")
    benched.add_argument("--entrants", type=Path, metavar="FILE", help="fetch and bench the skills that it lists")
    parser.add_argument("--workspace", type=Path, metavar="W", help="a workspace, or a new or empty folder")
    parser.add_argument("--runs", type=int, metavar="N", help="of each case in each arm (default 3; 1 with --smoke)")
    parser.add_argument(
        "--runner", metavar="R", help="subagents, isolated-subagents, claude, command, batch, or a name of your own"
    )
    parser.add_argument("--model", metavar="M", help="the model that will answer")
    parser.add_argument(
        "--smoke", action="store_true", help="one arm and code checks only, for a chat with no sub-agents"
    )
    parser.add_argument("--no-reuse", action="store_true", help="reuse no earlier answer, and fetch entrants afresh")


def execute(args: Namespace) -> Reply:
    if args.entrants and args.smoke:
        raise BenchError("A smoke test has one arm, so it cannot rank entrants. Drop --smoke or --entrants.")
    roster = read_roster(args.entrants) if args.entrants else None
    runs = args.runs if args.runs is not None else 1 if args.smoke else Settings.runs
    reviewed = review(args.set, args.skill, run_code=True, runs=max(runs, 1))
    settings = Settings(args.workspace, runs, args.runner, args.model, args.smoke, reuse=not args.no_reuse)
    # This may be the first time that the set's Python has run, and the runs are not yet paid for.
    crashes = [problem for problem in reviewed.warnings if problem.code == "check-crashes"]
    if roster:
        return reply(*approve_board(reviewed, roster, settings), problem_lines([*roster.problems, *crashes]))
    return reply(approve(reviewed, skill_arms(reviewed, smoke=args.smoke), settings), remarks=problem_lines(crashes))


def reply(approval: Approval, entries: Sequence[Entry] = (), remarks: Sequence[str] = ()) -> Reply:
    iteration = approval.iteration
    manifest, waiting = iteration.manifest, pending(iteration)
    lines = [f"Approved {iteration.path}", *[sentences.SMOKE] * manifest.smoke, *flag_lines(manifest.warnings)]
    lines += [*remarks, *(_entry_line(entry) for entry in entries if entry.arm.skills)]
    lines += [
        f"Reusing {plural(count, 'answer')} of {arm} from {approval.reused_from}, but no grades (--no-reuse declines)."
        for arm, count in approval.reused.items()
    ]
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
    return Reply("\n".join([*lines, waiting.text()]), {**data, "next": waiting.next_step()})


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


def again(iteration: Iteration, model: Optional[str] = None) -> str:
    """The command that approves today's files as this iteration's were approved."""
    manifest = iteration.manifest
    skill = next((arm.source for arm in manifest.arms if arm.name == WITH_SKILL), None)
    options = {
        **({"--skill": skill} if skill else {"--entrants": "SKILLS_JSON"}),
        "--workspace": iteration.root,
        "--runs": manifest.runs,
        "--runner": manifest.runner,
        "--model": model or manifest.model,
    }
    return command("approve", manifest.set_path, *(word for pair in options.items() if pair[1] for word in pair))
