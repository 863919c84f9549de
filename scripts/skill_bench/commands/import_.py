"""`import`: make an iteration of a skill-creator workspace, or draft a case from a Claude Code transcript."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from ..engine.state import state
from ..errors import BenchError
from ..importing import case_draft
from ..importing.creator_import import ImportRequest, import_workspace
from ..model import OLD_SKILL, WITH_SKILL, WITHOUT_SKILL
from ..skills.frontmatter import SKILL_FILE, read_skill
from ..views.text import command, listed, plural
from . import Reply

_ARMS = (WITH_SKILL, WITHOUT_SKILL, OLD_SKILL)
_FOR_A_WORKSPACE = ("set", "own_set", "match_by_id", "arm", "against", "model")
_FOR_A_TRANSCRIPT = ("out", "turn", "expect", "prompt")


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("path", type=Path, metavar="PATH", help="a workspace, one of its iterations, or a transcript")
    parser.add_argument("--skill", type=Path, metavar="DIR", required=True, help="the skill that was used")
    theirs = parser.add_argument_group("for a skill-creator workspace")
    add, either = theirs.add_argument, theirs.add_mutually_exclusive_group().add_argument
    add("--workspace", type=Path, metavar="W", help="ours: a workspace, or a new or empty folder")
    either("--set", type=Path, metavar="FILE", help="default: the skill's set, else one in their workspace")
    either("--own-set", action="store_true", help="use the prompts and assertions that were saved with the answers")
    add("--match-by-id", action="store_true", help="pair folders that record no prompt by their id or name")
    add("--arm", type=_arm, action="append", default=[], metavar="FOLDER=ARM", help=f"ARM is {', '.join(_ARMS)}")
    add("--against", type=Path, metavar="DIR", help=f"the version that gave the {OLD_SKILL} answers")
    add("--model", metavar="M", help="the model that answered")
    add("--yes", action="store_true", help="let the set's code run")
    add = parser.add_argument_group("for a transcript").add_argument
    add("--expect", action="append", default=[], metavar="TEXT", help="what the answer failed to do; repeat for more")
    add("--turn", type=int, metavar="N", help="the turn whose reply failed (default: the last)")
    add("--prompt", metavar="TEXT", help="the user's first message, if the transcript lacks it")
    add("--out", type=Path, metavar="FILE", help="a new file for the draft")


def execute(args: Namespace) -> Reply:
    skill = (args.skill.parent if args.skill.name == SKILL_FILE else args.skill).resolve()
    if not (skill / SKILL_FILE).is_file():
        raise BenchError(f"{args.skill}: there is no {SKILL_FILE} here. Give --skill the folder that holds it.")
    if not args.path.is_dir() and not args.path.is_file():
        raise BenchError(f"{args.path}: no such file or folder. Name a skill-creator workspace, or a transcript.")
    kind, others = ("workspace", _FOR_A_TRANSCRIPT) if args.path.is_dir() else ("transcript", _FOR_A_WORKSPACE)
    if stray := [name for name in others if getattr(args, name)]:
        raise BenchError(f"--{stray[0].replace('_', '-')} does not apply to a {kind}. Drop it.")
    return _workspace(args, skill) if args.path.is_dir() else _transcript(args, skill)


def _workspace(args: Namespace, skill: Path) -> Reply:
    request = ImportRequest(
        args.path,
        skill,
        dict(args.arm),
        workspace=args.workspace,
        set_path=args.set,
        own_set=args.own_set,
        by_id=args.match_by_id,
        against=args.against,
        model=args.model,
        run_code=args.yes,
    )
    done = import_workspace(request)
    iteration, next_step = done.iteration, state(done.iteration).next_step
    counts = Counter(run.arm for run in done.runs if not run.given_up)
    lost = [f"case {run.case}, {run.arm} run {run.run}: {run.faults[-1]}" for run in done.runs if run.given_up]
    arms = [f"{counts[arm]} {arm}" + f" (from {name})" * (name != arm) for name, arm in done.arms.items()]
    lines = [
        f"Imported {done.origin} as {iteration.path}",
        f"{plural(sum(counts.values()), 'answer')} to {plural(len(done.pairs), 'case')}: {listed(arms)}.",
        f"Test set: {iteration.manifest.set_path}",
        *(
            f"Paired by id: {folder.path.name} with case {case.id}."
            for case, folder, _ in done.pairs
            if not folder.prompts
        ),
        *_left_out([*done.left_out, *lost]),
        "Their grades are not imported. The answers are held against the skill as it is today.",
        f"Next: {next_step}",
    ]
    data = {
        "iteration": str(iteration.path),
        "source": str(done.origin),
        "set": iteration.manifest.set_path,
        "answers": dict(counts),
        "cases": [{"case": case.id, "folder": folder.path.name} for case, folder, _ in done.pairs],
        "left_out": [*done.left_out, *lost],
        "next": next_step,
    }
    return Reply("\n".join(lines), data)


def _transcript(args: Namespace, skill: Path) -> Reply:
    name = read_skill(skill).name
    draft = case_draft.draft_case(args.path, name, args.turn, args.expect, args.prompt or "")
    here = skill / "evals" if Path.cwd().is_relative_to(skill) else Path.cwd()  # runs get the rest of a skill's folder
    path = args.out or here / f"{draft.case['id']}.json"
    case_draft.save(draft, name, path)
    lines = [f"Drafted a case in {path}", f"Its known-bad example is the reply to turn {draft.turn}."]
    if len(draft.asked) > 1:
        lines += ["If another reply was the failure, repeat this with --turn N:"]
        lines += [f"  {number}. {said}" for number, said in enumerate(draft.asked, 1)]
    lines += [
        *_left_out(draft.left_out),
        f"Secrets are masked in {plural(draft.masked, 'place')}. Read the draft before you share it: "
        "a secret of no known shape would remain, and so do names and other personal data.",
    ]
    sharpen = "" if args.expect else "reword its expectation to say what this answer got wrong, then "
    next_step = f"{sharpen}{command('validate', path, '--skill', skill)}, and copy the case into your set"
    data = {"draft": str(path), "case": draft.case, "turn": draft.turn, "turns": draft.asked, "masked": draft.masked}
    return Reply("\n".join([*lines, f"Next: {next_step}"]), {**data, "left_out": draft.left_out, "next": next_step})


def _left_out(reasons: Sequence[str]) -> list[str]:
    return ["Left out:", *(f"  {reason}" for reason in reasons)] if reasons else []


def _arm(text: str) -> tuple[str, str]:
    folder, _, arm = text.rpartition("=")
    if not folder or arm not in _ARMS:
        raise ArgumentTypeError(f"{text!r} is not FOLDER=ARM, where ARM is one of {', '.join(_ARMS)}")
    return folder, arm
